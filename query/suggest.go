package query

// This file finds what may have been meant by a text that stands for no node.

import (
	"context"

	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/ranking"
)

const (
	suggestions = 5
	// A miss must stay quick, so it reads only so many ids that have no index, and weighs so many texts for each half.
	scannedIDs   = 1 << 20
	weighedTexts = 1000
	// One slip is forgiven for so many letters, and two at most.
	lettersPerSlip = 4
	mostSlips      = 2
	longestSlipped = 100 // letters; nobody types more
)

// Suggest returns up to five nodes that may have been meant by a text: those that Find gives, or else those that Near does.
func (g *Graph) Suggest(ctx context.Context, text string) ([]Description, error) {
	nodes, err := g.find(ctx, text, suggestions, g.graph.Nodes <= scannedIDs)
	switch {
	case err != nil:
		return nil, err
	case len(nodes) == 0:
		return g.Near(ctx, text)
	}
	return g.describeAll(nodes)
}

// Near returns up to five nodes whose name or id is a slip or two of the keyboard from a text, the nearest first.
// One slip leaves whole either the letters before the middle one or those after it, so only texts with that start or
// that end are weighed.
func (g *Graph) Near(ctx context.Context, text string) ([]Description, error) {
	typed := []rune(names.Fold(text))
	allowed := min(len(typed)/lettersPerSlip, mostSlips)
	if allowed == 0 || len(typed) > longestSlipped || ident.Whole([]byte(string(typed))) { // every number is near many others
		return g.describeAll(nil)
	}
	slipsTo := func(text []byte) int { return slips(typed, []rune(names.Fold(string(text)))) }
	near := map[string]int{} // by id
	middle := len(typed) / 2
	for _, half := range []*names.Pattern{names.NewPattern(string(typed[:middle]), names.Start), names.NewPattern(string(typed[middle+1:]), names.End)} {
		err := g.firstMatches(ctx, half, func(id, name []byte) {
			n := min(slipsTo(id), slipsTo(name))
			if before, met := near[string(id)]; n <= allowed && (!met || n < before) {
				near[string(id)] = n
			}
		})
		if err != nil {
			return nil, err
		}
	}
	nearest := ranking.NewTop(suggestions)
	for id, n := range near {
		node, found, err := g.graph.Search(id)
		if err != nil {
			return nil, err
		}
		if found {
			nearest.Add(node, -float64(n))
		}
	}
	var nodes []uint32
	for _, item := range nearest.Items() {
		nodes = append(nodes, item.Node)
	}
	return g.describeAll(nodes)
}

// firstMatches passes the first rows of the names that match, and then the first ids that the names may lack.
func (g *Graph) firstMatches(ctx context.Context, p *names.Pattern, each func(id, name []byte)) error {
	left := weighedTexts
	pass := func(id, name []byte) bool {
		each(id, name)
		left--
		return left > 0
	}
	err := g.names.Search(ctx, p, true, pass)
	if err != nil || g.graph.Nodes > scannedIDs || g.names.Covers(g.graph) {
		return err
	}
	left = weighedTexts
	return g.eachID(ctx, 0, func(_ uint32, id []byte) bool { return !p.Matches(id) || pass(id, nil) })
}

// slips returns how many letters must be added, dropped, changed or swapped with the next to turn a into b.
// It is the optimal string alignment distance, and gives up beyond mostSlips.
func slips(a, b []rune) int { return slipsUpTo(a, b, mostSlips+1) }

func slipsUpTo(a, b []rune, most int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	if len(a) == 0 || len(b) == 0 || most == 0 {
		return min(len(a)+len(b), most)
	}
	rest := min(slipsUpTo(a[1:], b, most-1), slipsUpTo(a, b[1:], most-1), slipsUpTo(a[1:], b[1:], most-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, slipsUpTo(a[2:], b[2:], most-1))
	}
	return 1 + rest
}
