package summary

// This file counts the links inside the core of each community and between the cores, on every level. It contracts the
// nodes that have one path, and then that small graph once for each level.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// A balance has the link ends of some nodes that lead to each other, and all of them.
type balance struct{ inside, volume float64 }

func tagBalance(_ uint32, m engine.Members, tag []uint32) []uint32 {
	return append(tag, flat.Words(&balance{m.Inside, m.Volume})...)
}

func balanceOf(_ uint32, l *engine.List) (b balance) {
	copy(flat.Words(&b), l.Tag)
	return b
}

// countLinks sets each community's links and totals, and each level's modularity, on the whole graph.
func (d *describer) countLinks(whole *engine.Graph) error {
	if err := d.takeCensus(whole); err != nil {
		return err
	}
	d.draft.State.Volume = whole.Volume
	if !whole.Weighted {
		return d.eachLevel(whole, true, func(level int, g *engine.Graph, cores []balance) error {
			d.weighCores(level, cores)
			return d.countCores(level, g, cores)
		})
	}
	if err := d.eachLevel(whole, true, d.countCores); err != nil {
		return err
	}
	return d.eachLevel(whole, false, func(level int, _ *engine.Graph, cores []balance) error {
		d.weighCores(level, cores)
		return nil
	})
}

func (d *describer) weighCores(level int, cores []balance) {
	l, state := &d.draft.Levels[level], &d.draft.State
	var inside, squares float64
	for k, b := range cores {
		c := &l.Communities[k]
		c.Volume += float32(b.volume)
		c.Inside += float32(b.inside)
		c.CoreVolume = float32(b.volume)
		inside += b.inside
		squares += b.volume * b.volume
	}
	state.Inside = append(state.Inside, inside)
	state.Squares = append(state.Squares, squares)
	l.Modularity = new(state.Modularity(level))
}

// countCores takes the graph of a level in which every link has counted 1.
func (d *describer) countCores(level int, g *engine.Graph, cores []balance) error {
	communities := d.draft.Levels[level].Communities
	for k, b := range cores {
		communities[k].Links = (communities[k].Links + int64(b.inside)) / 2
	}
	return d.Engine.Collect(g, engine.Needs{BytesPerEntry: 12}, func() func(*engine.Span, []uint32) []uint32 {
		var (
			l       engine.List
			encoder membership.BetweenEncoder
		)
		return func(s *engine.Span, out []uint32) []uint32 {
			for i := range s.Len() {
				s.At(i, &l)
				out = encoder.Append(out, s.First+uint32(i), l.To, l.Weight, uint32(len(communities)))
			}
			return out
		}
	}, func(_ uint32, out []uint32) error { return d.draft.Between.Add(communities, out) })
}

// eachLevel passes the graph of each level, and the balance of each core. Nodes without a community are one more node of
// that graph.
func (d *describer) eachLevel(whole *engine.Graph, counting bool, each func(level int, g *engine.Graph, cores []balance) error) error {
	e, paths := d.Engine, uint32(d.paths())
	d.labels.Update(func(_, place uint32) uint32 { return min(place, paths) })
	byPath, err := e.Contract(whole, engine.Contraction{Labels: d.labels, Count: int(paths) + 1, Counting: counting, Tag: tagBalance})
	d.labels.Update(func(_, place uint32) uint32 { return place | multilevel.None*uint32(flat.Count(place == paths)) })
	if err != nil {
		return err
	}
	defer byPath.Close()
	own, err := engine.Measure(e, byPath.Outline(), summaryMemory, balanceOf)
	if err != nil {
		return err
	}
	defer own.Close()
	for level := 0; err == nil && level < len(d.draft.Levels); level++ {
		err = d.contractLevel(level, byPath, own, each)
	}
	return err
}

func (d *describer) contractLevel(level int, byPath *engine.Graph, own engine.Array[balance], each func(int, *engine.Graph, []balance) error) error {
	e, groups := d.Engine, d.draft.Levels[level].Numbers
	labels, err := multilevel.NewLabels(e, byPath.Nodes, func(place uint32) (uint32, error) {
		if int(place) == d.paths() {
			return uint32(groups), nil
		}
		return d.pathOf(place)[level], nil
	})
	if err != nil {
		return err
	}
	defer labels.Close()
	g, err := e.Contract(byPath, engine.Contraction{Labels: labels, Count: groups + 1, Tag: tagBalance})
	if err != nil {
		return err
	}
	defer g.Close()
	between, err := engine.Measure(e, g.Outline(), summaryMemory, balanceOf) // of the links between paths
	if err != nil {
		return err
	}
	defer between.Close()
	cores, err := engine.NewTable[balance](e, groups+1, summaryMemory)
	if err != nil {
		return err
	}
	defer engine.FreeTable(e, cores)
	for group, b := range between.All() {
		cores[group] = b
	}
	for place, b := range own.All() {
		core := &cores[labels.At(place)]
		core.inside += b.inside
		core.volume += b.inside
	}
	return each(level, g, cores[:groups])
}
