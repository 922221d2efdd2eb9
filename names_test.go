package kithdb

// These tests hold the stored names and properties to a map in memory, and their readers to small files.

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/index/names"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/query"
)

func listOf[T any](items ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for i := 0; i < len(items) && yield(items[i], nil); i++ {
		}
	}
}

func newestGraph(t testing.TB, db *DB) *query.Graph {
	g := Must(db.OpenGraph())
	t.Cleanup(func() { Check(t, g.Close()) })
	return g.Graph
}

// descriptions lists the nodes that have a name or a property, one a line.
func descriptions(t testing.TB, g *query.Graph) string {
	var lines []string
	for _, id := range collect(t, g.IDs("")) {
		if d := Must(g.Describe(id)); d.Name != "" || d.Properties != nil {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s=%s %v", d.ID, d.Name, d.Properties), " map[]"))
		}
	}
	return strings.Join(lines, "\n")
}

func annotated(t testing.TB, db *DB, table string, o AnnotateOptions) AnnotateReport {
	t.Helper()
	report, err := db.Annotate(ctx, writeFile(t, "nodes.csv", []byte(table)), o)
	Check(t, err)
	return report
}

func ingestedText(t testing.TB, content string, o IngestOptions) *DB {
	return ingested(t, writeFile(t, "graph", []byte(content)), o)
}

// A naming is what a store should say about each id.
type naming map[string]Description

func (n naming) add(d Description) {
	was := n[d.ID]
	was.ID = d.ID
	if d.Name != "" {
		was.Name = d.Name
	}
	if len(d.Properties) > 0 && was.Properties == nil {
		was.Properties = map[string]string{}
	}
	maps.Copy(was.Properties, d.Properties)
	n[d.ID] = was
}

