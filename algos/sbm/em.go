package sbm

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

// settled is the share of nodes that may still change their first block in a converged run.
const settled = 0.001

// An em is the kernel of passes with one set of blocks.
type em struct {
	*fit
	t      tables
	pass   *engine.RowPass[row]
	mode   mode
	step   float32 // of SAEM's mean
	rowsOf []uint32
	scales []float32
}

// withEM calls use with a kernel for the present blocks.
func (f *fit) withEM(use func(*em) error) (err error) {
	t, rows := f.layTables()
	if t.values, err = engine.NewTable[float32](f.engine, rows*t.width, tableMemory); err != nil {
		return err
	}
	defer engine.FreeTable(f.engine, t.values)
	m := &em{fit: f, t: t, rowsOf: make([]uint32, t.k), scales: make([]float32, t.k)}
	if m.pass, err = engine.NewRowPass(f.rows, f.Graph, m); err != nil {
		return err
	}
	defer m.pass.Close()
	return use(m)
}

// Needs implements engine.Kernel. The last cell counts the nodes that moved.
func (m *em) Needs() engine.Needs {
	return engine.Needs{Cells: len(m.stats.stepped) + 1, Totals: 2 * m.t.k, BytesPerThread: 64 * m.t.width, BytesPerEntry: 8}
}

// book adds a row to some totals, or with sign −1 takes it out.
func book(totals engine.Sums, r *row, sign int64) {
	for _, e := range r.now.used() {
		totals.AddTimes(int(e.block), float64(e.share())*float64(r.theta[0]), sign)
		totals.AddTimes(len(totals)/2+int(e.block), float64(e.share())*float64(r.theta[1]), sign)
	}
}

// Totals implements engine.Totalled.
func (m *em) Totals() engine.Sums { return m.stats.totals }

// Count implements engine.Totalled.
func (m *em) Count(totals engine.Sums, r *row, sign int64) { book(totals, r, sign) }

// EndWave sets the field h_k = Σ_l C_kl U_l, through which all non-links enter. It must follow every wave:
// a field that is a pass old lets nodes flock into one block.
func (m *em) EndWave() {
	for side := 0; side < m.sides && m.mode != tallying; side++ {
		for l := range m.t.k {
			m.rowsOf[l], m.scales[l] = m.t.costs+uint32(side*m.t.k+l), float32(m.stats.totals.At((m.sides-1-side)*m.t.k+l))
		}
		field := m.t.row(m.t.fields + uint32(side))
		clear(field)
		vec.Fast.AddRows(field, m.t.values, m.rowsOf, m.scales)
	}
}

// once makes one pass, steps the statistics towards its sums, and returns the share of nodes that moved.
func (m *em) once(mode mode, step float64) (moved float64, err error) {
	if m.mode, m.step = mode, float32(step); mode != tallying {
		m.maximise(&m.t)
		m.EndWave()
	}
	sums, err := m.pass.Run()
	if err != nil || mode == arriving {
		return 0, err
	}
	s, k := m.stats, m.t.k
	for from := range k { // each end has counted the link, one before the other moved
		for to := range k {
			other := from*k + to
			if !m.directed {
				other = to*k + from
			}
			e := (sums.At(from*k+to) + sums.At(other)) / float64(2*m.sides)
			s.links[from*k+to] += step * (e - s.links[from*k+to])
		}
	}
	for cell := k * k; cell < len(s.stepped); cell++ {
		s.stepped[cell] += step * (sums.At(cell) - s.stepped[cell])
	}
	return sums.At(len(s.stepped)) / float64(m.Nodes), nil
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
			if converged = pass > 0 && moved < settled; err == nil && after != nil {
				err = after(moved, converged)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// setRows gives every node the mixture that of returns. It leaves the statistics as they are, but for the totals.
func (f *fit) setRows(of func(node uint32) (mixture, error)) (err error) {
	var degrees engine.Array[[2]float32]
	if f.rows == nil {
		if degrees, err = f.measureDegrees(); err != nil {
			return err
		}
		defer degrees.Close()
		if f.rows, err = engine.NewRows[row](f.engine, f.Nodes, nil); err != nil {
			return err
		}
	}
	clear(f.stats.totals)
	return f.rows.Update(func(node uint32, r *row) (err error) {
		if degrees.Len() > 0 {
			r.theta = degrees.At(node)
		}
		if r.now, err = of(node); f.algorithm == SAEM {
			r.mean = r.now
		}
		book(f.stats.totals, r, 1)
		return err
	})
}

func (f *fit) measureDegrees() (engine.Array[[2]float32], error) {
	return engine.Measure(f.engine, f.Graph, "the degrees", func(_ uint32, l *engine.List) (theta [2]float32) {
		for side := range f.sides {
			if theta[side] = 1; f.link == degreeCorrected {
				theta[side] = degreeOf(f.side(l, side))
			}
		}
		return theta
	})
}

// harden sets every row to its label.
func (f *fit) harden() error {
	return f.setRows(func(node uint32) (m mixture, _ error) {
		if label := f.labels[node]; label != none {
			m = pure(label)
		}
		return m, nil
	})
}

// readLabels sets every label to the first block of its row.
func (f *fit) readLabels() error {
	return f.rows.Each(func(node uint32, r *row) error {
		if f.labels[node] = none; f.answer(r)[0].weight > 0 {
			f.labels[node] = f.answer(r)[0].block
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
		err = f.count(true)
	}
	if err != nil {
		return 0, err
	}
	return f.length(), nil
}
