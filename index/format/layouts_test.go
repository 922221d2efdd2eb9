package format

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// readAs returns what is made of some text: the edges as from>to or from>to=weight, or the refusal.
func readAs(t *testing.T, o Options, text string) string {
	t.Helper()
	var got recorder
	if _, err := Read(Space(t, 64<<20, 1), Input{Reader: strings.NewReader(text)}, o, &got); err != nil {
		return "refused: " + err.Error()
	}
	slices.Sort(got.edges)
	return strings.Join(got.edges, " ")
}

// A layout writes row i of a file from the ends of an edge, as {a} and {b} or as the words {A} and {B}.
// It may use the row's number {i}, a small count {w}, a fraction {f}, a time {t}, a date {d} and a relation {r}.
func layout(head, row string, edges [][2]int) string {
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString(head)
	pieces := strings.Split(regexp.MustCompile(`\{(\w)\}`).ReplaceAllString(row, "\x00$1\x00"), "\x00")
	for i, e := range edges {
		for n, piece := range pieces {
			var value any = piece
			if n%2 == 1 {
				value = [...]any{
					e[0], e[1], word(e[0]), word(e[1]), i + 1, 1 + r.IntN(9), float64(1+r.IntN(999)) / 1000, 1500000000 + 20*(i/3),
					"2020-01-1" + strconv.Itoa(i%10), []string{"likes", "knows", "fears"}[r.IntN(3)],
				}[strings.Index("abABiwftdr", piece)]
			}
			fmt.Fprint(&text, value)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// word spells a number in letters alone.
func word(n int) string {
	return "Ka" + strings.Map(func(c rune) rune { return c - '0' + 'a' }, strconv.Itoa(n))
}

// shapes returns graphs whose rows look different in a sample: short and long, sorted and shuffled, sparse and dense.
func shapes() map[string][][2]int {
	r := rand.New(rand.NewPCG(7, 7))
	random := func(nodes, edges int) (list [][2]int) {
		for len(list) < edges {
			if a, b := 1+r.IntN(nodes), 1+r.IntN(nodes); a != b {
				list = append(list, [2]int{a, b})
			}
		}
		return list
	}
	sorted := func(list [][2]int) [][2]int {
		slices.SortFunc(list, func(x, y [2]int) int { return slices.Compare(x[:], y[:]) })
		return list
	}
	return map[string][][2]int{
		"small": random(12, 40), "small and sorted": sorted(random(12, 40)),
		"sparse": random(500, 1100), "sparse and sorted": sorted(random(500, 1100)), "dense and sorted": sorted(random(60, 1100)),
	}
}

func TestTablesOfOtherProgramsAreReadRightOrRefusedWithTheirEnds(t *testing.T) {
	const read = "" // or else the pattern of a refusal
	cases := []struct{ head, row, outcome string }{
		{"", "{a} {b}", read},
		{"", "{a},{b},{w}", read},
		{"", "{a} {b} {t}", read},
		{"", "{a},{b},{w},{t}", read},
		{"", "{a}\t{b}\t{f}", read},
		{"", "{a} {b} {i}", read},
		{"", "{a};{b};{d}", read},
		{"", "{a},{b},x;y", read},
		{"", "{a} {b} {r}", read},
		{"", "{A} {B}", read},
		{"", "{A},{B},{r}", read},
		{"", "{A}\t{B}\t{f}", read},
		{"", "{A} {B} {w}", read},
		{"", "{A} {B} {}", read},
		{"", "{A},{B},{'since': {t}, 'kind': '{r}'}", read},
		{"# Directed graph: x.txt\n# Nodes: 9 Edges: 9\n# FromNodeId\tToNodeId\n", "{a}\t{b}", read},
		{"# FromNodeId\tToNodeId\tSign\n", "{a}\t{b}\t-1", read},
		{"% asym positive\n% 9 9 9\n", "{a} {b} {w} {t}", read},
		{"# id node1 node2\n", "{i} {a} {b}", read},
		{"#ID\tInteractor A\tInteractor B\n", "{i}\t{a}\t{b}", read},
		{"#,from,to\n", "{i},{a},{b}", read},
		{"id_1,id_2\n", "{a},{b}", read},
		{"numeric_id_1,numeric_id_2\n", "{a},{b}", read},
		{"protein1 protein2 combined_score\n", "{A} {B} {w}", read},
		{"SOURCE_SUBREDDIT\tTARGET_SUBREDDIT\tPOST_ID\tTIMESTAMP\n", "{A}\t{B}\tp{i}\t{d} 10:00:00", read},
		{"Person.id|Person.id|creationDate\n", "{a}|{b}|{d}T10:00:00", read},
		{"creationDate|Person1Id|Person2Id\n", "{d}T10:00:00|{a}|{b}", read},
		{":TYPE,a:START_ID(Person),b:END_ID(Person),since:int\n", "{r},{a},{b},{t}", read},
		{"~id,~from,~to,~label\n", "e{i},{a},{b},{r}", read},
		{"id,to_station,from_station\n", "{i},{b},{a}", read},
		{"to_x,from_x\n", "{b},{a}", read},
		{"start_time,end_time,start_station,end_station\n", "{d},{d},{a},{b}", read},
		{"node1,node2,start,end\n", "{a},{b},{t},{t}", read},
		{"date,home_team,away_team,home_score,away_score\n", "{d},{A},{B},{w},{w}", read},
		{"t,i,j\n", "{t},{a},{b}", read},
		{"head\trelation\ttail\n", "{A}\t{r}\t{B}", read},
		{"V1,V2\n", "{A},{B}", read},
		{"V1,V2,V3\n", "{a},{b},{w}", read},
		{"V1,V2,V3\n", "{A},{B},{r}", read},
		{`"V1" "V2"` + "\n", `"{i}0" "{A}" "{B}"`, read},
		{`"","X1","X2"` + "\n", `"{i}","{A}","{B}"`, read},
		{"Unnamed: 0,a,b\n", "{i},{a},{b}", read},
		{",0,1\n", "{i},{a},{b}", read},
		{"0,1\n", "{A},{B}", read},
		{"_c0,_c1\n", "{A},{B}", read},
		{"user_id,friend_id\n", "{A},{B}", read},
		{"user_id,friend_id\n", "{a},{b}", read},
		{"Character 1,Character 2\n", "{A},{B}", read},
		{"lender,borrower,amount\n", "{A},{B},{f}", read},
		{"Our survey, part 2\n\nnode1,node2\n", "{A},{B}", read},
		{"Our survey\n\nGene A,Gene B,Notes\n", "{A},{B},{r}", read},
		{"Our survey\n\nCharacter 1,Character 2\n", "{A},{B}", read},
		{"The 2 ends of each tie\n", "{a} {b}", read},
		{"900\n", "{a} {b}", read},
		{"who,whom\n", "{A},{B}", "WithHeader"},
		{"Survey 2020\n", "{a} {b}", "WithHeader"},
		{"0,1,2\n", "{a},{b},{f}", "WithHeader"},
		{"", "{i} {a} {b}", `"2".*"3"`},
		{"", "{i} {a} {b} {f}", `"2".*"3"`},
		{"", "{i},{A},{B}", `"2".*"3"`},
		{"", "e{i},{A},{B}", `"2".*"3"`},
		{"", "{t}\t{a}\t{b}\t1A\t2B", `"2".*"3"`},
		{"", "{d},{a},{b}", `"2".*"3"`},
		{"", "{f} {a} {b}", `"2".*"3"`},
		{"", "{r} {A} {B}", `"2".*"3"`},
		{"", "e {a} {b}", `"2".*"3"`},
		{"", "{A}\t{r}\t{B}", `"1".*"3"`},
		{"", "{a} pp {b}", `"1".*"3"`},
		{"", "{A},{w},{B}", `"1".*"3"`},
		{"", "{a},{f},{b}", `"1".*"3"`},
		{"year,exporter,importer\n", "200{w},{a},{b}", `"2".*"3"`},
		{"edge,caller,callee\n", "{i},{a},{b}", `"2".*"3"`},
		{"trial,winner,loser\n", "{i},{a},{b}", `"2".*"3"`},
		{"payer,amount,payee\n", "{a},{w},{b}", `"1".*"3"`},
		{"V1,V2,V3\n", "{i},{a},{b}", `"2".*"3"`},
		{"user,item\n", "{a},{b}", "Bipartite.*OneKind"},
		{"userId,movieId,rating,timestamp\n", "{a},{b},{w},{t}", "Bipartite"},
		{"User-ID;ISBN;Book-Rating\n", "{a};{b};{w}", "Bipartite"},
		{"Person.id|Post.id|creationDate\n", "{a}|{b}|{d}", "Bipartite"},
		{"user_id,spot_id\n", "{a},{b}", "Bipartite"},
		{"actor,movie\n", "{A},{B}", "Bipartite"},
		{"%\tbip\tunweighted\n", "{a}\t{b}", "Bipartite"},
		{"id,name,age\n", "{i},{A},{w}", "column"},
		{"id,target\n", "{i},{w}", "one row a node"},
		{"node,community\n", "{i},{w}", "column"},
		{"", "{i} {f} {f}", "fractions"},
		{"", "{a}\t{b} {w} {i}", "lists"},
	}
	for shape, edges := range shapes() {
		numbers := readAs(t, Options{Header: NoHeader}, layout("", "{a} {b}", edges))
		words := readAs(t, Options{Header: NoHeader}, layout("", "{A} {B}", edges))
		for _, c := range cases {
			got := readAs(t, Options{}, layout(c.head, c.row, edges))
			want := numbers
			if strings.Contains(c.row, "{A}") {
				want = words
			}
			if c.outcome == read && got != want || c.outcome != read && !regexp.MustCompile("^refused.*"+c.outcome).MatchString(got) {
				t.Errorf("%s, %q %q: %.300s", shape, c.head, c.row, got)
			}
		}
	}
}

func TestSmallFiles(t *testing.T) {
	const gexf = `<gexf xmlns:viz="v"><graph defaultedgetype="directed"><attributes class="edge"><attribute id="7" title="calls" type="integer">` +
		`<default>9</default></attribute></attributes><nodes><node id="a"><viz:size value="1"/></node></nodes><edges>` +
		`<edge source="a" target="b" weight="2"><attvalues><attvalue for="7" value="5"/></attvalues></edge>` +
		`<edge source='b' target='c&amp;d' type="mutual"/></edges></graph></gexf>`
	layers := ""
	for layer := range 3 {
		for a := range 20 {
			for b := range 4 {
				layers += fmt.Sprintf("%d %d %d 1\n", layer+1, a+1, (a+3*b+layer+1)%20+1)
			}
		}
	}
	directed := Options{Directed: true}
	for _, c := range []struct {
		o          Options
		text, want string // a refusal is wanted as a pattern after "!"
	}{
		{Options{}, "a,b\nc,d\n", "a>b c>d"},
		{Options{}, "ann,bob\ncid,dan\neve,fay\n", "ann>bob cid>dan eve>fay"},
		{Options{}, "node1,node2\nnode2,node3\n", "node1>node2 node2>node3"},
		{Options{}, "n1 n2\nn3 n4\nn4 n5\n", "n1>n2 n3>n4 n4>n5"},
		{Options{}, "0,1,2\n0,2,1\n1,2,3\n2,3,1\n", "0>1 0>2 1>2 2>3"},
		{Options{}, "1 2 5\n2 3 1\n3 4 2\n4 1 7\n", "1>2 2>3 3>4 4>1"},
		{Options{}, "0704.0001 0704.0002\n0704.0002 0705.1\n", "0704.0001>0704.0002 0704.0002>0705.1"},
		{Options{}, "user,item\nu1,i1\nu2,i1\n", "u1>i1 u2>i1"},
		{Options{}, "Smith,J;Doe,A\nDoe,A;Roe,B\n", "Doe,A>Roe,B Smith,J>Doe,A"},
		{Options{}, "\"a;b\",\"c;d\"\n\"c;d\",\"e;f\"\n", "a;b>c;d c;d>e;f"},
		{Options{}, "src,dst,weight:float\na,b,2\n", "a>b=2"},
		{Options{}, "a b {'x': 1, 'weight': np.float64(2.5)}\nb c {'weight': 3}\n", "a>b=2.5 b>c=3"},
		{Options{Weight: "x"}, "a b {'x': 4, 'weight': 2}\n", "a>b=4"},
		{Options{}, "# part1\n1 2\n# part2\n2 3\n", "1>2 2>3"},
		{Options{}, "1 2\n1 3\n#\n2 3\n", "1>2 1>3 2>3"},
		{Options{}, "1 Ash\n2 Bay\n#\n1 2 likes\n", "!TGF"},
		{Options{}, "# 0\n1 0.5\n# 1\n2 1.5\n", "!LGL"},
		{Options{}, "dl n=4 format=edgelist1\ndata:\n1 2\n", "!UCINET"},
		{Options{}, "#REF!,1\n2,3\n3,1\n", "!line 1.*missing value"},
		{Options{}, ",5\n2,3\n3,1\n", "!line 1.*empty"},
		{Options{}, "a,b,1\nc,d,unknown\ne,f,2\n", "a>b c>d e>f"},
		{Options{}, "3 3 2\n0 1\n1 2\n", "0>1 1>2"},
		{Options{}, "# title\n# v2\nann 1\nbob 1\n", "ann>1 bob>1"},
		{Options{}, "p edge 2 1\ne 1 2\n", "!DIMACS"},
		{Options{}, "New York Boston\nBoston Salem\nSalem New York\n", "!differ in length"},
		{Options{}, "from to\nBoston Salem\nNew York Boston\n", "!3 fields"},
		{Options{}, layers, `!layers.*"2".*"3"`},
		{Options{Source: "1", Target: "3"}, "0\t1\t2\na\tpp\tb\nb\tpp\tc\n", "a>b b>c"},
		{Options{Source: "2", Target: "3"}, "1,5,6\n2,6,NA\n3,7,5\n", "!missing value"},
		{Options{Separator: "::"}, "1::7::5::978300760\n", "1>7"},
		{Options{OneKind: true}, "user,item\n1,2\n2,1\n", "1>2 2>1"},
		{Options{Negative: "drop"}, "% sym signed\n1 2 1\n2 3 -1\n", "1>2 2>3=0"},
		{Options{Negative: "abs"}, "from,to,weight\na,b,-2\n", "a>b=2"},
		{Options{Negative: "drop"}, "1 2 1\n2 3 -1\n", "!Weight"},
		{Options{Negative: "abs"}, "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n-2\n3\n", "2>1 3>1=2 3>2=3"},
		{Options{}, "%%MatrixMarket matrix coordinate real general\n%3 3 2\n2 1 5\n3 3 1\n", "2>1=5 3>3"},
		{Options{Format: "adjlist"}, "# by networkx\na b c\nb c\nd\n", "a>b a>c b>c"},
		{Options{Format: "adjlist"}, "1\t2,3\n2\t3\n", "1>2 1>3 2>3"},
		{Options{Format: "adjlist"}, "1: 2 3\n2: 3\n", "1>2 1>3 2>3"},
		{directed, "graph [ edge [ source 1 target 2 ] directed 1 ]", "1>2"},
		{directed, "graph [ edge [ source 1 target 2 weight 3 ] directed 0 edge [ source 2 target 3 ] ]", "1>2=3 2>1=3 2>3 3>2"},
		{
			directed, `<graphml><graph edgedefault="undirected"><edge source="a" target="b" directed="true"/><edge source="b" target="c"/>` +
				`<node id="n"><graph edgedefault="directed"><edge source="x" target="y"/><edge source="y" target="z" directed="0"/></graph></node></graph></graphml>`,
			"a>b b>c c>b x>y y>z z>y",
		},
		{Options{}, `<graphml><graph><node id="a"></graph></graphml>`, "!malformed"},
		{directed, gexf, "a>b=2 b>c&d c&d>b"},
		{Options{Weight: "calls"}, gexf, "a>b=5 b>c&d=9"},
	} {
		got := readAs(t, c.o, c.text)
		pattern, refuses := strings.CutPrefix(c.want, "!")
		if refuses && !regexp.MustCompile("^refused.*"+pattern).MatchString(got) || !refuses && got != c.want {
			t.Errorf("%.60q: got %.300s", c.text, got)
		}
	}
}

func TestAFirstRowOfWordsIsAnEdgeIfAnIDComesAgainBeyondTheSample(t *testing.T) {
	rest := strings.Repeat("cid,dan\ndan,eve\n", sampleRows)
	for _, first := range []string{"ann,bob", "BRCA1,BRCA2"} {
		_, target, _ := strings.Cut(first, ",")
		got := readAs(t, Options{}, first+"\n"+rest+"eve,"+target+"\n")
		if !strings.Contains(got, strings.Replace(first, ",", ">", 1)) {
			t.Errorf("%s: got %.100s", first, got)
		}
	}
}

func TestTruths(t *testing.T) {
	isNode := func(id string) bool { return len(id) == 1 } // the graph has digits and letters
	for _, c := range []struct {
		o          Options
		truth      Truth
		text, want string
	}{
		{text: "1 2 3\n4 5\n", want: "123 45"},
		{text: "1 2\n3 4\n", want: "12 34"},
		{text: "0 3 6\n1 4 7\n2 5 8\n", want: "036 147 258"},
		{text: "a b c\nd e\nf\n", want: "abc de f"},
		{text: "1 1\n2 1\n3\n4 2\n5 2\n", want: "12 45"},
		{text: "1 1.0\n2 1\n3 NA\n4 2\n", want: "12 4"},
		{text: "1,1\n1,2\n2,1\n3,2\n", want: "12 13"},
		{text: "a,red\nb,blue\n", want: "a b"},
		{text: "pupil,team\na,red\nb,red\nc,blue\n", want: "ab c"},
		{text: "0,1\n0,5\n1,5\n2,6\n", want: "01 2"},
		{text: "# node community\n1 5\n2 5\n3 6\n", want: "12 3"},
		{text: "#who\tteam\na\tred\nb\tred\n", want: "ab"},
		{text: "community,node\n7,1\n7,2\n8,3\n", want: "12 3"},
		{text: "circle0\t1\t2\ncircle1\t3\n", want: "12 3"},
		{text: "Category:A,_b; 1 2 3\nCategory:C; 4\n", want: "123 4"},
		{text: "red 1\nred 2\nblue 3\n", want: "12 3"},
		{text: "1\t1 \n2\t1 2 \n3\t2 \n4\t2\n", want: "12 234"},
		{text: "1 1\n2 1 2\n3 2\n4 2\n", want: "12 234"},
		{text: "node\tcommunities\n1\t1\n2\t1,2\n3\t2\n", want: "12 23"},
		{text: "0\t1 2 3\n1\t4 5\n", want: "!named"},
		{text: "1 1 2 3\n2 4 5\n3 6 7 8\n", want: "!named"},
		{text: "7 1\n7 2\n8 3\n8 4\n", want: "!named"},
		{text: "1,ann,x\n2,bob,x\n3,cid,y\n", want: "!Label"},
		{text: "[1, 2]\n[3, 4]\n", want: "!brackets"},
		{text: "1,5\nNaN,5\n3,6\n", want: "!missing value"},
		{text: ",5\n,5\n", want: "!empty"},
		{text: "0\n0\n1\n", want: "!labels0"},
		{text: "id,kind,new_id\n880,x,0\n881,y,1\n", truth: Truth{Label: "kind"}, want: "!new_id"},
		{text: ",user,club\n0,5,x\n1,6,y\n", truth: Truth{Label: "club"}, want: "!Node"},
		{text: "id,kind,new_id\n880,x,0\n881,y,1\n", o: Options{Node: "new_id"}, truth: Truth{Label: "kind"}, want: "0 1"},
		{text: "5\n\n5\nnan\n6\n", truth: Truth{Layout: truthFromZero}, want: "02 4"},
		{text: "label\n5\n5\n6\n", truth: Truth{Layout: truthFromOne}, want: "12 3"},
		{text: "0\t1 2 3\n1\t4 5\n", truth: Truth{Layout: truthNamed}, want: "123 45"},
	} {
		var communities []string
		c.truth.IsNode = isNode
		err := ReadTruth(Space(t, 1<<20, 1), Input{Reader: strings.NewReader(c.text)}, c.o, c.truth, func(id []byte, community uint32) error {
			if int(community) == len(communities) {
				communities = append(communities, "")
			}
			communities[community] += string(id)
			return nil
		})
		pattern, refuses := strings.CutPrefix(c.want, "!")
		if got := strings.Join(communities, " "); refuses && !strings.Contains(fmt.Sprint(err), pattern) || !refuses && (got != c.want || err != nil) {
			t.Errorf("%q: got %s, %v", c.text, got, err)
		}
	}
}
