package kithdb

// These tests read back the exports that have names, one community or a summary.

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

var awkwardTexts = []string{`=HYPERLINK("http://x")`, "+1+1", "@a", "</data><b>&amp;", "a,\"b\"\nc", "-3.5", "\x1b[31mred"}

// describedFit has awkward texts as its names, and as the values of properties that are named awkwardly too.
func describedFit(t *testing.T) *Fit {
	db, _ := planted(t, generate.Overlap{Nodes: 300, K: 4, Degree: 16, Noise: 0.1, Shared: 0.2, Memberships: 2}, IngestOptions{})
	var rows []Description
	for i, id := range collect(t, newestGraph(t, db).IDs(""))[1:] {
		text := awkwardTexts[i%len(awkwardTexts)]
		rows = append(rows, Description{ID: id, Name: text, Properties: map[string]string{`=a"<`: text, "community": id}})
	}
	Must(db.AnnotateNodes(ctx, listOf(rows...), AnnotateOptions{}))
	return fitted(t, db, FitOptions{})
}

func exportedWith(t *testing.T, fit *Fit, o ExportOptions) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	_, err := fit.Export(ctx, &out, o)
	Check(t, err)
	return &out
}

func TestFurtherColumnsStayText(t *testing.T) {
	t.Parallel()
	fit := describedFit(t)
	o := ExportOptions{Columns: []string{"name", "member", "community", "path", `=a"<`}}
	var want [][]string
	for _, id := range collect(t, fit.Graph().IDs("")) {
		n := Must(fit.Node(id))
		path := strings.ReplaceAll(strings.Trim(fmt.Sprint(n.Path), "[]"), " ", "/")
		for _, m := range n.Memberships {
			want = append(want, []string{id, fmt.Sprint(m.Community), fmt.Sprint(m.Weight), n.Name, fmt.Sprint(m.Member), n.Properties["community"], path, n.Name})
		}
	}
	o.Format = "parquet"
	table := parquet.NewReader(bytes.NewReader(exportedWith(t, fit, o).Bytes()))
	for _, cells := range want {
		row := map[string]any{}
		Check(t, table.Read(&row))
		for i, column := range []string{"id", "community", "weight", "name", "member", "property_community", "path", `=a"<`} {
			if got := row[column]; got == nil && cells[i] != "" || got != nil && fmt.Sprint(got) != cells[i] {
				t.Fatalf("Parquet has %v, want %q", row, cells)
			}
		}
	}
	want = slices.Insert(want, 0, []string{"id", "community", "weight", "name", "member", "property_community", "path", `'=a"<`})
	for _, cells := range want {
		if slices.Contains(awkwardTexts[:3], cells[3]) {
			cells[3] = "'" + cells[3]
			cells[7] = cells[3]
		}
	}
	o.Format = ""
	if got := Must(csv.NewReader(exportedWith(t, fit, o)).ReadAll()); !reflect.DeepEqual(got, want) {
		t.Errorf("the CSV starts %q, want %q", got[:9], want[:9])
	}
}

func TestGraphMLAndJSONLinesHaveTheNamesAndProperties(t *testing.T) {
	t.Parallel()
	fit := describedFit(t)
	graphML := exportedWith(t, fit, ExportOptions{Format: "graphml"}).String()
	Check(t, xml.Unmarshal([]byte(graphML), new(struct{})))
	again := newestGraph(t, ingestedText(t, graphML, IngestOptions{}))
	lines := json.NewDecoder(exportedWith(t, fit, ExportOptions{Format: "jsonl"}))
	for _, id := range collect(t, fit.Graph().IDs("")) {
		want := Must(fit.Node(id))
		var line Node
		Check(t, lines.Decode(&line))
		d := Must(again.Describe(id))
		name := strings.ReplaceAll(want.Name, "\x1b", "\ufffd")
		if !reflect.DeepEqual(line, want) || d.Name != name || d.Properties[`=a"<`] != name || d.Properties["property_community"] != want.Properties["community"] {
			t.Fatalf("%+v comes back as %+v and %#v", want, line, d)
		}
	}
}

