package engine

import (
	"sync/atomic"

	"github.com/kithdb/kithdb/internal/flat"
)

// Sets are disjoint sets of nodes, which the workers of a pass join. The root of a set is its least node, so the
// result does not depend on the order of the joins (Anderson and Woll 1991).
type Sets struct{ parents Array[uint32] }

// NewSets returns a set for each of n nodes.
func NewSets(e *Engine, n int) (Sets, error) {
	parents, err := NewArray[uint32](e, n, "finding connected pieces")
	if err == nil {
		parents.Update(func(node, _ uint32) uint32 { return node })
	}
	return Sets{parents}, err
}

// find returns the root of a node, and halves the path to it.
func (s *Sets) find(node uint32) uint32 {
	parents := s.parents.values
	for {
		parent := atomic.LoadUint32(&parents[node])
		grandparent := atomic.LoadUint32(&parents[parent])
		if parent == grandparent {
			return parent
		}
		atomic.CompareAndSwapUint32(&parents[node], parent, grandparent)
		node = grandparent
	}
}

// Join makes one set of those of two nodes, and returns a node of it from which the next join is quickest.
// Workers may call it at once.
func (s *Sets) Join(a, b uint32) uint32 {
	for {
		a, b = s.find(a), s.find(b)
		low, high := min(a, b), max(a, b)
		if a == b || atomic.CompareAndSwapUint32(&s.parents.values[high], high, low) {
			return low
		}
	}
}

// Roots ends the joining, and returns the least node of each node's set. The caller closes it.
func (s *Sets) Roots() (Array[uint32], error) {
	if err := s.joinAcrossRanks(); err != nil {
		return s.parents, err
	}
	parents := s.parents.values
	for node, parent := range parents { // a parent comes before its children
		parents[node] = parents[parent]
	}
	return s.parents, nil
}

// joinAcrossRanks adds the joins that the other ranks have made.
func (s *Sets) joinAcrossRanks() error {
	e := s.parents.engine
	if e.size == 1 {
		return nil
	}
	const stretch = 1 << 14 // nodes in one exchange, which bounds its memory
	var joins [][2]uint32
	for lo := 0; lo < s.parents.Len(); lo += stretch {
		joins = joins[:0]
		for node := uint32(lo); int(node) < min(lo+stretch, s.parents.Len()); node++ {
			if root := s.find(node); root != node {
				joins = append(joins, [2]uint32{node, root})
			}
		}
		all, err := e.ranks.AllGather(flat.Bytes(joins))
		if err != nil {
			return err
		}
		for _, theirs := range all {
			for _, join := range flat.Cast[[2]uint32](theirs) {
				s.Join(join[0], join[1])
			}
		}
	}
	return nil
}
