package multilevel

// This file continues the levels of an earlier fit.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
)

// An EarlierLevel is a level of the fit that a hierarchy is to continue.
type EarlierLevel struct {
	K, Numbers        int
	Resolution, Price float64
	Remainder         *int
	Default           bool
	Capped            bool // it is at the ceiling that was asked for, and so keeps its groups
	// Ancestor returns the group of a community, or None for one that is new.
	Ancestor func(community uint32) uint32
	// IsReopened reports whether a group has changed so much that it is to be found anew.
	IsReopened func(group uint32) bool
}

func (was *EarlierLevel) isRemainder(group uint32) bool {
	return was.Remainder != nil && int(group) == *was.Remainder
}

// Continue adds the levels of an earlier fit, which are given from the first up, and whose ceiling was k.
//
// A level that has worn out is built anew with those above it. If that takes the default level, all are built anew,
// and Continue reports false.
func (h *Hierarchy) Continue(earlier []EarlierLevel, k int) (keptDefault bool, err error) {
	for level := 1; level < len(earlier); level++ {
		below := h.top()
		if err := h.inherit(earlier[level]); err != nil {
			return false, err
		}
		changed := below.count != earlier[level-1].K || h.top().count != earlier[level].K
		if groups := h.top().diversity(); earlier[level].Capped || !changed || groups >= leastGroups && below.diversity() >= clearStep*groups {
			continue
		}
		keptDefault = slices.ContainsFunc(earlier[:level], func(was EarlierLevel) bool { return was.Default })
		if keptDefault && level > 1 {
			h.keep(level)
			return true, h.addCoarser(below.resolution)
		}
		h.keep(1)
		return keptDefault, h.Build(k)
	}
	if len(earlier) == 1 {
		err = h.Build(k)
	}
	return true, err
}

// keep frees all but the first so many levels.
func (h *Hierarchy) keep(levels int) {
	for _, l := range h.Levels[levels:] {
		l.Close()
	}
	h.Levels = h.Levels[:levels]
}

// inherit adds a level on which the earlier groups keep their children, as far as those are still connected. New
// children and those of reopened groups are grouped by the level's own rule.
func (h *Hierarchy) inherit(was EarlierLevel) error {
	first := h.Levels[0]
	c, err := h.top().newChain(first.graph)
	if err != nil {
		return err
	}
	defer c.close()
	top := c.top
	ancestors, err := ancestorsOf(top.engine, top.count, func(yield func(Descent) bool) {
		for community, child := range c.labels.All() {
			if child != None && !yield(Descent{child, was.Ancestor(community), first.groups.At(community).size}) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	defer ancestors.Close()
	isOpen := func(child uint32) bool {
		group := ancestors.At(child)
		return group == None || was.IsReopened(group) && !was.Capped && !was.isRemainder(group)
	}
	r := rule{objective: top.modularity(was.Resolution), price: was.Price * top.Volume}
	if err := top.optimiseAmong(isOpen, r); err != nil {
		return err
	}
	top.labels.Update(func(child, label uint32) uint32 {
		if isOpen(child) {
			return uint32(was.Numbers) + label
		}
		return ancestors.At(child)
	})
	if err := top.recount(was.Numbers + top.count); err != nil {
		return err
	}
	r.only = isOpen
	if err := top.settle(r); err != nil {
		return err
	}
	if err := top.connect(); err != nil {
		return err
	}
	remainder, err := top.rejoin(func(child uint32) bool { return was.isRemainder(ancestors.At(child)) })
	if err == nil {
		err = c.advance()
	}
	if err == nil {
		err = h.add(c, was.Resolution, r.price)
	}
	if err == nil && remainder != None {
		h.top().remainder = &remainder
	}
	return err
}

// optimiseAmong optimises a coarse level by the links between some of its nodes. The others stay alone.
func (l *Level) optimiseAmong(chosen func(node uint32) bool, r rule) (err error) {
	whole := l.graph
	l.graph, err = Among(l.engine, whole, chosen)
	if err == nil {
		err = l.optimise(r)
		l.graph.Close()
	}
	l.graph = whole
	return err
}

// rejoin makes one group of those that hold the chosen nodes, and returns its label, or None if no node is chosen.
func (l *Level) rejoin(chosen func(node uint32) bool) (uint32, error) {
	joined, err := engine.NewTable[bool](l.engine, l.count, labelMemory)
	if err != nil {
		return None, err
	}
	defer engine.FreeTable(l.engine, joined)
	for node, label := range l.labels.All() {
		joined[label] = joined[label] || chosen(node)
	}
	first := slices.Index(joined, true)
	if first < 0 {
		return None, nil
	}
	l.labels.Update(func(_, label uint32) uint32 {
		if joined[label] {
			return uint32(first)
		}
		return label
	})
	return uint32(first), l.recount(l.count) // no label before the first is empty, so it keeps its number
}
