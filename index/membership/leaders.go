package membership

// This file ranks the nodes of every level while the rows are written: the leaders of each community, and the bridges.

import (
	"math"

	"github.com/kithdb/kithdb/internal/ranking"
)

// leaders are the members of a community with the most links times weight, from the top. An unused place has score 0.
type leaders [MaxLeaders]struct {
	node  uint32
	score float32 // plus 1, so that a node without links has a place too
}

// isBelow reports whether a place would give way to a node. A tie goes to the lower node.
func (l *leaders) isBelow(at int, node uint32, score float32) bool {
	return score+1 > l[at].score || score+1 == l[at].score && node < l[at].node
}

// admits reports whether a node with this score would be a leader.
func (l *leaders) admits(node uint32, score float32) bool { return l.isBelow(len(l)-1, node, score) }

// add offers a node, and reports whether it has a place.
func (l *leaders) add(node uint32, score float32) bool {
	if !l.admits(node, score) {
		return false
	}
	at := len(l) - 1
	for ; at > 0 && l.isBelow(at-1, node, score); at-- {
		l[at] = l[at-1]
	}
	l[at].node = node
	l[at].score = score + 1
	return true
}

func (l *leaders) nodes(nodes []uint32) []uint32 {
	for _, leader := range l {
		if leader.score > 0 {
			nodes = append(nodes, leader.node)
		}
	}
	return nodes
}

// An offer puts a node forward for one of a ranker's lists.
type offer struct {
	kind, list, node uint32
	score            [2]uint32 // the bits of a float64
}

// The kinds of offer.
const (
	toRanking    = iota // the list is the number of a stored ranking
	toPopularity        // a community of level 0
	toLeaders           // a community of the level that is added to the kind, from 1 up
)

// A ranker keeps the best offers. Each Encoder has one, and sends on only what that accepts.
type ranker struct {
	rankings   []*ranking.Top // the popular nodes, and then the bridges of each level
	popularity []float32
	leaders    [][]leaders // by level and community; level 0 learns its own from its member lists
}

func newRanker(d *Draft) *ranker {
	r := &ranker{rankings: []*ranking.Top{ranking.NewTop(Ranked)}, popularity: make([]float32, len(d.Levels[0].Communities))}
	for level, l := range d.Levels {
		r.rankings = append(r.rankings, ranking.NewTop(Ranked))
		r.leaders = append(r.leaders, make([]leaders, len(l.Communities)*min(level, 1)))
	}
	return r
}

func (r *ranker) accepts(kind, list, node uint32, score float64) bool {
	switch kind {
	case toRanking:
		admitted := r.rankings[list].Admits(node, score)
		r.rankings[list].Add(node, score)
		return admitted
	case toPopularity:
		greater := float32(score) > r.popularity[list]
		if greater {
			r.popularity[list] = float32(score)
		}
		return greater
	}
	return r.leaders[kind-toLeaders][list].add(node, float32(score))
}

func (e *Encoder) offer(kind, list, node uint32, score float64) {
	if e.accepts(kind, list, node, score) {
		bits := math.Float64bits(score)
		e.offers = append(e.offers, offer{kind, list, node, [2]uint32{uint32(bits), uint32(bits >> 32)}})
	}
}

func (r *ranker) take(o *offer) {
	r.accepts(o.kind, o.list, o.node, math.Float64frombits(uint64(o.score[0])|uint64(o.score[1])<<32))
}

// rank offers a node on every level. Its scores as a bridge and as a leader are at most its degree, which spares most
// rows from being lifted.
func (e *Encoder) rank(node uint32, row *Row) {
	if e.rankings[rankingPopular].Admits(node, float64(row.In)) {
		e.offer(toRanking, rankingPopular, node, float64(row.In))
	}
	for slot, entry := range row.Entries() {
		if row.In > e.popularity[entry.Community] {
			e.offer(toPopularity, entry.Community, node, float64(row.In))
		}
		e.of[slot] = e.Lineages[entry.Community]
	}
	degree := float32(row.Degree)
	for level := range e.Levels {
		mayBridge := row.Len > 1 && e.rankings[1+level].Admits(node, float64(degree))
		mayLead := false
		for slot := 0; level > 0 && slot < row.Len; slot++ {
			mayLead = mayLead || e.leaders[level][e.of[slot][level]].admits(node, degree)
		}
		if mayBridge || mayLead {
			e.rankLifted(node, *row, level)
		} else if level > 0 && row.Len < 2 { // the leaders of a parent are at least as good
			break
		}
	}
}

func (e *Encoder) rankLifted(node uint32, row Row, level int) {
	row.Lift(&e.of, level)
	if row.Len > 1 {
		e.offer(toRanking, uint32(1+level), node, row.Bridgeness(e.Levels[level].K))
	}
	for slot := 0; level > 0 && slot < row.Len; slot++ {
		if entry := row.Slots[slot]; row.InCover(slot) {
			e.offer(uint32(toLeaders+level), entry.Community, node, float64(entry.Weight*float32(row.Degree)))
		}
	}
}
