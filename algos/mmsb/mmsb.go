// Package mmsb fits the edge models a-MMSB, AMP and aHDPR in their sparse form. Where links are rare all three are
// one Poisson model,
//
//	y_ij ~ Poisson(w_i w_j (ε + Σ_k π_ik π_jk β_k)),
//
// and they differ only in the popularities w, in the price of a membership, and in pruning.
package mmsb

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
)

// A Variant is one of the three models.
type Variant int

// The variants.
const (
	AMMSB Variant = iota // w = 1
	AMP                  // w is learned
	AHDPR                // w = 1, with stick-breaking prices and pruning
)

const (
	usualPasses = 30
	// A fit has converged when at most this share of the link ends changes community in a pass. Each pass about halves
	// the change. On a large graph the last halving does not show in the result, so twice the share will do.
	settled = 0.01
)

// The memory of a fit.
var (
	RowBytes          = flat.Size[row]()
	BytesPerCommunity = 2*8*perCommunity + flat.Size[rate]() + 4
)

// An entry says that community k explains n of a node's links.
type entry struct {
	k uint32
	n float32
}

// A row is a node's popularity and its entries, largest first, with n = 0 in the unused ones.
type row struct {
	popularity float32
	total      float32 // Σ n
	likelihood float32 // its part of Σ y ln r, as of its last update
	length     uint16
	unrest     uint16
	entries    [membership.Slots]entry
}

func (r *row) used() []entry { return r.entries[:r.length] }

// A brief has one of these bits above the row's first community.
const (
	briefShifted   = engine.Whole >> 1
	briefCommunity = briefShifted - 1
)

// brief names the community of a row that has only one, which is all that its message says.
func (r *row) brief() uint32 {
	brief := uint32(r.unrest/shifted) * briefShifted
	if k := r.entries[0].k; r.length <= 1 && k <= briefCommunity {
		return brief | k
	}
	return brief | engine.Whole
}

// What a row's last update did to it, and so who has reason to be updated again.
const (
	calm    = iota
	stirred // its popularity moved: the node itself
	shifted // its memberships moved: its neighbours too
)

// state is what a checkpoint holds beside the rows and the communities.
type state struct {
	K               int
	Weak, Converged bool
	Volume          float64 // 2M
	Background      float64 // ε
	Trace           []membership.Pass
}

type fit struct {
	state
	variant Variant
	threads int
	step    float64 // ρ
	totals  engine.Sums
	rates   []rate
}

// Fit fits one variant.
func Fit(p *model.Problem, v Variant) (*model.Result, error) {
	g, err := p.Links.Undirected()
	if err != nil {
		return nil, err
	}
	f := &fit{variant: v, threads: p.Engine.Space.Threads}
	rows, err := f.begin(p, g)
	if err == nil {
		err = f.run(p, g, rows)
	}
	if err != nil {
		return nil, err
	}
	result := &model.Result{
		K: f.K, Converged: f.Converged, Weak: f.Weak, Trace: f.Trace, Rows: model.RowsOf(rows, f.convert(p.Threshold)),
		Form: membership.FormRate, Background: f.Background,
		Strength: func(k uint32) float32 { return max(0, f.rates[k].strength) },
	}
	if v == AMP {
		result.Form = membership.FormOdds
	}
	return result, nil
}

func (f *fit) allocate(e *engine.Engine, nodes uint32) (rows *engine.Rows[row], err error) {
	const what = "the communities that the start found"
	if f.totals, err = arena.Alloc[int64](e.Space.Arena, f.cells(), what); err != nil {
		return nil, err
	}
	if f.rates, err = arena.Alloc[rate](e.Space.Arena, f.K, what); err != nil {
		return nil, err
	}
	return engine.NewRows(e, nodes, (*row).brief)
}

func (f *fit) run(p *model.Problem, g *engine.Graph, rows *engine.Rows[row]) error {
	e := p.Engine
	pass, err := engine.NewPass(rows, g, f)
	if err != nil {
		return err
	}
	defer pass.Close()
	enough := settled * float64(1+flat.Count(f.Volume >= start.Small))
	for n := len(f.Trace) + 1; n <= p.PassesOr(usualPasses) && !f.Converged; n++ {
		e.Stage, f.step = model.PassName(n), 1/math.Sqrt(float64(max(1, n-3)))
		sums, err := pass.Run()
		if err != nil {
			return err
		}
		change := sums.At(cellChange) / f.Volume
		f.Trace = append(f.Trace, membership.Pass{Pass: n, Objective: f.score(), Change: change})
		if f.Converged = change <= enough; f.variant == AHDPR && n > 1 && f.prune() {
			f.Converged = false
		}
		if err := e.Save("fit", f.state, engine.Array(f.totals), engine.Array(f.rates), rows); err != nil {
			return err
		}
	}
	return nil
}

// convert returns the function that turns a row into memberships π_ik = n_ik/n_i and a cover.
//
// A node belongs to its first community, and to each other that has a third as many of its links and enough to be no
// accident. That is 2.5 links in a sparse community. In a dense one links come in bunches, as one paper links an author
// to all the others at once, so the bar rises with the density E_k/(U_k(U_k − 1)). A threshold on π replaces the rule.
func (f *fit) convert(threshold float64) func(*row, *membership.Row) {
	const bunching = 3
	bars := f.rates // whose loads are no longer needed
	for k := range bars {
		size := f.of(k, members)
		bars[k].load = float32(2.5 + bunching*min(1, f.of(k, ends)/max(1, size*(size-1))))
	}
	return func(from *row, to *membership.Row) {
		to.Links, to.Out, to.In, to.Cover = from.total, from.popularity, from.popularity, 1
		for i, e := range from.used() {
			to.Slots[i], to.Len = membership.Entry{Community: e.k, Weight: e.n / from.total}, i+1
			if threshold == 0 && e.n >= bars[e.k].load && 3*e.n >= from.entries[0].n || threshold > 0 && float64(to.Slots[i].Weight) >= threshold {
				to.Cover |= 1 << i
			}
		}
	}
}
