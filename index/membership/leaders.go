package membership

// This file ranks the nodes of every level while the rows are written: the leaders of each community, and the bridges.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/ranking"
)

// leaders are the members of a community with the most links times weight, from the top. An unused place has score 0.
type leaders [MaxLeaders]struct {
	node  uint32
	score float32 // plus 1, so that a node without links has a place too
}

// add offers a node. Nodes come in rising order, so a tie goes to the lower.
func (l *leaders) add(node uint32, score float32) {
	at := len(l) - 1
	if score+1 <= l[at].score {
		return
	}
	for ; at > 0 && score+1 > l[at-1].score; at-- {
		l[at] = l[at-1]
	}
	l[at].node = node
	l[at].score = score + 1
}

// admits reports whether a node with this score would be a leader.
func (l *leaders) admits(score float32) bool { return score+1 > l[len(l)-1].score }

func (l *leaders) nodes(nodes []uint32) []uint32 {
	for _, leader := range l {
		if leader.score > 0 {
			nodes = append(nodes, leader.node)
		}
	}
	return nodes
}

// A ranker sees the rows of level 0 in order.
type ranker struct {
	*Draft
	leaders [][]leaders // by level and community; level 0 learns its own from its member lists
	bridges []*ranking.Top
	of      Lineages
}

func newRanker(a *arena.Arena, d *Draft) (*ranker, error) {
	r := &ranker{Draft: d, leaders: make([][]leaders, len(d.Levels))}
	for level, l := range d.Levels {
		r.bridges = append(r.bridges, ranking.NewTop(Ranked))
		if level == 0 {
			continue
		}
		var err error
		r.leaders[level], err = arena.Alloc[leaders](a, len(l.Communities), "the leaders of the communities")
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// add ranks a node on every level. Both scores are at most its degree, which spares most rows from being lifted.
func (r *ranker) add(node uint32, row *Row) {
	for slot, e := range row.Entries() {
		r.of[slot] = r.Lineages[e.Community]
	}
	degree := float32(row.Degree)
	for level, l := range r.Levels {
		mayBridge := row.Len > 1 && float64(degree) > r.bridges[level].Bar()
		mayLead := level > 0 && slices.ContainsFunc(r.of[:row.Len], func(of Lineage) bool { return r.leaders[level][of[level]].admits(degree) })
		if !mayBridge && !mayLead {
			continue
		}
		lifted := *row
		lifted.Lift(&r.of, level)
		if lifted.Len > 1 {
			r.bridges[level].Add(node, lifted.Bridgeness(l.K))
		}
		for slot := 0; mayLead && slot < lifted.Len; slot++ {
			if e := lifted.Slots[slot]; lifted.InCover(slot) {
				r.leaders[level][e.Community].add(node, e.Weight*degree)
			}
		}
	}
}
