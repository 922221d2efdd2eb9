package model

// This file copies stored lists into the engine's graph.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
)

// partEntries is about the most that a stored list passes at a time.
const partEntries = 1 << 14

func (l *Links) load(open func() index.Lists, worth func(float32) float32) (*engine.Graph, error) {
	return l.engine.Load(l.Graph.Nodes, min(l.Graph.Longest, partEntries), func() engine.Reader {
		r := &listReader{lists: open(), worth: worth}
		r.take = r.append
		return r.read
	})
}

// A listReader gives stored lists to the engine in parts, on one thread.
type listReader struct {
	lists index.Lists
	worth func(float32) float32          // or nil
	take  func([]uint32, []float32) bool // append, made once
	to    *engine.GraphWriter
	list  engine.List
	err   error
}

func (r *listReader) read(node uint32, to *engine.GraphWriter) error {
	r.to = to
	if err := r.lists.Parts(node, r.take); err != nil {
		return err
	}
	return r.err
}

func (r *listReader) append(to []uint32, weights []float32) bool {
	r.list.To = to
	if r.worth != nil {
		r.list.Weight = appendWorths(r.list.Weight[:0], weights, r.worth)
	}
	r.err = r.to.Append(&r.list)
	return r.err == nil
}
