package index

// This file folds the layers of a graph into a new base, and moves later changes onto that.

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

const (
	// leastFolded bytes of layers slow no reader, however small the base.
	leastFolded = 32 << 10
	// freeNodeBytes is the memory for new and removed nodes that memory.Reserve pays for.
	freeNodeBytes = 4 << 20
	// nodeShare lets a large graph keep more of them, since it is slower to fold: one part in so many of its size.
	nodeShare = 128
)

func mostNodeBytes(lineage []storage.Entry) int64 {
	return max(freeNodeBytes, lineage[0].Bytes/nodeShare)
}

// Outgrown reports whether the layers of a lineage take more than one part in so many of the bytes of its base,
// or hold more nodes than readers should keep in memory.
func Outgrown(lineage []storage.Entry, share int64) bool {
	var top Info
	if len(lineage) < 2 || json.Unmarshal(lineage[len(lineage)-1].Info, &top) != nil {
		return false
	}
	bytes := int64(0)
	for _, e := range lineage[1:] {
		bytes += e.Bytes
	}
	return bytes > max(leastFolded, lineage[0].Bytes/share) || top.nodeBytes() > mostNodeBytes(lineage)
}

// Fold writes g as one base, with the bytes of a fresh ingest, and returns its entry. It streams.
func Fold(s *work.Space, w *storage.Writer, g *Graph) (storage.Entry, error) {
	out, err := w.Create(Kind)
	if err != nil {
		return storage.Entry{}, err
	}
	defer out.Close()
	info := g.Info
	info.Layer = nil
	if err := g.foldIDs(s, out); err != nil {
		return storage.Entry{}, err
	}
	info.Attributes, err = g.foldAttributes(s, out)
	if err != nil {
		return storage.Entry{}, err
	}
	err = info.writeFamilies(s, out, func(m *arcMerger) error {
		return copyLists(s, g.lists(m.lists.family), g.Nodes, m)
	})
	if err != nil {
		return storage.Entry{}, err
	}
	entry, err := out.Finish()
	if err == nil {
		err = entry.Describe(Kind, "", info)
	}
	return entry, err
}

func (g *Graph) foldIDs(s *work.Space, out *storage.Builder) error {
	w := &dictionaryWriter{out: out}
	ids := g.ScanIDs()
	for node := range g.Nodes {
		id, err := ids.at(node)
		if err == nil && node%nodesPerReport == 0 {
			err = s.Report("numbering", "nodes", int64(node), int64(g.Nodes))
		}
		if err == nil {
			err = w.add(id.integer, id.text)
		}
		if err != nil {
			return err
		}
	}
	return w.flush()
}

func (g *Graph) foldAttributes(s *work.Space, out *storage.Builder) (attributes int, err error) {
	names, err := g.AttributeNames()
	if err != nil || len(names) == 0 {
		return 0, err
	}
	m := &arcMerger{lists: NewListWriter(out, familyAttributes, false, s.Threads)}
	if err := copyLists(s, g.AttributeLists(), g.Nodes, m); err != nil {
		return 0, err
	}
	return len(names), writeAttributeNames(out, names)
}

// copyLists passes all lists to m, and finishes its family.
func copyLists(s *work.Space, lists Lists, nodes uint32, m *arcMerger) error {
	for node := range nodes {
		var failed error
		err := lists.Parts(node, func(to []uint32, weights []float32) bool {
			m.count(node, len(to))
			failed = m.lists.AddAll(node, to, weights)
			return failed == nil
		})
		if err == nil && node%pageNodes == 0 {
			err = s.Report("compacting", "nodes", int64(node), int64(nodes))
		}
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
	}
	m.endList()
	return m.lists.Finish(nodes)
}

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
	c.removed = slices.DeleteFunc(c.removed, func(number uint32) bool { return number == noNode })
	slices.Sort(c.removed)
	for i := range c.added {
		c.added[i].number = renumber(c.added[i].number)
	}
	c.added = slices.DeleteFunc(c.added, func(n newNode) bool { return n.number == noNode || n.number < to.Nodes })
	for i := 0; err == nil && i < len(c.added); i++ {
		c.added[i].place, _, err = to.search(c.added[i].id)
	}
	return err
}
