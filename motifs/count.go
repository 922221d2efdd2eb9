package motifs

// This file counts all triangles, within the budget.

import (
	"math"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/work"
)

// Count returns the exact numbers of open and closed motifs, and stores nothing.
//
// It is the forward algorithm. Each link points from its end of lower degree to the other, so that a triangle has
// one node u with links to both others, and no list is longer than √(2M). Then the triangles are Σ over links u→v of
// |out(u) ∩ out(v)|. The lists out(v) are held in memory for as many v as fit, and the graph is scanned once for each
// such range.
func Count(s *work.Space, g Graph) (Info, error) {
	const what = "counting triangles"
	info := Info{Nodes: g.Nodes}
	longest := min(int64(g.Longest), int64(math.Sqrt(float64(g.Arcs)))+1)
	perThread := int64(g.Nodes)/8 + 32*longest // a bit for each node, and the buffers of one list
	threads := int(max(1, min(int64(s.Threads), s.Room()/4/(perThread+1))))
	scratch := int64(threads) * perThread
	if err := s.Take(scratch, what); err != nil {
		return info, err
	}
	defer s.Give(scratch)
	degrees, err := arena.Alloc[uint32](s.Arena, int(g.Nodes), what)
	if err != nil {
		return info, err
	}
	defer arena.Release(s.Arena, degrees)
	c := &counter{Graph: g, space: s, degrees: degrees}
	lists := g.Open()
	for node := range degrees {
		degree, err := index.Degree(lists, uint32(node))
		if err != nil {
			return info, err
		}
		degrees[node] = uint32(degree)
		info.Open += int64(degree) * int64(degree-1) / 2
	}
	words := max(longest+2, min(g.Arcs/2+int64(g.Nodes)+2, s.Room()/4, math.MaxUint32))
	c.lists, err = arena.Alloc[uint32](s.Arena, int(words), what)
	if err != nil {
		return info, err
	}
	defer arena.Release(s.Arena, c.lists)
	for c.hi < g.Nodes {
		if err := c.hold(); err != nil {
			return info, err
		}
		closed, err := c.scan(threads)
		if err != nil {
			return info, err
		}
		info.Closed += closed
	}
	info.Open -= 3 * info.Closed // a triangle closes a pair at each of its nodes
	return info, nil
}

type counter struct {
	Graph
	space   *work.Space
	degrees []uint32
	lists   []uint32 // those that are held grow from the front, and their ends from the back
	lo, hi  uint32   // the nodes whose lists are held
}

// orient appends the links that point away from node. Degree and number in one word compare in one step.
func (c *counter) orient(to []uint32, node uint32, lists index.Lists) ([]uint32, error) {
	own := uint64(c.degrees[node])<<32 | uint64(node)
	err := lists.Parts(node, func(part []uint32, _ []float32) bool {
		for _, j := range part {
			if uint64(c.degrees[j])<<32|uint64(j) > own {
				to = append(to, j)
			}
		}
		return true
	})
	return to, err
}

// hold fills c.lists with the next range of lists.
func (c *counter) hold() (err error) {
	lists := c.Open()
	held := c.lists[:0]
	back := len(c.lists) - 1
	var out []uint32
	c.lists[back] = 0
	for c.lo = c.hi; c.hi < c.Nodes; c.hi++ {
		out, err = c.orient(out[:0], c.hi, lists)
		if err != nil {
			return err
		}
		if len(held)+len(out) >= back {
			break
		}
		held = append(held, out...)
		back--
		c.lists[back] = uint32(len(held))
	}
	return nil
}

func (c *counter) held(node uint32) []uint32 {
	back := len(c.lists) - 1 - int(node-c.lo)
	return c.lists[c.lists[back]:c.lists[back-1]]
}

// scan counts the triangles whose middle node is held.
func (c *counter) scan(threads int) (closed int64, err error) {
	const stretch = 4096 // nodes that a thread takes at a time: four pages of lists or more
	type thread struct {
		marks  []uint64
		out    []uint32
		closed int64
	}
	state := make([]thread, threads)
	err = parallel.For(threads, (int(c.Nodes)+stretch-1)/stretch, func(t, i int) (err error) {
		th := state[t]
		lists := c.Open()
		if th.marks == nil {
			th.marks = make([]uint64, c.Nodes/64+1)
		}
		for u := i * stretch; u < min((i+1)*stretch, int(c.Nodes)); u++ {
			if node := uint32(u); node >= c.lo && node < c.hi {
				th.closed += c.through(c.held(node), th.marks)
				continue
			}
			th.out, err = c.orient(th.out[:0], uint32(u), lists)
			if err != nil {
				return err
			}
			th.closed += c.through(th.out, th.marks)
		}
		state[t] = th
		if t > 0 {
			return nil
		}
		return c.space.Report("counting triangles", "nodes", int64(i)*stretch, int64(c.Nodes))
	})
	for _, th := range state {
		closed += th.closed
	}
	return closed, err
}

// through counts the links between the nodes of one oriented list that start at a held node.
func (c *counter) through(out []uint32, marks []uint64) (closed int64) {
	if len(out) < 2 {
		return 0
	}
	for _, v := range out {
		marks[v/64] |= 1 << (v % 64)
	}
	for _, v := range out {
		if v >= c.lo && v < c.hi {
			for _, w := range c.held(v) {
				closed += int64(marks[w/64] >> (w % 64) & 1)
			}
		}
	}
	for _, v := range out {
		marks[v/64] = 0
	}
	return closed
}
