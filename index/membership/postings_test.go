package membership

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
)

type share struct {
	node   uint32
	weight float32
}

func TestRowsAreTurnedRoundAlikeInAnyWindow(t *testing.T) {
	const nodes, communities = 5*rowsPerPage + 7, 40
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	draft := &Draft{Nodes: nodes, Entries: nodes * Slots, Levels: []DraftLevel{{Communities: make([]Summary, communities)}}}
	rows := make([]Row, nodes)
	pages := make([][]byte, nodes/rowsPerPage+1)
	want := map[uint32][]share{}
	for node := range uint32(nodes) {
		row := &rows[node]
		*row = Row{Len: random.IntN(Slots + 1), Cover: uint8(random.Uint32()) | 1, Degree: random.Uint32() >> random.IntN(32), Out: 1, In: 2}
		for slot, k := range random.Perm(communities / 2)[:row.Len] {
			row.Slots[slot] = Entry{2 * uint32(k), 1 / float32(row.Len)} // the odd lists stay empty
			list := row.Slots[slot].Community
			if !row.InCover(slot) {
				list += communities
			}
			want[list] = append(want[list], share{node, row.Slots[slot].Weight})
		}
		pages[node/rowsPerPage] = row.encode(pages[node/rowsPerPage])
	}
	for threads, window := range map[int]int64{1: 50, 2: nodes * Slots, 3: 333, 8: 1000} {
		space := work.NewSpace(t.Context(), memory.NewBudget(1<<30), threads, t.TempDir())
		defer space.Close()
		written, err := newWritten(space, draft)
		check(err)
		for _, page := range pages {
			check(written.addPage(page))
		}
		if threads%2 == 1 {
			check(written.rows.Spill())
		}
		v, err := newInverter(written)
		check(err)
		check(v.count())
		got := map[uint32][]share{}
		check(v.eachList(window, func(list uint32, nodes []uint32, weights []float32) error {
			for i, node := range nodes {
				got[list] = append(got[list], share{node, weights[i]})
			}
			return nil
		}))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("the lists are wrong on %d threads, in windows of %d", threads, window)
		}
		fit := &Fit{written: written}
		for node := range uint32(nodes) {
			var row Row
			check(fit.Row(node, &row))
			degree, err := fit.Degree(node)
			check(err)
			if row != rows[node] || degree != int(row.Degree) {
				t.Fatalf("row %d is %+v with degree %d, and was %+v", node, row, degree, rows[node])
			}
		}
	}
}
