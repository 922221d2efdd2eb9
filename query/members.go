package query

// This file lists the members of communities.

import (
	"iter"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
)

// A Member is a node in a community.
type Member struct {
	ID     string  `json:"id"`
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight"`
}

// Members lists the members of a community in the order of their ids. Given further communities, it lists the nodes
// that are members of all, with the sum of their weights in them.
func (f *Fit) Members(k int, also ...int) iter.Seq2[Member, error] {
	return sequence(func(emit func(Member, error) bool) error {
		if _, err := f.summary(k); err != nil {
			return err
		}
		if len(also) > 0 {
			return f.commonMembers(append([]int{k}, also...), emit)
		}
		texts := f.names.Reader(f.graph)
		return f.fit.Members(uint32(k), func(nodes []uint32, weights []float32) bool {
			for i, node := range nodes {
				id, name, err := f.Graph().label(&texts, node)
				if !emit(Member{id, name, Shortest(weights[i])}, err) {
					return false
				}
			}
			return true
		})
	})
}

// addTo returns a function that adds the pieces of a member list to a set.
func addTo(set *roaring.Bitmap) func([]uint32, []float32) bool {
	return func(nodes []uint32, _ []float32) bool {
		set.AddMany(nodes)
		return true
	}
}

// commonMembers lists the intersection of the communities.
func (f *Fit) commonMembers(communities []int, emit func(Member, error) bool) error {
	var sets []*roaring.Bitmap
	asked := roaring.New()
	for _, k := range communities {
		if _, err := f.summary(k); err != nil {
			return err
		}
		if !asked.CheckedAdd(uint32(k)) {
			continue
		}
		set := roaring.New()
		if err := f.fit.Members(uint32(k), addTo(set)); err != nil {
			return err
		}
		sets = append(sets, set)
	}
	var row membership.Row
	texts := f.names.Reader(f.graph)
	for node := range roaring.Values(roaring.FastAnd(sets...)) {
		if err := f.fit.Row(node, &row); err != nil {
			return err
		}
		weight := float32(0)
		for k := range roaring.Values(asked) {
			weight += row.Weight(k)
		}
		id, name, err := f.Graph().label(&texts, node)
		if !emit(Member{id, name, Shortest(min(weight, 1))}, err) {
			break
		}
	}
	return nil
}
