package sbm

// This file has the sufficient statistics, and their counting from labels.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
)

const tableMemory = "the block tables"

// stats are the sufficient statistics. The cells of a pass's sums are those of stepped, in the same order.
type stats struct {
	k          int
	all        []float64
	stepped    []float64   // the next four together, which EM steps once a pass
	links      []float64   // E_kl = Σ_ij A_ij τ_ik τ_jl; when undirected it is symmetric, and E_kk counts each edge twice
	sizes      []float64   // n_k = Σ_i τ_ik
	attributes []float64   // F_ak = Σ_i x_ia τ_ik
	selves     []float64   // Q_kl = Σ_i τ_ik τ_il, for bernoulli only
	totals     engine.Sums // U_k = Σ_i θ_i τ_ik, out and then in; these follow every wave
}

// A layout says where each statistic begins among the cells, after the links.
type layout struct{ sizes, attributes, selves, totals, end int }

func layoutOf(k, attributes int, law law) (at layout) {
	at.sizes = k * k
	at.attributes = at.sizes + k
	at.selves = at.attributes + attributes*k
	at.totals = at.selves
	if law == bernoulli {
		at.totals += k * k
	}
	at.end = at.totals + 2*k
	return at
}

func (g *graph) layout(k int) layout { return layoutOf(k, len(g.Columns), g.law) }

// newStats replaces the statistics by zero ones for k blocks.
func (f *fit) newStats(k int) error {
	f.stats.release(f.engine)
	f.stats = nil
	at := f.layout(k)
	all, err := engine.NewTable[float64](f.engine, at.end, tableMemory)
	if err != nil {
		return err
	}
	f.stats = &stats{
		k:          k,
		all:        all,
		stepped:    all[:at.totals],
		links:      all[:at.sizes],
		sizes:      all[at.sizes:at.attributes],
		attributes: all[at.attributes:at.selves],
		selves:     all[at.selves:at.totals],
		totals:     flat.Cast[int64](all[at.totals:]),
	}
	return nil
}

func (s *stats) release(e *engine.Engine) {
	if s != nil {
		engine.FreeTable(e, s.all)
	}
}

// margins returns T_k^out = Σ_l E_kl and T_l^in = Σ_k E_kl.
func (s *stats) margins() (out, in []float64) {
	out, in = make([]float64, s.k), make([]float64, s.k)
	for k := range out {
		for l, e := range s.links[k*s.k:][:s.k] {
			out[k] += e
			in[l] += e
		}
	}
	return out, in
}

// count tallies the statistics of labels below k, and drops the empty blocks. The description length and the merges need
// these whole numbers, and not the expectations that EM leaves.
func (f *fit) count(k int) error {
	if err := f.countBlocks(k); err != nil {
		return err
	}
	numbers, filled := renumber(k, func(block int) bool { return f.stats.sizes[block] > 0 })
	if filled == k {
		return nil
	}
	f.relabel(func(_ uint32, label uint16) uint16 { return numbers[label] })
	return f.countBlocks(filled)
}

// countBlocks does the same, and keeps the empty blocks.
func (f *fit) countBlocks(k int) error {
	if err := f.newStats(k); err != nil {
		return err
	}
	return f.engine.Tally(f.Graph, engine.Needs{Cells: f.layout(k).selves}, f.counter, func(sums engine.Sums) {
		s := f.stats
		for cell := range sums {
			s.stepped[cell] = sums.At(cell)
		}
		if f.law == bernoulli {
			for block, size := range s.sizes {
				s.selves[block*k+block] = size
			}
		}
	})
}

// counter returns one thread's part of countBlocks.
func (f *fit) counter(sums engine.Sums) func(*engine.Span) {
	var l engine.List
	return func(s *engine.Span) {
		k := f.stats.k
		at := f.layout(k)
		labels := f.labels
		for i := range s.Len() {
			own := int(labels.At(s.First + uint32(i)))
			if own == none {
				continue
			}
			s.At(i, &l)
			var out engine.List
			out.To, out.Weight = f.Side(&l, 0)
			for x, j := range out.To {
				if other := int(labels.At(j)); other != none {
					sums.Add(own*k+other, float64(out.WeightAt(x)))
				}
			}
			sums.Add(at.sizes+own, float64(flat.Count(s.Part == 0))) // a hub counts once, with its first part
			for _, a := range model.AttributesOf(&l) {
				sums.Add(at.attributes+int(a)*k+own, 1)
			}
		}
	}
}
