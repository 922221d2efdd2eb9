package kithdb

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// graphOf identifies every stored byte of the graph in some files.
func graphOf(t *testing.T, o IngestOptions, contents ...string) (string, error) {
	db := newDB(t)
	var paths []string
	for _, content := range contents {
		paths = append(paths, writeFile(t, "graph", []byte(content)))
	}
	if _, err := db.IngestFiles(ctx, paths, o); err != nil {
		if _, left := os.Stat(db.Dir()); left == nil {
			t.Errorf("a refusal left a store: %v", err)
		}
		return "", err
	}
	return Must(read(db, db.currentGraph)).Digest, nil
}

// sharedRows returns the rows of a public table below its header.
func sharedRows(t *testing.T, name string) (rows [][]string) {
	for line := range strings.Lines(string(Must(os.ReadFile(Shared(t, name))))) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return rows[1:]
}

// refuses reports whether err refuses input with a message that, without the file's name, matches pattern.
// The patterns spell options as the command does.
func refuses(err error, file, pattern string) bool {
	if !errors.Is(err, ErrInput) {
		return false
	}
	irregular := map[option.Name]string{option.WithHeader: "header", option.NoHeader: "no-header", option.Layout: "format"}
	message := option.Reword(err, func(s option.Setting) string {
		return strings.TrimSpace("--" + cmp.Or(irregular[s.Name], strings.ToLower(string(s.Name))) + " " + s.Value())
	})
	if file != "" {
		message = strings.ReplaceAll(message, file, "")
	}
	return regexp.MustCompile(pattern).MatchString(message)
}

func TestTheFilesThatWereMisread(t *testing.T) {
	// What the reasons state beyond the counts, as a node and its neighbours, and the options for a file that is refused.
	facts := map[string]struct {
		o     IngestOptions
		links string
	}{
		"citations.zip":                 {IngestOptions{Member: "citations.csv"}, "1: 2 3"},
		"hash-header-row-id.tsv":        {IngestOptions{Source: "Gene Interactor A", Target: "Gene Interactor B"}, "73: 71 72 74"},
		"dates-first.csv":               {links: "3: 1 2 4"},
		"numbered-header-triples.sif":   {IngestOptions{Source: "1", Target: "3"}, "cob: ash bay dun"},
		"header-over-names.csv":         {links: "u3: u1 u2 u4"},
		"header-pandas-numbers.tsv":     {links: "cob: ash bay dun"},
		"two-id-spaces.csv":             {IngestOptions{Bipartite: true}, "left:1: right:1 right:2"},
		"out.signed":                    {IngestOptions{Negative: "drop"}, "3: 4"},
		"comma-with-semicolons.csv":     {links: "13: 11 12 14"},
		"networkx-weight-dict.edgelist": {links: "bay: ash=2 cob=3.5"},
		"infomap-bipartite.net":         {links: "2: 4 5=3"},
		"pajek-two-mode-matrix.net":     {links: "2: 4 5"},
		"pajek-partition-first.paj":     {links: "3: 1=2.5 2 4=0.5"},
		"mtx-commented-size.edges":      {links: "1: 2 3"},
		"skew.mtx":                      {IngestOptions{Negative: "abs"}, "3: 1=2 2=3"},
		"integer-ids.gml":               {links: "2: 1 3"},
		"latin1.graphml":                {links: "b: Zürich"},
		"grove.gexf":                    {links: "2: 0 1 3=0.5"},
		"decimal-weights.parquet":       {links: "1: 2=1.5 3=1.5"},
		"spark-folder":                  {links: "3: 1 2 4"},
	}
	for _, f := range sharedRows(t, "faults/expected.tsv") {
		name, counts, refusal := f[0], f[1]+" "+f[2], f[3]
		fact := facts[name]
		db := newDB(t)
		report, err := db.IngestFile(ctx, Shared(t, "faults/"+name), IngestOptions{})
		if err != nil && (refusal == "-" || !refuses(err, name, refusal)) || err == nil && fmt.Sprint(report.Nodes, report.Edges) != counts {
			t.Errorf("%s: %d nodes and %d edges, %v", name, report.Nodes, report.Edges, err)
			continue
		}
		if fact.links == "" {
			continue
		}
		if err != nil {
			Must(db.IngestFile(ctx, Shared(t, "faults/"+name), fact.o))
		}
		node, _, _ := strings.Cut(fact.links, ": ")
		got := node + ":"
		for _, n := range collect(t, Must(db.OpenGraph()).Neighbors(node, Both)) {
			got += " " + n.ID + strings.TrimSuffix(fmt.Sprint("=", n.Weight), "=1")
		}
		if got != fact.links {
			t.Errorf("%s: the links are %s", name, got)
		}
	}
}

