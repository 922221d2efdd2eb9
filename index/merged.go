package index

// This file reads the lists of a changed graph: those of the base, merged with the layers and renumbered.

import (
	"cmp"
	"slices"
)

// A mergedCursor implements Lists for one family of a changed graph.
type mergedCursor struct {
	graph     *Graph
	numbering func() (*numbering, error)
	base      *Cursor
	changes   *overlay

	// The list that is being made.
	order   *numbering
	newer   []link // its links to new nodes that are still to come, whose stable numbers are out of order
	buf     []link
	list    piece
	each    func(to []uint32, weight []float32) bool // nil if the list is wanted whole
	stopped bool
}

type link struct {
	to     uint32
	weight float32
}

// List implements Lister.
func (c *mergedCursor) List(node uint32) ([]uint32, []float32, error) {
	err := c.Parts(node, nil)
	return c.list.to, c.list.weight, err
}

// Parts implements Lists.
func (c *mergedCursor) Parts(node uint32, each func(to []uint32, weight []float32) bool) (err error) {
	c.order, err = c.numbering()
	if err != nil {
		return err
	}
	c.list.empty()
	c.each = each
	c.stopped = false
	from, _ := c.order.number(node)
	c.collectNewer(from)
	if from < c.graph.base.Nodes {
		err = c.base.Parts(from, func(to []uint32, weights []float32) bool {
			c.merge(from, piece{to, weights})
			return !c.stopped
		})
	}
	c.addChangesBelow(arcKey(from, c.graph.base.Nodes))
	c.addNewerBelow(NoNode)
	err = cmp.Or(err, c.changes.err)
	if err == nil && each != nil {
		c.pass()
	}
	return err
}

// collectNewer fills c.newer, and leaves c.changes at the first change of the list.
func (c *mergedCursor) collectNewer(from uint32) {
	c.buf = c.buf[:0]
	c.changes.seek(arcKey(from, 0))
	if end := arcKey(from, NoNode); c.changes.key < end && c.graph.numbers() > c.graph.base.Nodes {
		for c.changes.seek(arcKey(from, c.graph.base.Nodes)); c.changes.key < end; c.changes.next() {
			if c.changes.weight > 0 {
				c.buf = append(c.buf, link{c.order.node(uint32(c.changes.key)), c.changes.weight})
			}
		}
		slices.SortFunc(c.buf, func(a, b link) int { return cmp.Compare(a.to, b.to) })
		c.changes.seek(arcKey(from, 0))
	}
	c.newer = c.buf
}

// merge adds a part of the base's list, with the changes that come before its end.
func (c *mergedCursor) merge(from uint32, base piece) {
	for len(base.to) > 0 {
		unchanged := 0
		for unchanged < len(base.to) && arcKey(from, base.to[unchanged]) < c.changes.key {
			unchanged++
		}
		c.addAll(base.first(unchanged))
		base = base.from(unchanged)
		if len(base.to) == 0 || c.stopped {
			return
		}
		key := arcKey(from, base.to[0])
		c.addChangesBelow(key)
		if c.changes.key == key { // the change takes its place
			base = base.from(1)
		}
	}
}

// addAll is add for a stretch of the base's list.
func (c *mergedCursor) addAll(base piece) {
	if c.order == nil {
		c.makeRoom(len(base.to))
		c.list.add(base)
		return
	}
	for i, number := range base.to {
		c.add(number, WeightAt(base.weight, i))
	}
}

func (c *mergedCursor) addChangesBelow(key uint64) {
	for ; c.changes.key < key && !c.stopped; c.changes.next() {
		if c.changes.weight > 0 {
			c.add(uint32(c.changes.key), c.changes.weight)
		}
	}
}

// add appends a link to a node of the base, after those to the new nodes that come before it.
func (c *mergedCursor) add(number uint32, weight float32) {
	node := c.order.node(number)
	if len(c.newer) > 0 {
		c.addNewerBelow(node)
	}
	c.put(node, weight)
}

func (c *mergedCursor) addNewerBelow(node uint32) {
	for len(c.newer) > 0 && c.newer[0].to < node {
		c.put(c.newer[0].to, c.newer[0].weight)
		c.newer = c.newer[1:]
	}
}

func (c *mergedCursor) put(node uint32, weight float32) {
	c.makeRoom(1)
	c.list.to = append(c.list.to, node)
	if c.graph.Weighted {
		c.list.weight = append(c.list.weight, weight)
	}
}

// makeRoom keeps a part within the size of a page.
func (c *mergedCursor) makeRoom(entries int) {
	if len(c.list.to)+entries > pageArcs && c.each != nil {
		c.pass()
	}
}

// pass hands over the part so far.
func (c *mergedCursor) pass() {
	c.stopped = c.stopped || !c.each(c.list.to, c.list.weight)
	c.list.empty()
}
