package query

// This file outlines communities at less cost than listing them: their sizes alone, and a sample of their members.

import (
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// An Extent is the size of a community.
type Extent struct {
	Community int  `json:"community"`
	Size      int  `json:"size"`
	Remainder bool `json:"remainder,omitempty"`
}

// Sizes lists the sizes of the communities that have members, by number. Given communities of the level above, it
// lists only their children.
func (f *Fit) Sizes(parents ...int) iter.Seq2[Extent, error] {
	return sequence(func(emit func(Extent, error) bool) error {
		numbers := roaring.New()
		if len(parents) == 0 {
			numbers.AddRange(0, uint64(f.fit.Numbers))
		}
		for _, parent := range parents {
			children, err := f.children(parent)
			if err != nil {
				return err
			}
			numbers.Or(children)
		}
		for k := range roaring.Values(numbers) {
			s, err := f.fit.Community(k)
			if err != nil {
				return err
			}
			if s.Size > 0 && !emit(Extent{int(k), int(s.Size), f.fit.IsRemainder(k)}, nil) {
				break
			}
		}
		return nil
	})
}

// Sample returns up to limit members of a community, spread evenly over the order of their ids. It looks at no more
// than limit of the nodes with a share in it, so it returns fewer where some of those are not members.
func (f *Fit) Sample(k, limit int) ([]Node, error) {
	if _, err := f.summary(k); err != nil {
		return nil, err
	}
	sharers, err := f.fit.Sharers(uint32(k))
	if err != nil {
		return nil, err
	}
	var sample []Node
	all := int(sharers.GetCardinality())
	limit = min(limit, all)
	for i := range limit {
		position, _ := sharers.Select(uint32(i * all / limit)) // which is below all
		id, err := f.graph.ID(position)
		if err != nil {
			return nil, err
		}
		node, err := f.Node(id)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(node.Memberships, func(m Membership) bool { return m.Community == k && m.Member }) {
			sample = append(sample, node)
		}
	}
	return sample, nil
}
