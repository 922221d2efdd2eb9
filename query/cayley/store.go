// Package cayley is a read-only Cayley quad store over a kithdb store, with links, names and memberships as quads.
// Importing it registers the backend "kithdb", whose path is the store. Its option "fit" names a fit, and "level"
// a level of it other than the default.
package cayley

import (
	"context"
	"errors"
	"fmt"

	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/quad"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

// Type is the name of the backend.
const Type = "kithdb"

// ErrReadOnly refuses every write.
var ErrReadOnly = errors.New("the kithdb backend is read-only; change the store through kithdb itself")

func init() {
	refuse := func(string, graph.Options) error { return ErrReadOnly }
	graph.RegisterQuadStore(Type, graph.QuadStoreRegistration{NewFunc: open, InitFunc: refuse, UpgradeFunc: refuse, IsPersistent: true})
}

// A QuadStore is a graph and at most one level of a fit of it.
type QuadStore struct {
	graph       *query.Graph
	fit         *kithdb.Fit // nil if the store has none
	communities int
	close       func() error
}

func open(path string, options graph.Options) (graph.QuadStore, error) {
	name, err := options.StringKey("fit", "")
	if err != nil {
		return nil, err
	}
	level, err := options.IntKey("level", 0)
	if err != nil {
		return nil, err
	}
	db, err := kithdb.Open(path, kithdb.Options{})
	if err != nil {
		return nil, err
	}
	s, err := New(db, name)
	if _, asked := options["level"]; asked && err == nil {
		s, err = s.Level(level)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.close = db.Close
	return s, nil
}

// New returns the quads of the named fit, or for "" of the newest, on its default level.
// A store without a fit has only links.
func New(db *kithdb.DB, fit string) (*QuadStore, error) {
	f, err := db.OpenFit(fit)
	if err == nil {
		return &QuadStore{f.Graph(), f, f.Info().Numbers, f.Close}, nil
	}
	if fit != "" || !errors.Is(err, kithdb.ErrFitNotFound) {
		return nil, err
	}
	g, err := db.OpenGraph()
	if err != nil {
		return nil, err
	}
	return &QuadStore{graph: g.Graph, close: g.Close}, nil
}

// Level returns the quads of another level of the same fit. Closing either store closes both.
func (s *QuadStore) Level(level int) (*QuadStore, error) {
	if s.fit == nil {
		return nil, fmt.Errorf("level %d: %w; the store has no fit", level, kithdb.ErrLevelNotFound)
	}
	f, err := s.fit.Level(level)
	if err != nil {
		return nil, err
	}
	return &QuadStore{s.graph, f, f.Info().Numbers, s.close}, nil
}

// Close implements graph.QuadStore.
func (s *QuadStore) Close() error { return s.close() }

// ApplyDeltas refuses to write.
func (s *QuadStore) ApplyDeltas([]graph.Delta, graph.IgnoreOpts) error { return ErrReadOnly }

// NewQuadWriter refuses to write.
func (s *QuadStore) NewQuadWriter() (quad.WriteCloser, error) { return nil, ErrReadOnly }

// count returns the number of quads with a predicate. For the names it is an upper bound.
func (s *QuadStore) count(p predicate) int64 {
	switch info := s.graph.Info(); {
	case p == predicate(Link) && info.Directed:
		return info.Edges
	case p == predicate(Link):
		return 2 * info.Edges
	case p == predicate(Name) && s.graph.HasNames():
		return info.Nodes
	case p == predicate(Name) || s.fit == nil:
		return 0
	case p == predicate(MemberOf):
		return s.fit.Info().Memberships
	}
	return s.fit.Info().Covered
}

// Stats implements graph.QuadStore.
func (s *QuadStore) Stats(context.Context, bool) (graph.Stats, error) {
	exact := !s.graph.HasNames()
	values := s.graph.Info().Nodes + s.count(predicate(Name)) + int64(s.communities+len(predicates))
	stats := graph.Stats{Nodes: refs.Size{Value: values, Exact: exact}, Quads: refs.Size{Exact: exact}}
	for _, p := range predicates {
		stats.Quads.Value += s.count(p)
	}
	return stats, nil
}

// QuadIteratorSize implements graph.QuadStore.
func (s *QuadStore) QuadIteratorSize(_ context.Context, d quad.Direction, ref refs.Ref) (refs.Size, error) {
	if p, ok := ref.(predicate); ok && d == quad.Predicate {
		return refs.Size{Value: s.count(p), Exact: p != predicate(Name)}, nil
	}
	if _, ok := ref.(name); ok {
		return refs.Size{Value: 1}, nil
	}
	if k, ok := ref.(community); ok && d == quad.Object {
		c, err := s.fit.Community(int(k))
		return refs.Size{Value: int64(c.Size + c.Primary), Exact: true}, err
	}
	// A guess for the planner: the mean degree, and two quads of membership.
	return refs.Size{Value: 2 + s.count(predicate(Link))/s.graph.Info().Nodes}, nil
}

// QuadIterator implements graph.QuadStore.
func (s *QuadStore) QuadIterator(d quad.Direction, ref refs.Ref) iterator.Shape {
	var list lister
	switch ref := ref.(type) {
	case node:
		list = map[quad.Direction]lister{quad.Subject: s.from(ref, predicates...), quad.Object: s.linksTo(ref)}[d]
	case community:
		list = map[quad.Direction]lister{quad.Object: s.membersOf(ref)}[d]
	case name:
		list = map[quad.Direction]lister{quad.Object: s.named(ref)}[d]
	case predicate:
		list = map[quad.Direction]lister{quad.Predicate: s.fromAll(ref)}[d]
	}
	if list == nil {
		return iterator.NewNull()
	}
	return &shape{
		list: list,
		size: func(ctx context.Context) (refs.Size, error) { return s.QuadIteratorSize(ctx, d, ref) },
		has: func(q refs.Ref) bool {
			part, _ := s.QuadDirection(q, d) // it cannot fail
			return part == ref
		},
	}
}

// QuadsAllIterator implements graph.QuadStore.
func (s *QuadStore) QuadsAllIterator() iterator.Shape {
	return &shape{list: s.fromAll(predicates...), has: isStatement, size: func(ctx context.Context) (refs.Size, error) {
		stats, err := s.Stats(ctx, true)
		return stats.Quads, err
	}}
}

// NodesAllIterator implements graph.QuadStore.
func (s *QuadStore) NodesAllIterator() iterator.Shape {
	return &shape{list: s.allValues, has: func(ref refs.Ref) bool { return ref != nil && !isStatement(ref) }, size: func(ctx context.Context) (refs.Size, error) {
		stats, err := s.Stats(ctx, true)
		return stats.Nodes, err
	}}
}

func isStatement(ref refs.Ref) bool {
	_, ok := ref.(statement)
	return ok
}
