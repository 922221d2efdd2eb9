package summary

// This file makes the members of every community connected through its own links. A model does not promise that: a node
// may keep a community that its neighbours have left.
//
// A community's core is the nodes whose strongest it is. Two of those are in one piece if they are linked, or both
// linked to another member (if that is a hub, in one part of its list). The largest piece stays. Another becomes a
// community if it is of some size, and otherwise its nodes join their neighbours.
//
// A node keeps a share only in the communities to whose core it has a link, which holds the parents together as well.
// The same scan lets nodes join and drops shares, so a link to a node that has yet to join backs no share.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
)

// A lesser piece becomes a community with at least leastPiece nodes and 1/pieceRatio of the largest's.
const leastPiece, pieceRatio = 3, 10

// connect changes the labels and the rows so that every community is connected.
func (d *describer) connect(g *engine.Graph) error {
	roots, err := d.findPieces(g)
	if err != nil {
		return err
	}
	err = d.keepPieces(d.labels, roots)
	roots.Close()
	if err == nil {
		err = engine.Map(d.Engine, g, d.labels, backerNeeds, d.newBacker)
		d.rows.EndWriting()
	}
	part := multilevel.Partition{Labels: d.labels, K: d.k}
	if err == nil {
		err = multilevel.Complete(d.Engine, g, &part)
	}
	for ; d.k < part.K; d.k++ {
		d.origins = append(d.origins, multilevel.None)
	}
	return err
}

// findPieces returns the least node of each node's piece.
func (d *describer) findPieces(g *engine.Graph) (multilevel.Labels, error) {
	sets, err := engine.NewSets(d.Engine, int(g.Nodes))
	if err != nil {
		return multilevel.Labels{}, err
	}
	err = d.Engine.Tally(g, multilevel.JoinNeeds.WithRows(flat.Size[row]()), func(engine.Sums) func(*engine.Span) {
		joiner, reader := multilevel.NewJoiner(sets, d.labels), d.rows.Reader()
		var core []uint32
		return func(s *engine.Span) {
			joiner.Join(s)
			rows := reader.Of(s)
			for i := range rows {
				for r, slot := &rows[i], 1; r.cover>>slot != 0; slot++ {
					core = core[:0]
					for at := s.Off[i]; at < s.Off[i+1] && r.isMember(slot); at++ {
						if joiner.Around[at] == r.entries[slot].Community {
							core = append(core, s.To[at])
						}
					}
					sets.JoinAll(core)
				}
			}
		}
	}, nil)
	if err != nil {
		return multilevel.Labels{}, err
	}
	return multilevel.Roots(sets, d.labels)
}

// keepPieces gives each piece its label, or None. One node alone is never a community.
func (d *describer) keepPieces(labels, roots multilevel.Labels) error {
	type piece struct{ root, size uint32 }
	sizes, err := engine.NewArray[uint32](d.Engine, roots.Len(), summaryMemory)
	if err != nil {
		return err
	}
	defer sizes.Close()
	largest, err := engine.NewTable[piece](d.Engine, d.k, summaryMemory)
	if err != nil {
		return err
	}
	defer engine.FreeTable(d.Engine, largest)
	for node, root := range roots.All() {
		size := sizes.At(root) + 1
		sizes.Set(root, size)
		if k := labels.At(node); k != multilevel.None && size > largest[k].size {
			largest[k] = piece{root, size}
		}
	}
	for node, root := range roots.All() {
		k := labels.At(node)
		switch size := sizes.At(node); {
		case root != node: // a root comes first, and has decided for its piece
			labels.Set(node, labels.At(root))
		case k == multilevel.None || size > 1 && largest[k].root == node:
		case size >= leastPiece && pieceRatio*size >= largest[k].size:
			labels.Set(node, uint32(d.k))
			d.origins = append(d.origins, k)
			d.k++
		default:
			labels.Set(node, multilevel.None)
		}
	}
	return nil
}

var backerNeeds = multilevel.Needs.WithRows(flat.Size[row]())

// newBacker returns the worker that lets the nodes of dissolved pieces join their neighbours, and keeps the shares which
// a link to the core backs. A node that is left without a label has no shares.
func (d *describer) newBacker() func(*engine.Span, []uint32) {
	adopter, reader, writer := multilevel.NewAdopter(d.labels, 0), d.rows.Reader(), d.rows.Writer()
	var nodes, around []uint32
	return func(s *engine.Span, labels []uint32) {
		adopter.Adopt(s, labels)
		rows := reader.Of(s)
		nodes = nodes[:0]
		for i := range rows {
			if rows[i].length > 0 {
				nodes = append(nodes, s.To[s.Off[i]:s.Off[i+1]]...)
			}
		}
		around = d.labels.Gather(around, nodes)
		for i, rest := 0, around; i < len(rows); i++ {
			if rows[i].length > 0 {
				links := s.Off[i+1] - s.Off[i]
				d.back(&rows[i], labels[i], rest[:links])
				rest = rest[links:]
			}
		}
		writer.Put(s, rows)
	}
}

// back changes the row of a node with a label, whose neighbours have those around.
func (d *describer) back(r *row, own uint32, around []uint32) {
	if own == multilevel.None {
		*r = row{}
		return
	}
	r.rename(func(slot int, k uint32) (uint32, bool) {
		if slot == 0 {
			return own, true
		}
		if slices.Contains(around, k) {
			return k, true
		}
		at := slices.IndexFunc(around, func(other uint32) bool { return other != multilevel.None && d.origins[other] == k })
		return around[max(at, 0)], at >= 0
	})
}
