package cayley

// This file names nodes, communities and predicates, and translates between names and references.

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/quad"

	"github.com/kithdb/kithdb"
)

// The predicates.
const (
	Link      quad.IRI = "kithdb:link"      // from a node to a neighbour; an undirected link goes both ways
	MemberOf  quad.IRI = "kithdb:memberOf"  // from a node to each community that it counts as a member of
	Strongest quad.IRI = "kithdb:strongest" // from a node to its strongest community
	Name      quad.IRI = "kithdb:name"      // from a node to the name that it was given, as a string
)

const (
	namespace       = "kithdb:"
	communityPrefix = namespace + "community/"
	nodePrefix      = namespace + "node/"
)

// Node returns the name of a node: its id, as an IRI. An id that would fall into kithdb's own names gets a prefix.
func Node(id string) quad.IRI {
	if strings.HasPrefix(id, namespace) {
		return quad.IRI(nodePrefix + id)
	}
	return quad.IRI(id)
}

// Community returns the name of a community.
func Community(k int) quad.IRI { return quad.IRI(communityPrefix + strconv.Itoa(k)) }

// Cayley's references are the things themselves: a node by its position, a community by its number, a predicate,
// a name, a quad.
type (
	node      int64
	community int
	predicate quad.IRI
	name      string
	statement struct {
		subject   node
		predicate predicate
		object    refs.Ref
	}
)

func (n node) Key() any      { return n }
func (c community) Key() any { return c }
func (n name) Key() any      { return n }
func (p predicate) Key() any { return p }
func (s statement) Key() any { return s }

var predicates = []predicate{predicate(Link), predicate(MemberOf), predicate(Strongest), predicate(Name)}

// ValueOf implements graph.QuadStore. A plain string is the node with that id, or else a name that some node has.
func (s *QuadStore) ValueOf(v quad.Value) (refs.Ref, error) {
	switch v := v.(type) {
	case quad.IRI:
		return s.valueOfIRI(v)
	case quad.String:
		if ref, err := s.valueOfIRI(Node(string(v))); ref != nil || err != nil {
			return ref, err
		}
		if first, err := s.firstNamed(name(v)); first == nil {
			return nil, err
		}
		return name(v), nil
	}
	return nil, nil
}

func (s *QuadStore) valueOfIRI(name quad.IRI) (refs.Ref, error) {
	if slices.Contains(predicates, predicate(name)) {
		return predicate(name), nil
	}
	if k, err := strconv.Atoi(strings.TrimPrefix(string(name), communityPrefix)); err == nil && name == Community(k) && k >= 0 && k < s.communities {
		return community(k), nil
	}
	id := strings.TrimPrefix(string(name), nodePrefix)
	position, err := s.graph.Position(id)
	if errors.Is(err, kithdb.ErrNodeNotFound) || Node(id) != name {
		return nil, nil
	}
	return node(position), err
}

// NameOf implements graph.QuadStore.
func (s *QuadStore) NameOf(ref refs.Ref) (quad.Value, error) {
	switch ref := ref.(type) {
	case refs.PreFetchedValue:
		return ref.NameOf(), nil
	case node:
		id, err := s.graph.IDAt(int64(ref))
		return Node(id), err
	case community:
		return Community(int(ref)), nil
	case predicate:
		return quad.IRI(ref), nil
	case name:
		return quad.String(ref), nil
	}
	return nil, nil
}

// QuadDirection implements graph.QuadStore. No quad has a label.
func (s *QuadStore) QuadDirection(ref refs.Ref, d quad.Direction) (refs.Ref, error) {
	switch q, ok := ref.(statement); {
	case !ok:
	case d == quad.Subject:
		return q.subject, nil
	case d == quad.Predicate:
		return q.predicate, nil
	case d == quad.Object:
		return q.object, nil
	}
	return nil, nil
}

// Quad implements graph.QuadStore.
func (s *QuadStore) Quad(ref refs.Ref) (quad.Quad, error) {
	q, ok := ref.(statement)
	if !ok {
		return quad.Quad{}, errors.New("the reference is not a quad of this store")
	}
	subject, err1 := s.NameOf(q.subject)
	object, err2 := s.NameOf(q.object)
	return quad.Quad{Subject: subject, Predicate: quad.IRI(q.predicate), Object: object}, errors.Join(err1, err2)
}