func TestTheTruthsThatWereMisread(t *testing.T) {
	for _, f := range sharedRows(t, "faults/truths.tsv") {
		fit := fitted(t, ingested(t, Shared(t, "faults/"+f[0]), IngestOptions{}), FitOptions{})
		var o ScoreOptions
		if f[2] != "-" {
			Must(fmt.Sscanf(f[2], "--node %s --label %s", &o.Node, &o.Label))
		}
		scores, err := fit.Score(ctx, Shared(t, "faults/"+f[1]), o)
		if f[5] != "-" && refuses(err, f[1], f[5]) {
			scores, err = fit.Score(ctx, Shared(t, "faults/"+f[1]), ScoreOptions{Layout: "labels0"})
		}
		// Each truth is the cliques of its graph.
		if err != nil || fmt.Sprint(scores.Nodes, scores.Communities) != f[3]+" "+f[4] || scores.Unassigned > 0 || scores.F1 < 0.9 {
			t.Errorf("%s: %+v, %v", f[1], scores, err)
		}
	}
}

func TestAFolderOfPartsIsOneTable(t *testing.T) {
	_, links := randomLinks(rand.New(rand.NewPCG(9, 9)))
	text := func(part []link) string { return writers["edges"](0, part) }
	columns := func(part []link) string { return writers["parquet"](0, part) }
	want := Must(graphOf(t, IngestOptions{}, text(links)))
	for i, c := range []struct {
		files   map[string]string
		refusal string
	}{
		{files: map[string]string{
			"part-00000-9f3a-cafe.csv.gz": gzipped(text(nil)), "part-00001-9f3a-cafe.csv.gz": gzipped(text(links[:5])),
			"part-00002-77b0-0a1c.csv.gz": gzipped(text(links[5:])), "_SUCCESS": "", ".part-00001.crc": "1 2", "README.md": "1 2",
		}},
		{files: map[string]string{"xaa": strings.TrimSpace(text(links[:5])), "xab": each(links[5:], "%d,%d,%v\n")}},
		{files: map[string]string{"day=1/data_0.parquet": columns(links[:5]), "day=2/data_0.parquet": columns(links[5:])}},
		{map[string]string{"edges.csv": text(links), "nodes.csv": "1,2"}, "edges.csv and nodes.csv"},
		{map[string]string{"part-0": text(links), "part-1": "target,source,weight\n1,2,3\n"}, "part-1: this part has the header"},
		{map[string]string{"part-0": text(links), "part-1": "1,2,3\n4\n"}, "part-1, line 2"},
		{map[string]string{"part-0": text(links), "part-1": columns(links)}, "mixes"},
		{map[string]string{"part-0": text(links), "_temporary/0": "1"}, "not finished"},
	} {
		folder := t.TempDir()
		for name, content := range c.files {
			Check(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
			Check(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666))
		}
		db := newDB(t)
		_, err := db.IngestFile(ctx, folder, IngestOptions{})
		if c.refusal != "" && !refuses(err, "", c.refusal) || c.refusal == "" && (err != nil || Must(read(db, db.currentGraph)).Digest != want) {
			t.Errorf("folder %d: %v", i, err)
		}
	}
}

