package gonumgraph

import (
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/testgraph"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

type builder interface {
	graph.Weighted
	graph.WeightedBuilder
}

func empty(isDirected bool) builder {
	if isDirected {
		return simple.NewWeightedDirectedGraph(0, math.Inf(1))
	}
	return simple.NewWeightedUndirectedGraph(0, math.Inf(1))
}

// through ingests a gonum graph and returns the view of it, or nil if it has no edge and so cannot be stored.
func through(t *testing.T, source graph.Graph) (view Graph, twin func(graph.Node) graph.Node) {
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{}))
	_, err := Ingest(t.Context(), db, source, nil, kithdb.IngestOptions{})
	if errors.Is(err, kithdb.ErrNoEdges) {
		return nil, nil
	}
	Check(t, err)
	view = New(Must(db.OpenGraph()))
	t.Cleanup(func() { Check(t, errors.Join(view.Err(), db.Close())) })
	return view, func(n graph.Node) graph.Node { return Must(view.Lookup(strconv.FormatInt(n.ID(), 10))) }
}

func TestGonumsSuite(t *testing.T) {
	for _, isDirected := range []bool{false, true} {
		build := func(nodes []graph.Node, edges []testgraph.WeightedLine, _, _ float64) (graph.Graph, []graph.Node, []testgraph.Edge, float64, float64, bool) {
			source := empty(isDirected)
			for _, n := range nodes {
				source.AddNode(n)
			}
			for _, e := range edges {
				if e.From().ID() != e.To().ID() {
					source.SetWeightedEdge(source.NewWeightedEdge(e.From(), e.To(), e.Weight()))
				}
			}
			view, twin := through(t, source)
			if view == nil {
				return nil, nil, nil, 0, 0, false
			}
			var gotNodes []graph.Node
			var gotEdges []testgraph.Edge
			for _, u := range graph.NodesOf(source.Nodes()) {
				gotNodes = append(gotNodes, twin(u))
				for _, v := range graph.NodesOf(source.From(u.ID())) {
					gotEdges = append(gotEdges, simple.WeightedEdge{F: twin(u), T: twin(v), W: source.WeightedEdge(u.ID(), v.ID()).Weight()})
				}
			}
			return view, gotNodes, gotEdges, 0, math.Inf(1), true
		}
		testgraph.ReturnAllNodes(t, build, true)
		testgraph.ReturnNodeSlice(t, build, true)
		testgraph.NodeExistence(t, build)
		testgraph.EdgeExistence(t, build, true)
		testgraph.ReturnAdjacentNodes(t, build, true, true)
		testgraph.Weight(t, build)
	}
}

func TestShortestPathsEqualThoseOfTheSource(t *testing.T) {
	for _, isDirected := range []bool{false, true} {
		r := rand.New(rand.NewPCG(1, 1))
		source := empty(isDirected)
		for i := range 300 {
			source.SetWeightedEdge(source.NewWeightedEdge(simple.Node(i%90*7), simple.Node((i+1+r.IntN(89))%90*7), float64(1+r.IntN(30))/10))
		}
		view, twin := through(t, source)
		if _, is := view.(graph.WeightedDirected); is != isDirected {
			t.Errorf("directed is %v, and the view is a %T", isDirected, view)
		}
		got := path.DijkstraFrom(twin(simple.Node(0)), view)
		want := path.DijkstraFrom(simple.Node(0), source)
		for _, n := range graph.NodesOf(source.Nodes()) {
			if a, b := got.WeightTo(twin(n).ID()), want.WeightTo(n.ID()); a != b && math.Abs(a-b) > 1e-9 {
				t.Errorf("the distance to %d is %v, want %v", n.ID(), a, b)
			}
		}
	}
	plain := simple.NewUndirectedGraph()
	plain.SetEdge(plain.NewEdge(simple.Node(1), simple.Node(2)))
	view, _ := through(t, plain)
	if _, is := view.(graph.Weighted); is || view.(graph.Undirected).EdgeBetween(1, 0) == nil {
		t.Errorf("a graph without weights is a %T", view)
	}
}

func TestANodeIsLookedUpByItsName(t *testing.T) {
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{}))
	defer db.Close()
	Must(db.IngestReader(t.Context(), "gml", strings.NewReader(`graph [ node [ id 5 label "Ash" kind "tree" ] edge [ source 5 target 2 ] ]`), kithdb.IngestOptions{}))
	g := New(Must(db.OpenGraph()))
	if node := Must(g.Lookup("Ash")); node.ID() != 1 || Must(g.Describe(node)).Properties["kind"] != "tree" {
		t.Errorf("got %v, which is %#v", node, Must(g.Describe(node)))
	}
}
