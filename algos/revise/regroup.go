package revise

// This file places the new nodes, and groups anew the members of the communities that have changed much.

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/index/membership"
)

// regroup does on the nodes concerned what a warm start does on the whole graph.
func (r *reviser) regroup() {
	for _, n := range r.sortedNodes(func(n *node) bool { return n.now.Degree == 0 && n.now.Len > 0 }) {
		r.setRow(n, membership.Row{Out: n.now.Out, In: n.now.In})
	}
	r.adoptAll(start.AdoptShare)
	open := roaring.New()
	for _, n := range r.sortedNodes(isUnplaced) {
		open.Add(n.number)
	}
	var reopened []uint32
	for _, place := range r.places(0) {
		if _, k := place.Split(); r.communities[place].Drift >= model.ReopenDrift && !r.Earlier.IsCapped(0) {
			reopened = append(reopened, k)
			r.check(r.Earlier.EachPartner(0, k, func(partner uint32) { reopened = append(reopened, partner) }))
		}
	}
	for _, k := range reopened {
		r.community(0, k).Drift = 0
		r.addCore(open, k)
	}
	if !open.IsEmpty() && r.err == nil {
		r.check(r.search(open.ToArray()))
		r.adoptAll(0)
	}
}

// isUnplaced reports whether a node has links and no community.
func isUnplaced(n *node) bool { return n.now.Len == 0 && n.now.Degree > 0 }

func (r *reviser) addCore(to *roaring.Bitmap, k uint32) {
	for member := range roaring.Values(r.membersOf(k)) {
		if r.node(member).label() == k {
			to.Add(member)
		}
	}
}

// adoptAll lets the nodes without a community join their neighbours, until none does.
func (r *reviser) adoptAll(share float64) {
	for unplaced, left := r.sortedNodes(isUnplaced), 0; len(unplaced) != left; {
		left = len(unplaced)
		unplaced = slices.DeleteFunc(unplaced, func(n *node) bool { return r.adopt(n, share) })
	}
}

// adopt gives a node the label that most of its links lead to, if at least a share of them leads to any.
func (r *reviser) adopt(n *node, share float64) bool {
	votes := map[uint32]float64{}
	best, all := none, 0.0
	for i, j := range r.neighbours(n) {
		label := r.node(j).label()
		votes[label] += float64(r.worth(n, i))
		all += float64(r.worth(n, i))
		if label != none && (best == none || votes[label] > votes[best]) {
			best = label
		}
	}
	if best == none || all-votes[none] < share*all {
		return false
	}
	r.place(n, best, votes[best])
	return true
}

// place gives a node one community, to which its links have so much worth.
func (r *reviser) place(n *node, k uint32, inside float64) {
	row := membership.Row{Len: 1, Cover: 1, Links: float32(inside), Out: n.now.Out, In: n.now.In}
	row.Slots[0] = membership.Entry{Community: k, Weight: 1}
	if n.was.Len == 0 {
		row.Out = r.variant.FirstPopularity(float64(n.now.Degree), r.State.Volume/float64(r.Links.Nodes()))
		row.In = row.Out
	}
	r.setRow(n, row)
	n.stirred = int(n.now.Degree)
}

// search runs the start on the links between some nodes, which rise, and moves those that it puts elsewhere.
func (r *reviser) search(open []uint32) error {
	g, volume, err := r.subgraph(open)
	if err != nil {
		return err
	}
	defer g.Close()
	was, err := multilevel.NewLabels(r.Engine, g.Nodes, func(i uint32) (uint32, error) { return r.node(open[i]).label(), nil })
	if err != nil {
		return err
	}
	defer was.Close()
	found, err := start.Regroup(r.Engine, g, volume, was, r.Hierarchy[0].Numbers)
	if err != nil {
		return err
	}
	defer found.Labels.Close()
	links, err := multilevel.LinksInside(r.Engine, g, found.Labels)
	if err != nil {
		return err
	}
	defer links.Close()
	for r.Hierarchy[0].Numbers < found.K {
		r.addCommunity(0)
	}
	for i, label := range found.Labels.All() {
		if label != none && label != was.At(i) {
			r.place(r.node(open[i]), label, float64(links.At(i)))
		}
	}
	for _, number := range open {
		r.node(number).stirred = int(r.node(number).now.Degree)
	}
	return nil
}

// subgraph returns the graph of the links between some nodes, which it numbers by their places, and the worth of
// all their link ends.
func (r *reviser) subgraph(nodes []uint32) (g *engine.Graph, volume float64, err error) {
	w := r.Engine.NewGraphWriter(uint32(len(nodes)))
	var list engine.List
	for i, number := range nodes {
		n := r.node(number)
		list.To, list.Weight = list.To[:0], list.Weight[:0]
		for link, j := range r.neighbours(n) {
			volume += float64(r.worth(n, link))
			at, among := slices.BinarySearch(nodes, j)
			if !among {
				continue
			}
			list.To = append(list.To, uint32(at))
			if r.State.Worths != nil {
				list.Weight = append(list.Weight, r.worth(n, link))
			}
		}
		if !r.check(w.Add(uint32(i), &list)) {
			return nil, 0, r.err
		}
	}
	g, err = w.Finish()
	return g, volume, err
}
