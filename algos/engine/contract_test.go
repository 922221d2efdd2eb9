package engine

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// hubbed returns lists of which every 10,000th is a hub's, with weights that are multiples of a unit, or none for 0.
func hubbed(nodes uint32, unit float32) []List {
	r, lists := rand.New(rand.NewPCG(1, 1)), make([]List, nodes)
	for i := range lists {
		for range r.IntN(12) + i%10_000/9_999*5*spanEntries {
			lists[i].To = append(lists[i].To, r.Uint32N(nodes))
			if unit > 0 {
				lists[i].Weight = append(lists[i].Weight, unit*float32(1+r.IntN(5)))
			}
		}
	}
	return lists
}

func TestContractAddsRepeatedArcs(t *testing.T) {
	const nodes = 30_000
	for _, c := range []struct {
		groups uint32
		unit   float32
		budget int64
	}{{50, 0, 1 << 30}, {50, 0.25, 1 << 30}, {300, 0, 2 << 20}, {3000, 0.25, 2 << 20}, {25_000, 0, 1 << 30}, {25_000, 1 << 20, 3 << 20}} {
		labelOf := func(node uint32) uint32 { return node % c.groups * min(1, node%3) } // group 0 is a giant
		lists := hubbed(nodes, c.unit)
		want, wantMembers := map[[2]uint32]float64{}, make([]Members, c.groups)
		for node, l := range lists {
			own := labelOf(uint32(node))
			wantMembers[own].Count += min(1, len(l.To))
			wantMembers[own].Volume += l.Degree()
			for i, j := range l.To {
				if labelOf(j) == own {
					wantMembers[own].Inside += float64(l.WeightAt(i))
				} else {
					want[[2]uint32{own, labelOf(j)}] += float64(l.WeightAt(i))
				}
			}
		}
		e := New(Space(t, c.budget, 2), 1, nil)
		g := load(e, nodes, func(node uint32) List { return lists[node] })
		labels := Must(Measure(e, g, "labels", func(node uint32, _ *List) uint32 { return labelOf(node) }))
		members := make([]Members, c.groups)
		coarse := Must(e.Contract(g, Contraction{Labels: labels, Count: int(c.groups), Tag: func(label uint32, m Members, tag []uint32) []uint32 {
			members[label] = m
			return append(tag, label)
		}}))
		got, last := map[[2]uint32]float64{}, []uint32{0, 0}
		Check(t, e.Collect(coarse, Needs{}, func() func(*Span, []uint32) []uint32 {
			var l List
			return func(s *Span, out []uint32) []uint32 {
				for i := range s.Len() {
					s.At(i, &l)
					for at, j := range l.To {
						out = append(out, l.Tag[0], j, math.Float32bits(l.Weight[at]))
					}
				}
				return out
			}
		}, func(_ uint32, out []uint32) error {
			for arc := range slices.Chunk(out, 3) {
				if slices.Compare(arc[:2], last) < 0 {
					t.Fatalf("%+v: %v follows %v", c, arc[:2], last)
				}
				copy(last, arc)
				got[[2]uint32(arc[:2])] += float64(math.Float32frombits(arc[2]))
			}
			return nil
		}))
		if !maps.Equal(got, want) || !slices.Equal(members, wantMembers) || coarse.Longest > spanEntries+1 {
			t.Errorf("%+v: the coarse graph differs, or has a list of %d", c, coarse.Longest)
		}
	}
}

