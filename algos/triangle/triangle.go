// Package triangle fits the triangle models PTM and MMTM in their sparse form. Each member of a motif draws a role from
// its memberships θ, and the three roles decide how likely the triple is to be a motif, and whether it is closed.
package triangle

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/special"
)

// A Variant is one of the two models.
type Variant int

// The variants.
const (
	PTM  Variant = iota // a distribution for each role that two or three members share; variational
	MMTM                // a distribution for each triple of roles; Gibbs
)

// MostMMTM is the largest K of MMTM, whose tables have K³ cells.
const MostMMTM = 128

const (
	usualPasses = 10
	alpha       = 0.1   // the Dirichlet prior of a row
	lambda      = 0.1   // and of the shapes in a class
	settled     = 0.01  // the share of nodes whose strongest role may still change in a converged fit
	still       = 0.003 // the mean weight that the nodes with a choice may shift in the last pass but one
)

// RowBytes is the size of a row.
var RowBytes = flat.Size[row]()

type entry struct {
	role   uint32
	weight float32
}

// A row lists roles by falling weight. The weights sum to 1, and are 0 in the unused entries.
type row struct {
	cover   uint32 // bit i is set if the node counts as a member of role i; known after the last pass
	entries [membership.Slots]entry
}

func (r *row) used() []entry {
	for i := range r.entries {
		if r.entries[i].weight == 0 {
			return r.entries[:i]
		}
	}
	return r.entries[:]
}

// summary names the role of a row that has only one.
func (r *row) summary() uint32 {
	if r.entries[1].weight > 0 {
		return engine.Mixed
	}
	return min(r.entries[0].role, engine.Mixed)
}

// of returns the weight of a role.
func (r *row) of(role uint32) float64 {
	for i := range r.entries {
		if e := &r.entries[i]; e.role == role || e.weight == 0 {
			return float64(e.weight)
		}
	}
	return 0
}

// overlap returns Σ_x min(θ_x, θ'_x).
func (r *row) overlap(other *row) (sum float64) {
	for _, e := range r.used() {
		sum += min(float64(e.weight), other.of(e.role))
	}
	return sum
}

// The kinds of motif, as one member sees them.
const (
	centre = iota // open, and the member is its centre
	leaf          // open, and the first partner is its centre
	full          // closed
)

// A table is the part of a model that turns counts of motifs into weights.
type table interface {
	cells() int
	// rebuild sets the weights from the counts and the roles' shares π, and sets lift to D_x, the mean lift that role x meets.
	rebuild(counts []float64, share func(x int) float64, lift []float64)
	// closure returns the share of closed motifs among those whose three members have role x.
	closure(counts []float64, x uint32) float64
	// messages sets m(x) = Σ_yz a_y b_z W[x, y, z] for each bundle and candidate x of u.
	messages(u *updater)
	// count adds the motifs that the node owns to the sums, and returns the log of their weight.
	// PTM needs their messages first.
	count(u *updater, own *row, sums engine.Sums) float64
}

// state is what a checkpoint holds beside the rows and the counts.
type state struct {
	K       int
	Weak    bool
	Passes  int  // the number of the last pass
	Counted bool // pass 0 is done
	Trace   []membership.Pass
}

type fit struct {
	state
	variant Variant
	cells   int // of the table
	table   table
	counts  []float64 // the table's cells, then the totals of each role
	lift    []float64

	pass int
}

// Fit fits one variant.
func Fit(p *model.Problem, v Variant) (*model.Result, error) {
	index, err := p.Motifs()
	if err != nil {
		return nil, err
	}
	f := &fit{state: state{Passes: p.PassesOr(usualPasses)}, variant: v}
	rows, err := f.begin(p)
	if err != nil {
		return nil, err
	}
	views, err := index.Views()
	if err != nil {
		return nil, err
	}
	defer views.Close()
	if err := f.run(p.Engine, views, rows, index); err != nil {
		return nil, err
	}
	engine.FreeTable(p.Engine, f.counts)
	return &model.Result{
		K: f.K, Weak: f.Weak, Trace: f.Trace, Converged: f.Trace[len(f.Trace)-1].Change <= settled,
		Rows: model.RowsOf(rows, func(from *row, to *membership.Row) {
			to.Cover = uint8(from.cover)
			for i, e := range from.used() {
				to.Slots[i], to.Len = membership.Entry{Community: e.role, Weight: e.weight}, i+1
			}
		}),
	}, nil
}

// Start returns the first labels. For MMTM it refuses more than the tables can hold.
func Start(p *model.Problem, v Variant) (multilevel.Partition, error) {
	g, err := p.Links.Undirected()
	if err != nil {
		return multilevel.Partition{}, err
	}
	part, err := p.Start(g)
	if err == nil && v == MMTM && part.K > MostMMTM {
		err = option.Errorf("%w: it has about %d communities, and mmtm takes at most %d; use %v, or give %v",
			model.ErrUnsuitable, part.K, MostMMTM, option.Model.Is("ptm"), option.K)
	}
	return part, err
}

