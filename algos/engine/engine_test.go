package engine

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func load(e *Engine, nodes uint32, list func(node uint32) List) *Graph {
	return Must(e.Load(nodes, 0, func() Reader {
		return func(node uint32, w *GraphWriter) error { return w.Append(new(list(node))) }
	}))
}

type testRow [24]uint32

// mixing is a kernel in which every row depends on the order of the waves, on every neighbour, and on the totals.
type mixing struct{ total Sums }

func (k *mixing) Needs() Needs                           { return Needs{Cells: 1, Totals: 1} }
func (k *mixing) Totals() Sums                           { return k.total }
func (k *mixing) Count(t Sums, row *testRow, sign int64) { t.AddTimes(0, float64(row[0]%7), sign) }
func (k *mixing) EndWave()                               {}

func (k *mixing) Worker(int) Update[testRow] {
	return func(n *Node[testRow], next *testRow, sums Sums) bool {
		around := make([]testRow, len(n.To))
		for i := range n.To {
			if n.Summaries == nil || n.Summaries[i] >= Mixed {
				around[i] = *n.Neighbour(i)
			} else {
				around[i][0] = n.Summaries[i]
			}
		}
		*next = mix(n.Number, around, k.total.At(0))
		sums.Add(0, float64(next[0]%5))
		return true
	}
}

func (r *testRow) summary() uint32 {
	if *r == (testRow{r[0]}) {
		return r[0]
	}
	return Mixed
}

// mix returns a row of one word about half of the time.
func mix(node uint32, around []testRow, total float64) (next testRow) {
	next[0] = node + uint32(total)
	for _, row := range around {
		for _, word := range row {
			next[0] = next[0]*31 + word
		}
	}
	next[next[0]%24*(next[0]>>9&1)] |= 1
	return next
}

func TestAPassEqualsThePlainSchedule(t *testing.T) {
	const nodes = 40_000
	r, lists := rand.New(rand.NewPCG(1, 1)), make([][]uint32, nodes)
	for i := range lists {
		for range r.IntN(12) + i%20_000/19_999*(spanEntries-12) {
			lists[i] = append(lists[i], r.Uint32N(nodes))
		}
	}
	want, total, wantSum := make([]testRow, nodes), 0.0, 0.0
	for pass := range 2 * Waves {
		before, totalBefore := slices.Clone(want), total
		for i := range want {
			if i/(nodes/512)%Waves == pass%Waves {
				var around []testRow
				for _, j := range lists[i] {
					around = append(around, before[j])
				}
				want[i] = mix(uint32(i), around, totalBefore)
				total += float64(want[i][0]%7) - float64(before[i][0]%7)
				wantSum += float64(want[i][0] % 5)
			}
		}
	}
	for _, c := range []struct {
		budget           int64
		threads          int
		spill, scattered bool
		summary          func(*testRow) uint32
	}{
		{1 << 30, 1, false, false, nil},
		{1 << 30, 5, false, false, (*testRow).summary},
		{4900 << 10, 1, false, true, nil},
		{3400 << 10, 1, false, true, (*testRow).summary},
		{1 << 30, 3, true, true, nil},
		{1 << 30, 3, true, false, (*testRow).summary},
	} {
		e := New(Space(t, c.budget, c.threads), 1, nil)
		g := load(e, nodes, func(node uint32) List { return List{To: lists[node]} })
		rows, k, sum := Must(NewRows(e, nodes, c.summary)), &mixing{make(Sums, 1)}, 0.0
		scattered := false
		for range 2 {
			pass := Must(NewRowPass(rows, g, k))
			sum += Must(pass.Run()).At(0)
			pass.Close()
			scattered = rows.board.scatter != nil
			if c.spill {
				Check(t, e.space.MakeRoom(c.budget))
			}
		}
		if scattered != c.scattered || sum != wantSum {
			t.Errorf("%+v: scattered is %v, and the sum is %v, want %v", c, scattered, sum, wantSum)
		}
		Check(t, rows.Each(func(node uint32, row *testRow) error {
			if *row != want[node] {
				t.Fatalf("%+v: row %d differs", c, node)
			}
			return nil
		}))
	}
}
