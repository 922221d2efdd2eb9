package kithdb

import (
	"context"

	"github.com/kithdb/kithdb/algos/score"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/option"
)

// ScoreOptions say how to compare a fit with a truth.
type ScoreOptions struct {
	// Restrict is for a truth that covers only some nodes. The others are dropped from the fit's communities,
	// and then the communities that are left with under three nodes.
	Restrict bool
	Primary  bool // score each node's strongest community, and not the cover
	// Layout is cmty for one community a line, or labels for a node and its label on each. The default is to tell
	// from the content, as it is for the rest.
	Layout string
	// Label names the column of labels in a table with several, or counts it from 1.
	Label                       string
	Encoding, Separator, Member string
	Header                      Header
	Progress                    func(Progress)
}

// Scores measure the agreement with a truth. See [score.Scores].
type Scores = score.Scores

// Score compares the fit with the true communities in a file.
func (f *Fit) Score(ctx context.Context, path string, o ScoreOptions) (Scores, error) {
	layout := format.Options{Encoding: o.Encoding, Separator: o.Separator, Member: o.Member, Header: o.Header}
	if err := layout.Validate(); err != nil {
		return Scores{}, option.Refusef("%w", err)
	} else if o.Layout != "" && o.Layout != format.TruthCommunities && o.Layout != format.TruthLabels {
		return Scores{}, option.Refusef("%v: unknown layout; choose from %s, %s", option.Layout.Is(o.Layout), format.TruthCommunities, format.TruthLabels)
	}
	source := f.source(ctx, o.Primary, o.Progress)
	defer source.Space.Close()
	scorer, err := score.New(source.Space, f.stored.Numbers, f.stored.Memberships)
	if err != nil {
		return Scores{}, err
	}
	err = withFile(path, func(file format.Input) error {
		return format.ReadTruth(source.Space, file, layout, o.Layout, o.Label, func(id []byte, community uint32) error {
			if f.graph.WholeIDs {
				id = ident.Respell(id)
			}
			return scorer.True(id, community)
		})
	})
	if err != nil {
		return Scores{}, err
	}
	err = source.Each(func(id []byte, row *membership.Row) (err error) {
		for slot, e := range row.Entries() {
			if err == nil && row.InCover(slot) {
				err = scorer.Found(id, e.Community, slot == 0)
			}
		}
		return err
	})
	if err != nil {
		return Scores{}, err
	}
	return scorer.Finish(o.Restrict)
}
