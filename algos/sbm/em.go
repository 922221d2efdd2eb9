package sbm

// This file has the passes of EM, and the statistics that follow them.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/vec"
)

// A mode says what a pass changes. Those before tallying score blocks, and so need the M-step and the field.
type mode int

const (
	updating  mode = iota
	arriving       // only the nodes that are not placed
	tallying       // nothing
	measuring      // θ, in new rows
)

// An em runs passes of EM with one set of blocks. It is the part that the kernels of the search and of the fit share.
type em struct {
	*fit
	t    tables
	at   layout
	pass func() (engine.Sums, error)
	mode mode
	step float32 // of SAEM's mean
	// The terms of a field.
	costs  []uint32
	totals []float32
}

// withEM calls use with the passes of a kernel over some rows, for the present blocks.
func withEM[R any](f *fit, rows *engine.Rows[R], kernel func(*em) engine.Kernel[R], use func(*em) error) (err error) {
	k := f.stats.k
	m := &em{fit: f, t: layTables(k, f.sides, len(f.Columns)), at: f.layout(k), costs: make([]uint32, k), totals: make([]float32, k)}
	m.t.values, err = engine.NewTable[float32](f.engine, m.t.size(), tableMemory)
	if err != nil {
		return err
	}
	defer engine.FreeTable(f.engine, m.t.values)
	pass, err := engine.NewRowPass(rows, f.Graph, kernel(m))
	if err != nil {
		return err
	}
	defer pass.Close()
	m.pass = pass.Run
	return use(m)
}

// needsOf returns the memory of a pass. Its last cell counts the nodes that moved. An updater has at most 16 words for
// each block, and a term for each attribute.
func needsOf(t *tables, at layout) engine.Needs {
	return engine.Needs{Cells: at.totals + 1, Totals: at.end - at.totals, BytesPerThread: 64*t.width + 8*int(t.bias)}
}

// Needs implements engine.Kernel.
func (m *em) Needs() engine.Needs { return needsOf(&m.t, m.at) }

// Totals implements engine.Totalled.
func (m *em) Totals() engine.Sums { return m.stats.totals }

// EndWave implements engine.Totalled. It sets the field h_k = Σ_l C_kl U_l, through which all non-links enter, as in
// belief propagation (Decelle, Krzakala, Moore and Zdeborová 2011). The field must follow every wave: one that is a pass
// old lets nodes flock into one block.
func (m *em) EndWave() {
	if m.mode >= tallying {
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

// measure gives new rows their θ, and so sets the totals.
func (m *em) measure() error {
	clear(m.stats.totals)
	_, err := m.once(measuring, 1)
	return err
}

// once makes an M-step and a pass, and returns the share of nodes that moved.
func (m *em) once(mode mode, step float64) (moved float64, err error) {
	m.mode = mode
	m.step = float32(step)
	if mode < tallying {
		m.maximise(&m.t)
		m.EndWave()
	}
	sums, err := m.pass()
	if err != nil || mode == arriving || mode == measuring {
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
