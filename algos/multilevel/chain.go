package multilevel

import "github.com/kithdb/kithdb/algos/engine"

// A chain merges the groups of one level step by step, and never parts them. Its partitions therefore nest.
type chain struct {
	base   *Level
	labels Labels // the node of top that each node of base lies in
	top    *Level // each of its nodes is a group of its own
}

// newChain starts from a copy of a level's partition. The links that count are those of g, which has the level's nodes.
func (l *Level) newChain(g *engine.Graph) (*chain, error) {
	first, err := l.with(l.labels, l.groups, l.count)
	if err != nil {
		return nil, err
	}
	first.graph = g
	top, err := first.above()
	return &chain{base: l, labels: first.labels, top: top}, err
}

// chainOfSingletons is newChain for a level on which each node is a group of its own. It takes over g.
func (l *Level) chainOfSingletons(g *engine.Graph) (*chain, error) {
	top, err := l.with(l.labels, l.groups, l.count)
	if err != nil {
		return nil, err
	}
	top.graph = g
	labels, err := l.labels.Clone(labelMemory)
	return &chain{base: l, labels: labels, top: top}, err
}

// with returns a level of the same graph with copies of other labels and totals.
func (l *Level) with(labels Labels, groups groups, count int) (other *Level, err error) {
	other = &Level{Optimiser: l.Optimiser, graph: l.graph, coarse: l.coarse, count: count}
	other.labels, err = labels.Clone(labelMemory)
	if err == nil {
		other.groups, err = groups.Clone(labelMemory)
	}
	return other, err
}

// merge makes one step, whose groups are connected.
func (c *chain) merge(r rule) error {
	before := c.top.count
	if err := c.top.optimise(r); err != nil || c.top.count == before {
		return err
	}
	if err := c.top.connect(); err != nil {
		return err
	}
	return c.advance()
}

// advance makes the groups of the top level its nodes.
func (c *chain) advance() error {
	above, err := c.top.above()
	if err != nil {
		return err
	}
	lift(c.labels, c.top.labels)
	c.top.labels.Close()
	c.top.graph.Close()
	c.top = above
	return nil
}

// level returns the present partition, as one of the base's graph.
func (c *chain) level() (*Level, error) { return c.base.with(c.labels, c.top.groups, c.top.count) }

func (c *chain) close() {
	c.labels.Close()
	c.top.Close()
	c.top.graph.Close()
}
