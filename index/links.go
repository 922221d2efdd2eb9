package index

// This file makes adjacency lists of the sorted arcs, and merges the repeats among them.

import (
	"math"
	"math/bits"

	"github.com/kithdb/kithdb/index/forecast"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// writeLinks sorts the rows into adjacency lists.
func (b *Builder) writeLinks(out *storage.Builder) error {
	err := b.info.writeFamilies(b.space, out, func(m *arcMerger) error {
		if b.info.Weighted {
			return writeFamily(b, m, m.addWeighted)
		}
		return writeFamily(b, m, m.addPlain)
	})
	added := b.info.Edges
	if old := b.interner.stored; old != nil {
		added -= old.Edges
	}
	b.counts.countMerged(added)
	return err
}

// writeFamilies calls fill for each family of links, and sets Edges, Longest and Cliques from what it wrote.
func (i *Info) writeFamilies(s *work.Space, out *storage.Builder, fill func(*arcMerger) error) error {
	i.Longest = 0
	i.Cliques = math.MaxInt64
	for _, family := range i.families() {
		m := &arcMerger{lists: NewListWriter(out, family, i.Weighted, s.Threads), shift: uint(bits.Len32(i.Nodes)), key: noArc}
		if err := fill(m); err != nil {
			return err
		}
		i.Longest += m.longest
		i.Cliques = min(i.Cliques, int64(m.cliques)+1)
		i.Edges = m.arcs
		if !i.Directed {
			i.Edges /= 2
		}
	}
	return nil
}

// writeFamily sorts the arcs of one family, and passes them to add.
func writeFamily[T extsort.Record](b *Builder, m *arcMerger, add func([]T) error) error {
	sorter, total, err := sortArcs[T](b, m.shift, m.lists.family == familyIn)
	if err != nil {
		return err
	}
	if m.lists.family == familyOut {
		b.interner.rows.Close()
		b.interner.ids.Close()
	}
	done := int64(0)
	growth := forecast.OfOutput(b.space, "this graph", total, func() int64 { return m.lists.stored })
	err = sorter.Drain(func(arcs []T) error {
		if err := b.space.Report("writing", "links", done, total); err != nil {
			return err
		}
		if done > total/4 { // the first nodes alone say too little about the repeats among the others
			if err := growth.Check(done); err != nil {
				return err
			}
		}
		done += int64(len(arcs))
		return add(arcs)
	})
	if err == nil && b.info.Weighted {
		err = m.endArc()
	}
	m.endList()
	if err != nil {
		return err
	}
	return m.lists.Finish(b.info.Nodes)
}

// noArc is the key of no arc, since no node has the highest number.
const noArc = math.MaxUint64

// An arcMerger merges the repeats among sorted arcs, whose keys are from<<shift | to, and describes the lists.
type arcMerger struct {
	lists *ListWriter
	shift uint
	key   uint64   // of the last arc
	sum   exactSum // of its weights so far

	node    uint32 // whose list is open
	length  int
	arcs    int64
	longest int
	cliques float64 // see Info.Cliques
}

// addPlain takes arcs without weights, and passes them on a node at a time.
func (m *arcMerger) addPlain(keys []uint64) error {
	keys = m.dropRepeats(keys)
	mask := uint64(1)<<m.shift - 1
	for len(keys) > 0 {
		lastOfNode := keys[0] | mask
		n := 1
		for n < len(keys) && keys[n] <= lastOfNode {
			n++
		}
		m.count(uint32(lastOfNode>>m.shift), n)
		if err := m.lists.addKeys(m.node, keys[:n], mask); err != nil {
			return err
		}
		keys = keys[n:]
	}
	return nil
}

// dropRepeats is slices.Compact across calls. It takes no branch, since repeats come at random.
func (m *arcMerger) dropRepeats(keys []uint64) []uint64 {
	last := m.key
	n := 0
	for _, key := range keys {
		keys[n] = key
		n += flat.Count(key != last)
		last = key
	}
	m.key = last
	return keys[:n]
}

func (m *arcMerger) addWeighted(arcs []extsort.Pair) error {
	for _, a := range arcs {
		if a.Key != m.key {
			if err := m.endArc(); err != nil {
				return err
			}
			m.key = a.Key
		}
		m.sum.add(math.Float32frombits(uint32(a.Value)))
	}
	return nil
}

func (m *arcMerger) endArc() error {
	if m.key == noArc {
		return nil
	}
	m.count(uint32(m.key>>m.shift), 1)
	return m.lists.Add(m.node, uint32(m.key&(1<<m.shift-1)), m.sum.take())
}

func (m *arcMerger) count(node uint32, arcs int) {
	if node != m.node {
		m.endList()
		m.node = node
	}
	m.length += arcs
}

func (m *arcMerger) endList() {
	if m.length > 0 {
		m.arcs += int64(m.length)
		m.longest = max(m.longest, m.length)
		m.cliques += 1 / float64(m.length+1)
	}
	m.length = 0
}
