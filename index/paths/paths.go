// Package paths counts the short paths between nodes, in bounded time and memory. Each path is weighed by resource
// allocation (Zhou, Lü and Zhang 2009): every node on the way divides it by its degree. Paths ignore the weights and the
// directions of links.
//
// On a small graph all counts are exact. On a large one, Between estimates them from a sample, and From follows only the
// heaviest paths.
package paths

// This file has the counts, and the reading of lists and degrees.

import (
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/parallel"
)

const (
	// A small graph has at most so many link ends and nodes, all of which a question can read in some 50 ms.
	smallArcs  = 1 << 19
	smallNodes = 1 << 16
	// HubDegree is the most links of a node that paths go through. A path through a greater hub would count for next to
	// nothing, and cost the most to follow.
	HubDegree = 1 << 12
	// longestList is about how many neighbours are held of any node. No list of a small graph is longer.
	longestList = smallNodes
	// one is 1 in the fixed point of the sums, which makes them equal from both ends. Products have twice its bits,
	// and a small graph's sums of them stay under 2⁶³.
	one = 1 << 22
)

// Counts describe the paths from a node a to another, b. None passes a node twice, so none uses a link between the two.
type Counts struct {
	Two   float64 // Σ 1/d_x over the paths a–x–b
	Three float64 // Σ 1/(d_x d_y) over the paths a–x–y–b
	// Forward and Back say that a links to b, and that b links to a. Without directions the two are the same.
	Forward, Back bool
}

// A Counter counts paths on the graph of a fit, whose rows give the degrees. It belongs to one goroutine.
type Counter struct {
	// Exact says that nothing is sampled. It is set for a small graph, and may be cleared.
	Exact bool
	// Cached keeps the lists that Between reads in the store's cache, for later questions.
	Cached bool
	// Threads is how many threads Between and Sweep use. The counts do not depend on it.
	Threads int
	// Source, unless nil, gives Between and Visit their lists more quickly than the stored pages do.
	Source Source

	graph   *index.Graph
	fit     *membership.Fit
	cursors []lists // out, and in a directed graph in
	list    []uint32
	common  []uint32
	pending []pending
	marks   *marks
	fetched *fetched
	workers []*Counter // one for each thread
}

// lists pass the list of a node in pieces of bounded size.
type lists interface {
	Parts(node uint32, each func(to []uint32, weight []float32) bool) error
}

// NewCounter returns a counter for the graph that f was made on.
func NewCounter(g *index.Graph, f *membership.Fit) *Counter {
	c := &Counter{Exact: g.Arcs() <= smallArcs && g.Nodes <= smallNodes, graph: g, fit: f.AtLevel(0), cursors: []lists{g.Out()}}
	c.fetched = new(fetched)
	if g.Directed {
		c.cursors = append(c.cursors, g.In())
	}
	return c
}

// Degree returns the number of a node's neighbours.
func (c *Counter) Degree(node uint32) (int, error) { return c.fit.Degree(node) }

// Sweep cuts [0, n) into ranges, and passes them on all threads, each with a counter of its own.
func (c *Counter) Sweep(n int, each func(own *Counter, lo, hi int) error) error {
	const (
		mostThreads = 16 // whose pages and lists lie outside the budget
		perThread   = 4  // ranges, which differ in cost
	)
	threads := min(c.Threads, mostThreads)
	if threads <= 1 {
		return each(c, 0, n)
	}
	for len(c.workers) < threads {
		worker := NewCounter(c.graph, c.fit)
		worker.Exact = c.Exact
		worker.Cached = c.Cached
		worker.fetched = c.fetched
		c.workers = append(c.workers, worker)
	}
	ranges := threads * perThread
	return parallel.For(threads, ranges, func(thread, i int) error { return each(c.workers[thread], i*n/ranges, (i+1)*n/ranges) })
}

// share returns what passes through a node of this degree: 1/d, in fixed point.
func share(degree int) uint64 {
	if degree > HubDegree || degree == 0 {
		return 0
	}
	return uint64((one + degree/2) / degree)
}

// Neighbours returns a node's neighbours in rising order, or a random part of them for the greatest hubs. The list is
// valid until the next call. Lists are read fastest by rising node.
func (c *Counter) Neighbours(node uint32) ([]uint32, error) {
	degree, err := c.Degree(node)
	if err != nil {
		return nil, err
	}
	return c.read(node, degree)
}

// read is Neighbours for a node whose degree is known.
func (c *Counter) read(node uint32, degree int) ([]uint32, error) {
	if list, ok := c.fetched.lists[node]; ok || degree == 0 {
		return list, nil
	}
	c.list = c.list[:0]
	keep := func(to []uint32, _ []float32) bool {
		if degree <= longestList {
			c.list = append(c.list, to...)
			return true
		}
		for _, other := range to {
			if keyed.Below(keyed.Mix(uint64(other)), uint64(degree)) < longestList {
				c.list = append(c.list, other)
			}
		}
		return true
	}
	for _, cursor := range c.cursors {
		if err := cursor.Parts(node, keep); err != nil {
			return nil, err
		}
	}
	if len(c.cursors) > 1 {
		slices.Sort(c.list)
		c.list = slices.Compact(c.list)
	}
	return c.list, nil
}

// points reports whether a graph has the link from a to b.
func (c *Counter) points(a, b uint32) (found bool, err error) {
	err = c.cursors[0].Parts(a, func(to []uint32, _ []float32) bool {
		var at int
		at, found = slices.BinarySearch(to, b)
		return at == len(to)
	})
	return found, err
}

// recall is like read, but goes through the cache if the counter uses that.
func (c *Counter) recall(node uint32, degree int) ([]uint32, error) {
	if !c.Cached || degree > HubDegree {
		return c.read(node, degree)
	}
	return c.fit.CachedList(c.graph.Entry.Dir, node, func() ([]uint32, error) { return c.read(node, degree) })
}

// thin keeps evenly spaced items of a list, in place and at most so many, unless the counter is exact. It also returns how
// many each stands for.
func (c *Counter) thin(list []uint32, most int) (kept []uint32, scale float64) {
	if c.Exact || len(list) <= most {
		return list, 1
	}
	for i := range most {
		list[i] = list[(2*i+1)*len(list)/(2*most)]
	}
	return list[:most], float64(len(list)) / float64(most)
}