func (f *fit) begin(p *model.Problem) (*engine.Rows[row], error) {
	e := p.Engine
	saved, err := e.Resume("fit", &f.state)
	var part multilevel.Partition
	if err == nil && saved == nil {
		part, err = Start(p, f.variant)
		f.K, f.Weak = part.K, part.Weak
		defer part.Labels.Close()
	}
	if err == nil {
		err = f.allocate(e)
	}
	if err != nil {
		return nil, err
	}
	rows, err := engine.NewRows(e, p.Links.Graph.Nodes, (*row).summary)
	if err != nil {
		return nil, err
	} else if saved != nil {
		return rows, saved.Load(engine.Table(f.counts), rows)
	}
	earlier := p.EarlierRows()
	return rows, rows.Update(func(node uint32, r *row) error {
		if label := part.Labels.At(node); label != multilevel.None {
			r.entries[0] = entry{label, 1}
		}
		was, err := earlier(node)
		for i, e := range was.Entries() {
			r.entries[i] = entry{e.Community, e.Weight}
		}
		return err
	})
}

// TableBytes returns the memory of a model's tables, and the cells of its sums.
func TableBytes(v Variant, k int) (bytes int64, cells int) {
	if v == MMTM {
		cells = (&mmtm{k: k}).cells()
		return int64(8*cells + 4*2*k*k*k + 8*(roleTotals+1)*k), cells + roleTotals*k
	}
	cells = (&ptm{k: k}).cells()
	return int64(12*cells + 8*(roleTotals+1)*k), cells + roleTotals*k
}

func (f *fit) allocate(e *engine.Engine) (err error) {
	const what = "the tables of the model"
	if f.variant == MMTM {
		t := &mmtm{k: f.K}
		t.weights, err = engine.NewTable[float32](e, 2*f.K*f.K*f.K, what)
		f.table = t
	} else {
		t := &ptm{k: f.K}
		t.weights, err = engine.NewTable[float32](e, t.cells(), what)
		f.table = t
	}
	if f.cells = f.table.cells(); err == nil {
		f.counts, err = engine.NewTable[float64](e, f.counted()+f.K, what)
	}
	if err != nil {
		return err
	}
	f.lift = f.counts[f.counted():]
	return nil
}

// run makes pass 0, which only counts the start, and then the others. The counts are stepped once a pass, by
// ρ = (t+1)^−½, because a small community can lie wholly inside one wave.
func (f *fit) run(e *engine.Engine, views *engine.Graph, rows *engine.Rows[row], index *model.Motifs) error {
	pass, err := engine.NewRowPass(rows, views, f)
	if err != nil {
		return err
	}
	defer pass.Close()
	for f.pass = len(f.Trace) + 1; f.pass <= f.Passes; f.pass = len(f.Trace) + 1 {
		if e.Stage = model.PassName(f.pass); !f.Counted {
			e.Stage, f.pass = "counting motifs", 0
		}
		f.rebuild()
		sums, err := pass.Run()
		if err != nil {
			return err
		}
		step := 1 / math.Sqrt(float64(f.pass+1))
		for i := range f.counts[:f.counted()] {
			f.counts[i] += step * (sums.At(i) - f.counts[i])
		}
		if f.Counted {
			f.Trace = append(f.Trace, membership.Pass{
				Pass: f.pass, Objective: sums.At(f.counted()+cellScore) / float64(index.Len()),
				Change: sums.At(f.counted()+cellMoved) / sums.At(f.counted()+cellLinked),
			})
			if sums.At(f.counted()+cellDrift) <= still*sums.At(f.counted()+cellOpen) {
				f.Passes = min(f.Passes, f.pass+1) // the last pass also makes the cover
			}
		}
		f.Counted = true
		if err := e.Save("fit", f.state, engine.Table(f.counts), rows); err != nil {
			return err
		}
	}
	return nil
}

// The totals of a role x.
const (
	roleMotifs  = iota // n_x = Σ_i (motifs of i) θ_ix
	roleMembers        // the nodes whose strongest role it is
	roleInside         // the ends of the links among those
	roleTotals
)

func (f *fit) cell(role uint32, total int) int { return f.cells + roleTotals*int(role) + total }

// counted returns the number of counts: the table's cells and the roles' totals.
func (f *fit) counted() int { return f.cells + roleTotals*f.K }

// The cells of a pass's sums that follow the counts.
const (
	cellScore  = iota
	cellLinked // nodes with a link
	cellMoved  // those whose strongest role changed
	cellOpen   // those that had several roles to choose from
	cellDrift  // the weight that changed role
	extraCells
)

// rebuild sets π_x = (n_x + 1)/Σ_y (n_y + 1), and the table.
func (f *fit) rebuild() {
	total := 0.0
	mass := func(x int) float64 { return special.Above0(f.counts[f.cell(uint32(x), roleMotifs)]) + 1 }
	for x := range f.K {
		total += mass(x)
	}
	f.table.rebuild(f.counts[:f.cells], func(x int) float64 { return mass(x) / total }, f.lift)
}
