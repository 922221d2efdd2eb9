package paths

// This file walks out from one node, to all that lie within two or three steps.

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/internal/ranking"
)

// On a large graph a step looks up the degrees of so many nodes, and then reads so many lists with so many entries in
// all. Each look-up and each list may cost a page, and together they take some 15 ms.
const (
	mostWeighed = 384
	mostLists   = 192
	mostArcs    = 1 << 15
)

// A tally is what has reached one node, in fixed point.
type tally struct {
	node          uint32
	shared        uint32 // the paths of two steps
	first         uint32 // what passes through the node as a neighbour of the source, if its list was read
	forward, back bool
	two           uint64
	three         uint64
}

// A Walk has the counts from one node to those near it.
type Walk struct {
	source  uint32
	exact   bool
	places  map[uint32]int32
	tallies []tally
}

func (w *Walk) tally(node uint32) *tally {
	place, ok := w.places[node]
	if !ok {
		place = int32(len(w.tallies))
		w.places[node] = place
		w.tallies = append(w.tallies, tally{node: node})
	}
	return &w.tallies[place]
}

func (t *tally) counts() Counts {
	return Counts{Two: float64(t.two) / one, Three: float64(t.three) / (one * one), Forward: t.forward, Back: t.back}
}

// To returns the counts to any node but the source.
func (w *Walk) To(node uint32) Counts {
	if place, ok := w.places[node]; ok {
		return w.tallies[place].counts()
	}
	return Counts{}
}

// Shared returns the number of neighbours that a node shares with the source, without the hubs.
func (w *Walk) Shared(node uint32) int {
	if place, ok := w.places[node]; ok {
		return int(w.tallies[place].shared)
	}
	return 0
}

// Best returns the nodes that the walk has reached and whose score is positive. Unless the walk is exact, it returns
// only so many of them, with the highest scores.
func (w *Walk) Best(most int, score func(node uint32, counts Counts, shared int) float64) *roaring.Bitmap {
	var nodes []uint32
	top := ranking.NewTop(most)
	for i := range w.tallies {
		t := &w.tallies[i]
		switch v := score(t.node, t.counts(), int(t.shared)); {
		case v <= 0 || t.node == w.source:
		case w.exact:
			nodes = append(nodes, t.node)
		default:
			top.Add(t.node, v)
		}
	}
	for _, item := range top.Items() {
		nodes = append(nodes, item.Node)
	}
	slices.Sort(nodes)
	return roaring.BitmapOf(nodes...)
}

// A stop is a node that a walk goes through.
type stop struct {
	node    uint32
	arrived uint64 // in fixed point
	degree  int
}

// From walks two steps from a node.
func (c *Counter) From(ctx context.Context, source uint32) (*Walk, error) {
	list, err := c.Neighbours(source)
	if err != nil {
		return nil, err
	}
	list, _ = c.thin(list, mostWeighed)
	w := &Walk{source: source, exact: c.Exact, places: map[uint32]int32{}}
	stops := make([]stop, len(list))
	for i, x := range list {
		stops[i] = stop{node: x, arrived: one}
		w.tally(x)
	}
	if err := c.markLinks(w); err != nil {
		return nil, err
	}
	return w, c.step(ctx, stops, func(x stop, onward []uint32) {
		part := share(x.degree)
		w.tally(x.node).first = uint32(part)
		for _, y := range onward {
			t := w.tally(y)
			t.shared++
			t.two += part
		}
	})
}

// markLinks notes which way the source is linked with each of the neighbours that the walk begins with.
func (c *Counter) markLinks(w *Walk) error {
	for i, cursor := range c.cursors {
		rest := w.tallies // which rise, as the parts do
		err := cursor.Parts(w.source, func(to []uint32, _ []float32) bool {
			for ; len(rest) > 0 && len(to) > 0 && rest[0].node <= to[len(to)-1]; rest = rest[1:] {
				t := &rest[0]
				if _, found := slices.BinarySearch(to, t.node); found {
					t.forward = t.forward || i == 0
					t.back = t.back || i == len(c.cursors)-1
				}
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Extend adds the third step to a walk.
func (c *Counter) Extend(ctx context.Context, w *Walk) error {
	most := mostWeighed
	if c.Exact {
		most = max(1, len(w.tallies))
	}
	heaviest := ranking.NewTop(most)
	for _, t := range w.tallies {
		if t.two > 0 && t.node != w.source {
			heaviest.Add(t.node, float64(t.two))
		}
	}
	var stops []stop
	for _, item := range heaviest.Items() {
		stops = append(stops, stop{node: item.Node, arrived: uint64(item.Score)})
	}
	return c.step(ctx, stops, func(y stop, onward []uint32) {
		part := share(y.degree)
		for _, b := range onward {
			t := w.tally(b)
			t.three += (y.arrived - uint64(t.first)) * part // what came to y through b does not return to b
		}
	})
}

func byNode(a, b stop) int { return cmp.Compare(a.node, b.node) }

// step passes the neighbours of each stop that is no hub, as far as they are affordable.
func (c *Counter) step(ctx context.Context, stops []stop, each func(s stop, onward []uint32)) (err error) {
	slices.SortFunc(stops, byNode)
	for i := range stops {
		stops[i].degree, err = c.Degree(stops[i].node)
		if err != nil {
			return err
		}
	}
	stops = slices.DeleteFunc(stops, func(s stop) bool { return share(s.degree) == 0 })
	if !c.Exact {
		stops = affordable(stops)
	}
	for _, s := range stops {
		onward, err := c.read(s.node, s.degree)
		if err != nil {
			return err
		}
		each(s, onward)
	}
	return ctx.Err()
}

// affordable returns the stops whose paths weigh most, within the limits of a step and by rising node.
func affordable(stops []stop) []stop {
	slices.SortStableFunc(stops, func(a, b stop) int { return cmp.Compare(b.arrived*share(b.degree), a.arrived*share(a.degree)) })
	count, arcs := 0, 0
	for count < min(len(stops), mostLists) && arcs < mostArcs {
		arcs += stops[count].degree
		count++
	}
	stops = stops[:count]
	slices.SortFunc(stops, byNode)
	return stops
}
