package format

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
)

// A recorder lists the edges, and refuses to go on for ever where a few bytes declare billions of nodes.
type recorder struct {
	edges []string
	nodes int
}

func (r *recorder) Node([]byte) error {
	r.nodes++
	if r.nodes > 1000 {
		return errors.New("enough")
	}
	return nil
}

func (r *recorder) Edge(from, to []byte, weight float64) error {
	edge := string(from) + ">" + string(to)
	if weight != 1 {
		edge += fmt.Sprint("=", weight)
	}
	r.edges = append(r.edges, edge)
	return nil
}

func (r *recorder) Pairs(ids []int64) error {
	for pair := range slices.Chunk(ids, 2) {
		_ = r.Edge(fmt.Append(nil, pair[0]), fmt.Append(nil, pair[1]), 1)
	}
	return nil
}

// fuzz requires that any bytes are read or refused as bad input.
func fuzz(f *testing.F, read func(*work.Space, Input) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		s := work.NewSpace(t.Context(), memory.NewBudget(64<<20), 1, dir)
		defer s.Close()
		if err := read(s, Input{Name: "fuzz", Reader: bytes.NewReader(data)}); err != nil && !errors.Is(err, ErrInput) {
			t.Error(err)
		}
	})
}

func as(format string) func(*work.Space, Input) error {
	return func(s *work.Space, in Input) error {
		_, err := ReadDescribed(s, in, Options{Format: format}, new(recorder), checkNodeRow)
		return err
	}
}

func checkNodeRow(row *NodeRow) error {
	if !utf8.Valid(row.Name) || slices.ContainsFunc(row.Properties, func(p Property) bool { return len(p.Value) == 0 || !utf8.Valid(p.Value) }) {
		panic(fmt.Sprintf("the row %q has been passed on", *row))
	}
	return nil
}

func FuzzNames(f *testing.F) {
	fuzz(f, func(s *work.Space, in Input) error {
		_, err := ReadNodes(s, in, Options{}, isWhole, checkNodeRow)
		return err
	}, "id,name,kind\n1,a,b\n2,,c", "1 a b\n2 c", ",x_id,x_name\n0,4,a", "*Vertices 2\n1 \"a\"\n*Vector v\n*Vertices 2\n1\n2", `graph [ node [ id 1 label "a" v 2 ] ]`,
		`<graphml><key id="n" attr.name="name"><default>d</default></key><graph><node id="a"><data key="n">x</data><graph><node id="b"/></graph></node></graph></graphml>`,
		`<gexf><graph><attributes><attribute id="0" title="t"><default>2</default></attribute></attributes><node id="a" label="b"><attvalue for="0" value="1"/></node></graph></gexf>`)
}

func FuzzEdgeList(f *testing.F) {
	fuzz(f, as(""), "# from to\n1 2\n2 3", "Title\nsource;target;weight\r\n\"a\"\"\";b;0,5", "3 2\n0\t1\n1\t2", ",a,b\n0,x,y", "0,1,2\n1,2,3\n2,3,4\n3,1,5\n4,1,1", "#id\tx A\tx B\n1\ta\tb", "user,item\na,b\nb,c\nc,d", "% sym signed\n1 2 -1", "a b {'weight': 1}", "sep=|\na|b {}", "\xff\xfea\x00,\x00b\x00")
}

func FuzzMatrixMarket(f *testing.F) {
	fuzz(f, as("mtx"), "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 .5\n3 2 1", "%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0")
}

func FuzzGML(f *testing.F) {
	fuzz(f, as("gml"), "Creator \"x\" graph [ directed 1 # c\n node [ id \"a&amp;\" ] edge [ source 1 target 2 weight 3 value 1 ] ]")
}

func FuzzGraphML(f *testing.F) {
	fuzz(f, as("graphml"), `<graphml><key id="w" attr.name="weight"><default>2</default></key><graph><node id="a"/>`+
		`<edge source="a" target="b"><data key="w">1</data></edge></graph></graphml>`)
}

func FuzzGEXF(f *testing.F) {
	fuzz(f, as("gexf"), `<gexf><graph defaultedgetype="directed"><attributes class="edge"><attribute id="0" title="weight"><default>2</default>`+
		`</attribute></attributes><node id="a"/><edge source="a" target="b" type="mutual"><attvalue for="0" value="1"/></edge></graph></gexf>`)
}

