package mmsb

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
)

// A seeder is one thread's part of seed. Its sums are the totals, and then the cells of a pass.
type seeder struct {
	*fit
	multilevel.Partition
	meanDegree float64
	sums       engine.Sums
	changes    *model.Changes // or nil
	earlier    func(node uint32) (*model.Row, error)
	updater    *updater
	around     []uint32
	node       engine.Node[row]
	old        row
}

// aim points the node at one of a span, whose labels have been read.
func (s *seeder) aim(span *engine.Span, i int) {
	n := &s.node
	span.At(i, &n.List)
	n.Row, n.Summaries = &s.old, s.around[span.Off[i]:span.Off[i+1]]
	label := s.Labels.At(span.First + uint32(i))
	inside, all := multilevel.Links(n.Summaries, n.Weight, label)
	s.setOld(label, inside, all)
}

// setOld gives a node the community of its label, with n = its links to that label.
func (s *seeder) setOld(label uint32, inside, all float64) {
	r := &s.old
	r.popularity = s.variant.FirstPopularity(all, s.meanDegree)
	r.total, r.length, r.change, r.entries[0] = 0, 0, nothingMoved, entry{}
	if label != multilevel.None && all > 0 {
		r.total = max(leastLinks, float32(inside))
		r.length, r.change, r.entries[0] = 1, membershipsMoved, entry{label, r.total}
	}
}

// tally counts the rows as if all nodes had the same share of their links inside, which needs no link to be read.
func (s *seeder) tally(span *engine.Span) {
	for i := range span.Len() {
		degree := span.DegreeOf(i)
		s.setOld(s.Labels.At(span.First+uint32(i)), s.Inside*degree, degree)
		s.Count(s.sums, &s.old, 1)
	}
}

// plant sets the rows of a span from the labels.
func (s *seeder) plant(span *engine.Span, rows []row) {
	s.around = s.Labels.Gather(s.around, span.To)
	for i := range rows {
		s.aim(span, i)
		rows[i] = s.old
		s.inherit(span, i, &rows[i])
	}
	s.count(rows)
}

// update is plant and the first pass in one.
func (s *seeder) update(span *engine.Span, rows []row) {
	s.around = s.Labels.Gather(s.around, span.To)
	if s.rates.Far() {
		s.rates.Prefetch(s.around)
	}
	sameLabel := func(i, next int) bool {
		return s.Labels.At(span.First+uint32(i)) == s.Labels.At(span.First+uint32(next))
	}
	for i := 0; i < len(rows); {
		s.aim(span, i)
		next, moved := row{popularity: s.old.popularity}, shift{}
		if s.old.length > 0 {
			moved = s.updater.renew(&s.node, &next)
		}
		for end := i + span.Copies(i, sameLabel); i < end; i++ {
			rows[i] = next
			if s.changes.Rests(span.First+uint32(i)) && s.inherit(span, i, &rows[i]) {
				rows[i].unscored = 0 // it keeps the likelihood of next
			} else {
				moved.addTo(s.sums[len(s.totals):], 1)
			}
		}
	}
	s.count(rows)
}

// inherit gives a node its row of the earlier fit, and reports true, if it has kept its label. A reopened community
// starts as in a cold fit, or its rows would gather shares in the communities of hubs from one refresh to the next.
func (s *seeder) inherit(span *engine.Span, i int, r *row) bool {
	node := span.First + uint32(i)
	if s.changes == nil || r.length == 0 || s.changes.State(node) == model.Reopened {
		return false
	}
	was, err := s.earlier(node)
	span.Fail(err)
	if was.Len == 0 || was.Links == 0 || was.Slots[0].Community != s.Labels.At(node) {
		return false
	}
	r.inherit(was, s.changes.Rests(node))
	return true
}

// count adds some rows to the totals. It is a loop of its own, so that its misses of the cache overlap.
func (s *seeder) count(rows []row) {
	for i := range rows {
		s.Count(s.sums, &rows[i], 1)
	}
}
