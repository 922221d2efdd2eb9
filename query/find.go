package query

// This file finds nodes by a piece of their name or id.

import (
	"context"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/index/names"
)

// places are where a text may be found, the closest match first.
var places = []names.Place{names.Whole, names.Start, names.WordStart, names.Anywhere}

// Find returns the nodes whose name or id holds the text, whatever its case, accents and spaces. First comes the node
// with that id, then those that equal the text, those that start with it, those with a word that does, and the rest.
// Each of these groups is in the order of the ids.
func (g *Graph) Find(ctx context.Context, text string, limit int) ([]Description, error) {
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	nodes, err := g.find(ctx, text, limit, true)
	if err != nil {
		return nil, err
	}
	return g.describeAll(nodes)
}

// find returns the numbers of the nodes for Find. Only with scan does it read the ids that the names do not index.
func (g *Graph) find(ctx context.Context, text string, limit int, scan bool) (nodes []uint32, err error) {
	folded := names.Fold(text)
	if folded == "" {
		return nil, nil
	}
	for _, id := range []string{text, folded} {
		node, found, err := g.graph.Search(id)
		if err != nil {
			return nil, err
		}
		if found && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	byID := make([][]uint32, len(places))
	if scan && !g.names.Covers(g.graph) {
		if err := g.scanIDs(ctx, folded, limit, byID); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(places) && len(nodes) < limit; i++ {
		var group []uint32
		err := g.search(ctx, names.NewPattern(folded, places[i]), true, func(node uint32, _ []byte) bool {
			if !slices.Contains(nodes, node) {
				group = append(group, node)
			}
			return len(nodes)+len(group) < limit
		})
		if err != nil {
			return nil, err
		}
		group = append(group, slices.DeleteFunc(byID[i], func(node uint32) bool { return slices.Contains(nodes, node) })...)
		slices.Sort(group)
		nodes = append(nodes, slices.Compact(group)...)
	}
	return nodes[:min(len(nodes), limit)], nil
}

// scanIDs finds the first nodes whose ids hold a folded text, up to limit for each place. A node
// is listed only for its closest match.
func (g *Graph) scanIDs(ctx context.Context, folded string, limit int, found [][]uint32) error {
	first := uint32(0)
	if strings.Trim(folded, "-0123456789") != "" { // no integer holds it
		var err error
		first, _, err = g.graph.Search("") // the least text
		if err != nil {
			return err
		}
	}
	var patterns []*names.Pattern
	for _, at := range places {
		patterns = append(patterns, names.NewPattern(folded, at))
	}
	return g.eachID(ctx, first, func(node uint32, id []byte) bool {
		if !patterns[len(places)-1].Matches(id) {
			return true
		}
		at := slices.IndexFunc(patterns, func(p *names.Pattern) bool { return p.Matches(id) })
		if len(found[at]) < limit {
			found[at] = append(found[at], node)
		}
		return true
	})
}