func (n naming) check(t *testing.T, g *query.Graph) {
	t.Helper()
	for _, id := range collect(t, g.IDs("")) {
		want := n[id]
		want.ID = id
		if got := Must(g.Describe(id)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	}
}

func TestNamesFollowTheirIDsThroughAppendsAndFurtherTables(t *testing.T) {
	t.Parallel()
	var digests []string
	for _, budget := range []int64{3 << 20, 1 << 30} {
		r := rand.New(rand.NewPCG(1, 2))
		const ids = 9000
		id := func(i int) string { return []string{"", "-", "n"}[i%3] + strconv.Itoa(i+1) }
		db := openAt(t, t.TempDir(), budget, 2)
		want := naming{}
		var fits []string
		for round := range Depth(2, 4) {
			var edges []Edge
			for range ids / 5 {
				edges = append(edges, Edge{From: id(r.IntN(ids)), To: id(r.IntN(ids))})
			}
			Must(db.IngestEdges(ctx, listOf(edges...), IngestOptions{Append: true}))
			g := newestGraph(t, db)
			want.check(t, g)
			var rows []Description
			var known, unknown int64
			for _, i := range r.Perm(ids)[:ids/2] {
				d := Description{ID: id(i), Name: strings.Repeat(fmt.Sprint("é", r.IntN(500)), r.IntN(3)), Properties: map[string]string{}}
				for range r.IntN(3) {
					d.Properties[fmt.Sprint("p", r.IntN(2+round))] = strings.Repeat(fmt.Sprint(r.IntN(9)), 1+r.IntN(2)*r.IntN(2000))
				}
				rows = append(rows, d)
				if _, err := g.Position(d.ID); err != nil {
					unknown++
					continue
				}
				known++
				want.add(d)
			}
			fits = append(fits, fitted(t, db, FitOptions{Passes: 1}).Info().Name)
			if report := Must(db.AnnotateNodes(ctx, listOf(rows...), AnnotateOptions{})); report.Nodes != known || report.Unknown != unknown {
				t.Errorf("got %+v, want %d nodes and %d unknown", report, known, unknown)
			}
		}
		for _, name := range fits {
			want.check(t, Must(db.OpenFit(name)).Graph())
		}
		for _, e := range Must(db.store.Manifest()).OfKind(names.Kind) {
			digests = append(digests, e.Digest)
		}
	}
	if len(digests) != 2 || digests[0] != digests[1] {
		t.Errorf("the names of the two budgets have the digests %v", digests)
	}
}

func TestAReplacedGraphTakesItsNamesWithIt(t *testing.T) {
	t.Parallel()
	db := ingestedText(t, "1 2\n2 3", IngestOptions{})
	fitted(t, db, FitOptions{Name: "unnamed"})
	replace := func() { Must(db.IngestReader(ctx, "", strings.NewReader("1 2\n1 3"), IngestOptions{Replace: true})) }
	replace()
	annotated(t, db, "id,name\n1,Ash", AnnotateOptions{})
	fitted(t, db, FitOptions{Name: "trees"})
	replace()
	if got := descriptions(t, newestGraph(t, db)); got != "" {
		t.Errorf("the new graph has %q", got)
	}
	annotated(t, db, "id,name\n2,Wren", AnnotateOptions{})
	Must(db.IngestReader(ctx, "", strings.NewReader("0 1"), IngestOptions{Append: true}))
	fitted(t, db, FitOptions{Name: "birds"})
	for name, want := range map[string]string{"unnamed": "", "trees": "1=Ash", "birds": "2=Wren"} {
		if got := descriptions(t, Must(db.OpenFit(name)).Graph()); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
	Check(t, db.Drop("trees"))
	if kept := Must(db.store.Manifest()).OfKind(names.Kind); len(kept) != 1 {
		t.Errorf("the store keeps %d artefacts of names", len(kept))
	}
	annotated(t, db, "id,name\n3,Finch", AnnotateOptions{Replace: true})
	if got := descriptions(t, newestGraph(t, db)); got != "3=Finch" {
		t.Errorf("after Replace the graph has %q", got)
	}
	Check(t, db.Drop("names"))
	if info := Must(db.Info()); info.Names != nil || len(info.Fits) != 2 {
		t.Errorf("after the drop the store is %+v", info)
	}
}

func TestTablesAboutNodesAreReadOnEvidence(t *testing.T) {
	t.Parallel()
	const both = "1=Ash map[kind:tree]\n2=Bay map[kind:bush]"
	for _, c := range []struct {
		table string
		o     AnnotateOptions
		want  string // the descriptions, or ! and a piece of the refusal
	}{
		{table: "id,name,kind\n1,Ash,tree\n2,Bay,bush", want: both},
		{table: "\ufeffPlants\r\n\r\nLabel;kind;Id\r\n Ash ;tree;1.0\r\n\"Bay\";bush;2.0\r\n;;\r\n", want: both},
		{table: ",plant_id,plant_name,kind\n0,1,Ash,tree\n1,2,Bay,bush", want: "!Node: \"plant_id\""},
		{table: ",plant_id,plant_name,kind\n0,1,Ash,tree\n1,2,Bay,bush", o: AnnotateOptions{Node: "plant_id"}, want: both},
		{table: "id,word,kind\n1,Ash,tree\n2,Bay,bush", o: AnnotateOptions{Display: "word"}, want: both},
		{table: "id,first_name,last_name\n1,A,B\n2,C,D", want: "1= map[first_name:A last_name:B]\n2= map[first_name:C last_name:D]"},
		{table: "id,label\n1,tree\n2,tree\n3,tree", want: "1= map[label:tree]\n2= map[label:tree]\n3= map[label:tree]"},
		{table: "id,name\n1,Ash", o: AnnotateOptions{Display: "none"}, want: "1= map[name:Ash]"},
		{table: "1\tAsh\n2\tBay", want: "1=Ash\n2=Bay"},
		{table: "1 Ash\n2 Sweet bay tree\n3 Cob", want: "1=Ash\n2=Sweet bay tree\n3=Cob"},
		{table: "id,tag\n1,a\n2,b\n1,c\n1,a", want: "1= map[tag:a|c]\n2= map[tag:b]"},
		{table: "id,name,x,x\n1,\"two\nlines\",a,b\n2,,,\n9,Nobody", want: "1=two\nlines map[column 4:b x:a]"},
		{table: "id,name\n1,a" + strings.Repeat("é", 3000), want: "1=a" + strings.Repeat("é", 2047)},
		{table: "graph [ node [ id 1 label \"Ash\" kind \"tree\" ] node [ id 2 label \"Bay\" kind \"bush\" ] ]", want: both},
		{table: "id,name\n1,Ash\n2,Bay, sweet", want: "!line 3: the row has 3 fields"},
		{table: "id,name\n1,Z\xfcrich", want: "!not UTF-8"},
		{table: "id,name\nu1,Ash\nu2,Bay", want: "!no row is about a node"},
		{table: "id,name\n", want: "!says nothing about any node"},
		{table: "1\n2\n", want: "!only one column"},
		{table: "id,name\n1,Ash", o: AnnotateOptions{Display: "title"}, want: "!names no column"},
		{table: "id,name\n1,Ash", o: AnnotateOptions{Display: "3"}, want: "!names no column"},
		{table: "id,name\n1,Ash", o: AnnotateOptions{Side: "left"}, want: "!one kind of node"},
		{table: "id" + strings.Repeat(",x", 1001) + "\n1,2", want: "!more than 1000 properties"},
	} {
		db := ingestedText(t, "1 2\n2 3", IngestOptions{})
		_, err := db.Annotate(ctx, writeFile(t, "nodes", []byte(c.table)), c.o)
		got := descriptions(t, newestGraph(t, db))
		refusal, refused := strings.CutPrefix(c.want, "!")
		isBadInput := errors.Is(err, ErrInput) || errors.Is(err, ErrOption)
		if refused && (!isBadInput || !strings.Contains(err.Error(), refusal) || got != "") || !refused && (err != nil || got != c.want) {
			t.Errorf("%.80q gives %.80q and %v, want %.80q", c.table, got, err, c.want)
		}
	}
}

func TestGraphFilesKeepTheirLabelsAndData(t *testing.T) {
	t.Parallel()
	const graphML = `<graphml><key id="n" for="node" attr.name="name"/><key id="l" for="node" attr.name="label"/>
		<key id="k" for="node" attr.name="kind"><default>tree</default></key><key id="w" for="edge" attr.name="weight"/>
		<graph><data key="n">of the graph</data><node id="1"><data key="n">1</data><data key="l">A &amp; <![CDATA[<b>]]></data></node>
		<node id="2"><data key="n">Bay</data><graph><data key="k">of the inner graph</data><node id="3"><data key="k">nut</data></node></graph>
		<data key="k">bush</data></node><edge source="1" target="2"><data key="w">2</data></edge></graph></graphml>`
	for _, c := range []struct{ file, display, want string }{
		{
			file: `graph [ label "g" node [ label "A &amp; B" id 1 Age 3 graphics [ x 1 ] ] node [ id 2 label "2" name "Bay" tag "a" tag "b" ]
				node [ id 3 label "3" ] edge [ source 1 target 2 label "e" ] ]`,
			want: "1=A & B map[Age:3]\n2=Bay map[tag:a|b]",
		},
		{file: "graph [ node [ id 1 label \"Z\xfcrich\" ] edge [ source 1 target 2 ] ]", want: "1=Z\ufffdrich"},
		{file: `graph [ node [ id 1 label "a" city "Oslo" ] edge [ source 1 target 2 ] ]`, display: "city", want: "1=Oslo map[label:a]"},
		{file: `graph [ node [ id 1 label "a" ] edge [ source 1 target 2 ] ]`, display: "none", want: "1= map[label:a]"},
		{file: graphML, want: "1=A & <b> map[kind:tree]\n2=Bay map[kind:bush]\n3= map[kind:nut]"},
		{
			file: `<graphml><key id="l" attr.name="label" attr.type="int"/><graph><node id="a"><data key="l">4</data></node><edge source="a" target="b"/></graph></graphml>`,
			want: "a= map[label:4]",
		},
		{
			file: `<gexf><graph><attributes class="node"><attribute id="0" title="kind"><default>tree</default></attribute></attributes><nodes>
				<node id="1" label="Ash"/><node id="2" label="Bay"><attvalues><attvalue for="0" value="bush"/></attvalues></node></nodes>
				<edges><edge source="1" target="2" label="e"><attvalues><attvalue for="0" value="x"/></attvalues></edge></edges></graph></gexf>`,
			want: "1=Ash map[kind:tree]\n2=Bay map[kind:bush]",
		},
		{
			file: "*Partition kind\n*Vertices 3\n7\n8\n7\n*Network\n*Vertices 3\n1 \"High Garth\" 0.1 0.2\n2 Sedge\n3 \"open\n*Edges\n1 2\n*Vector \"age\"\n*Vertices 3\n0.5",
			want: "1=High Garth map[age:0.5 kind:7]\n2=Sedge map[kind:8]\n3= map[kind:7]",
		},
	} {
		if got := descriptions(t, newestGraph(t, ingestedText(t, c.file, IngestOptions{Display: c.display}))); got != c.want {
			t.Errorf("%.60q gives\n%s\nwant\n%s", c.file, got, c.want)
		}
	}
	if _, err := newDB(t).IngestReader(ctx, "", strings.NewReader(graphML), IngestOptions{Display: "title"}); !errors.Is(err, ErrInput) {
		t.Errorf("a Display that no node has gives %v", err)
	}
}

func TestPublishedFilesAnswerByName(t *testing.T) {
	t.Parallel()
	for file, want := range map[string][2]string{
		"data/lesmis.gml": {"Valjean", "11"}, "faults/igraph-names.graphml": {"cob", "n2"}, "faults/grove.gexf": {"Elm", "4"}, "cases/pajek.net": {"Mill End", "3"},
	} {
		if node := Must(fitted(t, ingested(t, Shared(t, file), IngestOptions{}), FitOptions{}).Node(want[0])); node.ID != want[1] || node.Name != want[0] {
			t.Errorf("%s gives %+v", file, node)
		}
	}
	db := ingested(t, Shared(t, "suite/facebook-pages.tsv.gz"), IngestOptions{Nodes: Shared(t, "suite/facebook-pages.nodes.csv.gz")})
	if page := Must(newestGraph(t, db).Describe("Barack Obama")); page.ID != "11003" || page.Properties["page_type"] != "politician" {
		t.Errorf("got %#v", page)
	}
}

func TestAttributesShowAsPropertiesAndPropertiesAreNoEvidence(t *testing.T) {
	t.Parallel()
	pairs := writeFile(t, "pairs", []byte("1 red\n1 tall\n2 red"))
	table := writeFile(t, "table", []byte("id,name,kind\n1,Ash,tree"))
	db := ingestedText(t, "1 2\n2 3", IngestOptions{Attributes: pairs, Nodes: table})
	Must(db.IngestFiles(ctx, nil, IngestOptions{Append: true, Attributes: writeFile(t, "more", []byte("2 low"))}))
	if got, want := descriptions(t, newestGraph(t, db)), "1=Ash map[attribute:red|tall kind:tree]\n2= map[attribute:low|red]"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	edges, _ := files(t, generate.Overlap{Nodes: 200, K: 2, Degree: 8}, generate.InOrder)
	o := FitOptions{Model: "vem", K: 2}
	if digest(fitted(t, ingested(t, edges, IngestOptions{}), o)) != digest(fitted(t, ingested(t, edges, IngestOptions{Nodes: table}), o)) {
		t.Error("properties have changed a fit")
	}
}

func TestATableForABipartiteGraphSaysWhichKindItIsAbout(t *testing.T) {
	t.Parallel()
	db := ingestedText(t, "1 1\n1 2\n3 2", IngestOptions{Bipartite: true})
	const films = "id,title\n1,Up\n2,Ran"
	_, err := db.Annotate(ctx, writeFile(t, "films", []byte(films)), AnnotateOptions{})
	if named, ok := errors.AsType[OptionError](err); !ok || named.Options()[0] != "Side" {
		t.Errorf("an id of both kinds gives %v", err)
	}
	annotated(t, db, films, AnnotateOptions{Side: "right"})
	annotated(t, db, "id,name\nleft:1,Ann\n3,Cy", AnnotateOptions{})
	if got, want := descriptions(t, newestGraph(t, db)), "left:1=Ann\nleft:3=Cy\nright:1=Up\nright:2=Ran"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDiscoverNamesAGraphThatItReuses(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	edges := writeFile(t, "edges", []byte("1 2\n2 3"))
	bad := IngestOptions{Nodes: writeFile(t, "bad", []byte("id,name\n1,a,b"))}
	if _, _, err := db.Discover(ctx, edges, bad, FitOptions{}); !errors.Is(err, ErrInput) {
		t.Fatalf("a bad table gives %v", err)
	}
	if _, err := os.Stat(db.Dir()); err == nil {
		t.Error("the refusal has left a store")
	}
	_, _, err := db.Discover(ctx, edges, IngestOptions{}, FitOptions{})
	Check(t, err)
	report, fit, err := db.Discover(ctx, edges, IngestOptions{Nodes: writeFile(t, "t", []byte("w,n\nAsh,1")), Node: "n", Display: "w"}, FitOptions{})
	Check(t, err)
	if !report.Reused || report.Names.Nodes != 1 || Must(fit.Node("1")).Name != "Ash" {
		t.Errorf("got %+v", report)
	}
}

func TestCompactionErasesTheNameOfANodeThatNoFitHas(t *testing.T) {
	t.Parallel()
	db := ingestedText(t, "1 2\n2 3\n3 4\n4 5\n5 1", IngestOptions{})
	annotated(t, db, "id,name,kind\n1,Ash,\n2,Secret,hidden\n5,Elm,", AnnotateOptions{})
	fitted(t, db, FitOptions{Name: "before"})
	stored := func() string { return Must(db.store.Manifest()).OfKind(names.Kind)[0].Dir }
	first := stored()
	Must(db.Apply(ctx, Batch{RemoveNodes: []string{"2"}, Add: []Edge{{From: "0", To: "4"}, {From: "x", To: "4"}}}))
	fitted(t, db, FitOptions{Name: "after"})
	if stored() != first {
		t.Error("a change or a fit has rebuilt the names")
	}
	for range 2 {
		if g := newestGraph(t, db); descriptions(t, g) != "1=Ash\n5=Elm" || len(Must(g.Find(ctx, "secret", 9))) > 0 || len(Must(g.Find(ctx, "X", 9))) != 1 {
			t.Errorf("the graph has %q", descriptions(t, g))
		}
		before := Must(db.OpenFit("before"))
		if node := Must(before.Node("Secret")); node.ID != "2" {
			t.Errorf("the older fit has %+v", node)
		}
		Check(t, before.Close())
		Must(db.Compact(ctx, nil))
	}
	Check(t, db.Drop("before"))
	Must(db.Compact(ctx, nil))
	Must(db.Apply(ctx, Batch{Add: []Edge{{From: "2", To: "4"}}}))
	if got := descriptions(t, newestGraph(t, db)); got != "1=Ash\n5=Elm" || len(Must(db.Info()).Names.Properties) > 0 {
		t.Errorf("after the compaction the graph has %q, and the store %+v", got, Must(db.Info()).Names)
	}
}

func TestAParquetTableMayHoldListsAndBytes(t *testing.T) {
	t.Parallel()
	type row struct {
		ID    int64    `parquet:"id"`
		Title string   `parquet:"title"`
		Tags  []string `parquet:"tags,list"`
		Image []byte   `parquet:"image"`
	}
	long := slices.Repeat([]string{"x"}, 600) // which spans several reads
	var file bytes.Buffer
	Check(t, parquet.Write(&file, []row{{1, "Up", long, []byte{0xff}}, {2, "Ran", nil, nil}, {3, "Jaws", []string{"a", "b"}, nil}}))
	db := ingestedText(t, "1 2\n2 3", IngestOptions{})
	report := annotated(t, db, file.String(), AnnotateOptions{})
	want := "1=Up map[tags:" + strings.Join(long, "|") + "]\n2=Ran\n3=Jaws map[tags:a|b]"
	if got := descriptions(t, newestGraph(t, db)); got != want || len(report.File.Notes) != 1 {
		t.Errorf("got %q and the notes %q", got, report.File.Notes)
	}
}

func TestAListOfNodesHasOnlyTheFirstOfManyProperties(t *testing.T) {
	t.Parallel()
	db := ingestedText(t, "1 2", IngestOptions{})
	annotated(t, db, "id,a,b,c\n1"+strings.Repeat(","+strings.Repeat("x", 4000), 3), AnnotateOptions{Display: "none"})
	g := newestGraph(t, db)
	if listed, all := Must(g.Find(ctx, "1", 9))[0].Properties, Must(g.Describe("1")).Properties; len(listed) != 2 || listed["b"] != all["b"] || len(all) != 3 {
		t.Errorf("%d of %d properties are listed", len(listed), len(all))
	}
}