func FuzzAdjacencyList(f *testing.F) { fuzz(f, as("adjlist"), "# c\na b c\nb\n", "1:\t2,3\n2\t[3]") }

func FuzzParquet(f *testing.F) {
	type row struct {
		Source int32
		Target string
		Weight *float64
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{1, "a", new(0.5)}, {2, "b", new(1.0)}}); err != nil {
		f.Fatal(err)
	}
	fuzz(f, as("parquet"), file.String())
}

// A transcript lists what a scanner finds in a document.
type transcript struct{ bytes.Buffer }

func (t *transcript) start(name []byte, attributes xmlAttributes) (bool, error) {
	fmt.Fprintf(t, "<%s %q>", name, attributes.get("id"))
	return true, nil
}

func (t *transcript) text(text []byte) { t.Write(text) }

func (t *transcript) end(name []byte) error {
	fmt.Fprintf(t, "</%s>", name)
	return nil
}

// FuzzXML compares the scanner with encoding/xml on what that accepts, across the edge of the scanner's window.
// Left out are prefixes, which the scanner passes over, and what only matters in text that no graph has: a document
// type's own declarations, CR, and references to control characters.
func FuzzXML(f *testing.F) {
	for shift := range uint8(110) {
		f.Add(`<?p x?><a x='>' id = "1&amp;&#x32;"><!-- <b> -->t&lt;<![CDATA[<&amp;]]><c/><d id=''></d ></a>`, shift)
	}
	leftOut := regexp.MustCompile(`[:\r]|<![^-\[]|&#(x0*[0189].?|0*1\d\d|0*\d\d?);`)
	f.Fuzz(func(t *testing.T, content string, shift uint8) {
		document := "<r>" + content + "</r>"
		padding := "<!--" + strings.Repeat(" ", headSize-int(shift)) + "-->"
		var got, want transcript
		decoder := xml.NewDecoder(strings.NewReader(document))
		for depth := 0; ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil || depth == maxDepth || leftOut.MatchString(content) {
				return
			}
			switch token := token.(type) {
			case xml.StartElement:
				depth++
				id := ""
				if at := slices.IndexFunc(token.Attr, func(a xml.Attr) bool { return a.Name.Local == "id" }); at >= 0 {
					id = token.Attr[at].Value
				}
				fmt.Fprintf(&want, "<%s %q>", token.Name.Local, id)
			case xml.EndElement:
				depth--
				fmt.Fprintf(&want, "</%s>", token.Name.Local)
			case xml.CharData:
				want.Write(token)
			}
		}
		if err := scanXML(strings.NewReader(padding+document), &got); err != nil || got.String() != want.String() {
			t.Errorf("the scanner reads %q (%v), and the library %q", got.String(), err, want.String())
		}
	})
}

func FuzzPajek(f *testing.F) {
	fuzz(f, as("pajek"), "*Vertices 3\n1 \"a\"\n*Arcs\n1 2 1.5\n*Edgeslist\n1 2 3", "*vertices 2\n*matrix\n0 1\n1 0\n*partition x")
}

func FuzzMETIS(f *testing.F) {
	fuzz(f, as("metis"), "% c\n3 1\n2\n1\n\n", "2 1 111 2\n1 1 1 2 5\n1 1 1 1 5")
}

func FuzzNodeTables(f *testing.F) {
	fuzz(f, func(s *work.Space, in Input) error {
		layouts := append(TruthLayouts(), "", "", "")
		layout := layouts[in.Reader.(*bytes.Reader).Len()%len(layouts)]
		again := *in.Reader.(*bytes.Reader)
		return errors.Join(
			ReadTruth(s, in, Options{}, Truth{Layout: layout, IsNode: isWhole}, func([]byte, uint32) error { return nil }),
			ReadAttributes(s, Input{Reader: &again}, Options{}, func([]byte, string, string) error { return nil }))
	}, "1\t2\t3\n4\t5", "c0; 1 2\nc1; 3", "1\t1 2\n2\t1\n3\t1", "0\n1\n0", ",0", "node,label\n1,a\n2,a", "id;a;b\n1;;x")
}