func TestEveryFrameAndPageIsHeldToTheBudget(t *testing.T) {
	withWindow := func(size int) []func(string) string {
		return []func(string) string{
			wrap(func(w io.Writer) (io.Writer, io.Closer) {
				z := Must(zstd.NewWriter(w, zstd.WithWindowSize(size), zstd.WithEncoderLevel(zstd.SpeedFastest)))
				return z, z
			}),
			wrap(func(w io.Writer) (io.Writer, io.Closer) {
				z := Must(xz.WriterConfig{DictCap: size}.NewWriter(w))
				return z, z
			}),
		}
	}
	rows := strings.Repeat("2 3\n", 100_000)
	var contents []string
	for i, small := range withWindow(1 << 16) {
		contents = append(contents, small("1 2\n")+withWindow(4 << 20)[i](rows))
	}
	var onePage bytes.Buffer
	Check(t, parquet.Write(&onePage, slices.Repeat([]link{{1, 2, 1}, {2, 3, 1}}, 100_000), parquet.PageBufferSize(8<<20)))
	for i, content := range append(contents, onePage.String()) {
		path := writeFile(t, "graph", []byte(content))
		_, err := openAt(t, filepath.Join(t.TempDir(), "store"), 4<<20, 1).IngestFile(ctx, path, IngestOptions{})
		refusal, ok := errors.AsType[*BudgetError](err)
		if !ok {
			t.Fatalf("file %d: got %v", i, err)
		}
		report, err := openAt(t, filepath.Join(t.TempDir(), "store"), refusal.Need-memory.Reserve, 1).IngestFile(ctx, path, IngestOptions{})
		if report.Edges != 2 {
			t.Errorf("file %d, with the budget that was advised: %d edges, %v", i, report.Edges, err)
		}
	}
}

func TestTheAwkwardFiles(t *testing.T) {
	for _, f := range sharedRows(t, "cases/expected.tsv") {
		db := newDB(t)
		report, err := db.IngestFile(ctx, Shared(t, "cases/"+f[0]), IngestOptions{})
		if f[1] == "refuse" {
			if !refuses(err, f[0], f[4]) || !strings.Contains(err.Error(), f[0]) {
				t.Errorf("%s: got %v", f[0], err)
			}
		} else if err != nil {
			t.Errorf("%s: %v", f[0], err)
		} else if got := fmt.Sprint(report.Nodes, report.Edges, len(collect(t, Must(db.OpenGraph()).Neighbors(f[4], Both)))); got != f[2]+" "+f[3]+" "+f[5] {
			t.Errorf("%s: nodes, edges and degree are %s", f[0], got)
		}
	}
}

type link struct {
	Source int32   `parquet:"source"`
	Target uint64  `parquet:"target"`
	Weight float64 `parquet:"weight"`
}

func each(links []link, format string) (text string) {
	for _, l := range links {
		text += fmt.Sprintf(format, l.Source, l.Target, l.Weight)
	}
	return text
}

// writers write a weighted graph on the nodes 1 to n in each format.
var writers = map[string]func(n int, links []link) string{
	"edges": func(_ int, links []link) string { return "source,target,weight\n" + each(links, "%d,%d,%v\n") },
	"mtx": func(n int, links []link) string {
		return fmt.Sprintf("%%%%MatrixMarket matrix coordinate real symmetric\n%d %d %d\n", n, n, len(links)) + each(links, "%d %d %v\n")
	},
	"gml": func(_ int, links []link) string {
		return "graph [\n" + each(links, "node [ id %d ] edge [ source %[1]d target %d weight %v ]\n") + "]"
	},
	"graphml": func(_ int, links []link) string {
		return `<graphml><key id="w" for="edge" attr.name="weight"/><graph edgedefault="undirected">` +
			each(links, `<edge source="%d" target="%d"><data key="w">%v</data></edge>`) + "</graph></graphml>"
	},
	"gexf": func(_ int, links []link) string {
		return "<gexf><graph><edges>" + each(links, `<edge source="%d" target="%d" weight="%v"/>`) + "</edges></graph></gexf>"
	},
	"pajek": func(n int, links []link) string {
		return fmt.Sprintf("*Vertices %d\n*Edges\n", n) + each(links, "%d %d %v\n")
	},
	"metis": func(n int, links []link) string {
		lines := make([]string, n+1)
		for _, l := range links {
			lines[l.Source] += fmt.Sprintf(" %d %v", l.Target, l.Weight)
			lines[l.Target] += fmt.Sprintf(" %d %v", l.Source, l.Weight)
		}
		return fmt.Sprintf("%d %d 1", n, len(links)) + strings.Join(lines, "\n")
	},
	"parquet": func(_ int, links []link) string {
		var out bytes.Buffer
		Must(0, parquet.Write(&out, links, parquet.MaxRowsPerRowGroup(100)))
		return out.String()
	},
}

