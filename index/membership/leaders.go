package membership

// This file ranks the nodes of every level while the rows are written: the leaders of each community, and the bridges.
// A node's score in a parent is at least that in a child. So a parent's leaders are among those of its children, or else
// have a share in several of them, and only the latter are offered.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ranking"
)

// leaders are the members of a community with the most links times weight, from the top. An unused place has score 0.
type leaders [MaxLeaders]leader

type leader struct {
	node  uint32
	score float32 // plus 1, so that a node without links has a place too
}

// beats reports whether a comes before b. A tie goes to the lower node.
func (a leader) beats(b leader) bool {
	return a.score > b.score || a.score == b.score && a.node < b.node
}

// admits reports whether a node with this score would be a leader.
func (l *leaders) admits(node uint32, score float32) bool {
	return leader{node, score + 1}.beats(l[len(l)-1])
}

// add gives a place to a node that is admitted, and has none yet.
func (l *leaders) add(node uint32, score float32) { l.raise(len(l)-1, leader{node, score + 1}) }

// raise puts a leader in a place, or as far above it as it belongs.
func (l *leaders) raise(at int, a leader) {
	for ; at > 0 && a.beats(l[at-1]); at-- {
		l[at] = l[at-1]
	}
	l[at] = a
}

// merge takes in other leaders. A node that is among both keeps its higher score.
func (l *leaders) merge(others *leaders) {
	for _, a := range others {
		if a.score == 0 || !a.beats(l[len(l)-1]) {
			return
		}
		at := slices.IndexFunc(l[:], func(b leader) bool { return b.node == a.node && b.score > 0 })
		if at < 0 {
			at = len(l) - 1
		}
		if a.beats(l[at]) {
			l.raise(at, a)
		}
	}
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
	level      uint32    // of the leaders, or toRanking
	list, node uint32    // a community of that level, or the number of a stored ranking
	score      [2]uint32 // the bits of a float64
}

// toRanking is free to stand for no level, since level 0 takes no offers.
const toRanking = 0

// A ranker keeps the best offers. Each Encoder has one, and sends on only what that accepts.
type ranker struct {
	rankings []*ranking.Top // the popular nodes, and then the bridges of each level
	leaders  [][]leaders    // by level and community; level 0 learns its own from the stored rows
}

func newRanker(d *Draft) *ranker {
	r := &ranker{rankings: []*ranking.Top{ranking.NewTop(Ranked)}}
	for level, l := range d.Levels {
		r.rankings = append(r.rankings, ranking.NewTop(Ranked))
		r.leaders = append(r.leaders, make([]leaders, len(l.Communities)*min(level, 1)))
	}
	return r
}

// take reports whether it has accepted an offer.
func (r *ranker) take(o *offer) (accepted bool) {
	score := math.Float64frombits(uint64(o.score[0]) | uint64(o.score[1])<<32)
	if o.level == toRanking {
		accepted = r.rankings[o.list].Admits(o.node, score)
		r.rankings[o.list].Add(o.node, score)
		return accepted
	}
	l := &r.leaders[o.level][o.list]
	accepted = l.admits(o.node, float32(score))
	if accepted {
		l.add(o.node, float32(score))
	}
	return accepted
}

func (e *Encoder) offer(level int, list, node uint32, score float64) {
	word := math.Float64bits(score)
	if o := (offer{uint32(level), list, node, [2]uint32{uint32(word), uint32(word >> 32)}}); e.take(&o) {
		e.offers = append(e.offers, o)
	}
}

// rank offers a node on every level on which it has several communities, or has just ceased to.
func (e *Encoder) rank(node uint32, row *Row) {
	if e.rankings[rankingPopular].Admits(node, float64(row.In)) {
		e.offer(toRanking, rankingPopular, node, float64(row.In))
	}
	if row.Len < 2 {
		return
	}
	for slot, entry := range row.Entries() {
		e.of[slot] = e.Lineages[entry.Community]
	}
	lifted := *row // its weights hold until two of its communities meet
	slots := uint(1)<<row.Len - 1
	for level := 0; level < len(e.Levels) && lifted.Len > 1; level++ {
		if distinct := e.distinct(slots, level); distinct != slots {
			slots = distinct
			lifted = *row
			lifted.Lift(&e.of, level)
			e.offerLeader(level, node, &lifted)
		}
		if list := rankingBridges + uint32(level); lifted.Len > 1 && e.rankings[list].Admits(node, float64(row.Degree)) {
			e.offer(toRanking, list, node, lifted.Bridgeness(e.Levels[level].K))
		}
	}
}

// distinct returns a set of slots without those whose community on a level is that of an earlier one.
func (e *Encoder) distinct(slots uint, level int) uint {
	for rest := slots; rest != 0; rest &= rest - 1 {
		community := e.of[bits.TrailingZeros(rest)%Slots][level]
		for later := rest & (rest - 1); later != 0; later &= later - 1 {
			slot := bits.TrailingZeros(later) % Slots
			slots &^= uint(flat.Count(e.of[slot][level] == community)) << slot
		}
	}
	return slots
}

func (e *Encoder) offerLeader(level int, node uint32, lifted *Row) {
	for slot, entry := range lifted.Entries() {
		if lifted.InCover(slot) {
			e.offer(level, entry.Community, node, float64(entry.Weight*float32(lifted.Degree)))
		}
	}
}
