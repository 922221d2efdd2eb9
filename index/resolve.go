package index

// This file works out what a change does to a graph. It sorts what the rows ask of each edge, sets that beside the
// weight that the edge has, and keeps the arcs whose weight differs afterwards.

import (
	"cmp"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// An Outcome says what a change did.
type Outcome struct {
	Added        int64 `json:"added"`   // edges that the graph lacked
	Removed      int64 `json:"removed"` // edges, with those of the removed nodes
	Absent       int64 `json:"absent"`  // edges to remove that the graph lacked
	RemovedNodes int64 `json:"removed_nodes"`
	AbsentNodes  int64 `json:"absent_nodes"`
}

// A request is an extsort.Pair. Its key is the edge. Its value is removal, or else file<<32 | the weight to add.
const removal = math.MaxUint64

// A Resolution is a change as it applies to one graph.
type Resolution struct {
	Outcome
	Counts Counts
	Info   Info // of the graph afterwards, though Respelled speaks of the new rows alone

	space     *work.Space
	graph     *Graph
	nodes     *registry
	requests  *extsort.Sorter[extsort.Pair]
	requested int64
	scales    []float32 // of each file's weights
	draft     *layerDraft
}

// Resolve applies a change to g, in s alone. It gives ErrManyNodes only for a change that removes nothing.
func Resolve(s *work.Space, g *Graph, c *Change) (r *Resolution, err error) {
	r = &Resolution{Counts: c.counts, Info: g.Info, space: s, graph: g}
	room := mostNodeBytes(g.Lineage)
	if c.Removes() {
		room = math.MaxInt64
	}
	r.nodes, err = newRegistry(s, g, room)
	if err != nil {
		return nil, err
	}
	expect := c.added.rows + c.removedEdges.rows + min(c.removedNodes.rows*int64(g.Longest), g.Arcs())
	mostKey := arcKey(uint32(min(int64(g.numbers())+2*c.added.rows, MaxNodes)), 0)
	r.requests, err = extsort.NewSorter[extsort.Pair](s, mostKey, expect, s.Room()/4)
	if err != nil {
		return nil, err
	}
	if err := c.removedEdges.each(r.nodes.locate, r.removeEdge); err != nil {
		return nil, err
	}
	if err := r.removeNodes(&c.removedNodes); err != nil {
		return nil, err
	}
	if err := r.addRows(c); err != nil {
		return nil, err
	}
	r.draft, err = newLayerDraft(s, g.Directed, r.nodes.count(), r.requested)
	if err != nil {
		return nil, err
	}
	r.draft.nodes = r.nodes.changes()
	if r.draft.nodes.len() > 0 {
		r.Info.NodeStamp = ""
	}
	return r, r.settle()
}

// request files a value under an edge, whose ends rise unless the graph is directed.
func (r *Resolution) request(from, to uint32, value uint64) error {
	if !r.graph.Directed && from > to {
		from, to = to, from
	}
	r.requested++
	return r.requests.Add(0, []extsort.Pair{{Key: arcKey(from, to), Value: value}})
}

func (r *Resolution) removeEdge(edge *row) error {
	from := r.nodes.find(edge.ends[0], edge.places[0])
	to := r.nodes.find(edge.ends[1], edge.places[1])
	if from == NoNode || to == NoNode {
		r.Absent++
		return nil
	}
	return r.request(from, to, removal)
}

func (r *Resolution) removeNodes(ids *rowLog) error {
	err := ids.each(r.nodes.locate, func(id *row) error {
		number := r.nodes.find(id.ends[0], id.places[0])
		if number == NoNode {
			r.AbsentNodes++
			return nil
		}
		return r.nodes.remove(number)
	})
	r.RemovedNodes = int64(r.nodes.removed.GetCardinality())
	for _, family := range r.graph.families() {
		if err == nil && r.RemovedNodes > 0 {
			err = r.removeLinks(family)
		}
	}
	return err
}

// removeLinks removes the arcs of one family that the removed nodes have.
func (r *Resolution) removeLinks(family byte) error {
	lists := r.graph.stableLists(family)
	for node := range roaring.Values(&r.nodes.removed) {
		err := EachLink(lists, node, func(other uint32, _ float32) error {
			if family == familyIn {
				return r.request(other, node, removal)
			}
			return r.request(node, other, removal)
		})
		if err := cmp.Or(err, r.space.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (r *Resolution) addRows(c *Change) error {
	r.Info.WholeIDs = r.graph.WholeIDs && !c.hasText
	r.Info.Respelled = r.Info.WholeIDs && c.hasFloat
	if r.Info.WholeIDs && c.rounded != "" {
		return refuseRounded(c.rounded)
	}
	r.nodes.respell = r.Info.WholeIDs
	mirror := uint64(0) // see mirrorSums
	return c.eachAdded(r.nodes.locate, func(file int, edge *row) error {
		from, err := r.nodes.admit(edge.ends[0], edge.places[0])
		if err != nil {
			return err
		}
		to, err := r.nodes.admit(edge.ends[1], edge.places[1])
		switch {
		case err != nil || edge.weight == 0:
			return err
		case from == to:
			r.Counts.SelfLoops++
			return nil
		}
		mirror += mirrorTerm(uint64(from), uint64(to), edge.weight)
		return r.request(from, to, uint64(file)<<32|uint64(math.Float32bits(edge.weight)))
	}, func(f changeFile) error {
		r.scales = append(r.scales, r.Counts.scaleOf(&r.Info, f.mayMirror && mirror == 0))
		mirror = 0
		return nil
	})
}

// An edgeRequests is all that a change asks of one edge.
type edgeRequests struct {
	key    uint64
	had    float32 // its stored weight
	remove bool
	sum    exactSum // of the weights to add
}

// settle gives the draft the arcs that the requests change.
func (r *Resolution) settle() error {
	stored := newProber(r.graph)
	edge := edgeRequests{key: noArc}
	done := int64(0)
	err := r.requests.Drain(func(requests []extsort.Pair) error {
		for some := range slices.Chunk(requests, probesAtOnce) {
			if err := r.take(some, stored, &edge); err != nil {
				return err
			}
		}
		done += int64(len(requests))
		return r.space.Report("changing", "links", done, r.requested)
	})
	if err == nil {
		err = r.settleEdge(&edge)
	}
	r.Info.Edges += r.Added - r.Removed
	r.Info.Nodes += uint32(len(r.nodes.added)) - uint32(r.RemovedNodes)
	r.Counts.countMerged(r.Added)
	return err
}

// take adds some sorted requests to those of their edge, and settles each edge when the next begins.
func (r *Resolution) take(requests []extsort.Pair, stored *prober, edge *edgeRequests) error {
	var keys [probesAtOnce]uint64
	for i, q := range requests {
		keys[i] = q.Key
	}
	weights, err := stored.weigh(keys[:len(requests)])
	if err != nil {
		return err
	}
	for i, q := range requests {
		if q.Key != edge.key {
			if err := r.settleEdge(edge); err != nil {
				return err
			}
			edge.key = q.Key
			edge.had = weights[i]
		}
		if q.Value == removal {
			edge.remove = true
		} else {
			edge.sum.add(math.Float32frombits(uint32(q.Value)) * r.scales[q.Value>>32])
		}
	}
	return nil
}

// settleEdge removes the edge and then adds to it, as far as that is asked, and clears the requests.
func (r *Resolution) settleEdge(edge *edgeRequests) error {
	weight := edge.had
	switch {
	case edge.remove && weight > 0:
		r.Removed++
		weight = 0
	case edge.remove:
		r.Absent++
	}
	edge.remove = false
	if edge.sum.terms > 0 {
		if weight == 0 {
			r.Added++
		} else {
			edge.sum.add(weight)
		}
		weight = edge.sum.take()
		if !r.graph.Weighted {
			weight = 1
		}
	}
	if weight == edge.had {
		return nil
	}
	return r.draft.addEdge(edge.key, weight)
}

// Write stores the change as a layer, unless it changes nothing, and returns the lineage of the graph with it.
func (r *Resolution) Write(w *storage.Writer) ([]storage.Entry, error) {
	return r.draft.writeOver(w, r.graph, r.Info)
}
