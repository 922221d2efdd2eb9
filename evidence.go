package kithdb

// This file lets the readers of tables ask which fields are the graph's ids.

import (
	"cmp"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/ident"
)

// An idEvidence tells a reader of tables which fields are nodes. It keeps the first failure to read the graph.
type idEvidence struct {
	graph  *index.Graph
	damage error
}

// stored returns an id as the graph would spell it.
func (e *idEvidence) stored(id []byte) []byte {
	if e.graph.WholeIDs {
		return ident.Respell(id)
	}
	return id
}

func (e *idEvidence) has(id string) bool {
	_, found, err := e.graph.Search(string(e.stored([]byte(id))))
	e.damage = cmp.Or(e.damage, err)
	return found
}
