package membership

// This file turns the rows round, into a list of nodes for each community. The rows are in node order, so a counting
// sort does it: threads count the entries in their parts of the rows, and then put each in its place. If the lists do not
// fit the budget, they are made a window at a time, each from one more reading of the rows.

import (
	"cmp"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/storage"
)

const (
	postingBytes = 4 + 4   // a node and its weight
	leastWindow  = 1 << 12 // postings
	membersUse   = "the members of the communities"
)

// A tally is what one part of the rows says about a community of level 0. It fills one cache line.
type tally struct {
	// next is for its members, and for the other nodes with a share. It is first their number, and then a place among
	// all postings.
	next       [2]int64
	popularity float32
	leaders    leaders
}

var tallyBytes = int64(flat.Size[tally]())

// An inverter makes the lists from the rows.
type inverter struct {
	*Written
	communities int
	parts       int
	tallies     []tally // by part and community
	postings    int64
}

func (v *inverter) release() { arena.Release(v.space.Arena, v.tallies) }

func (v *inverter) talliesOf(part int) []tally { return v.tallies[part*v.communities:][:v.communities] }

// eachRow passes every row with the tallies of its part. The parts run side by side.
func (v *inverter) eachRow(each func(tallies []tally, node uint32, row *Row)) error {
	return parallel.For(v.parts, v.parts, func(_, part int) error {
		tallies := v.talliesOf(part)
		return v.scan(part*v.pages()/v.parts, (part+1)*v.pages()/v.parts, func(node uint32, row *Row) { each(tallies, node, row) })
	})
}

// count fills the tallies, and leaves in each the places where its postings end.
func (v *inverter) count() (err error) {
	partBytes := int64(max(1, v.communities)) * tallyBytes
	spare := min(postingBytes*v.draft.Entries, v.space.Room()/4) // for further parts, which must stay cheaper than the postings
	v.parts = int(min(int64(v.space.Threads), 1+spare/partBytes))
	v.tallies, err = arena.Alloc[tally](v.space.Arena, v.parts*v.communities, membersUse)
	if err != nil {
		return err
	}
	err = v.eachRow(func(tallies []tally, node uint32, row *Row) {
		for slot, e := range row.Entries() {
			t := &tallies[e.Community]
			t.next[flat.Count(!row.InCover(slot))]++
			if row.In > t.popularity {
				t.popularity = row.In
			}
			if score := e.Weight * float32(row.Degree); row.InCover(slot) && t.leaders.admits(node, score) {
				t.leaders.add(node, score)
			}
		}
	})
	v.eachPlace(func(next *int64) {
		v.postings += *next
		*next = v.postings
	})
	return err
}

// eachPlace passes the places of the tallies in the order of their postings.
func (v *inverter) eachPlace(each func(next *int64)) {
	for kind := range 2 {
		for k := range v.communities {
			for part := range v.parts {
				each(&v.tallies[part*v.communities+k].next[kind])
			}
		}
	}
}

// place fills a window with the postings from a place on.
func (v *inverter) place(first int64, nodes []uint32, weights []float32) error {
	start := int64(0)
	v.eachPlace(func(next *int64) { start, *next = *next, start }) // each begins where the one before it ends
	return v.eachRow(func(tallies []tally, node uint32, row *Row) {
		for slot, e := range row.Entries() {
			next := &tallies[e.Community].next[flat.Count(!row.InCover(slot))]
			if at := uint64(*next - first); at < uint64(len(nodes)) {
				nodes[at] = node
				weights[at] = e.Weight
			}
			*next++
		}
	})
}

// write stores the lists, after count.
func (v *inverter) write(out *storage.Builder) error {
	window := min(v.postings, max(leastWindow, v.space.Room()*3/4/postingBytes))
	words, err := arena.Alloc[uint32](v.space.Arena, 2*int(window), membersUse)
	if err != nil {
		return err
	}
	defer arena.Release(v.space.Arena, words)
	nodes, weights := words[:window], flat.Cast[float32](words[window:])
	lists := index.NewListWriter(out, familyMembers, true, v.space.Threads)
	lastPart := v.talliesOf(v.parts - 1)
	list := 0
	for first := int64(0); first < v.postings && err == nil; first += window {
		err = v.place(first, nodes, weights)
		for at, size := int64(0), min(window, v.postings-first); at < size && err == nil; {
			end := lastPart[list%v.communities].next[list/v.communities] - first
			stop := min(end, size)
			err = lists.AddAll(uint32(list), nodes[at:stop], weights[at:stop])
			list += flat.Count(end <= size)
			at = stop
		}
	}
	return cmp.Or(err, lists.Finish(2*uint32(v.communities)))
}

// leadersOf returns the leaders of a community and its popularity, after count.
func (v *inverter) leadersOf(k int) (l leaders, popularity float32) {
	l, popularity = v.tallies[k].leaders, v.tallies[k].popularity
	for part := 1; part < v.parts; part++ {
		t := &v.tallies[part*v.communities+k]
		l.merge(&t.leaders)
		popularity = max(popularity, t.popularity)
	}
	return l, popularity
}
