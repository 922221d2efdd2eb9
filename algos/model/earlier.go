package model

// This file has the reading of an earlier fit, for a warm start.

import (
	"cmp"

	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
)

// Earlier is a fit to start from, which may have been made on an older graph.
type Earlier struct {
	Fit      *membership.Fit // on level 0
	Old, New *index.Graph
}

// K returns the count of community numbers in use, all of which a later fit keeps.
func (e *Earlier) K() int { return e.Fit.Numbers }

// Weak reports whether the earlier fit found no more structure than a random graph has.
func (e *Earlier) Weak() bool { return e.Fit.Weak }

// Inside returns the share of the link ends that stayed inside a community of level 0, or 0 if the fit does not say.
func (e *Earlier) Inside() (float64, error) {
	if !e.Fit.CountsBetween() {
		return 0, nil
	}
	state, err := e.Fit.State()
	if err != nil {
		return 0, err
	}
	return state.Inside[0] / state.Volume, nil
}

// IsCapped reports whether a level has as many groups as the ceiling that was given for it.
func (e *Earlier) IsCapped(level int) bool {
	l := e.Fit.Hierarchy[level]
	return l.Default && e.Fit.Asked > 0 && l.K >= e.Fit.Asked
}

// A partner of a community has this share of the link ends of both, at least. Such a pair may be growing together.
const partnerShare = 0.05

// EachPartner passes the communities that are to be reopened together with one, so that they can merge with it.
func (e *Earlier) EachPartner(level int, k uint32, each func(partner uint32)) error {
	fit := e.Fit.AtLevel(level)
	own, err := fit.Community(k)
	if err != nil || !fit.CountsBetween() {
		return err
	}
	var failed error
	err = fit.Between(k, func(other uint32, links int64) bool {
		if float32(links) < partnerShare*own.CoreVolume {
			return true
		}
		var partner *membership.Community
		partner, failed = fit.Community(other)
		if failed == nil && float32(links) >= partnerShare*(own.CoreVolume+partner.CoreVolume) {
			each(other)
		}
		return failed == nil
	})
	return cmp.Or(err, failed)
}

// EarlierLabels returns each node's strongest community in the earlier fit, or None.
func (p *Problem) EarlierLabels() (multilevel.Labels, error) {
	rowOf := p.EarlierRows()
	return multilevel.NewLabels(p.Engine, p.Links.Nodes(), func(node uint32) (uint32, error) {
		row, err := rowOf(node)
		if err != nil || row.Len == 0 {
			return multilevel.None, err
		}
		return row.Slots[0].Community, nil
	})
}

// EarlierRows returns a function that gives the earlier row of each node, matched by id, or an empty row for a new
// node or without an earlier fit. It is for one thread, and for nodes that mostly follow each other.
// A row is valid until the next call.
func (p *Problem) EarlierRows() func(node uint32) (*membership.Row, error) {
	var row membership.Row
	e := p.Earlier
	if e == nil {
		return func(uint32) (*membership.Row, error) { return &row, nil }
	}
	rows := e.Fit.ScanRows()
	inOld := index.NewMatcher(e.New, e.Old)
	return func(node uint32) (*membership.Row, error) {
		old, found, err := inOld.Find(node)
		if !found {
			row = membership.Row{}
			return &row, err
		}
		return &row, rows.Row(old, &row)
	}
}
