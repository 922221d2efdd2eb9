package index

// This file moves the changes that came during a fold onto the new base.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// Rebase writes what has changed in g since an earlier state as one layer over folded, which is that state's Fold.
func Rebase(s *work.Space, w *storage.Writer, g, earlier, folded *Graph) (storage.Entry, error) {
	order, err := earlier.numbering()
	if err != nil {
		return storage.Entry{}, err
	}
	renumber := func(number uint32) uint32 {
		if number < earlier.numbers() {
			return order.node(number)
		}
		return number - earlier.numbers() + folded.Nodes
	}
	later := g.layers[g.sharedLayers(earlier):]
	edges := int64(0)
	for _, l := range later {
		edges += l.Records / 2
	}
	draft, err := newLayerDraft(s, g.Directed, renumber(g.numbers()), edges)
	if err != nil {
		return storage.Entry{}, err
	}
	err = g.eachEdgeSince(earlier, func(key uint64, weight float32) error {
		from, to := arcEnds(key)
		return draft.addEdge(arcKey(renumber(from), renumber(to)), weight)
	})
	if err != nil {
		return storage.Entry{}, err
	}
	draft.nodes, err = nodesOf(later)
	if err != nil {
		return storage.Entry{}, err
	}
	if err := draft.nodes.rebase(folded.base, renumber); err != nil {
		return storage.Entry{}, err
	}
	info := g.Info
	info.Attributes = folded.Attributes
	return draft.write(w, folded, 0, &info)
}

// rebase renumbers the nodes for a new base, and leaves out the changes that this has in it.
func (c *nodeChanges) rebase(to *base, renumber func(uint32) uint32) (err error) {
	for i := range c.removed {
		c.removed[i] = renumber(c.removed[i])
	}
	c.removed = slices.DeleteFunc(c.removed, func(number uint32) bool { return number == NoNode })
	slices.Sort(c.removed)
	for i := range c.added {
		c.added[i].number = renumber(c.added[i].number)
	}
	c.added = slices.DeleteFunc(c.added, func(n newNode) bool { return n.number == NoNode || n.number < to.Nodes })
	for i := 0; err == nil && i < len(c.added); i++ {
		c.added[i].place, _, err = to.search(c.added[i].id)
	}
	return err
}
