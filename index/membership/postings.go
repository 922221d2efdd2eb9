package membership

// This file inverts the rows into a list of nodes for each community. The rows are in node order, so a counting
// sort does it: threads count the entries in their parts of the rows, and then put each in its place. If the lists do not
// fit the budget, they are made a window at a time, each from one more reading of the rows.

import (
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

// eachPage passes the postings of every page with the tallies of its part. The parts run side by side.
func (v *inverter) eachPage(each func(tallies []tally, postings []posting)) error {
	return parallel.For(v.parts, v.parts, func(_, part int) error {
		return v.scan(part*v.pages()/v.parts, (part+1)*v.pages()/v.parts, func(postings []posting) { each(v.talliesOf(part), postings) })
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
	err = v.eachPage(func(tallies []tally, postings []posting) {
		for i := range postings { // apart from the branches, which would stall on each miss
			tallies[postings[i].Community].next[postings[i].kind]++
		}
		for i := range postings {
			p := &postings[i]
			t := &tallies[p.Community]
			t.popularity = max(t.popularity, p.in)
			if score := float32(p.Weight * p.degree); p.kind == 0 && t.leaders.admits(p.node, score) {
				t.leaders.add(p.node, score)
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
	return v.eachPage(func(tallies []tally, postings []posting) {
		for i := range postings {
			p := &postings[i]
			next := &tallies[p.Community].next[p.kind]
			if at := uint64(*next - first); at < uint64(len(nodes)) {
				nodes[at] = p.node
				weights[at] = p.Weight
			}
			*next++
		}
	})
}

// write stores the lists, after count.
func (v *inverter) write(out *storage.Builder) error {
	lists := index.NewListWriter(out, familyMembers, true, v.space.Threads)
	window := max(leastWindow, v.space.Room()*3/4/postingBytes)
	if err := v.eachList(min(window, v.postings), lists.AddAll); err != nil {
		return err
	}
	return lists.Finish(2 * uint32(v.communities))
}

// eachList passes the lists in order, in pieces if they cross the end of a window of so many postings.
func (v *inverter) eachList(window int64, each func(list uint32, nodes []uint32, weights []float32) error) error {
	words, err := arena.Alloc[uint32](v.space.Arena, 2*int(window), membersUse)
	if err != nil {
		return err
	}
	defer arena.Release(v.space.Arena, words)
	nodes := words[:window]
	weights := flat.Cast[float32](words[window:])
	lastPart := v.talliesOf(v.parts - 1)
	list := 0
	for first := int64(0); first < v.postings && err == nil; first += window {
		err = v.place(first, nodes, weights)
		for at, size := int64(0), min(window, v.postings-first); at < size && err == nil; {
			end := lastPart[list%v.communities].next[list/v.communities] - first
			stop := min(end, size)
			err = each(uint32(list), nodes[at:stop], weights[at:stop])
			list += flat.Count(end <= size)
			at = stop
		}
	}
	return err
}

// leadersOf returns the leaders of a community and its popularity, after count.
func (v *inverter) leadersOf(k int) (l leaders, popularity float32) {
	l = v.tallies[k].leaders
	popularity = v.tallies[k].popularity
	for part := 1; part < v.parts; part++ {
		t := &v.tallies[part*v.communities+k]
		l.merge(&t.leaders)
		popularity = max(popularity, t.popularity)
	}
	return l, popularity
}
