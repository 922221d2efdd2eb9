package index

// This file folds the layers of a graph into a new base.

import (
	"cmp"
	"encoding/json"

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
