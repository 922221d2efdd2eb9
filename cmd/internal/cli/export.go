package cli

// This file has the commands that read a whole fit: export and score.

import (
	"context"
	"errors"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/query/export"
)

func (a *app) export() *cobra.Command {
	c := command("export STORE", "Write a level of a fit for other tools", `kithdb export dblp.kith --format cmty > dblp.cmty
kithdb export dblp.kith -o dblp.parquet
kithdb export dblp.kith --primary -o labels.csv
kithdb export pages.kith --columns name,page_type,path -o pages.csv
kithdb export pages.kith --community 3 -o three.graphml
kithdb export pages.kith --summary -o communities.graphml`, 1, 1)
	c.Long = c.Short + `.

  cmty     one community a line, with tabs between its members, as in SNAP
  csv      id, community, weight: a row for each share of a node, however small
  parquet  the same columns
  jsonl    a line for each node, as kithdb node --json prints it
  graphml  the graph, with communities, names and properties as node attributes

With --summary the communities are the nodes, and the links between two of them are the weight of an edge.`
	o := kithdb.ExportOptions{Progress: a.progress.report}
	choice(c, &o.Format, "format", "%s (default: the ending of the file; else cmty, or graphml for a graph and csv for --columns)", export.Formats()...)
	path := c.Flags().StringP("output", "o", "", "the file to write, whole or not at all (default: standard output)")
	c.Flags().BoolVar(&o.Primary, "primary", false, "keep only each node's strongest community")
	c.Flags().StringSliceVar(&o.Columns, "columns", nil, "further columns for csv and parquet: member, name, path or a property")
	community := c.Flags().Int("community", 0, "write only this community: its members, and in graphml the links between them")
	c.Flags().BoolVar(&o.Summary, "summary", false, "write the graph between the communities")
	c.Flags().BoolVar(&o.Replace, "replace", false, "write over the file if it exists")
	return a.onLevel(c, func(ctx context.Context, fit *kithdb.Fit, _ []string) (err error) {
		var report kithdb.ExportReport
		if c.Flags().Changed("community") {
			o.Community = community
		}
		toFile := *path != "" && *path != "-"
		if toFile {
			report, err = fit.ExportFile(ctx, *path, o)
		} else {
			if term.IsTerminal(int(os.Stdout.Fd())) {
				o.Progress = nil
				if o.Format == "parquet" {
					return errors.New("a terminal cannot show Parquet; name a file with -o")
				}
			}
			if o.Format == "" && a.json {
				o.Format = "jsonl"
			}
			report, err = fit.Export(ctx, a.out, o)
		}
		if err == nil && report.Guarded > 0 {
			a.notef("%s a leading ' so that no spreadsheet runs it as a formula; parquet and jsonl keep ids as they are",
				count(report.Guarded, "id has", "ids have"))
		}
		if err == nil && report.GuardedValues > 0 {
			a.notef("%s a leading ' so that no spreadsheet runs it as a formula; parquet and jsonl keep all text as it is",
				count(report.GuardedValues, "name or value has", "names or values have"))
		}
		if err == nil && o.Community != nil && !o.Primary && (report.Format == "csv" || report.Format == "parquet") {
			a.notef("community %d has %s, with a row for each share, in other communities too; --primary gives one row a member",
				*community, count(report.Nodes, "member", "members"))
		}
		if err == nil {
			a.noteRemainder(fit, anyCommunity)
		}
		if err != nil || !toFile || !a.json {
			return err
		}
		return a.printJSON(report)
	})
}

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
