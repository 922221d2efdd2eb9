package triangle

// This file has the first rows and tables.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/option"
)

// Start returns the first labels. For MMTM it refuses more than the tables can hold.
// These models need a good start: from random labels PTM collapses into one community, and MMTM stays at chance.
func Start(p *model.Problem, v Variant) (multilevel.Partition, error) {
	g, err := p.Links.Undirected()
	if err != nil {
		return multilevel.Partition{}, err
	}
	part, err := p.Start(g)
	if v == MMTM && part.K > MostMMTM { // this comes before a lack of memory, since no budget would help
		err = option.Errorf("%w: it has about %d communities, and mmtm takes at most %d; use %v, or give %v",
			model.ErrUnsuitable, part.K, MostMMTM, option.Model.Is("ptm"), option.K)
	}
	return part, err
}

// begin returns the first rows: those of a checkpoint, of an earlier fit, or of the start.
func (f *fit) begin(p *model.Problem) (*engine.Rows[row], error) {
	saved, err := p.Engine.Resume("fit", &f.state)
	if err != nil {
		return nil, err
	}
	if saved != nil {
		rows, err := f.allocate(p.Engine, p.Links.Nodes())
		if err != nil {
			return nil, err
		}
		return rows, saved.Load(engine.Table(f.counts), rows)
	}
	part, err := Start(p, f.variant)
	if err != nil {
		return nil, err
	}
	defer part.Labels.Close()
	f.K, f.Weak = part.K, part.Weak
	return f.seed(p, part.Labels)
}

// seed gives each node the role of its label, or its earlier row if that has it first.
func (f *fit) seed(p *model.Problem, labels multilevel.Labels) (*engine.Rows[row], error) {
	rows, err := f.allocate(p.Engine, p.Links.Nodes())
	if err != nil {
		return nil, err
	}
	earlier := p.EarlierRows()
	return rows, rows.Update(func(node uint32, r *row) error {
		if label := labels.At(node); label != multilevel.None {
			r.entries[0] = entry{label, 1}
		}
		was, err := earlier(node)
		if was.Slots[0].Community != labels.At(node) {
			return err
		}
		for i, e := range was.Entries() {
			r.entries[i] = entry{e.Community, e.Weight}
		}
		return err
	})
}

func (f *fit) allocate(e *engine.Engine, nodes uint32) (*engine.Rows[row], error) {
	const what = "the tables of the model"
	f.layout = layoutOf(f.variant, f.K)
	weights, err := engine.NewTable[float32](e, f.weightCells, what)
	if err != nil {
		return nil, err
	}
	f.weights = weights
	f.table = &ptm{f.K, weights}
	if f.variant == MMTM {
		f.table = &mmtm{f.K, weights}
	}
	f.counts, err = engine.NewTable[float64](e, f.end, what)
	if err != nil {
		return nil, err
	}
	f.lift = f.counts[f.counted:]
	return engine.NewRows(e, nodes, (*row).summary)
}