func wrap(open func(io.Writer) (io.Writer, io.Closer)) func(string) string {
	return func(content string) string {
		var out bytes.Buffer
		w, closer := open(&out)
		Must(io.WriteString(w, content))
		Must(0, closer.Close())
		return out.String()
	}
}

func tarred(names ...string) func(string) string {
	return func(content string) string {
		var out bytes.Buffer
		w := tar.NewWriter(&out)
		for _, name := range names {
			Must(0, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
			Must(io.WriteString(w, content))
		}
		Must(0, w.Close())
		return out.String()
	}
}

var (
	gzipped  = wrap(func(w io.Writer) (io.Writer, io.Closer) { z := gzip.NewWriter(w); return z, z })
	wrappers = []func(string) string{
		func(s string) string { return s }, gzipped,
		wrap(func(w io.Writer) (io.Writer, io.Closer) { z := Must(zstd.NewWriter(w)); return z, z }),
		wrap(func(w io.Writer) (io.Writer, io.Closer) { z := Must(xz.NewWriter(w)); return z, z }),
		wrap(func(w io.Writer) (io.Writer, io.Closer) {
			z := zip.NewWriter(w)
			return Must(z.Create("data/graph")), z
		}),
		func(s string) string { return gzipped(tarred("README.md", "graph", ".hidden")(s)) },
	}
)

func randomLinks(r *rand.Rand) (n int, links []link) {
	n = 3 + r.IntN(80)
	for a := 1; a <= n; a++ {
		for b := 1; b < a; b++ {
			if b == a-1 || r.IntN(5) == 0 {
				links = append(links, link{int32(a), uint64(b), float64(1+r.IntN(400)) / 100})
			}
		}
	}
	return n, links
}

func TestEveryFormatGivesTheSameGraph(t *testing.T) {
	for seed := range uint64(2 * len(wrappers)) {
		n, links := randomLinks(rand.New(rand.NewPCG(seed, 1)))
		o := IngestOptions{Weight: map[bool]string{true: "none"}[int(seed) >= len(wrappers)]}
		want := Must(graphOf(t, o, writers["edges"](n, links)))
		for format, write := range writers {
			o.Format = map[bool]string{true: format}[format == "metis"]
			file := wrappers[int(seed)%len(wrappers)](write(n, links))
			if got, err := graphOf(t, o, file); got != want {
				t.Errorf("seed %d, %s: another graph (%v)", seed, format, err)
			}
			if _, err := graphOf(t, o, file[:len(file)*2/3]); !errors.Is(err, ErrInput) && (int(seed)%len(wrappers) > 0 || format != "edges" && format != "pajek") {
				t.Errorf("seed %d, %s: cut short, it gives %v", seed, format, err)
			}
		}
	}
}

func TestOrdinaryWaysOfSavingGiveTheSameGraph(t *testing.T) {
	_, links := randomLinks(rand.New(rand.NewPCG(5, 2)))
	for range 3 {
		links = append(links, links...) // beyond the sample from which the layout is decided
	}
	clean, plain := writers["edges"](0, links), each(links, "%[1]d %[2]d\n")
	swap := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	for original, variants := range map[string][]string{
		clean: {
			swap(clean, "\n", "\r\n"), swap(clean, "\n", "\r"), swap(clean, ",", "\t"), swap(clean, ",", "  "), swap(clean, ",", " , "),
			swap(clean, ",", ";", ".", ","), swap(clean, ",", "\t", ".", ","), "sep=;\n" + swap(clean, ",", ";"), strings.ToUpper(clean),
			"\ufeff" + clean, Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)), "# " + clean,
			"Links from A to B\nExported today,,\n\n" + clean, swap(clean, "\n", "\n,,\n\n"), swap(clean, "\n", ",,\n"),
			`"` + strings.TrimSuffix(swap(clean, ",", `","`, "\n", "\"\n\""), `"`), strings.TrimSpace(clean),
			"weight,notes,dst,src\n" + each(links, "%[3]v,\"two\nlines\",%[2]d,%[1]d\n"), ",a,b,weight\n" + each(links, "0,%d,%d.0,%v\n"),
			clean + each(links, "%[2]d,%[1]d,%[3]v\n"), clean + "source,target,weight\n1,1,5\n2,1,0\n",
		},
		plain: {
			swap(plain, "\n", "\r\n"), swap(plain, "\n", "\r"), swap(plain, " ", ","), swap(plain, "1 ", "1\t"), swap(plain, "\n", " \n  "),
			"My network\n\n" + plain, "Title\nbuyer seller\n" + plain, "% comment\n" + plain + "# end\n", each(links, "%d %d {'w': %v, 'x': 1}\n"),
			swap(each(links, "%d %d %v\n"), ".", ","), each(links, "%d %d\t%v\n"), fmt.Sprintf("%d %d\n", links[len(links)-1].Source, len(links)) + plain,
		},
	} {
		want := Must(graphOf(t, IngestOptions{}, original))
		for i, variant := range variants {
			if got, err := graphOf(t, IngestOptions{}, variant); got != want {
				t.Errorf("variant %d, %.50q: another graph (%v)", i, variant, err)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	long := strings.Repeat("1 2\n", 5000)
	for content, want := range map[string]string{
		long + "3\n":                                       "line 5001: the row has one field",
		"a,b\nc,caf\xe9\n":                                 "line 2: .*--encoding",
		"a\x00,\x00b\x00":                                  "utf-16le",
		"a,b\n\"c,d\ne,f\n":                                "line 2: .*never closed",
		"from,to,weight\na,b,0,5\n":                        "line 2: .*4 fields",
		"from\tto\tweight\na\tb\t1,234\n":                  "line 2: .*thousands",
		"from;to;weight\na;b;1.5\nb;c;2,5\n":               "line 3: .*decimal marks",
		"from,to,weight\na,b,NaN\n":                        "line 2: .*not a finite",
		"from,to,weight\na,b,\n":                           "line 2: the weight is empty",
		"1 2\n2 3\nfrom to\n3 1\n":                         "line 3: .*--no-header",
		"a " + strings.Repeat("x", 5000):                   "limit is 4096",
		long + strings.Repeat("x", 2<<20):                  "line 5001: .*longer than the limit",
		"graph [" + strings.Repeat(" a [", 1000):           "nested more than 100",
		"<graphml>" + strings.Repeat("<a>", 1000):          "nested more than 100",
		"*Vertices 1000000000000\n":                        "declares 1000000000000 nodes",
		"%%MatrixMarket matrix coordinate\n3 3 1\n1 4\n":   "line 3: .*numbered from 1 to 3",
		`{"nodes": [], "links": []}`:                       "JSON",
		tarred("a.txt", "b.txt")("1 2"):                    "a.txt, b.txt.*--member",
		gzipped(gzipped(gzipped(gzipped(gzipped("1 2"))))): "packed more than",
		",a,b,c\na,0,1,1\nb,1,0,1\nc,1,1,0\n":              "adjacency matrix",
		",1,2,3\n1,0,1,1\n2,1,0,1\n3,1,1,0\n":              "adjacency matrix",
		"0 2.5 1\n2.5 0 1\n1 1 0\n":                        "adjacency matrix",
		"1 2 3 4\n2 3\n3 4 5\n":                            "adjacency list",
		"A pp B\nB pp C\nC pp A\n":                         "--source 1 --target 3",
		"id,user_id,friend_id\n1,10,20\n2,20,30\n":         "--source 2 --target 3",
		"source,target\n1,2\n2,NA\n":                       "line 3: .*missing value",
		long + "7 NULL\n":                                  "line 5001: .*missing value",
		"1 1\n":                                            "no edges",
		"":                                                 "no edges",
	} {
		if _, err := graphOf(t, IngestOptions{}, content); !refuses(err, "", want) {
			t.Errorf("%.40q: got %v", content, err)
		}
	}
}

func TestOverrides(t *testing.T) {
	for want, c := range map[string]struct {
		o       IngestOptions
		content string
	}{
		"a,b\nb,c\nc,a\n":                  {IngestOptions{}, `"V1" "V2"` + "\n" + `"1" "a" "b"` + "\n" + `"2" "b" "c"` + "\n" + `"3" "c" "a"`},
		"A,B\nB,C\nC,A\n":                  {IngestOptions{Source: "1", Target: "3"}, "A pp B\nB pp C\nC pp A\n"},
		"NA,ZA\nZA,1\n":                    {IngestOptions{}, "from,to\nNA,ZA\nZA,1"},
		"1,2\n2,3\n3,1\n":                  {IngestOptions{}, "1 2 0.5\n2 3 1\n3 1 0"},
		"café,b\n":                         {IngestOptions{Encoding: "windows-1252"}, "caf\xe9,b\n"},
		"1,2\n":                            {IngestOptions{Member: "b.txt"}, tarred("a.txt", "b.txt")("1 2")},
		"a,b\nb,c\n":                       {IngestOptions{Header: WithHeader, Separator: ":"}, "x:y\na:b\nb:c"},
		"to,a\na,from\nto,from\n":          {IngestOptions{Header: NoHeader}, "from,to\nto,a\na,from"},
		"from,to,weight\nb,c,3\n":          {IngestOptions{Source: "Y", Target: "4", Weight: "n"}, "x,y,n,z\na,b,3,c"},
		"left:1,right:1\nleft:1,right:2\n": {IngestOptions{Bipartite: true}, "% bip\n1 1\n1 2"},
	} {
		if got, err := graphOf(t, c.o, c.content); got != Must(graphOf(t, IngestOptions{Header: map[bool]Header{true: NoHeader}[c.o.Header == NoHeader]}, want)) {
			t.Errorf("%+v: another graph (%v)", c.o, err)
		}
	}
}

func TestAppendingEqualsIngestingTogether(t *testing.T) {
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 3))
		o := IngestOptions{Directed: seed&1 != 0, Weight: map[bool]string{true: "none"}[seed&2 != 0]}
		var parts []string
		db := newDB(t)
		for part := range 3 {
			_, links := randomLinks(r)
			for i := range links {
				links[i].Weight = float64(1+r.IntN(40)) / 8 // whose sums are exact
			}
			parts = append(parts, "source,target,weight\n"+each(links, []string{"%d,%d,%v\n", "%d,n%d,%v\n", "%d,%d,%v\n%[2]d,%[1]d,%[3]v\n"}[(part+int(seed))%3]))
			o.Append = true
			Must(db.IngestReader(ctx, "part", strings.NewReader(parts[part]), o))
		}
		Must(db.Compact(ctx, nil))
		if m := Must(db.store.Manifest()); len(m.Artefacts) != 1 || m.Artefacts[0].Digest != Must(graphOf(t, o, parts...)) {
			t.Errorf("seed %d: another graph", seed)
		}
	}
}

