package multilevel

import (
	"cmp"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	// sampledWedges gives the share of closed wedges within about 0.005.
	sampledWedges = 8192
	// mostPerCentre bounds the wedges that one node of a small graph gives.
	mostPerCentre = 16
	// A graph is clustered if this share of its wedges is closed beyond chance. Planted graphs stay under 0.02 unless
	// their groups are dense, and sparse real ones reach 0.05.
	leastClustering = 0.033
	// blockClustering is the share that a block model can reach, through the hubs within its large groups.
	blockClustering = 0.1
)

// A wedge is two neighbours of one node.
type wedge struct{ a, b uint32 }

// A wedgeSampler is the protocol in which nodes send some of their wedges, as many for a leaf's neighbour as for a hub.
type wedgeSampler struct {
	key     uint64
	perNode float64
	wedges  []wedge
}

func (*wedgeSampler) Needs() engine.Needs { return engine.Needs{} }

func (w *wedgeSampler) Sender() func(*engine.Span, *engine.Outbox[uint32, wedge]) {
	var (
		centre uint32
		wedges []wedge
	)
	return func(s *engine.Span, out *engine.Outbox[uint32, wedge]) {
		for i := range s.Len() {
			centre = s.First + uint32(i)
			to := s.To[s.Off[i]:s.Off[i+1]]
			draws := keyed.Stream(keyed.With(w.key, uint64(centre)))
			wedges = wedges[:0]
			for n := int(w.perNode + draws.Unit()); n > 0 && len(to) > 1; n-- {
				a := draws.Below(len(to))
				b := (a + 1 + draws.Below(len(to)-1)) % len(to)
				wedges = append(wedges, wedge{to[a], to[b]})
			}
			if len(wedges) > 0 {
				out.Send(&centre, wedges)
			}
		}
	}
}

func (w *wedgeSampler) Receive(in engine.Inbox[uint32, wedge]) {
	for _, wedges := range in.All() {
		w.wedges = append(w.wedges, wedges...)
	}
}

// IsClustered reports whether a graph has many more triangles than its degrees explain.
func (o *Optimiser) IsClustered() (bool, error) { return o.closesWedges(leastClustering) }

// settles reports whether the triangles of a large graph show that a longer search would not better its first groups.
// If those already save something, or the graph is dense, it may be near a block model. Then it takes many triangles.
func (o *Optimiser) settles(first Judgement) (bool, error) {
	if first.Saving > 0 || o.hasLongLists() {
		return o.closesWedges(blockClustering)
	}
	return o.IsClustered()
}

// closesWedges reports whether more than a share of the wedges is closed beyond chance. It estimates the mean clustering
// coefficient by sampling (Schank and Wagner 2005).
func (o *Optimiser) closesWedges(share float64) (closes bool, err error) {
	e, g := o.engine, o.fine
	sampler := &wedgeSampler{key: e.Key(), perNode: min(mostPerCentre, sampledWedges/float64(g.Nodes))}
	exchange, err := engine.NewExchange(e, g, sampler)
	if err != nil {
		return false, err
	}
	err = exchange.Run()
	exchange.Close()
	if err != nil || len(sampler.wedges) == 0 {
		return false, err
	}
	type end struct {
		node, other uint32
		wedge       int
	}
	var ends []end
	for i, w := range sampler.wedges {
		ends = append(ends, end{w.a, w.b, 2 * i}, end{w.b, w.a, 2*i + 1})
	}
	slices.SortFunc(ends, func(x, y end) int { return cmp.Compare(x.node, y.node) })
	closed := len(ends) // the cell after the degrees of the ends
	err = e.Tally(g, engine.Needs{Cells: closed + 1}, func(sums engine.Sums) func(*engine.Span) {
		return func(s *engine.Span) {
			at, _ := slices.BinarySearchFunc(ends, s.First, func(x end, first uint32) int { return cmp.Compare(x.node, first) })
			for ; at < len(ends) && int(ends[at].node-s.First) < s.Len(); at++ {
				i := ends[at].node - s.First
				to := s.To[s.Off[i]:s.Off[i+1]]
				sums.Add(ends[at].wedge, float64(len(to)))
				if _, linked := slices.BinarySearch(to, ends[at].other); linked {
					sums.Add(closed, 0.5)
				}
			}
		}
	}, func(sums engine.Sums) {
		excess := sums.At(closed)
		for i := range sampler.wedges {
			excess -= o.closedByChance((sums.At(2*i) - 1) * (sums.At(2*i+1) - 1) / g.Arcs)
		}
		closes = excess > share*float64(len(sampler.wedges))
	})
	return closes, err
}

// closedByChance returns the chance that a wedge is closed if the configuration model expects x links between its ends:
// 1 − e^−x. On a large graph the answer alone rules out noise, so there it is the upper bound min(1, x), which a dense
// random graph reaches.
func (o *Optimiser) closedByChance(x float64) float64 {
	if o.Volume >= Small {
		return min(1, x)
	}
	return 1 - special.Exp(-x)
}
