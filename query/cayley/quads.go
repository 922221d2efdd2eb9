package cayley

// This file lists the quads that match a subject, a predicate or an object.

import (
	"slices"

	"github.com/cayleygraph/cayley/graph/refs"

	"github.com/kithdb/kithdb"
)

// A lister passes references for as long as each returns true.
type lister func(each func(refs.Ref) bool) error

// from lists the quads of a subject that have one of some predicates.
func (s *QuadStore) from(subject node, wanted ...predicate) lister {
	return func(each func(refs.Ref) bool) error {
		if slices.Contains(wanted, predicate(Name)) {
			object, err := s.nameOf(subject)
			if err != nil || object != "" && !each(statement{subject, predicate(Name), object}) || len(wanted) == 1 {
				return err
			}
		}
		if slices.Contains(wanted, predicate(Link)) {
			err := s.graph.Links(int64(subject), kithdb.Out, func(other int64, _ float64) bool {
				return each(statement{subject, predicate(Link), node(other)})
			})
			if err != nil || len(wanted) == 1 {
				return err
			}
		}
		return s.memberships(subject, func(q statement) bool { return !slices.Contains(wanted, q.predicate) || each(q) })
	}
}

func (s *QuadStore) memberships(subject node, each func(statement) bool) error {
	id, err := s.graph.IDAt(int64(subject))
	if err != nil || s.fit == nil {
		return err
	}
	n, err := s.fit.Node(id)
	if n.Provisional { // the guess comes from links that this graph lacks
		return nil
	}
	for i, m := range n.Memberships {
		if i == 0 && !each(statement{subject, predicate(Strongest), community(m.Community)}) {
			break
		}
		if m.Member && !each(statement{subject, predicate(MemberOf), community(m.Community)}) {
			break
		}
	}
	return err
}

func (s *QuadStore) fromAll(wanted ...predicate) lister {
	return func(each func(refs.Ref) bool) (err error) {
		for subject, more := node(0), true; err == nil && more && int64(subject) < s.graph.Info().Nodes; subject++ {
			err = s.from(subject, wanted...)(func(q refs.Ref) bool {
				more = each(q)
				return more
			})
		}
		return err
	}
}

func (s *QuadStore) linksTo(object node) lister {
	return func(each func(refs.Ref) bool) error {
		return s.graph.Links(int64(object), kithdb.In, func(other int64, _ float64) bool {
			return each(statement{node(other), predicate(Link), object})
		})
	}
}

func (s *QuadStore) membersOf(k community) lister {
	return func(each func(refs.Ref) bool) error {
		more := true
		for member, err := range s.fit.Members(int(k)) {
			var position int64
			if err == nil {
				position, err = s.graph.Position(member.ID)
			}
			if err == nil {
				err = s.memberships(node(position), func(q statement) bool {
					more = q.object != k || each(q)
					return more
				})
			}
			if err != nil || !more {
				return err
			}
		}
		return nil
	}
}

func (s *QuadStore) allValues(each func(refs.Ref) bool) error {
	more := true
	for n := node(0); more && int64(n) < s.graph.Info().Nodes; n++ {
		more = each(n)
	}
	for k := 0; more && k < s.communities; k++ {
		more = each(community(k))
	}
	for _, p := range predicates {
		more = more && each(p)
	}
	if !more || !s.graph.HasNames() {
		return nil
	}
	return s.allNames(each)
}
