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

type view = model.View

func hasMotifs(v *view) bool { return len(v.Own)+len(v.Closed)+len(v.Leaves) > 0 }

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
func (d *bundler) bundle(v *view, all bool) (count float64) {
	d.reset(len(v.Own) + (len(v.Closed)+len(v.Leaves))*flat.Count(all))
	for groups := v.Own; len(groups) > 0; groups = groups[2+groups[1]:] {
		count += float64(groups[1])
		d.addGroup(groups, 1, 1)
	}
	d.owned = len(d.bundles)
	scale := float32(v.Scale)
	others := uint32(0)
	for groups := v.Closed; len(groups) > 0; groups = groups[2+groups[1]:] {
		others += groups[1]
		if all {
			d.addGroup(groups, scale, 0)
		}
	}
	for _, l := range v.Leaves {
		others += l.Count
		if all {
			d.add(leaf, d.rowOf[l.Centre], d.rowOf[l.Other], scale*float32(l.Count), 0)
		}
	}
	return count + float64(others)*float64(scale)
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

// addGroup bundles the first of some groups. Each motif counts so many times, and so many of those are the node's own.
func (d *bundler) addGroup(groups []uint32, count, owned float32) {
	a := d.rowOf[groups[0]]
	for _, word := range groups[2:][:groups[1]] {
		d.add(centre+word&1*(full-centre), a, d.rowOf[word>>1], count, owned) // a branch on closure would be mispredicted
	}
}

// add bundles a motif whose partners have rows a and b.
func (d *bundler) add(kind, a, b uint32, count, owned float32) {
	n := len(d.bundles)
	if max(a, b) < d.pure {
		key := bundleKey(kind, a, b)
		slot := keyed.Spread(key, d.width)
		for d.keys[slot] != key && d.keys[slot] != 0 {
			slot = (slot + 1) & uint64(len(d.keys)-1)
		}
		if d.keys[slot] == key {
			found := &d.bundles[d.places[slot]]
			found.Count += count
			found.Owned += owned
			return
		}
		d.keys[slot] = key
		d.places[slot] = uint32(n)
	}
	d.bundles = d.bundles[:n+1]
	m := &d.bundles[n] // field by field, since a literal would be built aside and then copied
	m.A, m.B = a, b
	m.Kind = kind
	m.Count, m.Owned = count, owned
	m.Shared, m.Weighted = 0, 0
}
