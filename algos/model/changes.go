package model

// This file finds what has changed in a graph since an earlier fit, and so what a warm start must look at again.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/flat"
)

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

// State returns a node's state.
func (c *Changes) State(node uint32) State { return c.states.At(node) }

// Rests reports whether there is an earlier fit, and nothing has happened to a node since.
func (c *Changes) Rests(node uint32) bool { return c != nil && c.states.At(node) == Resting }

// FindChanges sets the problem's Changes, if it has an earlier fit.
func (p *Problem) FindChanges() (err error) {
	if p.Earlier == nil {
		return nil
	}
	p.Engine.Stage = "finding the changes"
	c := &comparison{Problem: p, Changes: new(Changes)}
	c.states, err = engine.NewArray[State](p.Engine, int(p.Links.Nodes()), changeMemory)
	if err != nil {
		return err
	}
	c.drifts, err = readDrifts(p.Engine, p.Earlier.Fit)
	if err != nil {
		return err
	}
	c.leeway, err = engine.NewArray[uint8](p.Engine, c.states.Len(), changeMemory)
	if err != nil {
		return err
	}
	defer c.leeway.Close()
	if err := c.readRows(); err != nil {
		return err
	}
	defer c.labels.Close()
	compare := c.compareLists
	if p.Earlier.New.Continues(p.Earlier.Old) {
		compare = c.readLayers
	}
	if err := compare(); err != nil {
		return err
	}
	turnover, err := c.reopen(p.Engine, p.Earlier)
	if err != nil {
		return err
	}
	c.states.Update(func(node uint32, s State) State {
		switch label := c.labels.At(node); {
		case label != multilevel.None && c.IsReopened(0, label):
			return Reopened
		case turnover && c.leeway.At(node) > 0:
			return Resting
		}
		return s
	})
	p.Changes = c.Changes
	return nil
}

// A comparison makes the Changes.
type comparison struct {
	*Problem
	*Changes
	labels multilevel.Labels // the earlier ones
	// leeway is how many more of a node's links must change for it to be updated under turnover (drift.go).
	leeway engine.Array[uint8]
}

// Under turnover a node waits for its community's turn, unless one of its links in so many has changed.
const linksPerChanged = 4

// readRows takes the earlier labels, and counts the link ends that each community had.
func (c *comparison) readRows() (err error) {
	rowOf := c.EarlierRows()
	c.labels, err = multilevel.NewLabels(c.Engine, c.Links.Nodes(), func(node uint32) (uint32, error) {
		row, err := rowOf(node)
		if err != nil {
			return multilevel.None, err
		}
		if row.Len == 0 {
			if row.Degree > 0 { // all its links were held out
				c.states.Set(node, Arrived)
			}
			return multilevel.None, nil
		}
		c.leeway.Set(node, uint8(min(1+row.Degree/linksPerChanged, math.MaxUint8)))
		c.drifts[0][row.Slots[0].Community].ends += float64(row.Degree)
		return row.Slots[0].Community, nil
	})
	return err
}

// note counts a changed link at one of its ends. Either node may be gone. The sign is 1 for a link that has come or
// gained weight, and otherwise −1.
func (c *comparison) note(node, other uint32, sign int) {
	if node == index.NoNode {
		return
	}
	label := c.labels.At(node)
	if label == multilevel.None {
		c.states.Set(node, Arrived)
		return
	}
	c.states.Set(node, Relinked)
	c.leeway.Set(node, max(c.leeway.At(node), 1)-1)
	d := &c.drifts[0][label]
	d.changed++
	if other != index.NoNode && c.labels.At(other) != multilevel.None {
		d.pull += float64(sign) * (float64(flat.Count(c.labels.At(other) == label)) - float64(d.inside))
	}
}

func signOf(was, now float32) int { return 2*flat.Count(now > was) - 1 }

// changesPerReport is a few milliseconds of work, in links or in nodes.
const changesPerReport = 1 << 12

