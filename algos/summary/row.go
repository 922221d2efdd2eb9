package summary

// This file takes over the model's rows. They are kept in three parts, so that each step reads only what it needs:
// a label for each node, the shares of the few nodes that have several, and the factors.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// A row has a node's shares. It is zero for a node that the model has left with one community or none, since its label
// says all.
type row struct {
	length, cover uint16
	links         float32 // in place of the factors'
	entries       [membership.Slots]membership.Entry
}

// factors are the rest of a membership.Row. The field in is 0 where In equals Out, as it does without directions, so that
// it takes no room when packed. An In that is truly 0 is kept as −1.
type factors struct{ links, out, in float32 }

// into returns the row's In.
func (f *factors) into() float32 {
	if f.in == 0 {
		return f.out
	}
	return max(0, f.in)
}

func factorsOf(r *model.Row) factors {
	switch r.In {
	case r.Out:
		return factors{r.Links, r.Out, 0}
	case 0:
		return factors{r.Links, r.Out, -1}
	}
	return factors{r.Links, r.Out, r.In}
}

func (r *row) used() []membership.Entry { return r.entries[:r.length] }

func (r *row) isMember(slot int) bool { return r.cover>>slot&1 != 0 }

// overlaps reports whether the node is a member of more than its strongest community.
func (r *row) overlaps() bool { return r.cover > 1 }

// belongsTo reports whether the row makes its node a member of a community.
func (r *row) belongsTo(community uint32) bool {
	slot := slices.IndexFunc(r.used(), func(e membership.Entry) bool { return e.Community == community })
	return slot >= 0 && r.isMember(slot)
}

// summary is 0 unless the node overlaps, since neighbours read its label.
func (r *row) summary() uint32 { return engine.Mixed * uint32(flat.Count(r.overlaps())) }

func (r *row) store(to *membership.Row) {
	to.Len, to.Slots, to.Cover, to.Links = int(r.length), r.entries, uint8(r.cover), r.links
}

func (r *row) take(from *membership.Row) {
	*r = row{length: uint16(from.Len), cover: uint16(from.Cover) & (1<<from.Len - 1), links: from.Links}
	copy(r.entries[:], from.Entries())
}

// rename is membership.Row.Rename.
func (r *row) rename(of func(slot int, community uint32) (uint32, bool)) {
	var stored membership.Row
	r.store(&stored)
	stored.Rename(of)
	r.take(&stored)
}

// rowNeeds allows for the rows of a span, in all three parts and as the model has them.
var rowNeeds = engine.Needs{}.WithRows(2 * flat.Size[row]())

// copyRows takes over the rows of the model, and frees them.
func (d *describer) copyRows() (err error) {
	e, nodes := d.Engine, d.Links.Nodes()
	d.labels, err = engine.NewArray[uint32](e, int(nodes), summaryMemory)
	if err != nil {
		return err
	}
	d.rows = engine.NewPackedRows(e, nodes, (*row).summary)
	d.factors = engine.NewPackedRows[factors](e, nodes, nil)
	err = engine.Map(e, e.Nodes(nodes), d.labels, rowNeeds, d.newCopier)
	d.rows.EndWriting()
	d.factors.EndWriting()
	if d.result.Rows.Close != nil {
		d.result.Rows.Close()
	}
	if err != nil || d.Earlier == nil || d.Threshold != d.Earlier.Fit.Threshold {
		return err
	}
	return d.keepEarlier()
}

func (d *describer) newCopier() func(*engine.Span, []uint32) {
	read, rowWriter, factorWriter := d.result.Rows.Reader(), d.rows.Writer(), d.factors.Writer()
	var (
		rows []row
		rest []factors
	)
	return func(s *engine.Span, labels []uint32) {
		rows, rest = flat.Resize(rows, s.Len()), flat.Resize(rest, s.Len())
		clear(rows)
		read(s, func(node uint32, from *model.Row) {
			i := node - s.First
			labels[i] = multilevel.None
			rest[i] = factorsOf(from)
			if from.Len > 0 {
				labels[i] = from.Slots[0].Community
			}
			if from.Len > 1 {
				rows[i].take(from)
			}
		})
		rowWriter.Put(s, rows)
		factorWriter.Put(s, rest)
	}
}

// keepEarlier lets a node that rests and has its earlier communities keep its earlier shares and memberships to the bit.
func (d *describer) keepEarlier() error {
	return d.rows.Rewrite(d.Engine.Nodes(d.Links.Nodes()), engine.Needs{}, func(engine.Sums) func(*engine.Span, []row) {
		earlier := d.EarlierRows()
		return func(s *engine.Span, rows []row) {
			for i := range rows {
				node, r := s.First+uint32(i), &rows[i]
				if r.length == 0 || !d.Changes.Rests(node) {
					continue
				}
				was, err := earlier(node)
				s.Fail(err)
				if slices.EqualFunc(was.Entries(), r.used(), func(a, b membership.Entry) bool { return a.Community == b.Community }) {
					was.Links = r.links
					r.take(was)
				}
			}
		}
	}, nil)
}

// A rowReader puts the three parts together, on one thread.
type rowReader struct {
	*describer
	rows    *engine.RowReader[row]
	factors *engine.RowReader[factors]
	row     membership.Row
}

func (d *describer) newRowReader() *rowReader {
	return &rowReader{describer: d, rows: d.rows.Reader(), factors: d.factors.Reader()}
}

// each passes the row of each node of a span, with the place of its path unless it is empty.
func (r *rowReader) each(s *engine.Span, f func(node, place uint32, row *membership.Row)) {
	rows, factors, to := r.rows.Of(s), r.factors.Of(s), &r.row
	for i := range rows {
		node := s.First + uint32(i)
		place := r.labels.At(node)
		to.Degree, to.Out, to.In = uint32(s.Links(i)), factors[i].out, factors[i].into()
		switch {
		case place == multilevel.None:
			to.Len, to.Cover, to.Links = 0, 0, 0
		case rows[i].length == 0:
			to.Len, to.Cover, to.Links = 1, 1, factors[i].links
			to.Slots[0] = membership.Entry{Community: place, Weight: 1}
		default:
			rows[i].store(to)
		}
		f(node, place, to)
	}
}
