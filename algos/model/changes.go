package model

// This file finds what has changed in a graph since an earlier fit, and so what a warm start must look at again.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// ReopenDrift is the share of a community's link ends that may change before its members are grouped anew. Finding
// them thus costs at most ten times the change, and a community that has come apart waits for no more than this.
const ReopenDrift = 0.1

const changeMemory = "the changes since the earlier fit"

// A State says what a warm start does with a node.
type State uint8

// The states.
const (
	Resting  State = iota // it keeps its row, unless its neighbours move
	Relinked              // its links have changed, so its row is updated
	Reopened              // its community is to be found anew
	Arrived               // it had no community
)

// Changes are those between the graph of an earlier fit and the present one.
type Changes struct {
	states engine.Array[State]
	drifts [][]drift // by level and community
}

// A drift counts link ends of the nodes whose strongest a community was.
type drift struct {
	changed, ends float64
	before        float32 // the share that had changed by the earlier fit
	reopened      bool
}

func (d drift) share() float32 { return d.before + float32(d.changed/max(d.ends, 1)) }

// State returns that of a node.
func (c *Changes) State(node uint32) State { return c.states.At(node) }

// Rests reports whether there is an earlier fit, and nothing has happened to a node since.
func (c *Changes) Rests(node uint32) bool { return c != nil && c.states.At(node) == Resting }

// IsReopened reports whether an earlier community has changed so much that it is to be found anew.
func (c *Changes) IsReopened(level int, k uint32) bool {
	return c.drifts[level][k].reopened
}

// Drift returns the share of a community's link ends that has changed since it was last found.
func (c *Changes) Drift(level int, k uint32) float32 {
	if c == nil || level >= len(c.drifts) || int(k) >= len(c.drifts[level]) || c.IsReopened(level, k) {
		return 0
	}
	return c.drifts[level][k].share()
}

// FindChanges sets the problem's Changes, if it has an earlier fit.
func (p *Problem) FindChanges() (err error) {
	if p.Earlier == nil {
		return nil
	}
	p.Engine.Stage = "finding the changes"
	c := new(Changes)
	if c.states, err = engine.NewArray[State](p.Engine, int(p.Links.Nodes()), changeMemory); err != nil {
		return err
	}
	if err := c.readDrifts(p.Engine, p.Earlier.Fit); err != nil {
		return err
	}
	if err := c.compare(p); err != nil {
		return err
	}
	if err := c.addUp(p.Earlier.Fit); err != nil {
		return err
	}
	if err := c.reopen(p.Earlier); err != nil {
		return err
	}
	p.Changes = c
	rowOf := p.EarlierRows()
	for node := range p.Links.Nodes() {
		row, err := rowOf(node)
		if err != nil {
			return err
		}
		if row.Len > 0 && c.IsReopened(0, row.Slots[0].Community) {
			c.states.Set(node, Reopened)
		}
	}
	return nil
}

func (c *Changes) readDrifts(e *engine.Engine, fit *membership.Fit) error {
	for level, l := range fit.Hierarchy {
		drifts, err := engine.NewTable[drift](e, l.Numbers, changeMemory)
		if err != nil {
			return err
		}
		c.drifts = append(c.drifts, drifts)
		onLevel := fit.AtLevel(level)
		for k := range drifts {
			community, err := onLevel.Community(uint32(k))
			if err != nil {
				return err
			}
			drifts[k].before = community.Drift
		}
	}
	return nil
}

// gone is the earlier number of a new node.
const gone = ^uint32(0)

// compare sets the states that follow from a node's own links, and counts the drifts of level 0.
func (c *Changes) compare(p *Problem) error {
	const nodesPerReport = 1 << 12
	e := p.Earlier
	inOld, err := engine.NewArray[uint32](p.Engine, int(e.New.Nodes), changeMemory)
	if err != nil {
		return err
	}
	defer inOld.Close()
	matcher := index.NewMatcher(e.New, e.Old)
	for node := range e.New.Nodes {
		old, found, err := matcher.Find(node)
		if err != nil {
			return err
		}
		inOld.Set(node, old|gone*uint32(flat.Count(!found)))
	}
	rowOf := p.EarlierRows()
	oldLists, newLists := e.Old.Links(), e.New.Links()
	for node, old := range inOld.All() {
		row, err := rowOf(node)
		if err == nil && node%nodesPerReport == 0 {
			err = p.Engine.Report("nodes", int64(node), int64(e.New.Nodes))
		}
		if err != nil {
			return err
		}
		var was, now list
		if now.to, now.weights, err = newLists.List(node); err != nil {
			return err
		}
		if row.Len == 0 {
			c.states.Set(node, Arrived*State(min(1, len(now.to))))
			continue
		}
		if was.to, was.weights, err = oldLists.List(old); err != nil {
			return err
		}
		changed := differences(was, now, &inOld)
		c.states.Set(node, Relinked*State(min(1, changed)))
		d := &c.drifts[0][row.Slots[0].Community]
		d.changed += float64(changed)
		d.ends += float64(len(was.to))
	}
	return nil
}

type list struct {
	to      []uint32
	weights []float32
}

// differences counts the links that are in only one of two lists, or differ in weight. Both graphs number their nodes in
// the order of the ids, so the earlier numbers of a list rise too.
func differences(was, now list, inOld *engine.Array[uint32]) int {
	kept, same, at := 0, 0, 0
	for i, j := range now.to {
		old := inOld.At(j)
		for old != gone && at < len(was.to) && was.to[at] < old {
			at++
		}
		if at < len(was.to) && was.to[at] == old {
			kept++
			same += flat.Count(index.WeightAt(was.weights, at) == index.WeightAt(now.weights, i))
		}
	}
	return len(was.to) + len(now.to) - kept - same
}

// addUp counts the drifts of the levels above 0.
func (c *Changes) addUp(fit *membership.Fit) error {
	for k, d := range c.drifts[0] {
		lineage, err := fit.Lineage(uint32(k))
		if err != nil {
			return err
		}
		for level := 1; level < len(c.drifts); level++ {
			above := &c.drifts[level][lineage[level]]
			above.changed += d.changed
			above.ends += d.ends
		}
	}
	return nil
}

// reopen marks the communities that have drifted far enough, and their partners.
func (c *Changes) reopen(e *Earlier) error {
	for level, drifts := range c.drifts {
		for k := range drifts {
			if drifts[k].share() < ReopenDrift {
				continue
			}
			drifts[k].reopened = true
			if err := e.EachPartner(level, uint32(k), func(partner uint32) { drifts[partner].reopened = true }); err != nil {
				return err
			}
		}
	}
	return nil
}
