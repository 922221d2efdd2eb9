package mmsb

// This file updates single rows of a stored fit, whose rates stay as they are.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
)

// A Local updates one node at a time. It is given the node's neighbours, and then the node.
type Local struct {
	fit
	engine    *engine.Engine
	level     model.Level
	summaryOf func(k uint32) *model.Summary
	updater   *updater
	node      engine.Node[row]
}

// NewLocal returns an updater for level 0 of a fit.
func NewLocal(e *engine.Engine, v Variant, s *model.FitState, l model.Level, summaryOf func(k uint32) *model.Summary) (*Local, error) {
	local := &Local{fit: fit{state: state{K: l.Numbers, Background: s.Background, Volume: s.Volume}, variant: v, step: 1}, engine: e, level: l, summaryOf: summaryOf}
	if err := local.allocateRates(e); err != nil {
		return nil, err
	}
	local.totals.Add(popularity, s.Popularity)
	return local, nil
}

// Close frees the updater.
func (l *Local) Close() {
	engine.FreeTable(l.engine, l.totals)
	l.rates.Close()
}

// Add gives a neighbour, and the worth of the link to it.
func (l *Local) Add(neighbour *model.Row, worth float32) {
	if neighbour.Len == 0 {
		return
	}
	n := &l.node
	n.To = append(n.To, uint32(len(n.Rows)))
	n.Weight = append(n.Weight, worth)
	n.Rows = append(n.Rows, l.read(neighbour))
	n.Summaries = append(n.Summaries, n.Rows[len(n.Rows)-1].summary())
}

// read converts a row, and sets the rates of its communities.
func (l *Local) read(from *model.Row) (r row) {
	r.inherit(from, true)
	for _, e := range r.used() {
		c := l.summaryOf(e.k)
		strength, mass := float64(c.Rate), math.Max(0, float64(c.Mass))
		odds := math.E * float64(l.level.K)
		if l.variant == AHDPR { // a stick is about its community's share of the members
			odds = math.E * float64(l.level.Memberships) / float64(c.Size+1)
		}
		l.rates.Set(e.k, rate{c.Rate, float32(strength*mass + l.Background*l.totals.At(popularity)), float32(odds), float32(mass)})
		totals := l.totals[totalCells(int(e.k)):][:perCommunity]
		clear(totals)
		totals.Add(ends, 2*float64(c.Links))
		totals.Add(members, float64(c.Size))
	}
	return r
}

// localSteps lets a popularity, which takes half a step each time, come close to its value.
const localSteps = 3

// Update returns the next row of a node that has a community, and forgets its neighbours.
func (l *Local) Update(own *model.Row) (to model.Row) {
	n := &l.node
	if l.updater == nil || len(n.To) > len(l.updater.order) {
		l.updater = l.newUpdater(2 * len(n.To))
	}
	next := l.read(own)
	for range localSteps {
		now := next
		n.Row = &now
		l.updater.renew(n, &next)
		if next.change == nothingMoved {
			break
		}
	}
	n.To, n.Weight, n.Rows, n.Summaries = n.To[:0], n.Weight[:0], n.Rows[:0], n.Summaries[:0]
	l.convert(&next, &to)
	return to
}
