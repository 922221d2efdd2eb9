// Package revise continues a fit of an edge model at the cost of the change. It makes no pass over the graph. It reads
// the nodes whose links have changed, works outwards from them, and returns what differs from the earlier fit.
//
// The steps are to regroup the communities that have changed much (regroup.go), to update rows by the model
// (spread.go), to keep every community connected (cohesion.go), to give new ones their parents (parents.go), and to
// bring the counts of every level up to date (account.go). A change that is too wide for this, or that the levels cannot
// take (levels.go), is left to a warm start.
package revise

import (
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/algos/mmsb"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/work"
)

// ErrWide means that a pass over the graph is the better way, or the only one.
var ErrWide = errors.New("the change is too wide for a revision")

const (
	// Revisions may change one row in so many before the fit is written whole again, which also brings the rates and the
	// higher levels up to date.
	rowsPerChanged = 50
	// mostChanges and mostNodes bound the edges that differ and the nodes that are read, and so the memory.
	mostChanges, mostNodes = 1 << 13, 1 << 15
	// mostEntries bounds the entries of the lists that are held.
	mostEntries = 1 << 20
	// nodeBytes allows for a node, its place in a map and its row in the patch.
	nodeBytes = 400
)

// A Result is a revised fit.
type Result struct {
	membership.Revision
	Hierarchy []membership.Level
	Covered   int64
}

// A reviser holds the part of the graph and the fit that it has read. Its first error sticks, and ends every loop.
type reviser struct {
	*model.Problem
	Result
	fit     *membership.Fit // the earlier one, on level 0
	variant mmsb.Variant
	space   *work.Space
	taken   int64 // from its budget
	err     error

	// Nothing is read twice, so these bypass the cache.
	lists          index.Lists
	reader         index.PrefixReader
	rows           *membership.RowScanner
	earlierMembers func(k uint32, each membership.MemberSink) error

	entries int
	nodes   map[uint32]*node // a removed node has a number after those of the graph
	changed []change

	communities map[membership.Place]*community
	members     map[uint32]*roaring.Bitmap // of communities of level 0, as they are now
	doubts
}

// Run returns the revision of the problem's earlier fit, or ErrWide.
func Run(s *work.Space, p *model.Problem, v mmsb.Variant) (*Result, error) {
	was := p.Earlier
	room := int(was.New.Nodes/rowsPerChanged) - was.Fit.PatchedRows()
	shift, edges, err := changesSince(was, min(max(room, 0), mostChanges))
	if err != nil {
		return nil, err
	}
	r := &reviser{
		Problem: p, fit: was.Fit, variant: v, space: s,
		lists: was.New.Sparse().Links(), rows: was.Fit.ScanRows(), earlierMembers: was.Fit.ScanMembers(),
		nodes: map[uint32]*node{}, communities: map[membership.Place]*community{}, members: map[uint32]*roaring.Bitmap{},
		doubts: doubts{loose: map[uint32][]uint32{}},
	}
	defer func() { s.Give(r.taken) }()
	r.Shift = shift
	r.Hierarchy = slices.Clone(r.fit.Hierarchy)
	r.Covered = r.fit.Covered
	r.State, r.err = r.fit.State()
	for _, step := range []func(){func() { r.readChanges(edges) }, r.regroup, r.spread, r.keepConnected, r.findParents, r.account} {
		if r.check(p.Engine.Err()) {
			step()
		}
	}
	if r.err == nil && len(r.Rows) > max(room, 0) {
		return nil, ErrWide
	}
	return &r.Result, r.err
}

// changesSince returns the nodes and the edges that may differ, or ErrWide if there are more than most of either.
func changesSince(was *model.Earlier, most int) (shift index.Shift, edges [][2]index.End, err error) {
	if !was.New.Continues(was.Old) {
		return shift, nil, ErrWide
	}
	err = was.New.EachWritten(was.Old, func(ends [2]index.End) error {
		edges = append(edges, ends)
		if len(edges) > most {
			return ErrWide
		}
		return nil
	})
	if err == nil {
		shift, err = was.New.ShiftSince(was.Old)
	}
	if err == nil && len(shift.Added)+len(shift.Removed) > most {
		err = ErrWide
	}
	return shift, edges, err
}

// check notes an error, and reports whether there has been none.
func (r *reviser) check(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return r.err == nil
}

// take charges memory to the budget.
func (r *reviser) take(bytes int) bool {
	if !r.check(r.space.Take(int64(bytes), "the nodes around the change")) {
		return false
	}
	r.taken += int64(bytes)
	return true
}

// require ends the revision as too wide unless a bound holds.
func (r *reviser) require(bound bool) bool {
	if !bound {
		return r.check(ErrWide)
	}
	return r.err == nil
}
