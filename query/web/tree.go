package web

// This file has the tree of the levels that the explorer zooms through.

import (
	"context"
	"slices"

	"github.com/kithdb/kithdb"
)

// The bounds on a tree's second step. Its communities are shared out by size, since the small ones could not be drawn.
const (
	fewInner  = 24 // fewer leave a picture bare, so a lower level is taken
	manyInner = 240
	mostInner = 30 // inside one part
)

// A Tree is what lies above and inside a community, or inside the whole graph.
type Tree struct {
	Path []kithdb.Community `json:"path"` // the community, its parent, and so on to the top level
	// Parts are those of the first level below on which it divides. They are null if it never does.
	Parts *Stretch `json:"parts"`
	// Inner has the largest communities within each part, all of one lower level, or null where a part does not divide.
	Inner []*Stretch `json:"inner"`
}

// childrenOf returns the numbers of the communities of a level that lie within some of the next.
func childrenOf(level *kithdb.Fit, parents []int) (children []int, err error) {
	if len(parents) == 0 {
		return nil, nil
	}
	for e, err := range level.Sizes(parents...) {
		if err != nil {
			return nil, err
		}
		children = append(children, e.Community)
	}
	return children, nil
}

// partsOf returns a stretch of the parts of community k of a level, or nil if it has none.
func partsOf(fit *kithdb.Fit, level, k, offset, limit int) (*Stretch, error) {
	parents := []int{k}
	for level--; level >= 0; level-- {
		below, err := fit.Level(level)
		if err != nil {
			return nil, err
		}
		children, err := childrenOf(below, parents)
		if err != nil {
			return nil, err
		}
		if len(children) > 1 {
			parts, err := bySize(below, offset, limit, parents...)
			return &parts, err
		}
		parents = children
	}
	return nil, nil
}

// innerLevel goes down from some parts until they hold enough communities for a picture, unless that makes too many.
// It returns that level, or nil if there is none below, and for each part its communities on the level above it.
func innerLevel(fit *kithdb.Fit, parts *Stretch) (inner *kithdb.Fit, parents [][]int, err error) {
	within := make([][]int, len(parts.Items))
	for i, part := range parts.Items {
		within[i] = []int{part.Community}
	}
	for level := parts.Level - 1; level >= 0; level-- {
		below, err := fit.Level(level)
		if err != nil {
			return nil, nil, err
		}
		children := make([][]int, len(within))
		count := 0
		for i := range within {
			children[i], err = childrenOf(below, within[i])
			if err != nil {
				return nil, nil, err
			}
			count += len(children[i])
		}
		if count > manyInner && inner != nil && len(slices.Concat(within...)) > len(within) {
			break
		}
		inner = below
		parents = within
		within = children
		if count-len(within) >= fewInner {
			break
		}
	}
	return inner, parents, nil
}

// grow adds the second step to a tree.
func (t *Tree) grow(ctx context.Context, fit *kithdb.Fit) error {
	t.Inner = []*Stretch{}
	if t.Parts == nil {
		return nil
	}
	t.Inner = make([]*Stretch, len(t.Parts.Items))
	level, parents, err := innerLevel(fit, t.Parts)
	if err != nil || level == nil {
		return err
	}
	members := 0
	for _, part := range t.Parts.Items {
		members += part.Size
	}
	for i, part := range t.Parts.Items {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(parents[i]) == 0 {
			continue
		}
		inner, err := bySize(level, 0, min(mostInner, 2+manyInner*part.Size/members), parents[i]...)
		if err != nil {
			return err
		}
		if inner.Total > 1 {
			t.Inner[i] = &inner
		}
	}
	return nil
}

func wholeTree(q *request) (Tree, error) {
	offset, limit, err := q.span()
	if err != nil {
		return Tree{}, err
	}
	highest := q.fit.Info().Levels - 1
	level, err := q.number("top", highest, 0, highest)
	if err != nil {
		return Tree{}, err
	}
	top, err := q.fit.Level(level)
	if err != nil {
		return Tree{}, err
	}
	parts, err := bySize(top, offset, limit)
	if err != nil {
		return Tree{}, err
	}
	t := Tree{Path: []kithdb.Community{}, Parts: &parts}
	err = t.grow(q.ctx, q.fit)
	return t, err
}

func subtree(q *request) (t Tree, err error) {
	k, err := q.community()
	if err != nil {
		return t, err
	}
	offset, limit, err := q.span()
	if err != nil {
		return t, err
	}
	level := q.fit.Info().Level
	t.Path, err = pathOf(q.fit, level, k)
	if err != nil {
		return t, err
	}
	t.Parts, err = partsOf(q.fit, level, k, offset, limit)
	if err != nil {
		return t, err
	}
	err = t.grow(q.ctx, q.fit)
	return t, err
}

// pathOf returns community k of a level, and its ancestors.
func pathOf(fit *kithdb.Fit, level, k int) (path []kithdb.Community, err error) {
	for next := &k; next != nil; level++ {
		on, err := fit.Level(level)
		if err != nil {
			return nil, err
		}
		c, err := on.Community(*next)
		if err != nil {
			return nil, err
		}
		path = append(path, c)
		next = c.Parent
	}
	return path, nil
}
