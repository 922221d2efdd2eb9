package kithdb

// This file turns a host's own edges into rows, as reading a file would give them.

import (
	"fmt"
	"iter"

	"github.com/kithdb/kithdb/index/format"
)

// edgeEnds gives the ends of a host's edges the prefixes that reading a file would.
type edgeEnds struct {
	left, right string
	from, to    []byte
}

func (in *ingestion) newEnds() *edgeEnds {
	if in.Bipartite {
		return &edgeEnds{left: format.LeftPrefix, right: format.RightPrefix}
	}
	return new(edgeEnds)
}

// of returns ids that are valid until the next call.
func (ends *edgeEnds) of(e Edge) (from, to []byte) {
	ends.from = append(append(ends.from[:0], ends.left...), e.From...)
	ends.to = append(append(ends.to[:0], ends.right...), e.To...)
	return ends.from, ends.to
}

func blameEdge(e Edge, err error) error {
	return fmt.Errorf("%w: the edge from %.40q to %.40q: %w", ErrInput, e.From, e.To, err)
}

func (in *ingestion) addEdges(edges iter.Seq2[Edge, error]) error {
	ends := in.newEnds()
	sink := in.sink(in.rows)
	options := in.format()
	weighted := in.old != nil && in.old.Weighted
	for e, err := range edges {
		if err != nil {
			return err
		}
		from, to := ends.of(e)
		switch {
		case e.To == "":
			err = sink.Node(from)
		case e.Weight == 0 || in.Weight == "none":
			err = sink.Edge(from, to, 1)
		default:
			weighted = true
			var weight float64
			weight, err = options.Unsigned(e.Weight)
			if err == nil {
				err = sink.Edge(from, to, weight)
			}
		}
		if err != nil {
			return blameEdge(e, err)
		}
	}
	return in.rows.EndEdges(weighted)
}
