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
	if atomic.LoadUint32(&s.parents.values[b]) == a {
		return a
	}
	for {
		a, b = s.find(a), s.find(b)
		low, high := min(a, b), max(a, b)
		if a == b || atomic.CompareAndSwapUint32(&s.parents.values[high], high, low) {
			return low
		}
	}
}

// JoinAll makes one set of those of some nodes.
func (s *Sets) JoinAll(nodes []uint32) {
	if len(nodes) < 2 {
		return
	}
	root := s.find(nodes[0])
	for _, node := range nodes[1:] {
		root = s.Join(root, node)
	}
}

// Prefetch says that some nodes will be joined soon.
func (s *Sets) Prefetch(nodes []uint32) {
	if s.parents.Far() {
		s.parents.Prefetch(nodes)
	}
}

// Roots ends the joining, and returns the least node of each node's set. The caller closes it.
// Two nodes of a set must have the same home, by which ranks divide the work.
func (s *Sets) Roots(home func(node uint32) uint32) (Array[uint32], error) {
	e := s.parents.engine
	for _, toAll := range []bool{false, true} {
		if err := s.share(toAll, func(node uint32) int { return int(home(node) % uint32(e.size)) }); err != nil {
			return s.parents, err
		}
	}
	s.flatten()
	return s.parents, nil
}

func (s *Sets) flatten() {
	parents := s.parents.values
	for node, parent := range parents { // a parent comes before its children
		parents[node] = parents[parent]
	}
}

// share sends this rank's joins to their homes, or with toAll those whose home it is to everyone.
func (s *Sets) share(toAll bool, home func(node uint32) int) error {
	e := s.parents.engine
	if e.size == 1 {
		return nil
	}
	s.flatten()
	joins := e.newMail(1)
	defer joins.close()
	sender := joins.newSender()
	for node, root := range s.parents.All() {
		if root == node {
			continue
		}
		if rank := home(node); toAll == (rank == e.rank) {
			join := [...]uint32{node, root}
			sender.send(rank, join[:])
		}
	}
	if err := sender.finish(); err != nil {
		return err
	}
	return joins.deliver(toAll, func(_ blockLabel, words []uint32) error {
		for _, join := range flat.Cast[[2]uint32](words) {
			s.Join(join[0], join[1])
		}
		return nil
	})
}