func TestOneCommunityIsExportedWithItsLinks(t *testing.T) {
	t.Parallel()
	whole := describedFit(t)
	for level := range whole.Info().Levels {
		fit := Must(whole.Level(level))
		c := Must(fit.Community(1))
		var members []string
		for _, m := range collect(t, fit.Members(1)) {
			members = append(members, m.ID)
		}
		sub := newestGraph(t, ingestedText(t, exportedWith(t, fit, ExportOptions{Community: new(1)}).String(), IngestOptions{}))
		if !slices.Equal(collect(t, sub.IDs("")), members) || sub.Info().Edges != c.Links {
			t.Errorf("level %d: the subgraph is %+v, and the community %+v", level, sub.Info(), c)
		}
		if got := exportedWith(t, fit, ExportOptions{Community: new(1), Format: "cmty"}).String(); got != strings.Join(members, "\t")+"\n" {
			t.Errorf("level %d: cmty has %q", level, got)
		}
		if rows := Must(csv.NewReader(exportedWith(t, fit, ExportOptions{Community: new(1), Format: "csv", Primary: true})).ReadAll()); len(rows) != 1+c.Primary {
			t.Errorf("level %d: the CSV has %d rows for %d nodes", level, len(rows), c.Primary)
		}
	}
}

func TestTheSummaryIsTheGraphBetweenTheCommunities(t *testing.T) {
	t.Parallel()
	fit := describedFit(t)
	want := map[[2]string]float64{}
	for _, id := range collect(t, fit.Graph().IDs("")) {
		for _, other := range collect(t, fit.Graph().Neighbors(id, Both)) {
			a, b := Must(fit.Node(id)).Memberships[0].Community, Must(fit.Node(other.ID)).Memberships[0].Community
			if a != b {
				want[[2]string{fmt.Sprint(a), fmt.Sprint(b)}]++
			}
		}
	}
	for _, format := range []string{"", "csv", "parquet"} {
		g := newestGraph(t, ingestedText(t, exportedWith(t, fit, ExportOptions{Summary: true, Format: format}).String(), IngestOptions{}))
		got := map[[2]string]float64{}
		for _, id := range collect(t, g.IDs("")) {
			for _, other := range collect(t, g.Neighbors(id, Both)) {
				got[[2]string{id, other.ID}] = other.Weight
			}
		}
		if !reflect.DeepEqual(got, want) || format == "" && Must(g.Describe("0")).Properties["size"] != fmt.Sprint(Must(fit.Community(0)).Size) {
			t.Errorf("%q has %v, want %v", format, got, want)
		}
	}
	var first struct{ Between []LinkCount }
	Check(t, json.NewDecoder(exportedWith(t, fit, ExportOptions{Summary: true, Format: "jsonl"})).Decode(&first))
	if !slices.Equal(first.Between, collect(t, fit.Between(0))) {
		t.Errorf("the first line has %v", first)
	}
}

func TestAnExportThatCannotBeMadeWritesNothing(t *testing.T) {
	t.Parallel()
	fit := describedFit(t)
	for _, o := range []ExportOptions{
		{Columns: []string{"age"}},
		{Columns: []string{"name", "name"}},
		{Columns: []string{"name"}, Format: "jsonl"},
		{Summary: true, Format: "cmty"},
		{Summary: true, Community: new(0)},
		{Community: new(99)},
		{Community: new(-1)},
	} {
		var out bytes.Buffer
		if _, err := fit.Export(ctx, &out, o); !errors.Is(err, ErrOption) && !errors.Is(err, ErrCommunityNotFound) || out.Len() > 0 {
			t.Errorf("%+v gives %v and %d bytes", o, err, out.Len())
		}
	}
}

func TestGraphMLHasEachEdgeInOrderInAnyBudget(t *testing.T) {
	t.Parallel()
	const nodes = 20_000
	for _, prefix := range []string{"https://example.org/people/", "&&&&&&&&"} { // the second grows fivefold in XML
		var rows, want []byte
		spelled := strings.ReplaceAll(prefix, "&", "&amp;")
		for from := range nodes {
			to := (from*7919 + 1) % nodes
			rows = fmt.Appendf(rows, "%s%05d %[1]s%05[3]d %d\n", prefix, from, to, 2+from%7)
			want = fmt.Appendf(want, `<edge source="%s%05d" target="%[1]s%05[3]d"><data key="weight">%d</data></edge>`+"\n", spelled, from, to, 2+from%7)
		}
		db := ingested(t, writeFile(t, "urls.txt", rows), IngestOptions{Directed: true, Weight: "3"})
		fitted(t, db, FitOptions{K: 2, RandomStart: true, Passes: 1})
		for _, budget := range []int64{256 << 10, 64 << 20} {
			fit := Must(openAt(t, db.Dir(), budget, 1).OpenFit(""))
			var out bytes.Buffer
			Must(fit.Export(ctx, &out, ExportOptions{Format: "graphml"}))
			Check(t, fit.Close())
			if !bytes.HasSuffix(out.Bytes(), append(want, "</graph>\n</graphml>\n"...)) {
				t.Errorf("in %d bytes, the edges of %s differ from those of the file", budget, prefix)
			}
		}
	}
}