func TestAnAmendmentEqualsContractingAnew(t *testing.T) {
	const nodes, groups = 30_000, 700
	for _, unit := range []float32{0, 0.25} {
		lists := make([]List, nodes)
		for node, l := range hubbed(nodes, unit) {
			for i, j := range l.To {
				for _, arc := range [][2]uint32{{uint32(node), j}, {j, uint32(node)}} {
					lists[arc[0]].To = append(lists[arc[0]].To, arc[1])
					lists[arc[0]].Weight = append(lists[arc[0]].Weight, l.Weight[min(i, len(l.Weight)):min(i+1, len(l.Weight))]...)
				}
			}
		}
		e := New(Space(t, 1<<30, 2), 1, nil)
		g := load(e, nodes, func(node uint32) List { return lists[node] })
		moves := func(node uint32) bool { return node%11 == 0 }
		labelsOf := func(node uint32) (was, now uint32) {
			if moves(node) {
				return node % 500, node % groups
			}
			return node % 500, node % 500
		}
		was := Must(Measure(e, g, "labels", func(node uint32, _ *List) uint32 { return node % 500 }))
		now := Must(Measure(e, g, "labels", func(node uint32, _ *List) (now uint32) {
			_, now = labelsOf(node)
			return now
		}))
		coarse := Must(e.Contract(g, Contraction{Labels: was, Count: groups}))
		same := Must(Measure(e, coarse, "labels", func(node uint32, _ *List) uint32 { return node }))
		digest := func(g *Graph) []uint64 {
			digests := Must(Measure(e, g, "digests", func(_ uint32, l *List) (sum uint64) {
				for i, j := range l.To {
					sum = keyed.With(sum, uint64(j)<<32|uint64(math.Float32bits(l.Weight[i])))
				}
				return sum
			}))
			return digests.values
		}
		amended := Must(e.Contract(coarse, Contraction{Labels: same, Count: groups, Amendment: Amend(g, false, moves, labelsOf)}))
		want := digest(Must(e.Contract(g, Contraction{Labels: now, Count: groups})))
		if !slices.Equal(digest(amended), want) || slices.Equal(digest(coarse), want) {
			t.Errorf("unit %v: the amended graph differs, or nothing has moved", unit)
		}
	}
}

func TestAHubsSampleKeepsItsWeightAndItsProportions(t *testing.T) {
	const nodes, heavy = 300_000, 123_456
	hub := List{}
	for j := range uint32(nodes) {
		hub.To = append(hub.To, j)
		hub.Weight = append(hub.Weight, float32(1+j%2*2))
	}
	hub.Weight[heavy] = 1000
	e := New(Space(t, 1<<30, 2), 1, nil)
	g := load(e, 1, func(uint32) List { return hub })
	type seen struct{ entries, all, odd, heavy float64 }
	sample := Must(Measure(e, g, "the sample", func(_ uint32, l *List) (s seen) {
		for i, j := range l.To {
			s.odd += float64(l.Weight[i] * float32(j%2))
			if j == heavy {
				s.heavy = float64(l.Weight[i])
			}
		}
		s.entries, s.all = float64(len(l.To)), l.Degree()
		return s
	}))
	s := sample.At(0)
	if s.entries > spanEntries || s.entries < spanEntries/4 || s.all != hub.Degree() || s.heavy != 1000 || math.Abs(s.odd/s.all-0.75) > 0.02 {
		t.Errorf("the sample has %+v", s)
	}
	if g.Volume != hub.Degree() || g.Arcs != nodes || g.Linked != 1 {
		t.Errorf("the totals are %+v", g.Totals)
	}
}

func TestAHubThatLosesMostLinksIsStillOneNodeWithAllTheRest(t *testing.T) {
	const nodes, kept = 100_000, 5
	hub := List{}
	for j := range uint32(nodes) {
		hub.To = append(hub.To, j)
	}
	e := New(Space(t, 1<<30, 2), 1, nil)
	g := load(e, nodes, func(node uint32) List { return List{To: hub.To[:len(hub.To)*flat.Count(node == 7)]} })
	labels := Must(Measure(e, g, "labels", func(node uint32, _ *List) uint32 { return uint32(flat.Count(node == 7 || node >= nodes-kept)) }))
	inside := Must(e.Inside(g, labels))
	degrees := Must(Measure(e, inside, "degrees", func(_ uint32, l *List) float64 { return l.Degree() }))
	if inside.Linked != 1 || inside.Arcs != kept+1 || degrees.At(7) != kept+1 {
		t.Errorf("the totals are %+v, and the hub has %v links", inside.Totals, degrees.At(7))
	}
}
