package sbm

// This file leads from labels, on which the search works, to the rows of EM, and back.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// labels name one block for each node.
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

// renumber closes the gaps between the numbers of the k blocks that keep accepts. It returns how many there are.
func renumber(k int, keep func(block int) bool) (numbers []uint16, count int) {
	numbers = make([]uint16, k)
	for block := range numbers {
		numbers[block] = uint16(count)
		count += flat.Count(keep(block))
	}
	return numbers, count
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
		if r.stance.placed() {
			label = r.answer[0].block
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

func stanceOf(label uint16) stance {
	if label == none {
		return 0
	}
	return sure(uint32(label))
}

func (f *fit) newRows() (err error) {
	if f.rows != nil {
		f.rows.Close()
	}
	f.rows, err = engine.NewRows(f.engine, f.Nodes, (*row).summary)
	return err
}

// setRows gives every node a new row, with the mixture that of returns. It leaves the statistics as they are, but for
// the totals.
func (f *fit) setRows(of func(node uint32) (mixture, error)) error {
	if err := f.newRows(); err != nil {
		return err
	}
	err := f.rows.Update(func(node uint32, r *row) error {
		m, err := of(node)
		r.set(m)
		return err
	})
	if err != nil {
		return err
	}
	return f.withFinisher((*em).measure)
}
