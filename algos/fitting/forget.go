package fitting

// This file makes the rows of a link's ends what they would be without that link. The fit has seen every link of the
// sample, and has often placed a node by that very link. A blend that learned from the stored rows would trust the model
// too much. The paths need no such care, since none uses the link.

import (
	"cmp"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

// mostVoters is the degree from which one link no longer decides where a node belongs.
const mostVoters = 64

// A rowPair is two nodes with their rows.
type rowPair struct {
	nodes [2]uint32
	rows  [2]membership.Row
}

// A vote is the shares that a node's neighbours have in one community.
type vote struct {
	community   uint32
	all, others float32 // with the link in question, and without
}

// A forgetter is one thread's scratch for the row of a node without one link.
type forgetter struct {
	fit     *membership.Fit
	counter *paths.Counter
	votes   []vote
	places  [1 << placeBits]uint16 // a hash table of the places in votes, plus 1
}

// placeBits gives twice as many places as the voters have slots.
const placeBits = 10

var forgetters = sync.Pool{New: func() any { return new(forgetter) }}

// forget sets the rows of each link to those that its ends have without it.
func forget(fit *membership.Fit, counter *paths.Counter, links []*rowPair) error {
	return counter.Visit(2*len(links), func(end int) uint32 { return links[end/2].nodes[end%2] }, func(own *paths.Counter, end int) error {
		l, side := links[end/2], end%2
		f := forgetters.Get().(*forgetter)
		defer forgetters.Put(f)
		*f = forgetter{fit: fit, counter: own, votes: f.votes[:0]}
		return f.read(l.nodes[side], l.nodes[1-side], &l.rows[side])
	})
}

// read gives a node the row that it has without its link to another. With no other link it is left without a community.
func (f *forgetter) read(node, other uint32, row *membership.Row) error {
	if err := f.fit.Row(node, row); err != nil || row.Degree < 2 || row.Len == 0 {
		row.Len = 0
		return err
	}
	if f.fit.HasPopularity() || f.fit.Link == "dc" {
		left := 1 - 1/float32(row.Degree)
		row.Out *= left
		row.In *= left
	}
	if f.fit.Blocks || row.Degree > mostVoters { // a block need not be that of its neighbours
		return nil
	}
	return f.vote(node, other, row)
}

// vote scales each of a node's shares by the part of its neighbours' shares in that community that is left without one of
// them. If another community then has more of them than its strongest, it moves there wholly. A tie goes to the lowest
// number, which does not favour the community that the link led it to.
func (f *forgetter) vote(node, without uint32, row *membership.Row) error {
	if err := f.count(node, without); err != nil || len(f.votes) == 0 {
		return err
	}
	winner := slices.MaxFunc(f.votes, func(a, b vote) int {
		return cmp.Or(cmp.Compare(a.others, b.others), cmp.Compare(b.community, a.community))
	})
	if winner.community != row.Slots[0].Community || winner.others == 0 {
		row.Len = flat.Count(winner.others > 0)
		row.Slots[0] = membership.Entry{Community: winner.community, Weight: 1}
		return nil
	}
	total := float32(0)
	for slot, e := range row.Entries() {
		if v := f.voteFor(e.Community); v.all > 0 {
			row.Slots[slot].Weight *= v.others / v.all
		}
		total += row.Slots[slot].Weight
	}
	for slot := range row.Entries() {
		row.Slots[slot].Weight /= total
	}
	return nil
}

func (f *forgetter) count(node, without uint32) error {
	voters, err := f.counter.Neighbours(node)
	if err != nil {
		return err
	}
	var row membership.Row
	for _, voter := range voters[:min(len(voters), mostVoters)] {
		if err := f.fit.Row(voter, &row); err != nil {
			return err
		}
		for _, e := range row.Entries() {
			v := f.voteFor(e.Community)
			v.all += e.Weight
			if voter != without {
				v.others += e.Weight
			}
		}
	}
	return nil
}

func (f *forgetter) voteFor(community uint32) *vote {
	for at := keyed.Spread(uint64(community), placeBits); ; at++ {
		place := &f.places[at%uint64(len(f.places))]
		if *place == 0 {
			f.votes = append(f.votes, vote{community: community})
			*place = uint16(len(f.votes))
		}
		if v := &f.votes[*place-1]; v.community == community {
			return v
		}
	}
}
