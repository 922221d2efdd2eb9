package cayley

// This file adapts a lister to Cayley's iterators.

import (
	"context"
	"iter"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"
)

// A shape is a set of references in the form that Cayley's planner takes.
type shape struct {
	list lister
	has  func(refs.Ref) bool
	size func(context.Context) (refs.Size, error)
}

func (s *shape) String() string                                  { return Type }
func (s *shape) Iterate() iterator.Scanner                       { return &cursor{shape: s} }
func (s *shape) Lookup() iterator.Index                          { return &cursor{shape: s} }
func (s *shape) Optimize(context.Context) (iterator.Shape, bool) { return s, false }
func (s *shape) SubIterators() []iterator.Shape                  { return nil }

func (s *shape) Stats(ctx context.Context) (iterator.Costs, error) {
	size, err := s.size(ctx)
	return iterator.Costs{ContainsCost: 1, NextCost: 2, Size: size}, err
}

// A cursor scans a shape, or tests references against it.
type cursor struct {
	*shape
	next   func() (refs.Ref, bool)
	stop   func()
	result refs.Ref
	err    error
}

func (c *cursor) Next(ctx context.Context) (ok bool) {
	if c.next == nil {
		c.next, c.stop = iter.Pull(func(yield func(refs.Ref) bool) {
			more := true
			err := c.list(func(ref refs.Ref) bool {
				more = more && yield(ref)
				return more
			})
			if err != nil {
				c.err = err
			}
		})
	}
	c.result, ok = c.next()
	if ok && ctx.Err() != nil {
		c.err = ctx.Err()
	}
	return ok && c.err == nil
}

func (c *cursor) Contains(_ context.Context, ref refs.Ref) bool {
	c.result = ref
	return c.has(ref)
}

func (c *cursor) Result() refs.Ref               { return c.result }
func (c *cursor) Err() error                     { return c.err }
func (c *cursor) TagResults(map[string]refs.Ref) {}
func (c *cursor) NextPath(context.Context) bool  { return false }

func (c *cursor) Close() error {
	if c.stop != nil {
		c.stop()
	}
	return nil
}
