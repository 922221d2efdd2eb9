// Package summary counts the members and links of the communities that a model has found, and numbers them.
package summary

import (
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
)

const (
	summaryMemory = "the summaries of the communities"
	unnumbered    = ^uint32(0)
)

// Describe counts the members and links of each community, numbers the communities, and returns the fit ready to store.
func Describe(s *work.Space, p *model.Problem, r *model.Result) (*membership.Draft, error) {
	e, nodes := p.Engine, p.Links.Graph.Nodes
	e.Stage = "counting members"
	g, err := p.Links.Whole()
	if err != nil {
		return nil, err
	}
	defer g.Close()
	found, err := arena.Alloc[membership.Summary](s.Arena, r.K, summaryMemory)
	if err != nil {
		return nil, err
	}
	defer arena.Release(s.Arena, found)
	d := &membership.Draft{Nodes: nodes, Trace: r.Trace, Levels: make([]membership.DraftLevel, 1), Between: membership.NewBetweenWriter(s)}
	finest := &d.Levels[0]
	if d.Entries, err = census(e, g, r, found); err != nil {
		return nil, err
	}
	degrees, err := engine.Measure(e, g, "the degrees", func(_ uint32, l *engine.List) uint32 { return uint32(len(l.To)) })
	if err != nil {
		return nil, err
	}
	order, numbers, err := number(s, found, p.Earlier)
	if err != nil {
		return nil, err
	}
	if finest.Communities, err = arena.Alloc[membership.Summary](s.Arena, len(order), summaryMemory); err != nil {
		return nil, err
	}
	for i, k := range order {
		if finest.Communities[i] = found[k]; r.Strength != nil {
			finest.Communities[i].Strength = r.Strength(k)
		}
		finest.K += int(min(1, found[k].Size))
	}
	if r.Cell != nil {
		finest.Cell = func(from, to uint32) membership.Cell { return r.Cell(order[from], order[to]) }
	}
	finest.Numbers = len(order)
	finest.Default = true
	finest.Modularity = new(0.0)
	d.Lineages = make([]membership.Lineage, len(order))
	d.Rows = func(each func(uint32, *membership.Row) error) error {
		return r.Rows(func(node uint32, row *membership.Row) error {
			row.Degree = degrees.At(node)
			renumber(row, numbers)
			return each(node, row)
		})
	}
	return d, nil
}

// number orders the communities that have members, largest first. A warm start keeps every earlier number in its
// place, with members or without. Numbers is the inverse of order, for the communities with members.
func number(s *work.Space, found []membership.Summary, earlier *model.Earlier) (order, numbers []uint32, err error) {
	both, err := arena.Alloc[uint32](s.Arena, 2*len(found), summaryMemory)
	if err != nil {
		return nil, nil, err
	}
	keys, err := arena.Alloc[uint64](s.Arena, 2*len(found), summaryMemory)
	if err != nil {
		return nil, nil, err
	}
	defer arena.Release(s.Arena, keys)
	order, numbers = both[:0], both[len(found):]
	bySize := keys[:0]
	for k, c := range found {
		if numbers[k] = unnumbered; earlier != nil && k < earlier.Fit.Numbers {
			order = append(order, uint32(k))
		} else if c.Size > 0 {
			bySize = append(bySize, uint64(^c.Size)<<32|uint64(k))
		}
	}
	extsort.Radix(bySize, keys[len(found):], 1)
	for _, key := range bySize {
		order = append(order, uint32(key))
	}
	for i, k := range order {
		if found[k].Size > 0 {
			numbers[k] = uint32(i)
		}
	}
	return order, numbers, nil
}

// renumber gives a row the final numbers. Its share in a community without members goes to its other communities.
func renumber(row *membership.Row, numbers []uint32) {
	kept, cover, total := 0, uint8(0), float32(0)
	for slot, e := range row.Entries() {
		if k := numbers[e.Community]; k != unnumbered {
			row.Slots[kept] = membership.Entry{Community: k, Weight: e.Weight}
			cover |= row.Cover >> slot & 1 << kept
			kept, total = kept+1, total+e.Weight
		}
	}
	if kept < row.Len {
		for slot := range kept {
			row.Slots[slot].Weight /= total
		}
		row.Links *= total
	}
	row.Len, row.Cover = kept, cover
}

// A cover lists a node's communities, each plus 1, and then zeros.
type cover [membership.Slots]uint32

func (c *cover) summary() uint32 {
	if c[1] != 0 {
		return engine.Mixed
	}
	return min(c[0], engine.Mixed)
}

// census fills in the sizes and links of the communities, and returns the entries in all rows.
func census(e *engine.Engine, g *engine.Graph, r *model.Result, found []membership.Summary) (entries int64, err error) {
	covers, err := engine.NewRows(e, g.Nodes, (*cover).summary)
	if err != nil {
		return 0, err
	}
	defer covers.Close()
	err = covers.Fill(func(set func(uint32) (*cover, error)) error {
		return r.Rows(func(node uint32, row *membership.Row) error {
			c, err := set(node)
			if entries += int64(row.Len); err != nil || row.Len == 0 {
				return err
			}
			found[row.Slots[0].Community].Primary++
			for i, left := 0, row.Cover; left != 0; i, left = i+1, left&(left-1) {
				k := row.Slots[bits.TrailingZeros8(left)].Community
				c[i] = k + 1
				found[k].Size++
			}
			return nil
		})
	})
	if err != nil {
		return 0, err
	}
	pass, err := engine.NewRowPass(covers, g, linkCounter(len(found)))
	if err != nil {
		return 0, err
	}
	defer pass.Close()
	ends, err := pass.Run()
	for k := range ends {
		found[k].Links = int64(ends.At(k)) / 2
	}
	return entries, err
}

// A linkCounter is the kernel that counts the link ends inside each of so many communities.
type linkCounter int

func (k linkCounter) Needs() engine.Needs { return engine.Needs{Cells: int(k)} }
func (linkCounter) Anonymous()            {}

func (linkCounter) Worker(int) engine.Update[cover] {
	return func(n *engine.Node[cover], _ *cover, sums engine.Sums) bool {
		for _, k := range n.Row {
			if k == 0 {
				break
			}
			sums.AddTimes(int(k-1), float64(endsIn(n, k)), n.Copies)
		}
		return false
	}
}

// endsIn counts a node's neighbours whose cover has k.
func endsIn(n *engine.Node[cover], k uint32) (ends int) {
	for i, summary := range n.Summaries {
		if summary < engine.Mixed {
			ends += flat.Count(summary == k)
			continue
		}
		c := &n.Rows[n.To[i]]
		ends += flat.Count(c[0] == k) + flat.Count(c[1] == k) + flat.Count(c[2] == k)
		if c[3] != 0 {
			ends += flat.Count(slices.Contains(c[3:], k))
		}
	}
	return ends
}
