package motifs

import (
	"bytes"
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/keyed"
	. "github.com/kithdb/kithdb/internal/testkit"
)

type lists [][]uint32

func (l lists) List(node uint32) ([]uint32, []float32, error) { return l[node], nil, nil }

func (l lists) Parts(node uint32, each func([]uint32, []float32) bool) error {
	for part := range slices.Chunk(l[node], 100) {
		if !each(part, nil) {
			break
		}
	}
	return nil
}

func (l lists) linked(a, b uint32) bool { return slices.Contains(l[a], b) }

func (l lists) graph() Graph {
	g := Graph{Nodes: uint32(len(l)), Open: func() index.Lists { return l }}
	for _, list := range l {
		g.Arcs += int64(len(list))
		g.Longest = max(g.Longest, len(list))
	}
	return g
}

func randomLists(r *rand.Rand) lists {
	l := make(lists, 3+r.IntN(120))
	density := r.Float64() * r.Float64()
	for a := range l {
		for b := range a {
			if r.Float64() < density+0.5/float64(1+b*b) {
				l[a], l[b] = append(l[a], uint32(b)), append(l[b], uint32(a))
			}
		}
	}
	return l
}

// A triple is a motif: the centre and its sorted leaves, or the sorted nodes of a triangle.
type triple struct {
	nodes  [3]uint32
	closed bool
}

func tripleOf(centre, a, b uint32, closed bool) triple {
	t := triple{[3]uint32{centre, min(a, b), max(a, b)}, closed}
	if closed {
		slices.Sort(t.nodes[:])
	}
	return t
}

func key(seed uint64, c, j uint32) uint64 {
	return keyed.Mix(keyed.Mix(keyed.Mix(keyed.Mix(seed)^2)^uint64(c)) ^ uint64(j))
}

// kept puts the triples that any centre keeps into a set, straight from the definition.
func kept(l lists, s Sampling) map[triple]int {
	set := map[triple]int{}
	most := s.Delta * (s.Delta - 1) / 2
	for c, ring := range l {
		if d := len(ring); d > s.Delta {
			ring = slices.SortedFunc(slices.Values(ring), func(a, b uint32) int {
				return cmp.Compare(key(s.Seed, uint32(c), a), key(s.Seed, uint32(c), b))
			})[:min(d, most)]
		}
		for t, m := 0, len(ring); t < min(most, m*(m-1)/2); t++ {
			a, b := ring[t%m], ring[(t%m+1+t/m)%m]
			set[tripleOf(uint32(c), a, b, l.linked(a, b))] = 1
		}
	}
	return set
}

func buildSource(t *testing.T, budget int64, l lists, s Sampling) (*Source, []byte) {
	var pages [][]byte
	info := Must(build(Space(t, budget, 2), l.graph(), s, func(_ uint32, page []byte) error {
		pages = append(pages, slices.Clone(page))
		return nil
	}))
	return &Source{info, func(each func([]byte) error) error {
		for _, page := range pages {
			Check(t, each(page))
		}
		return nil
	}}, bytes.Join(pages, nil)
}

func TestTheIndexEqualsItsDefinition(t *testing.T) {
	if key(1, 0, 1) != 0xc817a9bf84f9a191 {
		t.Fatal("the keys have changed, and with them every stored index")
	}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		l := randomLists(r)
		s := Sampling{LeastDelta + r.IntN(14), seed}
		source, data := buildSource(t, 1<<30, l, s)
		got := map[triple]int{}
		want := kept(l, s)
		Check(t, source.Each(func(r *Record) error {
			r.Each(func(a, b uint32, closed bool) { got[tripleOf(r.Centre, a, b, closed)]++ })
			return nil
		}))
		if !maps.Equal(got, want) || source.Open+source.Closed != int64(len(want)) || len(want) > len(l)*s.mostPairs() {
			t.Fatalf("seed %d: %d motifs counted and %d listed, want %d, each once", seed, source.Open+source.Closed, len(got), len(want))
		}
		if _, small := buildSource(t, 100<<10, l, s); !bytes.Equal(small, data) {
			t.Fatalf("seed %d: a small budget changes the bytes", seed)
		}
		checkViews(t, l, source, 1+r.IntN(s.Delta+1), want)
	}
}

