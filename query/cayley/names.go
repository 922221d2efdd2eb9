package cayley

// This file has the quads that give nodes their names.

import (
	"errors"

	"github.com/cayleygraph/cayley/graph/refs"
)

// nameOf returns the name of a node, or "".
func (s *QuadStore) nameOf(n node) (name, error) {
	if !s.graph.HasNames() {
		return "", nil
	}
	id, err := s.graph.IDAt(int64(n))
	if err != nil {
		return "", err
	}
	d, err := s.graph.Describe(id)
	return name(d.Name), err
}

// named lists the quads whose object is a name, in the order of their subjects.
func (s *QuadStore) named(object name) lister {
	return func(each func(refs.Ref) bool) error {
		for id, err := range s.graph.Named(string(object)) {
			var position int64
			if err == nil {
				position, err = s.graph.Position(id)
			}
			if err != nil || !each(statement{node(position), predicate(Name), object}) {
				return err
			}
		}
		return nil
	}
}

// firstNamed returns the first quad whose object is a name, or nil if no node has it.
func (s *QuadStore) firstNamed(object name) (first refs.Ref, err error) {
	err = s.named(object)(func(q refs.Ref) bool {
		first = q
		return false
	})
	return first, err
}

// allNames lists each name once, with its first node.
func (s *QuadStore) allNames(each func(refs.Ref) bool) error {
	var failed error
	err := s.fromAll(predicate(Name))(func(q refs.Ref) bool {
		object := q.(statement).object.(name)
		var first refs.Ref
		first, failed = s.firstNamed(object)
		return failed == nil && (first != q || each(object))
	})
	return errors.Join(err, failed)
}
