package summary

// This file makes the members of every community connected through its own links. A model does not promise that: a node
// may keep a community that its neighbours have left.
//
// A community's core is the nodes whose strongest it is. Two of those are in one piece if they are linked, or both
// linked to another member. The largest piece stays. Another becomes a community if it is of some size, and otherwise its
// nodes join their neighbours. Last, a node keeps a share only in the communities to whose core it has a link.
// That holds the parents together as well.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
)

// A lesser piece becomes a community with at least leastPiece nodes and 1/pieceRatio of the largest's.
const leastPiece, pieceRatio = 3, 10

// connect returns the strongest community of each node.
func (d *describer) connect(g *engine.Graph) (part multilevel.Partition, err error) {
	if part.Labels, err = engine.NewArray[uint32](d.Engine, int(g.Nodes), summaryMemory); err != nil {
		return part, err
	}
	err = d.rows.Each(func(node uint32, r *row) error {
		part.Labels.Set(node, multilevel.None)
		if r.length > 0 {
			part.Labels.Set(node, r.entries[0].Community)
		}
		return nil
	})
	if err != nil {
		return part, err
	}
	roots, err := d.findPieces(g, part.Labels)
	if err != nil {
		return part, err
	}
	dissolved, err := d.keepPieces(part.Labels, roots)
	roots.Close()
	part.K = d.k
	if err == nil && dissolved {
		err = multilevel.Complete(d.Engine, g, &part)
	}
	if err != nil {
		return part, err
	}
	for ; d.k < part.K; d.k++ {
		d.origins = append(d.origins, multilevel.None)
	}
	return part, runPass(d.rows, g, &backer{describer: d, labels: part.Labels}, func(engine.Sums) {})
}

// runPass makes one pass of a kernel, and passes its sums to read.
func runPass(rows *engine.Rows[row], g *engine.Graph, k engine.Kernel[row], read func(engine.Sums)) error {
	pass, err := engine.NewRowPass(rows, g, k)
	if err != nil {
		return err
	}
	defer pass.Close()
	sums, err := pass.Run()
	if err == nil {
		read(sums)
	}
	return err
}

// findPieces returns the least node of each node's piece.
func (d *describer) findPieces(g *engine.Graph, labels multilevel.Labels) (multilevel.Labels, error) {
	sets, err := engine.NewSets(d.Engine, int(g.Nodes))
	if err == nil {
		err = runPass(d.rows, g, &joiner{sets: sets, labels: labels}, func(engine.Sums) {})
	}
	if err != nil {
		return multilevel.Labels{}, err
	}
	return sets.Roots()
}

// A joiner is the kernel that finds the pieces.
type joiner struct {
	sets   engine.Sets
	labels multilevel.Labels
}

func (*joiner) Needs() engine.Needs { return engine.Needs{} }
func (*joiner) Local()              {}

func (j *joiner) Worker(int) engine.Update[row] {
	return func(n *engine.Node[row], _ *row, _ engine.Sums) bool {
		root := n.Number
		for _, other := range n.To {
			if other > n.Number {
				break
			}
			if j.labels.At(other) == n.Row.entries[0].Community {
				root = j.sets.Join(root, other)
			}
		}
		for slot := 1; n.Row.cover>>slot != 0; slot++ {
			if n.Row.isMember(slot) {
				j.joinCore(n.To, n.Row.entries[slot].Community)
			}
		}
		return false
	}
}

// joinCore puts in one piece those of some nodes that are in the core of a community.
func (j *joiner) joinCore(nodes []uint32, community uint32) {
	root := multilevel.None
	for _, node := range nodes {
		switch {
		case j.labels.At(node) != community:
		case root == multilevel.None:
			root = node
		default:
			root = j.sets.Join(root, node)
		}
	}
}

// keepPieces gives each piece its label, or None, and reports whether any has None. One node alone is never a community.
func (d *describer) keepPieces(labels, roots multilevel.Labels) (dissolved bool, err error) {
	type piece struct{ root, size uint32 }
	sizes, err := engine.NewArray[uint32](d.Engine, roots.Len(), summaryMemory)
	if err != nil {
		return false, err
	}
	defer sizes.Close()
	largest, err := engine.NewTable[piece](d.Engine, d.k, summaryMemory)
	if err != nil {
		return false, err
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
			dissolved = true
		}
	}
	return dissolved, nil
}

// origin returns the model's community that k is, or is a piece of, or None.
func (d *describer) origin(k uint32) uint32 {
	if int(k) < d.result.K {
		return k
	}
	return d.origins[int(k)-d.result.K]
}

// A backer is the kernel that keeps the shares which a link to the core backs.
type backer struct {
	*describer
	labels multilevel.Labels
}

func (*backer) Needs() engine.Needs { return engine.Needs{BytesPerEntry: 4} }
func (*backer) Local()              {}

func (b *backer) Worker(longest int) engine.Update[row] {
	around := make([]uint32, longest)
	return func(n *engine.Node[row], next *row, _ engine.Sums) bool {
		own := b.labels.At(n.Number)
		if n.Row.length == 0 || n.Row.length == 1 && own == n.Row.entries[0].Community {
			return false
		}
		if own == multilevel.None { // it has no link
			*next = row{out: next.out, in: next.in}
			return true
		}
		around := around[:len(n.To)]
		b.labels.Gather(around, n.To)
		next.rename(func(slot int, k uint32) (uint32, bool) {
			if slot == 0 {
				return own, true
			}
			if slices.Contains(around, k) {
				return k, true
			}
			at := slices.IndexFunc(around, func(other uint32) bool { return b.origin(other) == k })
			return around[max(at, 0)], at >= 0
		})
		next.path = own
		return *next != *n.Row
	}
}
