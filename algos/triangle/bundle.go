package triangle

// This file has the sorting of a node's motifs into bundles that share a message.

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
)

// A view is all the motifs of one node. They come in groups that share a first partner: its position among the node's
// partners, the number of motifs, and for each the position of the second partner, shifted left, with a bit for closed.
type view struct {
	neighbours  int      // they are the first partners
	own, others []uint32 // groups
}

func viewOf(n *engine.Node[row]) view {
	groups := n.Tag[model.ViewHeader:]
	return view{int(n.Tag[0]), groups[:n.Tag[1]], groups[n.Tag[1]:]}
}

func (v view) hasMotifs() bool { return len(v.own)+len(v.others) > 0 }

// A bundler lists the distinct rows of one node's partners, and sorts its motifs into bundles of one kind and two rows.
// Where most nodes have one role, the hundreds of motifs of a node fall into a few bundles with one message each.
type bundler struct {
	rows    []row    // first the pure ones, one for each role that some partners have alone; then each mixed partner's
	pure    uint32   // how many are pure
	rowOf   []uint32 // by partner
	pureRow []uint32 // by role, plus 1

	bundles []vec.Motif // whose A and B are places in rows
	owned   int         // the first so many hold all that the node owns

	// A hash table with linear probing, from a kind and two pure rows to their bundle.
	width  uint // it has 2^width slots
	keys   []uint64
	places []uint32
}

// gather sets the rows of a node's partners.
func (d *bundler) gather(n *engine.Node[row]) {
	d.rowOf = flat.Resize(d.rowOf, len(n.To))
	d.rows = d.rows[:0]
	for i, summary := range n.Summaries {
		if summary >= engine.Mixed {
			continue
		}
		if d.pureRow[summary] == 0 {
			d.rows = append(d.rows, row{})
			d.rows[len(d.rows)-1].entries[0] = entry{summary, 1}
			d.pureRow[summary] = uint32(len(d.rows))
		}
		d.rowOf[i] = d.pureRow[summary] - 1
	}
	d.pure = uint32(len(d.rows))
	for i := range d.rows {
		d.pureRow[d.rows[i].entries[0].role] = 0
	}
	for i, summary := range n.Summaries {
		if summary >= engine.Mixed {
			d.rowOf[i] = uint32(len(d.rows))
			d.rows = append(d.rows, *n.Neighbour(i))
		}
	}
}

// bundle fills the bundles with the motifs that the node owns or, with all, with every one. It returns how many it has.
func (d *bundler) bundle(v view, all bool) (count uint32) {
	d.reset(len(v.own) + len(v.others)*flat.Count(all))
	count = d.add(v.own, centre, 1)
	d.owned = len(d.bundles)
	if all {
		return count + d.add(v.others, leaf, 0)
	}
	for groups := v.others; len(groups) > 0; groups = groups[2+groups[1]:] {
		count += groups[1]
	}
	return count
}

// reset makes room for so many motifs, in a hash table that will be at most half full.
func (d *bundler) reset(motifs int) {
	keys := min(uint64(motifs), kinds*uint64(d.pure)*uint64(d.pure))
	d.width = uint(bits.Len64(keys|3)) + 1
	d.keys = flat.Resize(d.keys, 1<<d.width)
	d.places = flat.Resize(d.places, 1<<d.width)
	clear(d.keys)
	d.bundles = flat.Resize(d.bundles, motifs)[:0]
}

// bundleKey identifies a kind and two rows, and is never 0.
func bundleKey(kind, a, b uint32) uint64 {
	if kind != leaf { // the two partners play the same part
		a, b = min(a, b), max(a, b)
	}
	return uint64(a)<<33 | uint64(b)<<2 | uint64(kind+1)
}

// add bundles some groups, whose open motifs are of one kind. Owned is 1 if they are the node's own, and otherwise 0.
func (d *bundler) add(groups []uint32, openKind uint32, owned float32) (count uint32) {
	bundles := d.bundles[:cap(d.bundles)]
	n := uint32(len(d.bundles))
	keys, rowOf, width := d.keys, d.rowOf, d.width // read once, for the registers
	for ; len(groups) > 0; groups = groups[2+groups[1]:] {
		a := rowOf[groups[0]]
		count += groups[1]
		for _, word := range groups[2:][:groups[1]] {
			b := rowOf[word>>1]
			kind := openKind + word&1*(full-openKind) // a product, since a branch on closure would be mispredicted
			if max(a, b) < d.pure {
				key := bundleKey(kind, a, b)
				slot := keyed.Spread(key, width)
				for keys[slot] != key && keys[slot] != 0 {
					slot = (slot + 1) & uint64(len(keys)-1)
				}
				if keys[slot] == key {
					found := &bundles[d.places[slot]]
					found.Count++
					found.Owned += owned
					continue
				}
				keys[slot] = key
				d.places[slot] = n
			}
			m := &bundles[n] // field by field, since a literal would be built aside and then copied
			m.A, m.B = a, b
			m.Kind = kind
			m.Count = 1
			m.Owned = owned
			m.Shared, m.Weighted = 0, 0
			n++
		}
	}
	d.bundles = bundles[:n]
	return count
}