// The hubs are longer than what is held of a list. They are the first, a middle and the last node, and linked to each other.
func TestTheIndexAndTheCountAroundHubsEqualTheirDefinitions(t *testing.T) {
	const nodes = 3 * spareNeighbours
	r := rand.New(rand.NewPCG(1, 1))
	isHub := func(node int) bool { return node == 0 || node == nodes/2 || node == nodes-1 }
	l := make(lists, nodes)
	link := func(a, b int) { l[a], l[b] = append(l[a], uint32(b)), append(l[b], uint32(a)) }
	for a := range nodes {
		for _, hub := range []int{0, nodes / 2, nodes - 1} {
			if isHub(a) && a < hub || !isHub(a) && r.IntN(4) > 0 {
				link(a, hub)
			}
		}
		if a > 0 && !isHub(a) && !isHub(a-1) {
			link(a, a-1)
		}
	}
	for _, list := range l {
		slices.Sort(list)
	}
	for _, s := range []Sampling{{LeastDelta, 1}, {40, 2}} {
		source, _ := buildSource(t, 1<<20, l, s)
		got := map[triple]int{}
		Check(t, source.Each(func(r *Record) error {
			r.Each(func(a, b uint32, closed bool) { got[tripleOf(r.Centre, a, b, closed)]++ })
			return nil
		}))
		want := kept(l, s)
		checkViews(t, l, source, 1, want)
		if !maps.Equal(got, want) {
			t.Errorf("δ = %d: %d motifs, want %d, each once", s.Delta, len(got), len(want))
		}
	}
	triangles := int64(1) // that of the hubs
	for centre, list := range l {
		for i := 0; !isHub(centre) && i < len(list); i++ {
			for _, b := range list[:i] {
				lowest := (isHub(int(b)) || int(b) > centre) && (isHub(int(list[i])) || int(list[i]) > centre)
				if lowest && l.linked(list[i], b) {
					triangles++
				}
			}
		}
	}
	if got := Must(Count(Space(t, 128<<10, 2), l.graph())).Closed; got != triangles {
		t.Errorf("%d triangles, want %d", got, triangles)
	}
}

// eachInGroups passes the motifs of some groups of a view.
func eachInGroups(v *View, groups []uint32, each func(a, b uint32, closed bool)) {
	for ; len(groups) > 0; groups = groups[2+groups[1]:] {
		for _, word := range groups[2:][:groups[1]] {
			each(v.Nodes[groups[0]], v.Nodes[word>>1], word&1 != 0)
		}
	}
}

// checkViews requires that each motif is owned by one node, and counted at its two other members. Where a view is a
// sample, its count must be near.
func checkViews(t *testing.T, l lists, source *Source, leaves int, want map[triple]int) {
	owned := map[triple]int{}
	parts := make([]int, len(l)) // the motifs that a node is in
	for motif := range want {
		for _, node := range motif.nodes {
			parts[node]++
		}
	}
	Check(t, Views(Space(t, 128<<10, 1), l.graph(), source, leaves, func(uint32) bool { return true }, func(node uint32, v *View) error {
		view := Parse(v.Words)
		isStranger := func(j uint32) bool { return !l.linked(node, j) }
		if view.Degree != len(l[node]) || view.Neighbours < min(view.Degree, mostNeighbours/3) || slices.ContainsFunc(v.Nodes[:view.Neighbours], isStranger) {
			t.Fatalf("node %d has the wrong neighbours", node)
		}
		if size := len(v.Nodes) + len(v.Words); size > LongestView(source.Delta, view.Degree) {
			t.Fatalf("node %d of degree %d has a view of %d words", node, view.Degree, size)
		}
		others, received := parts[node], 0
		eachInGroups(v, view.Own, func(a, b uint32, closed bool) {
			owned[tripleOf(node, a, b, closed)]++
			others--
		})
		sample := func(motif triple, count uint32) {
			if want[motif] == 0 {
				t.Fatalf("node %d hears of %v, which is no motif", node, motif)
			}
			received += int(count * view.Scale)
		}
		eachInGroups(v, view.Closed, func(a, b uint32, closed bool) { sample(tripleOf(a, node, b, closed), 1) })
		for _, leaf := range view.Leaves {
			sample(tripleOf(v.Nodes[leaf.Centre], node, v.Nodes[leaf.Other], false), leaf.Count)
		}
		if miss := max(received-others, others-received); miss > others/4*min(1, int(view.Scale)-1) {
			t.Fatalf("node %d hears of %d motifs at a scale of %d, want %d", node, received, view.Scale, others)
		}
		return nil
	}))
	if !maps.Equal(owned, want) {
		t.Fatalf("%d motifs are owned, want %d", len(owned), len(want))
	}
}

func TestCountEqualsATripleLoop(t *testing.T) {
	for seed := range uint64(30) {
		l := randomLists(rand.New(rand.NewPCG(seed, 2)))
		var open, closed int64
		for c := range uint32(len(l)) {
			for _, a := range l[c] {
				for _, b := range l[c] {
					if a < b && !l.linked(a, b) {
						open++
					} else if c < a && a < b {
						closed++
					}
				}
			}
		}
		for _, budget := range []int64{6 << 10, 1 << 30} {
			if got := Must(Count(Space(t, budget, 2), l.graph())); got.Open != open || got.Closed != closed {
				t.Fatalf("seed %d, budget %d: %d open and %d closed, want %d and %d", seed, budget, got.Open, got.Closed, open, closed)
			}
		}
	}
}
