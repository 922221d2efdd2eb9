package triangle

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/vec"
	"github.com/kithdb/kithdb/motifs"
)

// A view is a node's motifs.View, taken apart.
type view struct {
	neighbours  int      // they are the first partners
	own, others []uint32 // groups of motifs
}

func viewOf(n *engine.Node[row]) view {
	groups := n.Tag[motifs.ViewHeader:]
	return view{int(n.Tag[0]), groups[:n.Tag[1]], groups[n.Tag[1]:]}
}

func (v view) hasMotifs() bool { return len(v.own)+len(v.others) > 0 }

// A bundler sorts one node's partners into classes, and its motifs into bundles of one kind and two classes.
// Where most nodes have one role, the hundreds of motifs of a node fall into a few bundles with one message each.
type bundler struct {
	rows    []row    // by class: first one for each role that some partners have alone, then one for each other partner
	pure    uint32   // classes of the first kind
	classOf []uint32 // by partner
	classes []uint32 // by role: its class of the first kind, plus 1

	bundles []vec.Motif // whose A and B are classes
	owned   int         // the first so many hold all that the node owns
	keys    []uint64    // a hash table from kind and two pure classes to a bundle
	places  []uint32
}

func (d *bundler) classify(n *engine.Node[row]) {
	d.classOf, d.rows = flat.Resize(d.classOf, len(n.To)), d.rows[:0]
	for i, summary := range n.Summaries {
		if summary >= engine.Mixed {
			continue
		} else if d.classes[summary] == 0 {
			d.rows = append(d.rows, row{})
			d.rows[len(d.rows)-1].entries[0], d.classes[summary] = entry{summary, 1}, uint32(len(d.rows))
		}
		d.classOf[i] = d.classes[summary] - 1
	}
	d.pure = uint32(len(d.rows))
	for i := range d.rows {
		d.classes[d.rows[i].entries[0].role] = 0
	}
	for i, summary := range n.Summaries {
		if summary >= engine.Mixed {
			d.classOf[i], d.rows = uint32(len(d.rows)), append(d.rows, n.Rows[n.To[i]])
		}
	}
}

// bundle fills the bundles with the motifs that the node owns or, with all, with every one. It returns how many it has.
func (d *bundler) bundle(v view, all bool) (count uint32) {
	words := len(v.own) + len(v.others)*flat.Count(all)
	shift := uint(bits.LeadingZeros64(min(uint64(words), 3*uint64(d.pure)*uint64(d.pure))|3)) - 1
	d.keys, d.places = flat.Resize(d.keys, 1<<(64-shift)), flat.Resize(d.places, 1<<(64-shift))
	clear(d.keys)
	d.bundles = flat.Resize(d.bundles, words)[:0]
	count = d.add(v.own, centre, 1, shift)
	if d.owned = len(d.bundles); all {
		return count + d.add(v.others, leaf, 0, shift)
	}
	for groups := v.others; len(groups) > 0; groups = groups[2+groups[1]:] {
		count += groups[1]
	}
	return count
}

func (d *bundler) add(groups []uint32, openKind uint32, owned float32, shift uint) (count uint32) {
	bundles, n, keys, classOf := d.bundles[:cap(d.bundles)], uint32(len(d.bundles)), d.keys, d.classOf
	for ; len(groups) > 0; groups = groups[2+groups[1]:] {
		a := classOf[groups[0]]
		count += groups[1]
		for _, word := range groups[2:][:groups[1]] {
			b, kind := classOf[word>>1], openKind+word&1*(full-openKind)
			if max(a, b) < d.pure {
				first, second := a, b
				if kind != leaf { // the two partners play the same part
					first, second = min(a, b), max(a, b)
				}
				key := uint64(first)<<33 | uint64(second)<<2 | uint64(kind+1)
				h := key * 0x9e3779b97f4a7c15 >> (shift % 64)
				for keys[h] != key && keys[h] != 0 {
					h = (h + 1) & uint64(len(keys)-1)
				}
				if keys[h] == key {
					found := &bundles[d.places[h]]
					found.Count, found.Owned = found.Count+1, found.Owned+owned
					continue
				}
				keys[h], d.places[h] = key, n
			}
			m := &bundles[n]
			m.A, m.B, m.Kind, m.Count, m.Owned, m.Shared, m.Weighted = a, b, kind, 1, owned, 0, 0
			n++
		}
	}
	d.bundles = bundles[:n]
	return count
}
