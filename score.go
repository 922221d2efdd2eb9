package kithdb

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/algos/score"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/ident"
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

// Scores measure the agreement with a truth. See [score.Scores].
type Scores = score.Scores

// Score compares the fit with the true communities in a file.
func (f *Fit) Score(ctx context.Context, path string, o ScoreOptions) (Scores, error) {
	layout := format.Options{Encoding: o.Encoding, Separator: o.Separator, Member: o.Member, Header: o.Header, Node: o.Node}
	if err := layout.Validate(); err != nil {
		return Scores{}, option.Refusef("%w", err)
	}
	if o.Layout != "" && !slices.Contains(format.TruthLayouts(), o.Layout) {
		return Scores{}, option.Refusef("%v: unknown layout; choose from %s", option.Layout.Is(o.Layout), strings.Join(format.TruthLayouts(), ", "))
	}
	source := f.source(ctx, o.Primary, o.Progress)
	defer source.Space.Close()
	scorer, err := score.New(source.Space, f.stored.Numbers, f.stored.Memberships)
	if err != nil {
		return Scores{}, err
	}
	if err := f.readTruth(source.Space, path, layout, format.Truth{Layout: o.Layout, Label: o.Label}, scorer); err != nil {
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

// readTruth gives the scorer the true communities in a file. The graph's ids are the evidence for which fields are nodes.
func (f *Fit) readTruth(s *work.Space, path string, o format.Options, truth format.Truth, scorer *score.Scorer) error {
	stored := func(id []byte) []byte {
		if f.graph.WholeIDs {
			return ident.Respell(id)
		}
		return id
	}
	var damage error
	truth.IsNode = func(id string) bool {
		_, found, err := f.graph.Search(string(stored([]byte(id))))
		damage = cmp.Or(damage, err)
		return found
	}
	err := withFile(path, func(file format.Input) error {
		return format.ReadTruth(s, file, o, truth, func(id []byte, community uint32) error { return scorer.True(stored(id), community) })
	})
	return cmp.Or(damage, err)
}
