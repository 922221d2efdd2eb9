package membership

// This file inverts the rows into a list of nodes for each community. The rows are in node order, so a counting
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
	// communitiesAtOnce are one task for a thread.
	communitiesAtOnce = 128
)

// A tally is what one part of the rows says about a community of level 0.
type tally struct {
	// next is for its members, and for the other nodes with a share. It is first their number, and then a place in
	// their list.
	next       [2]uint32
	popularity float32
}

// inverterBytes is the least that an inverter takes for each community.
var inverterBytes = int64(flat.Size[tally]() + 2*flat.Size[int64]() + flat.Size[leaders]())

// An inverter makes the lists from the rows. Those of the members come first, and then those of the other nodes.
type inverter struct {
	*Written
	finest  []Summary
	parts   int
	tallies []tally // by part and community
	starts  []int64 // of each list among all postings, and then their number
	leaders []leaders
}

func newInverter(w *Written) (v *inverter, err error) {
	v = &inverter{Written: w, finest: w.draft.Levels[0].Communities}
	partBytes := int64(max(1, len(v.finest)) * flat.Size[tally]())
	spare := min(postingBytes*w.draft.Entries, w.space.Room()/4) // for further parts, which must stay cheaper than the postings
	v.parts = int(min(int64(w.space.Threads), 1+spare/partBytes))
	var errs [3]error
	v.starts, errs[0] = arena.Alloc[int64](w.space.Arena, 2*len(v.finest)+1, membersUse)
	v.leaders, errs[1] = arena.Alloc[leaders](w.space.Arena, len(v.finest), membersUse)
	v.tallies, errs[2] = arena.Alloc[tally](w.space.Arena, v.parts*len(v.finest), membersUse)
	return v, cmp.Or(errs[:]...)
}

func (v *inverter) release() {
	arena.Release(v.space.Arena, v.tallies)
	arena.Release(v.space.Arena, v.starts)
}

func (v *inverter) talliesOf(part int) []tally {
	return v.tallies[part*len(v.finest):][:len(v.finest)]
}

// eachPage passes the postings of every page with the tallies of its part. The parts run side by side.
func (v *inverter) eachPage(each func(tallies []tally, postings []posting)) error {
	return parallel.For(v.parts, v.parts, func(_, part int) error {
		return v.scan(part*v.pages()/v.parts, (part+1)*v.pages()/v.parts, func(postings []posting) { each(v.talliesOf(part), postings) })
	})
}

// eachCommunity passes the communities on all threads.
func (v *inverter) eachCommunity(each func(k int) error) error {
	return parallel.For(v.space.Threads, len(v.finest)/communitiesAtOnce+1, func(_, task int) (err error) {
		for k := task * communitiesAtOnce; err == nil && k < min(len(v.finest), (task+1)*communitiesAtOnce); k++ {
			err = each(k)
		}
		return err
	})
}

// count sets the starts and the popularities, and leaves in each tally the places where its postings end.
func (v *inverter) count() error {
	err := v.eachPage(func(tallies []tally, postings []posting) {
		for i := range postings {
			p := &postings[i]
			t := &tallies[p.Community]
			t.next[p.kind]++
			t.popularity = max(t.popularity, p.in)
		}
	})
	if err != nil {
		return err
	}
	err = v.eachCommunity(func(k int) error {
		var sum tally
		for part := range v.parts {
			t := &v.talliesOf(part)[k]
			sum = tally{[2]uint32{sum.next[0] + t.next[0], sum.next[1] + t.next[1]}, max(sum.popularity, t.popularity)}
			*t = sum
		}
		v.finest[k].Popularity = sum.popularity
		v.starts[1+k] = int64(sum.next[0])
		v.starts[1+len(v.finest)+k] = int64(sum.next[1])
		return nil
	})
	for list := range v.starts[1:] {
		v.starts[list+1] += v.starts[list]
	}
	return err
}

// A window is the postings from a place on.
type window struct {
	first   int64
	nodes   []uint32
	weights []float32
}

// of returns what a window has of a list.
func (v *inverter) of(w *window, list int) ([]uint32, []float32) {
	size := int64(len(w.nodes))
	lo, hi := min(max(0, v.starts[list]-w.first), size), min(max(0, v.starts[list+1]-w.first), size)
	return w.nodes[lo:hi], w.weights[lo:hi]
}

// fill puts the postings in a window.
func (v *inverter) fill(w *window) error {
	err := v.eachCommunity(func(k int) error {
		var start [2]uint32
		for part := range v.parts { // each begins where the one before it ends
			t := &v.talliesOf(part)[k]
			start, t.next = t.next, start
		}
		return nil
	})
	return cmp.Or(err, v.eachPage(func(tallies []tally, postings []posting) {
		for i := range postings {
			p := &postings[i]
			next := &tallies[p.Community].next[p.kind]
			if at := uint64(v.starts[int(p.kind)*len(tallies)+int(p.Community)] + int64(*next) - w.first); at < uint64(len(w.nodes)) {
				w.nodes[at] = p.node
				w.weights[at] = p.Weight
			}
			*next++
		}
	}))
}

// findLeaders offers the members in a window to their communities.
func (v *inverter) findLeaders(w *window) error {
	return v.eachCommunity(func(k int) error {
		nodes, weights := v.of(w, k)
		for i, node := range nodes {
			degree, err := v.degree(node)
			if err != nil {
				return err
			}
			if score := float32(weights[i] * float32(degree)); v.leaders[k].admits(node, score) {
				v.leaders[k].add(node, score)
			}
		}
		return nil
	})
}

// write stores the lists, after count.
func (v *inverter) write(out *storage.Builder) error {
	lists := index.NewListWriter(out, familyMembers, true, v.space.Threads)
	if err := v.eachList(max(leastWindow, v.space.Room()*3/4/postingBytes), lists.AddAll); err != nil {
		return err
	}
	return lists.Finish(2 * uint32(len(v.finest)))
}

// eachList passes the lists in order, in pieces if they cross the end of a window of so many postings. It also finds
// the leaders.
func (v *inverter) eachList(size int64, each func(list uint32, nodes []uint32, weights []float32) error) error {
	postings := v.starts[len(v.starts)-1]
	size = min(size, postings)
	words, err := arena.Alloc[uint32](v.space.Arena, 2*int(size), membersUse)
	defer arena.Release(v.space.Arena, words)
	for first := int64(0); first < postings && err == nil; first += size {
		length := min(size, postings-first)
		w := &window{first, words[:length], flat.Cast[float32](words[size:])[:length]}
		err = cmp.Or(v.fill(w), v.findLeaders(w))
		for list := 0; err == nil && list+1 < len(v.starts); list++ {
			nodes, weights := v.of(w, list)
			err = each(uint32(list), nodes, weights)
		}
	}
	return err
}
