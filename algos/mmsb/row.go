package mmsb

// This file has a node's row, its summary, and its memberships as users see them.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
)

// An entry says that community k explains n of a node's links. The rest of its degree is background.
type entry struct {
	k uint32
	n float32
}

// A row is a node's popularity and its entries, largest first, with n = 0 in the unused ones.
// Its memberships are π_k = n_k/Σ n.
type row struct {
	popularity float32
	total      float32 // Σ n
	likelihood float32 // its part of Σ y ln r, as of its last update
	length     uint16
	change     uint8
	unscored   uint8 // 1 until a row from an earlier fit has its likelihood
	entries    [model.Slots]entry
}

// What a row's last update changed, and so who has reason to be updated again.
const (
	nothingMoved     = iota
	popularityMoved  // its popularity alone
	linksMoved       // its links in the graph, since the earlier fit
	membershipsMoved // its memberships, so its neighbours may be updated too
)

func (r *row) used() []entry { return r.entries[:r.length] }

// A summary has a row's first community, and above it a bit for membershipsMoved.
const (
	summaryMoved     = engine.Flag
	summaryCommunity = summaryMoved - 1
)

// summary names the community of a row whose message has no other. That holds if the second is too slight to reach
// leastMessage even without one link of the first.
func (r *row) summary() uint32 {
	summary := uint32(r.change/membershipsMoved) * summaryMoved
	if k := r.entries[0].k; k <= summaryCommunity && (r.length <= 1 || r.entries[1].n < leastMessage*(r.total-1)) {
		return summary | k
	}
	return summary | engine.Mixed
}

// The rule for members. The constants were chosen on planted overlaps and on com-dblp.
const (
	leastMemberLinks = 2.5 // two stray links into one community are common, and three are not
	bunching         = 3   // more links for each unit of the community's density
	ofStrongest      = 3   // the strongest community has at most so many times the links
)

// makesMember reports whether an entry makes a member, beside so many links into the node's first community. It needs a
// third as many, and enough to be no accident. In a dense community links come in bunches, as one paper links an author
// to all the others at once, so the bar rises with the density E_k/(U_k(U_k − 1)).
func (f *fit) makesMember(e entry, first float32) bool {
	if e.n < leastMemberLinks || ofStrongest*e.n < first {
		return false
	}
	size := f.of(e.k, members)
	return e.n >= float32(leastMemberLinks+bunching*min(1, f.of(e.k, ends)/max(1, size*(size-1))))
}

// convert turns a row into memberships and a cover.
func (f *fit) convert(from *row, to *model.Row) {
	to.Len = int(from.length)
	to.Links = from.total
	to.Out, to.In = from.popularity, from.popularity
	to.Cover = 1
	for i, e := range from.used() {
		to.Slots[i] = model.Entry{Community: e.k, Weight: e.n / from.total}
		if i > 0 && f.makesMember(e, from.entries[0].n) {
			to.Cover |= 1 << i
		}
	}
}
