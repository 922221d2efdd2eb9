package motifs

// This file counts all triangles, within the budget.

import (
	"math"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/vec"
	"github.com/kithdb/kithdb/internal/work"
)

// Count returns the exact numbers of open and closed motifs, and stores nothing.
//
// Each link points from its end of lower degree to the other, so that a triangle has one node u with links to both
// others, and no list is longer than √(2M). The triangles are then the linked pairs in all lists out(u), which takes
// Σ |out(u)|²/2 steps. The forward algorithm takes Σ |in(v)| |out(v)|, which grows much faster where there are hubs.
// The lists out(u) are held in memory for as many u as fit, and the graph is scanned once for each such range.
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

// A counter holds the oriented lists of a range of nodes.
type counter struct {
	Graph
	space   *work.Space
	degrees []uint32
	lists   []uint32 // those that are held grow from the front, and their bounds from the back
	lo, hi  uint32   // the nodes whose lists are held
}

// order returns a key that sorts the nodes by degree, and then by number.
func (c *counter) order(node uint32) uint64 { return uint64(c.degrees[node])<<32 | uint64(node) }

// orient appends the links that point away from node. Their direction is too random for a branch.
func (c *counter) orient(to []uint32, node uint32, lists index.Lists) ([]uint32, error) {
	own := c.order(node)
	err := lists.Parts(node, func(part []uint32, _ []float32) bool {
		n := len(to)
		to = append(to, part...)
		for _, j := range part {
			to[n] = j
			n += flat.Count(c.order(j) > own)
		}
		to = to[:n]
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

// scan counts the triangles whose lowest node is held.
func (c *counter) scan(threads int) (closed int64, err error) {
	const stretch = 4096 // nodes that a thread takes at a time: four pages of lists or more
	scanners := make([]scanner, threads)
	err = parallel.For(threads, (int(c.Nodes)+stretch-1)/stretch, func(thread, i int) error {
		own := &scanners[thread]
		if own.counter == nil {
			*own = scanner{counter: c, links: c.Open(), marks: make([]uint64, c.Nodes/64+1)}
		}
		for node := i * stretch; node < min((i+1)*stretch, int(c.Nodes)); node++ {
			if err := own.visit(uint32(node)); err != nil {
				return err
			}
		}
		if thread > 0 {
			return nil
		}
		return c.space.Report("counting triangles", "nodes", int64(i)*stretch, int64(c.Nodes))
	})
	for i := range scanners {
		closed += scanners[i].closed
	}
	return closed, err
}

// A scanner is one thread of a scan.
type scanner struct {
	*counter
	links  index.Lists
	marks  []uint64 // the neighbours of the node that it visits
	starts []uint32
	closed int64
	_      [64]byte // so that two threads share no cache line
}

// visit counts the linked pairs of the held lists in which node has the higher number.
func (c *scanner) visit(node uint32) error {
	if c.degrees[node] < 2 {
		return nil
	}
	if c.degrees[node] > longestWhole {
		return c.visitHub(node)
	}
	neighbours, _, err := c.links.List(node)
	c.mark(neighbours)
	c.count(node, neighbours)
	c.unmark(neighbours)
	return err
}

// longestWhole is the longest list that is read in one piece.
const longestWhole = 1 << 12

// visitHub does the same with a reading of the list for each step.
func (c *scanner) visitHub(node uint32) error {
	for _, step := range []func([]uint32){c.mark, func(part []uint32) { c.count(node, part) }, c.unmark} {
		err := c.links.Parts(node, func(part []uint32, _ []float32) bool {
			step(part)
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *scanner) mark(neighbours []uint32) {
	for _, j := range neighbours {
		c.marks[j/64] |= 1 << (j % 64)
	}
}

func (c *scanner) unmark(neighbours []uint32) {
	for _, j := range neighbours {
		c.marks[j/64] = 0
	}
}

// count reads each held list that has node, as far as node. It finds all those lists first, so that their misses of the
// cache overlap.
func (c *scanner) count(node uint32, neighbours []uint32) {
	c.starts = flat.Resize(c.starts, len(neighbours))
	starts, lists, marks := c.starts, c.lists, c.marks
	own := c.order(node)
	n := 0
	for _, u := range neighbours {
		if u >= c.lo && u < c.hi {
			starts[n] = u
			n += flat.Count(c.order(u) < own)
		}
	}
	starts = starts[:n]
	for i, u := range starts {
		starts[i] = lists[len(lists)-1-int(u-c.lo)]
	}
	vec.Prefetch(lists, starts)
	closed := uint64(0)
	for _, start := range starts {
		for _, v := range lists[start:] {
			if v >= node {
				break
			}
			closed += marks[v/64] >> (v % 64) & 1
		}
	}
	c.closed += int64(closed)
}