// Random bytes seldom make a table, so this builds them from the cells that count as evidence.
func TestAnyTableIsReadOrRefused(t *testing.T) {
	cells := strings.Split(`||0|1|2|3|1|2|3|0.5|1,5|NA|a|b|n1|n2|id|from|to|weight|user|item|V1|V2|label|time|2020-01-01|1 2|"|"x y"|#|{}|[1]|:ID`, "|")
	pick := func(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }
	s := work.NewSpace(t.Context(), memory.NewBudget(1<<30), 1, "")
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 0))
		separator := pick(r, ",", " ", "\t", ";")
		few := cells[:1+r.IntN(len(cells))]
		width := 1 + r.IntN(4)
		text := pick(r, "", "", "# ", "% sym signed\n")
		for row := range r.IntN(14) {
			for range width + r.IntN(8)/7 {
				text += pick(r, map[bool][]string{true: cells, false: few}[row == 0]...) + separator
			}
			text += "\n"
		}
		in := func() Input { return Input{Reader: strings.NewReader(text)} }
		o := Options{Header: Header(r.IntN(9) / 3 * r.IntN(2)), Node: pick(r, "", "", "2"), Weight: pick(r, "", "", "3"), Format: pick(r, "", "", "adjlist")}
		truth := Truth{Layout: pick(r, append(TruthLayouts(), "", "", "", "", "")...), Label: pick(r, "", "", "", "1"), IsNode: isWhole}
		_, err := Read(s, in(), o, new(recorder))
		for _, err := range []error{
			err,
			ReadTruth(s, in(), o, truth, func([]byte, uint32) error { return nil }),
			ReadAttributes(s, in(), o, func([]byte, string, string) error { return nil }),
		} {
			if err != nil && !errors.Is(err, ErrInput) {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	}
}

// FuzzIntegerPairs compares the shortcut for plain rows with the general reader, which a swap of columns forces.
func FuzzIntegerPairs(f *testing.F) {
	f.Add("1 2\r\n12345678 1234567890123456\n12345678901234567 0\n07 1\r3 4\n5  6\n7\t8 9\n-1 2\n")
	f.Add(`"1" "2"` + "\n" + `"1234567890123456" 3` + "\n" + `4 "12345678901234567"` + "\n" + `"07" "8"9` + "\n" + `"1""2" "3` + "\n" + `4"` + "\n")
	f.Fuzz(func(t *testing.T, rows string) {
		text := "from to\n" + strings.Repeat("1 2\n", sampleRows) + rows + strings.Repeat("\n", 50)
		var got [2]recorder
		var errs [2]error
		for i, o := range []Options{{}, {Source: "2", Target: "1"}} {
			s := work.NewSpace(t.Context(), memory.NewBudget(1<<20), 1, "")
			_, errs[i] = Read(s, Input{Reader: strings.NewReader(text)}, o, swapped{&got[i], i == 1})
		}
		if (errs[0] == nil) != (errs[1] == nil) || !slices.Equal(got[0].edges, got[1].edges) {
			t.Errorf("the shortcut reads %v (%v), and the general reader %v (%v)", got[0].edges[sampleRows:], errs[0], got[1].edges[sampleRows:], errs[1])
		}
	})
}

type swapped struct {
	*recorder
	swap bool
}

func (s swapped) Edge(from, to []byte, weight float64) error {
	if s.swap {
		from, to = to, from
	}
	return s.recorder.Edge(from, to, weight)
}

func TestALongLineOfATruthIsOneCommunity(t *testing.T) {
	counts, s := map[uint32]int{}, work.NewSpace(t.Context(), memory.NewBudget(1<<20), 1, "")
	text := "1\t2\t3\n" + strings.Repeat("1234567\t", 400_000) + "8\n4\t5\n"
	err := ReadTruth(s, Input{Reader: strings.NewReader(text)}, Options{}, Truth{IsNode: isWhole}, func(_ []byte, community uint32) error {
		counts[community]++
		return nil
	})
	if fmt.Sprint(counts) != "map[0:3 1:400001 2:2]" {
		t.Errorf("got %v, %v", counts, err)
	}
}
