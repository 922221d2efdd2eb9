package score

// This file sets two fits side by side, by the strongest community of each node.

import (
	"math"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/work"
)

// A Partition is one level of a fit, with its graph.
type Partition struct {
	Graph *index.Graph
	Fit   *membership.Fit
}

// A Diff says how a fit B differs from a fit A. A node counts for its strongest community alone.
type Diff struct {
	// Nodes have a community in both fits. ARI and NMI measure the agreement on them, and are nil if there are none.
	Nodes int64    `json:"nodes"`
	ARI   *float64 `json:"ari"`
	NMI   *float64 `json:"nmi"`
	// Moved counts those whose two communities are not each other's match: the one with which it shares most nodes.
	Moved   int64 `json:"moved"`
	Arrived int64 `json:"arrived"` // nodes with a community in B alone
	Left    int64 `json:"left"`    // and in A alone

	// The counts of each kind of Event.
	Born   int `json:"born"`
	Died   int `json:"died"`
	Split  int `json:"split"`
	Merged int `json:"merged"`
	// Events has the largest of them, by their nodes.
	Events []Event `json:"events"`
}

// none is the community of a node that has none, or is not there.
const none = math.MaxUint32

// A community is what is known of one community, and of its counterpart: the one in the other fit that has most of its nodes.
type community struct {
	size, common uint32 // its nodes, and those of them with a community in the other fit
	counterpart  uint32
	overlap      uint32 // with the counterpart
	parts        uint32 // the communities of the other fit that lie mostly in this one
}

// liesInCounterpart reports whether more than half of its nodes do.
func (p *community) liesInCounterpart() bool { return 2*uint64(p.overlap) > uint64(p.size) }

// meet notes the nodes that a community shares with another. Among equals it keeps its own number, or else the first.
func (p *community) meet(own, other, overlap uint32) {
	p.common += overlap
	if overlap > p.overlap || overlap == p.overlap && other == own {
		p.counterpart = other
		p.overlap = overlap
	}
}

// A Crosstab has what the communities of two fits share. It lasts as long as its Space.
type Crosstab struct {
	space  *work.Space
	a, b   Partition
	inA    []community
	inB    []community
	cells  margin
	common int64
}

// NewCrosstab reads both fits once.
func NewCrosstab(s *work.Space, a, b Partition) (*Crosstab, error) {
	communities, err := arena.Alloc[community](s.Arena, a.Fit.Numbers+b.Fit.Numbers, "the sizes of the communities")
	if err != nil {
		return nil, err
	}
	t := &Crosstab{space: s, a: a, b: b, inA: communities[:a.Fit.Numbers], inB: communities[a.Fit.Numbers:]}
	pairs, err := extsort.NewSorter[uint64](s, uint64(len(t.inA))<<32, int64(b.Graph.Nodes), s.Room()/2)
	if err != nil {
		return nil, err
	}
	err = t.eachNode(func(_, was, is uint32) error {
		t.inB[is].size++
		if was == none {
			return nil
		}
		t.common++
		return pairs.Add(0, []uint64{uint64(was)<<32 | uint64(is)})
	})
	if err == nil {
		err = t.countA()
	}
	if err != nil {
		return nil, err
	}
	return t, t.addCells(pairs)
}

func (t *Crosstab) countA() error {
	for k := range t.inA {
		c, err := t.a.Fit.Community(uint32(k))
		if err != nil {
			return err
		}
		t.inA[k].size = c.Primary
	}
	return nil
}

// eachNode passes the nodes that have a community in B, by their numbers there, with that and the one in A or none.
func (t *Crosstab) eachNode(each func(node, was, is uint32) error) error {
	inA := index.NewMatcher(t.b.Graph, t.a.Graph)
	rowsA := t.a.Fit.ScanRows()
	rowsB := t.b.Fit.ScanRows()
	var row membership.Row
	for node := range t.b.Graph.Nodes {
		if node%nodesPerReport == 0 {
			if err := t.space.Report("comparing", "nodes", int64(node), int64(t.b.Graph.Nodes)); err != nil {
				return err
			}
		}
		if err := rowsB.Row(node, &row); err != nil {
			return err
		}
		if row.Len == 0 {
			continue
		}
		is := row.Slots[0].Community
		was := uint32(none)
		earlier, found, err := inA.Find(node)
		if found {
			err = rowsA.Row(earlier, &row)
		}
		if found && row.Len > 0 {
			was = row.Slots[0].Community
		}
		if err == nil {
			err = each(node, was, is)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addCells takes a pair of communities for each common node.
func (t *Crosstab) addCells(pairs *extsort.Sorter[uint64]) error {
	var cell uint64
	var nodes uint32
	flush := func() {
		if nodes > 0 {
			was, is := uint32(cell>>32), uint32(cell)
			t.inA[was].meet(was, is, nodes)
			t.inB[is].meet(is, was, nodes)
			t.cells.add(float64(nodes), float64(t.common))
		}
		nodes = 0
	}
	err := pairs.Drain(func(keys []uint64) error {
		for _, key := range keys {
			if key != cell {
				flush()
				cell = key
			}
			nodes++
		}
		return nil
	})
	flush()
	countParts(t.inA, t.inB)
	countParts(t.inB, t.inA)
	return err
}

func countParts(wholes, others []community) {
	for i := range others {
		if p := &others[i]; p.liesInCounterpart() {
			wholes[p.counterpart].parts++
		}
	}
}

func (t *Crosstab) isMatch(was, is uint32) bool {
	return t.inA[was].counterpart == is && t.inB[is].counterpart == was
}

// Diff returns the figures, with up to limit events.
func (t *Crosstab) Diff(limit int) Diff {
	d := Diff{Nodes: t.common, Moved: t.common}
	n := float64(t.common)
	var rows, columns margin
	for was, p := range t.inA {
		rows.add(float64(p.common), n)
		d.Left += int64(p.size - p.common)
		if p.overlap > 0 && t.isMatch(uint32(was), p.counterpart) {
			d.Moved -= int64(p.overlap)
		}
	}
	for _, p := range t.inB {
		columns.add(float64(p.common), n)
		d.Arrived += int64(p.size - p.common)
	}
	if t.common > 0 {
		d.NMI, _, d.ARI = agreement(rows, columns, t.cells, n)
	}
	t.addEvents(&d, limit)
	return d
}

// EachMoved passes the nodes that Diff counts as moved, by their numbers in B, with their two communities.
func (t *Crosstab) EachMoved(each func(node, was, is uint32) error) error {
	return t.eachNode(func(node, was, is uint32) error {
		if was == none || t.isMatch(was, is) {
			return nil
		}
		return each(node, was, is)
	})
}