// readLayers notes the changes that the store has kept, at their cost.
func (c *comparison) readLayers() error {
	inNew := index.NewMatcher(c.Earlier.Old, c.Earlier.New)
	done := int64(0)
	return c.Earlier.New.EachChange(c.Earlier.Old, func(e index.EdgeChange) error {
		for i, end := range e.Ends {
			if end.Now != index.NoNode || end.Was == index.NoNode {
				continue
			}
			node, cameBack, err := inNew.Find(end.Was)
			if err != nil {
				return err
			}
			if cameBack {
				e.Ends[i].Now = node
			}
		}
		c.note(e.Ends[0].Now, e.Ends[1].Now, signOf(e.Was, e.Now))
		c.note(e.Ends[1].Now, e.Ends[0].Now, signOf(e.Was, e.Now))
		done++
		if done%changesPerReport == 0 {
			return c.Engine.Report("links", done, 0)
		}
		return nil
	})
}

// compareLists notes the changes by reading both graphs.
func (c *comparison) compareLists() error {
	old, now := c.Earlier.Old, c.Earlier.New
	matcher := index.NewMatcher(old, now)
	inNew, err := multilevel.NewLabels(c.Engine, old.Nodes, func(was uint32) (uint32, error) {
		node, found, err := matcher.Find(was)
		if !found {
			node = index.NoNode
		}
		return node, err
	})
	if err != nil {
		return err
	}
	defer inNew.Close()
	if !old.Directed || !now.Directed {
		return c.compare(old.Links(), now.Links(), inNew)
	}
	if err := c.compare(old.Out(), now.Out(), inNew); err != nil {
		return err
	}
	return c.compare(old.In(), now.In(), inNew)
}

type list struct {
	to      []uint32
	weights []float32
}

// mostCompared is about how many links of a hub are compared. A change in the others shows at their other ends.
const mostCompared = 1 << 16

// compare notes the differences between two families of lists.
func (c *comparison) compare(oldLists, newLists index.Lists, inNew engine.Array[uint32]) (err error) {
	var (
		oldReader, newReader index.PrefixReader
		translated           []uint32
	)
	old := uint32(0)
	for node := uint32(0); err == nil && node < c.Links.Nodes(); node++ {
		for int(old) < inNew.Len() && (inNew.At(old) < node || inNew.At(old) == index.NoNode) {
			old++
		}
		var was, now list
		if int(old) < inNew.Len() && inNew.At(old) == node {
			was.to, was.weights, err = oldReader.Read(oldLists, old, mostCompared)
			if err != nil {
				return err
			}
		}
		now.to, now.weights, err = newReader.Read(newLists, node, mostCompared)
		if err != nil {
			return err
		}
		if min(len(was.to), len(now.to)) >= mostCompared { // the readers may stop at different places
			was.to, now.to = was.to[:mostCompared], now.to[:mostCompared]
		}
		translated = inNew.Gather(translated, was.to)
		c.noteDifferences(node, list{translated, was.weights}, now)
		if node%changesPerReport == 0 {
			err = c.Engine.Report("nodes", int64(node), int64(c.Links.Nodes()))
		}
	}
	return err
}

// noteDifferences notes the links that are in only one of two lists, or differ in weight. Both graphs number their nodes in
// the order of the ids, so the earlier list still rises, but for the nodes that are gone.
func (c *comparison) noteDifferences(node uint32, was, now list) {
	at := 0
	for i, other := range was.to {
		for ; other != index.NoNode && at < len(now.to) && now.to[at] < other; at++ {
			c.note(node, now.to[at], 1)
		}
		weight := float32(0)
		if at < len(now.to) && now.to[at] == other {
			weight = index.WeightAt(now.weights, at)
			at++
		}
		if had := index.WeightAt(was.weights, i); had != weight {
			c.note(node, other, signOf(had, weight))
		}
	}
	for _, other := range now.to[at:] {
		c.note(node, other, 1)
	}
}
