package cli

// This file has the command score.

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/index/format"
)

func (a *app) score() *cobra.Command {
	c := command("score STORE TRUTH", "Measure a fit against known communities", `kithdb score email.kith department-labels.txt
kithdb score dblp.kith com-dblp.top5000.cmty.txt.gz --restrict`, 2, 2)
	c.Long = c.Short + `. Each line of TRUTH holds a community (cmty), its name and then
its members (named), a node and its labels (labels), or the label of the next node, from 0 or 1 (labels0, labels1).
F1 and overlapping NMI score the cover. NMI, Rand and ARI score each node's strongest community, and need a truth
that does not overlap. The table has a row for each level, and --json gives the default level or that of --level.`
	o := kithdb.ScoreOptions{Progress: a.progress.report}
	c.Flags().BoolVar(&o.Restrict, "restrict", false, "the truth covers only some nodes: ignore the others")
	c.Flags().BoolVar(&o.Primary, "primary", false, "score only each node's strongest community")
	choice(c, &o.Layout, "format", "layout of the truth: %s (default: from the content)", format.TruthLayouts()...)
	c.Flags().StringVar(&o.Node, "node", "", "the column of ids, by name or number")
	c.Flags().StringVar(&o.Label, "label", "", "the column of labels, by name or number, in a table with several")
	header := textFlags(c, &o.Encoding, &o.Separator, &o.Member)
	return a.onLevel(c, func(ctx context.Context, fit *kithdb.Fit, args []string) error {
		o.Header = header()
		if a.json {
			s, err := fit.Score(ctx, args[0], o)
			if err != nil {
				return err
			}
			return a.printJSON(s)
		}
		levels, err := fit.ScoreLevels(ctx, args[0], o)
		if err != nil {
			return err
		}
		return a.printScores(fit.Info(), levels, o.Restrict)
	})
}

func (a *app) printScores(info kithdb.FitInfo, levels []kithdb.Scores, restricted bool) error {
	err := list(a, values(levels, nil), 0, "LEVEL K F1 ONMI NMI RAND ARI MODULARITY DEFAULT", func(s kithdb.Scores) []string {
		level := info.Hierarchy[s.Level]
		return []string{
			strconv.Itoa(s.Level), levelK(level), precise(s.F1), precise(s.ONMI), optional(s.NMI, precise), optional(s.Rand, precise),
			optional(s.ARI, precise), optional(s.Modularity, precise), yesOrNo(level.Default),
		}
	})
	s := levels[info.Level]
	a.printf("\nThe truth has %s in %s", count(s.Nodes, "node", "nodes"), count(s.Communities, "community", "communities"))
	if s.TruthModularity == nil {
		a.printf(" that overlap, so NMI, Rand, ARI and its own modularity do not apply.\n")
	} else {
		a.printf(", with a modularity of %s.\n", precise(*s.TruthModularity))
	}
	if s.Unassigned > 0 {
		a.printf("%s no community in the fit.\n", count(s.Unassigned, "of them has", "of them have"))
	}
	if s.TruthModularity != nil && s.Nodes-s.Unassigned < info.Covered {
		a.printf("In that modularity, each node outside the truth is a community of its own.\n")
	}
	if !restricted && s.Nodes < info.Covered*9/10 {
		a.printf("It covers only part of the graph; --restrict ignores the rest.\n")
	}
	return err
}
