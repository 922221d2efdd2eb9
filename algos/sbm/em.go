package sbm

// This file has the passes of EM, and the statistics that follow them.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/vec"
)

// A mode says which rows a pass changes.
type mode int

const (
	updating mode = iota
	arriving      // only those of nodes that have none
	tallying      // none
)

// settled is the share of nodes that may still change their first block in a converged run. A few always do.
const settled = 0.001

// An em runs passes of EM with one set of blocks, and is their kernel.
type em struct {
	*fit
	t    tables
	at   layout
	pass *engine.RowPass[row]
	mode mode
	step float32 // of SAEM's mean
	// The terms of a field.
	costs  []uint32
	totals []float32
}

// withEM calls use with a kernel for the present blocks.
func (f *fit) withEM(use func(*em) error) (err error) {
	k := f.stats.k
	m := &em{fit: f, t: layTables(k, f.sides, len(f.Columns)), at: f.layout(k), costs: make([]uint32, k), totals: make([]float32, k)}
	m.t.values, err = engine.NewTable[float32](f.engine, m.t.size(), tableMemory)
	if err != nil {
		return err
	}
	defer engine.FreeTable(f.engine, m.t.values)
	m.pass, err = engine.NewRowPass(f.rows, f.Graph, m)
	if err != nil {
		return err
	}
	defer m.pass.Close()
	return use(m)
}

// addTo adds θτ to the totals U, or with sign −1 takes it out.
func (r *row) addTo(totals engine.Sums, sign int64) {
	for _, e := range r.now.used() {
		totals.AddTimes(int(e.block), float64(e.share())*float64(r.theta[0]), sign)
		totals.AddTimes(len(totals)/2+int(e.block), float64(e.share())*float64(r.theta[1]), sign)
	}
}

// Totals implements engine.Totalled.
func (m *em) Totals() engine.Sums { return m.stats.totals }

// Count implements engine.Totalled.
func (m *em) Count(totals engine.Sums, r *row, sign int64) { r.addTo(totals, sign) }

// EndWave implements engine.Totalled. It sets the field h_k = Σ_l C_kl U_l, through which all non-links enter, as in
// belief propagation (Decelle, Krzakala, Moore and Zdeborová 2011). The field must follow every wave: one that is a pass
// old lets nodes flock into one block.
func (m *em) EndWave() {
	if m.mode == tallying {
		return
	}
	t := &m.t
	for side := range m.sides {
		opposite := m.sides - 1 - side
		for l := range t.k {
			m.costs[l] = t.costs + uint32(side*t.k+l)
			m.totals[l] = float32(m.stats.totals.At(opposite*t.k + l))
		}
		field := t.vector(t.fields + uint32(side))
		clear(field)
		vec.Fast.AddRows(field, t.values, m.costs, m.totals)
	}
}

// once makes an M-step and a pass, and returns the share of nodes that moved.
func (m *em) once(mode mode, step float64) (moved float64, err error) {
	m.mode = mode
	m.step = float32(step)
	if mode != tallying {
		m.maximise(&m.t)
		m.EndWave()
	}
	sums, err := m.pass.Run()
	if err != nil || mode == arriving {
		return 0, err
	}
	m.stepTowards(sums, step)
	return sums.At(m.at.totals) / float64(m.Nodes), nil
}

// stepTowards sets stats ← (1 − ρ) stats + ρ sums. It comes once a pass: stepping after each wave gives worse fits.
func (m *em) stepTowards(sums engine.Sums, step float64) {
	s := m.stats
	k := s.k
	for from := range k { // each end has counted the link, one before the other moved
		for to := range k {
			other := from*k + to
			if !m.Directed {
				other = to*k + from
			}
			e := (sums.At(from*k+to) + sums.At(other)) / float64(2*m.sides)
			s.links[from*k+to] += step * (e - s.links[from*k+to])
		}
	}
	for cell := len(s.links); cell < len(s.stepped); cell++ {
		s.stepped[cell] += step * (sums.At(cell) - s.stepped[cell])
	}
}

// run makes the passes from first up to limit, until one after the first moves next to nobody. SAEM averages over
// the second half. After, if it is not nil, is called after each pass.
func (f *fit) run(first, limit int, converged bool, after func(moved float64, converged bool) error) error {
	return f.withEM(func(m *em) error {
		for pass := first; pass < limit && !converged; pass++ {
			step := 1.0
			if f.algorithm == SAEM && pass > limit/2 {
				step = 1 / float64(pass-limit/2+1)
			}
			moved, err := m.once(updating, step)
			converged = pass > 0 && moved < settled
			if err == nil && after != nil {
				err = after(moved, converged)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// settle improves counted labels by a few passes, counts them again, and returns their description length.
func (f *fit) settle() (float64, error) {
	err := f.harden()
	if err == nil {
		err = f.run(0, settlePasses, false, nil)
	}
	if err == nil {
		err = f.readLabels()
	}
	if err == nil {
		err = f.count()
	}
	if err != nil {
		return 0, err
	}
	return f.length(), nil
}
