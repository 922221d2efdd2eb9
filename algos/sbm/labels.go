package sbm

import "github.com/kithdb/kithdb/algos/engine"

// labels name one block for each node. The search works on labels and EM on rows; this file leads from each to the other.
type labels = engine.Array[uint16]

// none labels a node that takes no part: one that is yet to arrive, or is silent.
const none = 1<<16 - 1

func (f *fit) newLabels() (labels, error) {
	return engine.NewArray[uint16](f.engine, int(f.Nodes), "the labels of the blocks")
}

// relabel changes the label of every node that has one. The calls come in any order.
func (f *fit) relabel(to func(node uint32, label uint16) uint16) {
	f.labels.Update(func(node uint32, label uint16) uint16 {
		if label == none {
			return none
		}
		return to(node, label)
	})
}

// renumber numbers the blocks that have nodes in order of their first, and returns how many there are.
func (f *fit) renumber() (k int) {
	var numbers [2*MostBlocks + 1]uint16 // plus 1; a split doubles the blocks
	for node, label := range f.labels.All() {
		if label == none {
			continue
		}
		if numbers[label] == 0 {
			k++
			numbers[label] = uint16(k)
		}
		f.labels.Set(node, numbers[label]-1)
	}
	return k
}

// oneBlock labels every node 0, except the silent ones.
func (f *fit) oneBlock() error {
	return engine.Map(f.engine, f.Graph, f.labels, engine.Needs{}, func() func(*engine.Span, []uint16) {
		var l engine.List
		return func(s *engine.Span, labels []uint16) {
			clear(labels)
			for i := range labels {
				s.At(i, &l)
				if f.silent(&l) {
					labels[i] = none
				}
			}
		}
	})
}

// readLabels sets every label to the first block of its row.
func (f *fit) readLabels() error {
	return f.rows.Each(func(node uint32, r *row) error {
		label := uint16(none)
		if m := f.answer(r); m.placed() {
			label = m[0].block
		}
		f.labels.Set(node, label)
		return nil
	})
}

// harden sets every row to its label.
func (f *fit) harden() error {
	return f.setRows(func(node uint32) (mixture, error) { return mixtureOf(f.labels.At(node)), nil })
}

func mixtureOf(label uint16) mixture {
	if label == none {
		return mixture{}
	}
	return pure(label)
}

// newRows makes rows without summaries: an update needs every neighbour's whole mixture.
func (f *fit) newRows() (err error) {
	f.rows, err = engine.NewRows[row](f.engine, f.Nodes, nil)
	return err
}

// setRows gives every node the mixture that of returns. It leaves the statistics as they are, but for the totals.
func (f *fit) setRows(of func(node uint32) (mixture, error)) (err error) {
	var thetas engine.Array[[2]float32]
	if f.rows == nil {
		thetas, err = engine.Measure(f.engine, f.Graph, "the degrees", f.theta)
		if err != nil {
			return err
		}
		defer thetas.Close()
		if err := f.newRows(); err != nil {
			return err
		}
	}
	clear(f.stats.totals)
	return f.rows.Update(func(node uint32, r *row) (err error) {
		if thetas.Len() > 0 {
			r.theta = thetas.At(node)
		}
		r.now, err = of(node)
		if f.algorithm == SAEM {
			r.mean = r.now
		}
		r.addTo(f.stats.totals, 1)
		return err
	})
}

func (f *fit) theta(_ uint32, l *engine.List) (theta [2]float32) {
	for side := range f.sides {
		theta[side] = 1
		if f.law == degreeCorrected {
			theta[side] = degreeOf(f.Side(l, side))
		}
	}
	return theta
}
