package kithdb

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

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

func TestTheAwkwardFiles(t *testing.T) {
	for _, line := range strings.Split(strings.TrimSpace(string(Must(os.ReadFile(Shared(t, "cases/expected.tsv"))))), "\n")[1:] {
		f, db := strings.Split(line, "\t"), newDB(t)
		report, err := db.IngestFile(ctx, Shared(t, "cases/"+f[0]), IngestOptions{})
		if f[1] == "refuse" {
			if !errors.Is(err, ErrInput) || !regexp.MustCompile(f[4]).MatchString(err.Error()) || !strings.Contains(err.Error(), f[0]) {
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
		if _, err := graphOf(t, IngestOptions{}, content); !errors.Is(err, ErrInput) || !regexp.MustCompile(want).MatchString(err.Error()) {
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
			if text = fmt.Appendf(text, "%d\t%d\n", r.Int64N(400_000)<<20, r.Int64N(400_000)<<20); file == 1 && row == 120_000 {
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
