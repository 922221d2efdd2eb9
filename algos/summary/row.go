package summary

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
)

// A row is a membership.Row in the form that the engine keeps.
type row struct {
	links, out, in float32
	degree         uint32
	path           uint32 // the place of its path
	length, cover  uint16
	entries        [membership.Slots]membership.Entry
}

func (r *row) used() []membership.Entry { return r.entries[:r.length] }

func (r *row) isMember(slot int) bool { return r.cover>>slot&1 != 0 }

// belongsTo reports whether the node is a member of a community.
func (r *row) belongsTo(community uint32) bool {
	slot := slices.IndexFunc(r.used(), func(e membership.Entry) bool { return e.Community == community })
	return slot >= 0 && r.isMember(slot)
}

// summary is the node's one community, if the lineage of that is all that it is a member of.
func (r *row) summary() uint32 {
	if r.cover != 1 || r.path != r.entries[0].Community {
		return engine.Mixed
	}
	return min(r.path, engine.Mixed)
}

func (r *row) store(to *membership.Row) {
	*to = membership.Row{Len: int(r.length), Slots: r.entries, Cover: uint8(r.cover), Degree: r.degree, Links: r.links, Out: r.out, In: r.in}
}

// copyRows takes over the rows of the model, which frees them. A node that rests and has its earlier communities keeps
// its earlier shares and memberships to the bit.
func (d *describer) copyRows() (err error) {
	if d.rows, err = engine.NewRows(d.Engine, d.Links.Nodes(), (*row).summary); err != nil {
		return err
	}
	earlier := d.EarlierRows()
	return d.rows.Fill(func(set func(uint32) (*row, error)) error {
		return d.result.Rows(func(node uint32, from *model.Row) error {
			to, err := set(node)
			if err != nil {
				return err
			}
			if d.Changes.Rests(node) && d.Threshold == d.Earlier.Fit.Threshold {
				was, err := earlier(node)
				if err != nil {
					return err
				}
				if slices.EqualFunc(was.Entries(), from.Entries(), func(a, b membership.Entry) bool { return a.Community == b.Community }) {
					from.Slots, from.Cover = was.Slots, was.Cover
				}
			}
			to.links, to.out, to.in = from.Links, from.Out, from.In
			to.length = uint16(copy(to.entries[:], from.Entries()))
			to.cover = uint16(from.Cover) & (1<<from.Len - 1)
			to.path = to.entries[0].Community
			return nil
		})
	})
}

// rename is membership.Row.Rename.
func (r *row) rename(of func(slot int, community uint32) (uint32, bool)) {
	var stored membership.Row
	r.store(&stored)
	stored.Rename(of)
	r.entries, r.links = stored.Slots, stored.Links
	r.length, r.cover = uint16(stored.Len), uint16(stored.Cover)
}
