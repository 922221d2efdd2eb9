package query

// This file answers for a node that came after the fit, from the rows of its neighbours.

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
)

const (
	// mostAsked is the most neighbours that are read in each direction. It bounds the work for a hub.
	mostAsked = 1000
	// leastGuess is the least share that is kept. A smaller one would print as 0.
	leastGuess = 5e-4
	// leastRate keeps a link between two blocks that had none from ruling a block out.
	leastRate = 1e-9
)

// A tally has the weight of some links that ends in each community of level 0.
type tally map[uint32]float64

// Provisional answers for a node of a later graph that the fit lacks, or saw no link of. Its shares are the mean of its
// neighbours', by the weights of the links. Under a block model they are the odds of each block, given those neighbours.
// It counts as a member of the strongest alone.
func Provisional(f *Fit, later *Graph, id string) (Node, error) {
	node, err := later.resolve(id)
	if err != nil {
		return Node{}, err
	}
	var row membership.Row
	shares, err := f.guess(later.graph.AtRandom(), node, &row.Degree)
	if err != nil {
		return Node{}, err
	}
	shares.fill(&row)
	var path membership.Lineage
	if err := f.fit.Lift(&row, &path); err != nil {
		return Node{}, err
	}
	d, err := later.describe(node)
	n := NodeOf(f.fit, d, &row, &path)
	n.Popularity = nil
	n.Provisional = true
	return n, err
}

// guess returns the node's shares, in any scale, and counts its neighbours.
func (f *Fit) guess(g *index.Graph, node uint32, degree *uint32) (tally, error) {
	neighbours, err := index.Degree(g.Links(), node)
	*degree = uint32(neighbours)
	if err != nil {
		return nil, err
	}
	if !f.fit.Directed {
		both, err := f.tallyNeighbours(g, g.Links(), node)
		if err != nil || !f.fit.Blocks {
			return both, err
		}
		return f.finest().weighBlocks(both, nil)
	}
	out, err := f.tallyNeighbours(g, g.Out(), node)
	if err != nil {
		return nil, err
	}
	in, err := f.tallyNeighbours(g, g.In(), node)
	if err != nil {
		return nil, err
	}
	return f.finest().weighBlocks(out, in)
}

// evenlySpaced returns at most mostAsked of a node's neighbours, with the weights of their links.
func evenlySpaced(lists index.Lists, node uint32) (neighbours []uint32, weights []float32, err error) {
	degree, err := index.Degree(lists, node)
	if err != nil {
		return nil, nil, err
	}
	place := 0
	err = index.EachLink(lists, node, func(to uint32, weight float32) error {
		if place%(1+degree/mostAsked) == 0 {
			neighbours = append(neighbours, to)
			weights = append(weights, weight)
		}
		place++
		return nil
	})
	return neighbours, weights, err
}

// tallyNeighbours scales the weights to a mean of 1, so that the tally counts links.
func (f *Fit) tallyNeighbours(g *index.Graph, lists index.Lists, node uint32) (tally, error) {
	neighbours, weights, err := evenlySpaced(lists, node)
	if err != nil {
		return nil, err
	}
	finest := f.fit.AtLevel(0)
	t := tally{}
	var row membership.Row
	var asked, total float64
	for i, neighbour := range neighbours {
		id, err := g.ID(neighbour)
		if err != nil {
			return nil, err
		}
		fitted, found, err := f.graph.Search(id)
		if found {
			err = finest.Row(fitted, &row)
		}
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		weight := float64(weights[i])
		asked++
		total += weight
		for _, e := range row.Entries() {
			t[e.Community] += weight * float64(e.Weight)
		}
	}
	for k := range t {
		t[k] *= asked / total
	}
	return t, nil
}

// weighBlocks returns p(k) ∝ n_k Π_l (r_kl / Σ_m r_km n_m)^out_l (r_lk / Σ_m r_mk n_m)^in_l, where n is the sizes of the
// blocks and r their rates: the chance that links of a node in block k end as these do, whatever its degree.
func (f *Fit) weighBlocks(out, in tally) (tally, error) {
	if len(out)+len(in) == 0 {
		return nil, nil
	}
	sizes := make([]float64, f.fit.Numbers)
	cells := make([][]membership.Cell, len(sizes))
	for k := range sizes {
		c, err := f.fit.Community(uint32(k))
		if err != nil {
			return nil, err
		}
		sizes[k] = float64(c.Primary)
		cells[k], err = f.fit.Cells(uint32(k))
		if err != nil {
			return nil, err
		}
	}
	logs := make([]float64, len(sizes))
	for k := range logs {
		logs[k] = math.Log(sizes[k]) +
			out.logChance(sizes, func(l int) float32 { return cells[k][l].Rate }) +
			in.logChance(sizes, func(l int) float32 { return cells[l][k].Rate })
	}
	odds := tally{}
	best := slices.Max(logs)
	for k, log := range logs {
		odds[uint32(k)] = math.Exp(log - best)
	}
	return odds, nil
}

// logChance returns Σ_l t_l ln(r_l / Σ_m r_m n_m).
func (t tally) logChance(sizes []float64, rate func(l int) float32) (sum float64) {
	var expected, links float64
	for l, size := range sizes {
		r := float64(rate(l)) + leastRate
		expected += r * size
		if weight := t[uint32(l)]; weight > 0 {
			sum += weight * math.Log(r)
			links += weight
		}
	}
	return sum - links*math.Log(expected)
}

// fill gives a row the largest shares.
func (t tally) fill(row *membership.Row) {
	strongest := slices.SortedFunc(maps.Keys(t), func(a, b uint32) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
	total := 0.0
	for row.Len < min(len(strongest), membership.Slots) && t[strongest[row.Len]] > leastGuess*total {
		total += t[strongest[row.Len]]
		row.Len++
	}
	for slot, k := range strongest[:row.Len] {
		row.Slots[slot] = membership.Entry{Community: k, Weight: float32(t[k] / total)}
	}
	row.Cover = 1
}
