package query

// This file finds what may have been meant by a text that stands for no node.

import (
	"context"
	"slices"

	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/ranking"
)

const (
	suggestions = 5
	// A miss must stay quick, so it reads only so many ids that have no index, and weighs so many texts for each half.
	scannedIDs   = 1 << 20
	weighedTexts = 2000
	// One slip is forgiven for so many letters, and two at most.
	lettersPerSlip = 4
	mostSlips      = 2
	longestSlipped = 100 // letters; nobody types more
)

// Suggest returns up to five nodes that may have been meant by a text: those that Find gives, or else those whose name
// or id is a slip or two of the keyboard away.
func (g *Graph) Suggest(ctx context.Context, text string) ([]Description, error) {
	scan := g.graph.Nodes <= scannedIDs
	nodes, err := g.find(ctx, text, suggestions, scan)
	if err == nil && len(nodes) == 0 {
		nodes, err = g.mistyped(ctx, []rune(names.Fold(text)), scan)
	}
	if err != nil {
		return nil, err
	}
	return g.describeAll(nodes)
}

// mistyped returns the nodes nearest to a folded text. One slip leaves whole either the letters before the middle one
// or those after it, so only texts with that start or that end are weighed.
func (g *Graph) mistyped(ctx context.Context, typed []rune, scan bool) (nodes []uint32, err error) {
	allowed := min(len(typed)/lettersPerSlip, mostSlips)
	if allowed == 0 || len(typed) > longestSlipped || ident.Whole([]byte(string(typed))) { // every number is near many others
		return nil, nil
	}
	middle := len(typed) / 2
	halves := []*names.Pattern{names.NewPattern(string(typed[:middle]), names.Start), names.NewPattern(string(typed[middle+1:]), names.End)}
	nearest := ranking.NewTop(2 * suggestions) // a node may come by both halves
	for _, half := range halves {
		candidates, err := g.matching(ctx, half, scan)
		if err != nil {
			return nil, err
		}
		texts := g.names.Reader(g.graph)
		for _, node := range candidates {
			id, name, err := g.label(&texts, node)
			if err != nil {
				return nil, err
			}
			if n := min(slips(typed, []rune(names.Fold(id))), slips(typed, []rune(names.Fold(name)))); n <= allowed {
				nearest.Add(node, -float64(n))
			}
		}
	}
	for _, item := range nearest.Items() {
		nodes = append(nodes, item.Node)
	}
	nodes = slices.Compact(nodes)
	return nodes[:min(len(nodes), suggestions)], nil
}

// matching returns the first nodes whose name or id matches.
func (g *Graph) matching(ctx context.Context, p *names.Pattern, scan bool) (nodes []uint32, err error) {
	add := func(node uint32, _ []byte) bool {
		nodes = append(nodes, node)
		return len(nodes) < weighedTexts
	}
	err = g.search(ctx, p, true, add)
	if err != nil || !scan || g.names.Covers(g.graph) {
		return nodes, err
	}
	err = g.eachID(ctx, 0, func(node uint32, id []byte) bool { return !p.Matches(id) || add(node, nil) })
	slices.Sort(nodes)
	return slices.Compact(nodes), err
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
