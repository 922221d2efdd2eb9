package index

// This file looks up the weights of single links.
//
// That is nearly all cache misses. So it takes several links at a time, a step at a time: the loads of one step do not
// depend on each other, and the processor overlaps them.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
)

// probesAtOnce is a few times as many misses as a processor keeps in flight.
const probesAtOnce = 32

// A prober finds the weights of links by stable numbers. Their keys come in rising order.
type prober struct {
	graph  *Graph
	layers []layerCursor
	from   uint32 // whose list in the base was read last
	part   uint32 // of that list

	pending []probe
	weights [probesAtOnce]float32
	touched uint64 // keeps the compiler from dropping the loads that only fetch
}

// A probe is a link whose weight is not yet known.
type probe struct {
	key   uint64
	place int // among the weights
	arcs  *arcPage
	guess int // among those
	lists *page
	list  []uint32
}

func newProber(g *Graph) *prober {
	return &prober{graph: g, layers: newOverlay(g.layers, familyOut).heads}
}

// weigh returns the weights of up to probesAtOnce links, with 0 for one that the graph lacks.
// They are valid until the next call.
func (p *prober) weigh(keys []uint64) ([]float32, error) {
	p.pending = p.pending[:0]
	for i, key := range keys {
		p.weights[i] = 0
		p.pending = append(p.pending, probe{key: key, place: i})
	}
	for i := range slices.Backward(p.layers) {
		if err := p.askLayer(&p.layers[i]); err != nil {
			return nil, err
		}
	}
	return p.weights[:len(keys)], p.askBase()
}

// askLayer settles the links that a layer has changed.
func (p *prober) askLayer(c *layerCursor) (err error) {
	for i := range p.pending {
		q := &p.pending[i]
		q.arcs, q.guess, err = c.locate(q.key)
		if err != nil {
			return err
		}
	}
	var places [probesAtOnce]uint8 // of the links that the layer may have
	n := 0
	for i := range p.pending {
		places[n] = uint8(i)
		n += flat.Count(p.pending[i].arcs != nil && p.pending[i].arcs.mayHave(p.pending[i].key))
	}
	for _, i := range places[:n] {
		q := &p.pending[i]
		p.touched += q.arcs.keys[min(q.guess, len(q.arcs.keys)-1)]
	}
	for _, i := range slices.Backward(places[:n]) {
		q := &p.pending[i]
		if at := q.arcs.search(q.guess, q.key); q.arcs.keys[at] == q.key {
			p.weights[q.place] = q.arcs.weights[at]
			p.pending = slices.Delete(p.pending, int(i), int(i)+1)
		}
	}
	return nil
}

func (p *prober) askBase() (err error) {
	p.pending = slices.DeleteFunc(p.pending, func(q probe) bool { return max(uint32(q.key>>32), uint32(q.key)) >= p.graph.base.Nodes })
	for i := range p.pending {
		p.pending[i].lists, err = p.pageWith(arcEnds(p.pending[i].key))
		if err != nil {
			return err
		}
	}
	for i := range p.pending {
		q := &p.pending[i]
		q.list, _ = q.lists.list(uint32(q.key >> 32))
	}
	for i := range p.pending {
		if list := p.pending[i].list; len(list) > 0 {
			p.touched += uint64(list[len(list)/2])
		}
	}
	for _, q := range p.pending {
		from, to := arcEnds(q.key)
		if at, found := slices.BinarySearch(q.list, to); found {
			_, weights := q.lists.list(from)
			p.weights[q.place] = WeightAt(weights, at)
		}
	}
	return nil
}

// pageWith returns the page of the base that would have a link.
func (p *prober) pageWith(from, to uint32) (*page, error) {
	if from != p.from {
		p.from = from
		p.part = 0
	}
	for ; ; p.part++ {
		lists, err := p.graph.base.out.page(from, p.part)
		if err != nil || !lists.continues || to <= lists.to[len(lists.to)-1] {
			return lists, err
		}
	}
}
