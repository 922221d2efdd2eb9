package cli

// This file has the command export.

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kithdb/kithdb"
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
