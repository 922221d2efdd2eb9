package multilevel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/algos/engine/enginetest"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestGainFollowsItsFormula(t *testing.T) {
	const volume, size = 50_000, 4000
	plain := func(g totals) (saving float64) {
		if outside := g.volume - g.inside; g.inside/g.volume > g.volume/volume {
			saving = g.inside * math.Log(g.inside*volume/(g.volume*g.volume)) / 2
			if outside > 0 {
				saving += outside * math.Log(outside*volume/(g.volume*(volume-g.volume))) / 2
			}
		}
		return saving - g.size*math.Log(size/g.size)
	}
	r, w := rand.New(rand.NewPCG(1, 1)), newCode(volume, size, 1)
	for i := range 20_000 {
		x := float64(1 + r.IntN(5))
		random := func() totals {
			inside := float64(2 * r.IntN(1<<r.IntN(13)))
			return totals{inside, inside + x + float64(r.IntN(1<<r.IntN(13))), float64(1 + r.IntN(3))}
		}
		if a, b := random(), random(); math.Abs(w.gain(a, b, x)-plain(a.with(b, x))+plain(a)) > 1e-8 {
			t.Fatalf("with table %v, %+v joining %+v gains %v", w.table != nil, b, a, w.gain(a, b, x))
		}
		if i == 10_000 {
			w.table = newLogTable(volume)
		}
	}
}

func TestATallyEqualsASearchOfItsVotes(t *testing.T) {
	r, counter := rand.New(rand.NewPCG(2, 2)), tally{}
	for range 1000 {
		var labels []uint32
		var weights []float32
		var want []vote
		weighted, least, distinct := r.IntN(2) == 0, float32(r.IntN(3)), uint32(1)<<r.IntN(12)
		for range r.IntN(2 << r.IntN(11)) {
			v := vote{r.Uint32N(distinct) * 7, 1}
			labels = append(labels, v.label)
			if weighted {
				v.weight = 0.1 + r.Float32()
				weights = append(weights, v.weight)
			}
			if at := slices.IndexFunc(want, func(o vote) bool { return o.label == v.label }); at >= 0 {
				want[at].weight += v.weight
			} else {
				want = append(want, v)
			}
		}
		want = slices.DeleteFunc(want, func(v vote) bool { return v.label == 7 || v.weight < least })
		if !slices.Equal(counter.count(nil, labels, weights, 7, least), want) {
			t.Fatalf("the votes on %v differ", labels)
		}
	}
}

// Neighbours in one wave move at once, so the totals stay exact only if the verification corrects for them.
func TestMovesKeepTheTotalsExact(t *testing.T) {
	const nodes = 3000
	r, lists := rand.New(rand.NewPCG(3, 3)), make([][]uint32, nodes)
	for a := range uint32(nodes) {
		for b := a + 1; b < min(a+12, nodes); b++ {
			if b == a+1 || r.IntN(2) == 0 {
				lists[a], lists[b] = append(lists[a], b), append(lists[b], a)
			}
		}
	}
	o := New(enginetest.Load(t, lists))
	l := Must(o.singletons(o.fine, false))
	Check(t, l.settle(rule{objective: o.description(false), limit: 16}))
	want := make([]totals, nodes)
	for a, list := range lists {
		g := &want[l.labels.At(uint32(a))]
		g.size++
		g.volume += float64(len(list))
		for _, b := range list {
			g.inside += delta(l.labels.At(uint32(a)), l.labels.At(b))
		}
	}
	for label, g := range l.groups.All() {
		if l.count > nodes/2 || l.widen(g) != want[label] {
			t.Fatalf("among %d groups, group %d has %+v, and a recount %+v", l.count, label, g, want[label])
		}
	}
}

func TestALargeGroupCountsEveryLink(t *testing.T) {
	u := unitFor(2e9)
	large := totals{inside: 1 << 30, volume: 1<<30 + 1<<29, size: 1e7}
	want := totals{large.inside + 2, large.volume + 1, large.size + 1}
	if got := u.widen(u.narrow(large.with(totals{volume: 1, size: 1}, 1))); got != want {
		t.Errorf("with a leaf it has %+v, want %+v", got, want)
	}
}

// The first of some linked hubs has all the leaves. A hub that leaves its group strands the leaves that joined it.
func TestARisingPriceMergesTheLeavesOfHubsInAFewSteps(t *testing.T) {
	const hubs, leaves, mostSteps = 6, 600, 40
	lists := make([][]uint32, hubs+leaves)
	link := func(a, b uint32) { lists[a], lists[b] = append(lists[a], b), append(lists[b], a) }
	for a := range uint32(hubs + leaves) {
		for b := range min(a, hubs) {
			if a < hubs || b == 0 {
				link(a, b)
			}
		}
	}
	o := New(enginetest.Load(t, lists))
	steps := 0
	merged := Must(Must(o.singletons(o.fine, false)).merged(2, func() rule {
		steps++
		if steps > mostSteps {
			t.Fatal("the merges do not end")
		}
		return rule{objective: o.modularity(4), price: math.Pow(2, float64(steps))}
	}))
	if merged.count != 2 {
		t.Errorf("%d groups are left", merged.count)
	}
}
