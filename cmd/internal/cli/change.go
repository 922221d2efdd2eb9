package cli

// This file has the commands for a graph that keeps changing: remove, compact and backup.

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/index/format"
)

const batchUsage = "an id for this change; one that the store has already is not applied again"

func (a *app) remove() *cobra.Command {
	c := command("remove STORE FILE...", "Remove edges or nodes from a store's graph", `kithdb remove people.kith ended.csv
echo 425956 | kithdb remove dblp.kith - --ids --batch request-17`, 2, -1)
	c.Long = c.Short + `, in one step. The files list edges in any format that ingest reads,
and the ends of a removed edge stay. With --ids they list nodes, which go with their links. Earlier fits keep their graph.`
	o := kithdb.RemoveOptions{Progress: a.progress.report}
	f := c.Flags()
	f.SortFlags = false
	f.BoolVar(&o.IDs, "ids", false, "the files list nodes, one id a line")
	f.StringVar(&o.Node, "node", "", "with --ids, the name or number of the column of ids in a table")
	f.StringVar(&o.Batch, "batch", "", batchUsage)
	choice(c, &o.Format, "format", "%s (default: from the content)", format.Formats()...)
	header := textFlags(c, &o.Encoding, &o.Separator, &o.Member)
	endFlags(c, &o.Source, &o.Target)
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, files []string) error {
		o.Header = header()
		r, err := db.RemoveFiles(ctx, files, o)
		if err != nil {
			return err
		}
		a.wordFiles(r.Files)
		r.Notes = a.tell(r.Notes)
		return a.show(r, func() {
			if r.Repeated {
				a.printRepeated(db, r.GraphInfo)
				return
			}
			a.printFiles(r.Files)
			a.printf("Removed ")
			if o.IDs {
				a.printf("%s with ", count(r.Removed, "node", "nodes"))
			}
			a.printf("%s; %s not in the graph.\n", count(r.RemovedEdges, "edge", "edges"), count(r.Absent, "was", "were"))
			a.printf("%s has %s.\n", text(db.Dir()), describeGraph(r.GraphInfo))
		})
	})
}

func (a *app) printRepeated(db *kithdb.DB, g kithdb.GraphInfo) {
	a.printf("Nothing was changed, because %s has this batch already: %s.\n", text(db.Dir()), describeGraph(g))
}

func (a *app) compact() *cobra.Command {
	c := command("compact STORE", "Fold the changes into the graph", "kithdb compact people.kith", 1, 1)
	c.Long = c.Short + `, which then has no trace of what was removed. It changes no answer, and other
changes go on meanwhile. The store also does this by itself, when the changes have grown large.`
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, _ []string) error {
		r, err := db.Compact(ctx, a.progress.report)
		if err != nil {
			return err
		}
		return a.show(r, func() {
			if !r.Compacted {
				a.printf("%s has no changes to fold in.\n", text(db.Dir()))
				return
			}
			a.printf("Compacted %s from %s to %s.\n", describeGraph(r.GraphInfo), size(r.BytesBefore), size(r.Bytes))
		})
	})
}

func (a *app) backup() *cobra.Command {
	c := command("backup STORE DIR", "Copy a store while it is in use", "kithdb backup people.kith /backups/monday.kith", 2, 2)
	c.Long = c.Short + `, as it stands at the start, to a new or empty folder. Every byte is checked
as it is copied. The copy is a store like any other.`
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, args []string) error {
		info, err := db.Backup(ctx, args[0], a.progress.report)
		if err != nil {
			return err
		}
		a.wordFits(info.Fits)
		return a.show(info, func() {
			a.printf("Copied %s, and %s, to %s (%s).\n", describeGraph(info.GraphInfo), count(len(info.Fits), "fit", "fits"), text(info.Store), size(info.Bytes))
		})
	})
}