func TestIntegerListsThatOutgrowTheTableOfIDsGiveTheSameGraph(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var paths []string
	for file := range 2 {
		var text []byte
		for row := range 200_000 {
			text = fmt.Appendf(text, "%d\t%d\n", r.Int64N(400_000)<<20, r.Int64N(400_000)<<20)
			if file == 1 && row == 120_000 {
				text = append(text, "word\t0\n"...)
			}
		}
		paths = append(paths, writeFile(t, "part", text))
	}
	var digests []string
	for _, budget := range []int64{2 << 20, 1 << 30} {
		db := openAt(t, filepath.Join(t.TempDir(), "store"), budget, 2)
		Must(db.IngestFiles(ctx, paths, IngestOptions{}))
		digests = append(digests, Must(read(db, db.openGraph)).Entry.Digest)
	}
	if digests[0] != digests[1] {
		t.Error("the graph depends on the budget")
	}
}

func TestExportedParquetHasPlainIDs(t *testing.T) {
	db := ingested(t, writeFile(t, "graph", []byte("a b\nb c\nc a\n")), IngestOptions{})
	content := exported(t, fitted(t, db, FitOptions{}), "parquet")
	file := Must(parquet.OpenFile(strings.NewReader(content), int64(len(content))))
	if got := fmt.Sprint(file.Metadata().RowGroups[0].Columns[0].MetaData.Encoding); got != "[PLAIN]" {
		t.Errorf("the ids are encoded as %s", got)
	}
}
