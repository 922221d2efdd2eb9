package index

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/memory"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/storage"
)

type testRow struct {
	from, to string
	weight   float64
}

func build(t *testing.T, budget int64, directed, weighted bool, rows []testRow) (g *Graph, chunks int) {
	store := Must(storage.Open(t.TempDir(), memory.NewBudget(1<<20)))
	t.Cleanup(store.Close)
	w := Must(store.Write(t.Context(), "test", true))
	defer w.Close()
	b := NewBuilder(Space(t, budget, 2), directed)
	defer b.Close()
	for _, r := range rows {
		Check(t, b.Edge([]byte(r.from), []byte(r.to), r.weight))
	}
	Check(t, b.EndFile(weighted))
	out := Must(w.Create(Kind))
	info, _, err := b.Finish(out)
	Check(t, err)
	e := Must(out.Finish())
	Check(t, e.Describe(Kind, "", info))
	Check(t, w.Publish(func(m *storage.Manifest) { m.Artefacts = append(m.Artefacts, e) }))
	return Must(Open(store, e)), len(b.interner.chunks)
}

// randomRows has ids of every kind, a hub whose list spans pages, repeats and self-loops.
func randomRows(r *rand.Rand, weighted bool) []testRow {
	id := func() string {
		n := r.IntN(12_000)
		return []string{fmt.Sprint(n), fmt.Sprint(-n), fmt.Sprint(n * 0x9e3779b97f4a7), fmt.Sprint("a long shared prefix/", n), fmt.Sprint(n, ".0")}[r.IntN(5)]
	}
	var rows []testRow
	for i := range 80_000 {
		row := testRow{id(), id(), 1}
		if weighted {
			row.weight = float64(1+r.IntN(40)) / 8
		}
		switch {
		case i%3 == 0:
			row.from = "17"
		case i%50 == 1:
			row.to = row.from
		case i%10 == 2:
			row.to = rows[i/2].from
			row.from = rows[i/2].to
		}
		rows = append(rows, row)
	}
	return rows
}

func TestTheGraphEqualsAMapAtAnyBudgetAndOrder(t *testing.T) {
	for _, seed := range Depth([]uint64{0, 3}, []uint64{0, 1, 2, 3}) {
		r := rand.New(rand.NewPCG(seed, 1))
		directed := seed&1 != 0
		weighted := seed&2 != 0
		rows := randomRows(r, weighted)
		ids := map[string]bool{}
		want := map[[2]string]float64{}
		for _, row := range rows {
			ids[row.from], ids[row.to] = true, true
			if row.from != row.to {
				want[[2]string{row.from, row.to}] += row.weight
				if !directed {
					want[[2]string{row.to, row.from}] += row.weight
				}
			}
		}
		g, _ := build(t, 1<<30, directed, weighted, rows)
		sorted := slices.SortedFunc(maps.Keys(ids), func(a, b string) int { return ident.Compare([]byte(a), []byte(b)) })
		lists := [2]Lister{g.Out(), g.In()}
		arcs := 0
		for node, id := range sorted {
			if Must(g.ID(uint32(node))) != id || Must(g.Number(id)) != uint32(node) {
				t.Fatalf("seed %d: node %d is not %q", seed, node, id)
			}
			for side, l := range lists {
				to, weights, err := l.List(uint32(node))
				Check(t, err)
				for i, j := range to {
					ends := [2]string{id, sorted[j]}
					w, ok := want[[2]string{ends[side], ends[1-side]}]
					arcs++
					if !ok || weighted && float64(weights[i]) != w || i > 0 && to[i-1] >= j {
						t.Fatalf("seed %d: the link %q is wrong", seed, ends)
					}
				}
			}
		}
		if int(g.Nodes) != len(sorted) || arcs != 2*len(want) || g.Longest <= 2*pageArcs {
			t.Errorf("seed %d: %d nodes, %d arcs and a hub of %d; want %d and %d", seed, g.Nodes, arcs, g.Longest, len(sorted), 2*len(want))
		}
		r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		if small, chunks := build(t, 1500<<10, directed, weighted, rows); small.Entry.Digest != g.Entry.Digest || chunks < 4 {
			t.Errorf("seed %d: in %d chunks the bytes differ", seed, chunks)
		}
	}
}

func TestRepeatedWeightsAddExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		var sum exactSum
		want := new(big.Float).SetPrec(400)
		for range 1 + r.IntN(50) {
			w := float32(math.Exp(r.NormFloat64() * 8))
			sum.add(w)
			want.Add(want, big.NewFloat(float64(w)))
		}
		if rounded, _ := want.Float32(); sum.take() != rounded {
			t.Fatalf("the sum is not %v", rounded)
		}
	}
}
