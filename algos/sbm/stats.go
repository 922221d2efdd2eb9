package sbm

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/vec"
)

const tableMemory = "the block tables"

// stats are the sufficient statistics. The cells of a pass's sums are those of stepped, in the same order.
type stats struct {
	k          int
	all        []float64
	stepped    []float64   // what follows, up to totals
	links      []float64   // E_kl = Σ_ij A_ij τ_ik τ_jl; when undirected it is symmetric, and E_kk counts each edge twice
	sizes      []float64   // n_k = Σ_i τ_ik
	attributes []float64   // F_ak = Σ_i x_ia τ_ik
	selves     []float64   // Q_kl = Σ_i τ_ik τ_il, for bernoulli only
	totals     engine.Sums // U_k = Σ_i θ_i τ_ik, out and then in; these follow every wave
}

func (g *graph) cellsOf(k int) int {
	if g.link == bernoulli {
		return k * (2*k + 1 + len(g.columns))
	}
	return k * (k + 1 + len(g.columns))
}

// TableBytes returns the memory of the tables for k blocks, and about the cells of a pass's sums.
func TableBytes(k, attributes int, directed bool) (bytes int64, cells int) {
	sides := 1
	if directed {
		sides = 2
	}
	cells = k * (k + 1 + attributes)
	return int64(8*cells + 4*vec.Padded(k)*(2*sides*k+attributes+3)), cells
}

// allocate makes room for the statistics of k blocks, and for the rows.
func (f *fit) allocate(k int) (err error) {
	if err := f.newStats(k); err != nil || f.rows != nil {
		return err
	}
	f.rows, err = engine.NewRows[row](f.engine, f.Nodes, nil)
	return err
}

func (f *fit) newStats(k int) error {
	f.stats.release(f.engine)
	f.stats = nil
	all, err := engine.NewTable[float64](f.engine, f.cellsOf(k)+2*k, tableMemory)
	if err != nil {
		return err
	}
	s := &stats{k: k, all: all, stepped: all[:f.cellsOf(k)], totals: flat.Cast[int64](all[f.cellsOf(k):])}
	s.links, s.sizes = all[:k*k], all[k*k:][:k]
	s.attributes, s.selves = all[k*k+k:][:k*len(f.columns)], s.stepped[k*k+k+k*len(f.columns):]
	f.stats = s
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
			out[k], in[l] = out[k]+e, in[l]+e
		}
	}
	return out, in
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// relabel changes the label of every node that has one.
func (f *fit) relabel(to func(node int, label uint16) uint16) {
	for node, label := range f.labels {
		if label != none {
			f.labels[node] = to(node, label)
		}
	}
}

// oneBlock labels every node 0, except those that say nothing: under dc, the ones without links or attributes.
func (f *fit) oneBlock() error {
	labels, err := engine.Measure(f.engine, f.Graph, "the labels of the blocks", func(_ uint32, l *engine.List) uint16 {
		if f.link == degreeCorrected && len(l.To)+len(attributesOf(l)) == 0 {
			return none
		}
		return 0
	})
	defer labels.Close()
	for node, label := range labels.All() {
		f.labels[node] = label
	}
	return err
}

// count tallies the exact statistics of the labels. With compact it first drops the empty blocks.
func (f *fit) count(compact bool) error {
	k := 0
	if compact {
		var numbers [2*MostBlocks + 1]uint16
		f.relabel(func(_ int, label uint16) uint16 {
			if numbers[label] == 0 {
				k++
				numbers[label] = uint16(k)
			}
			return numbers[label] - 1
		})
	} else {
		k = f.stats.k
	}
	if err := f.newStats(k); err != nil {
		return err
	}
	needs := engine.Needs{Cells: k * (k + 1 + len(f.columns))}
	return f.engine.Tally(f.Graph, needs, f.counter, func(sums engine.Sums) {
		s := f.stats
		for cell := range sums {
			s.stepped[cell] = sums.At(cell)
		}
		for block := 0; block < k && f.link == bernoulli; block++ {
			s.selves[block*k+block] = s.sizes[block]
		}
	})
}

func (f *fit) counter(sums engine.Sums) func(*engine.Span) {
	var l engine.List
	k, labels := f.stats.k, f.labels
	return func(s *engine.Span) {
		for i := range s.Len() {
			own := int(labels[s.First+uint32(i)])
			if own == none {
				continue
			}
			s.At(i, &l)
			to, weights := f.side(&l, 0)
			for x, j := range to {
				if other := int(labels[j]); other != none {
					sums.Add(own*k+other, float64(index.WeightAt(weights, x)))
				}
			}
			sums.Add(k*k+own, 1)
			for _, a := range attributesOf(&l) {
				sums.Add(k*k+k+int(a)*k+own, 1)
			}
		}
	}
}
