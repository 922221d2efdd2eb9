package kithdb

// This file compares a fit with true communities.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/algos/score"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
)

// ScoreOptions say how to compare a fit with a truth.
type ScoreOptions struct {
	// Restrict is for a truth that covers only some nodes. The others are dropped from the fit's communities,
	// and then the communities that are left with under three nodes.
	Restrict bool
	Primary  bool // score each node's strongest community, and not the cover
	// Layout says what each line holds. It is cmty for a community, named for its name and then its members, labels for
	// a node and its labels, and labels0 or labels1 for the label of the next node, counting from 0 or from 1.
	// The default is to tell from the content, as it is for the rest.
	Layout string
	// Node and Label name the columns of ids and of labels in a table, or count them from 1.
	Node, Label                 string
	Encoding, Separator, Member string
	Header                      Header
	Progress                    func(Progress)
}

// Scores measure the agreement of one Level with a truth: F1, ONMI, NMI, Rand and ARI, with the Modularity of both.
// See [score.Scores].
type Scores = score.Scores

// Score compares the level that f answers on with the true communities in a file.
func (f *Fit) Score(ctx context.Context, path string, o ScoreOptions) (Scores, error) {
	scores, err := f.score(ctx, path, o, f.stored.Level, f.stored.Level)
	if err != nil {
		return Scores{}, err
	}
	return scores[0], nil
}

// ScoreLevels is like Score for every level, from level 0 up. It reads the file once.
func (f *Fit) ScoreLevels(ctx context.Context, path string, o ScoreOptions) ([]Scores, error) {
	return f.score(ctx, path, o, 0, f.stored.Levels-1)
}

func (f *Fit) score(ctx context.Context, path string, o ScoreOptions, first, last int) ([]Scores, error) {
	layout := format.Options{Encoding: o.Encoding, Separator: o.Separator, Member: o.Member, Header: o.Header, Node: o.Node}
	if err := checkLayout(layout); err != nil {
		return nil, err
	}
	if o.Layout != "" && !slices.Contains(format.TruthLayouts(), o.Layout) {
		return nil, option.Refusef("%v: unknown layout; choose from %s", option.Layout.Is(o.Layout), strings.Join(format.TruthLayouts(), ", "))
	}
	space := f.db.space(ctx, f.db.store.ScratchDir(), o.Progress)
	defer space.Close()
	known, err := score.NewTruth(space, f.graph.Nodes)
	if err != nil {
		return nil, err
	}
	if err := f.readTruth(space, path, layout, format.Truth{Layout: o.Layout, Label: o.Label}, known); err != nil {
		return nil, err
	}
	if err := known.Match(f.graph.ScanIDs().ID); err != nil {
		return nil, err
	}
	modularity, err := known.Modularity(f.graph)
	if err != nil {
		return nil, err
	}
	var all []Scores
	for level := first; level <= last; level++ {
		scores, err := scoreLevel(f.stored.AtLevel(level), known, o)
		if err != nil {
			return nil, err
		}
		scores.TruthModularity = modularity
		all = append(all, scores)
	}
	return all, nil
}

func scoreLevel(fit *membership.Fit, known *score.Truth, o ScoreOptions) (Scores, error) {
	rows := fit.ScanRows()
	scores, err := known.Compare(fit.Numbers, func(node uint32, row *membership.Row) error {
		err := rows.Row(node, row)
		if o.Primary {
			row.Len = min(row.Len, 1)
		}
		return err
	}, o.Restrict)
	scores.Level = fit.Level
	scores.K = fit.K
	scores.Modularity = fit.Modularity
	return scores, err
}

// readTruth adds the true communities in a file to known. The graph's ids are the evidence for which fields are nodes.
func (f *Fit) readTruth(s *work.Space, path string, o format.Options, truth format.Truth, known *score.Truth) error {
	ids := &idEvidence{graph: f.graph}
	truth.IsNode = ids.has
	err := withFile(path, func(file format.Input) error {
		return format.ReadTruth(s, file, o, truth, func(id []byte, community uint32) error { return known.Add(ids.stored(id), community) })
	})
	return cmp.Or(ids.damage, err)
}
