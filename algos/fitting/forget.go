package fitting

// This file makes the rows of a link's ends what they would be without that link. The fit has seen every link of the
// sample, and has often placed a node by that very link. A blend that learned from the stored rows would trust the model
// too much. The paths need no such care, since none uses the link.

import (
	"cmp"
	"slices"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
)

// mostVoters is the degree from which one link no longer decides where a node belongs.
const mostVoters = 16

// A rowPair is two nodes with their rows.
type rowPair struct {
	nodes [2]uint32
	rows  [2]membership.Row
}

type forgetter struct {
	fit     *membership.Fit
	counter *paths.Counter
	votes   []membership.Entry
}

// forget changes the rows of each link. A node with no other link is left without a community.
func (f *forgetter) forget(links []*rowPair) error {
	type end struct {
		node, other uint32
		row         *membership.Row
	}
	var ends []end
	for _, l := range links {
		ends = append(ends, end{l.nodes[0], l.nodes[1], &l.rows[0]}, end{l.nodes[1], l.nodes[0], &l.rows[1]})
	}
	slices.SortFunc(ends, func(a, b end) int { return cmp.Compare(a.node, b.node) })
	for _, e := range ends {
		if e.row.Degree < 2 || e.row.Len == 0 {
			e.row.Len = 0
			continue
		}
		if f.fit.HasPopularity() || f.fit.Link == "dc" {
			left := 1 - 1/float32(e.row.Degree)
			e.row.Out *= left
			e.row.In *= left
		}
		if f.fit.Blocks || e.row.Degree > mostVoters { // a block need not be that of its neighbours
			continue
		}
		if err := f.vote(e.node, e.other, e.row); err != nil {
			return err
		}
	}
	return nil
}

// vote moves a node wholly into the community in which its neighbours but one have most shares, unless that is its
// strongest already. A tie goes to the lowest number, which does not favour the community that the link led it to.
func (f *forgetter) vote(node, without uint32, row *membership.Row) error {
	voters, err := f.counter.Neighbours(node)
	if err != nil {
		return err
	}
	f.votes = f.votes[:0]
	var other membership.Row
	for _, voter := range voters {
		if voter == without {
			continue
		}
		if err := f.fit.Row(voter, &other); err != nil {
			return err
		}
		for _, e := range other.Entries() {
			at := slices.IndexFunc(f.votes, func(v membership.Entry) bool { return v.Community == e.Community })
			if at < 0 {
				f.votes = append(f.votes, e)
			} else {
				f.votes[at].Weight += e.Weight
			}
		}
	}
	if len(f.votes) == 0 {
		return nil
	}
	winner := slices.MaxFunc(f.votes, func(a, b membership.Entry) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(b.Community, a.Community))
	})
	if winner.Community != row.Slots[0].Community {
		row.Len = 1
		row.Slots[0] = membership.Entry{Community: winner.Community, Weight: 1}
	}
	return nil
}
