package triangle

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/motifs"
)

// A view is a node's motifs.View, taken apart.
type view struct {
	neighbours  []uint32 // indexes into the node's Rows
	own, others []uint32 // groups of motifs
}

func viewOf(n *engine.Node[row]) view {
	groups := n.Tag[motifs.ViewHeader:]
	return view{n.To[:n.Tag[0]], groups[:n.Tag[1]], groups[n.Tag[1]:]}
}

// A bundle is motifs of one kind whose partners have the same rows. Most nodes have one role, so the hundreds of
// motifs of a node fall into a few bundles, and each message is worked out once.
type bundle struct {
	a, b         uint32 // indexes into the node's Rows
	kind         uint32
	count, owned uint32
}

// A bundler sorts one node's motifs into bundles.
type bundler struct {
	bundles []bundle
	classes []uint32 // by role: the class of the partners that have only that role, plus 1
	classOf []uint32 // by partner
	first   []uint32 // by class: the index of its row
	keys    []uint64 // a hash table from kind and two classes to a bundle
	places  []uint32
}

// bundle fills the bundles with the motifs that the node owns or, with all, with every one. It returns how many it has.
func (d *bundler) bundle(n *engine.Node[row], v view, all bool) (count uint32) {
	d.bundles = d.bundles[:0]
	d.classify(n)
	words := len(v.own)
	if all {
		words += len(v.others)
	}
	shift := uint(bits.LeadingZeros64(uint64(min(words, 3*len(d.first)*len(d.first)))|3)) - 1
	d.keys, d.places = flat.Resize(d.keys, 1<<(64-shift)), flat.Resize(d.places, 1<<(64-shift))
	clear(d.keys)
	count = d.add(v.own, centre, 1, shift)
	if all {
		return count + d.add(v.others, leaf, 0, shift)
	}
	for groups := v.others; len(groups) > 0; groups = groups[2+groups[1]:] {
		count += groups[1]
	}
	return count
}

// classify gives one class to the partners that have only the same role, and a class of its own to each other one.
func (d *bundler) classify(n *engine.Node[row]) {
	d.classOf, d.first = flat.Resize(d.classOf, len(n.To)), d.first[:0]
	for i, j := range n.To {
		r := &n.Rows[j]
		if class := d.classes[r.entries[0].role]; r.pure() && class > 0 {
			d.classOf[i] = class - 1
			continue
		}
		if d.classOf[i], d.first = uint32(len(d.first)), append(d.first, j); r.pure() {
			d.classes[r.entries[0].role] = uint32(len(d.first))
		}
	}
	for _, j := range d.first {
		d.classes[n.Rows[j].entries[0].role] = 0
	}
}

func (d *bundler) add(groups []uint32, openKind, owned uint32, shift uint) (count uint32) {
	mask := uint64(len(d.keys) - 1)
	for ; len(groups) > 0; groups = groups[2+groups[1]:] {
		a := d.classOf[groups[0]]
		count += groups[1]
		for _, word := range groups[2:][:groups[1]] {
			b, kind := d.classOf[word>>1], openKind+word&1*(full-openKind)
			first, second := a, b
			if kind != leaf { // the two partners play the same part
				first, second = min(a, b), max(a, b)
			}
			key := uint64(first)<<33 | uint64(second)<<2 | uint64(kind+1)
			h := key * 0x9e3779b97f4a7c15 >> (shift % 64)
			for d.keys[h] != key && d.keys[h] != 0 {
				h = (h + 1) & mask
			}
			if d.keys[h] == 0 {
				d.keys[h], d.places[h] = key, uint32(len(d.bundles))
				d.bundles = append(d.bundles, bundle{a: d.first[first], b: d.first[second], kind: kind})
			}
			found := &d.bundles[d.places[h]]
			found.count, found.owned = found.count+1, found.owned+owned
		}
	}
	return count
}
