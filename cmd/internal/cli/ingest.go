package cli

// This file has the command ingest.

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

func (a *app) ingest() *cobra.Command {
	c := command("ingest STORE FILE...", "Build a store's graph from files", `kithdb ingest dblp.kith com-dblp.ungraph.txt.gz
zcat part-*.gz | kithdb ingest web.kith - --directed
kithdb ingest dblp.kith new-edges.csv --append`, 1, -1)
	c.Long = `Build a store's graph from edge lists (SNAP, KONECT, CSV, TSV), Parquet, adjacency lists, GML, GraphML, GEXF,
Matrix Market, Pajek or METIS: plain, compressed or archived. Several files make one graph, a folder of part files is
one table, and - is standard input. A file that leaves its layout in doubt is refused with the flags that settle it.`
	options := a.ingestFlags(c)
	replace := c.Flags().Bool("replace", false, "take the place of the stored graph; earlier fits keep theirs, with its names")
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, files []string) error {
		o := options()
		o.Replace = *replace
		fits, before := db.Fits()
		report, err := db.IngestFiles(ctx, files, o)
		if err != nil {
			return err
		}
		if o.Append && errors.Is(before, kithdb.ErrNoStore) {
			a.notef("there was no store at %s to append to, so this is a new one", text(db.Dir()))
		}
		a.wordIngest(&report)
		return a.show(report, func() {
			a.printIngest(db, &report)
			from := ""
			if o.Append && len(fits) > 0 {
				from = " --from " + quoted(fits[len(fits)-1].Name)
			}
			a.printf("\nNext: kithdb fit %s%s\n", quoted(db.Dir()), from)
		})
	})
}

func describeGraph(g kithdb.GraphInfo) string {
	kind := "undirected"
	if g.Directed {
		kind = "directed"
	}
	if g.Weighted {
		kind += " weighted"
	}
	description := count(g.Nodes, "node", "nodes") + " and " + count(g.Edges, kind+" edge", kind+" edges")
	if g.Attributes > 0 {
		description += ", with " + count(g.Attributes, "attribute", "attributes")
	}
	return description
}

func (a *app) printIngest(db *kithdb.DB, r *kithdb.IngestReport) {
	if r.Names != nil {
		defer a.printAnnotated(r.Names)
	}
	if r.Reused {
		a.printf("Reused %s, which has this file already: %s.\n", text(db.Dir()), describeGraph(r.GraphInfo))
		return
	}
	if r.Repeated {
		a.printRepeated(db, r.GraphInfo)
		return
	}
	a.printFiles(r.Files)
	a.printf("%s: %s merged as repeated or reversed, %s dropped", count(r.Rows, "row", "rows"), count(r.Merged, "row", "rows"),
		count(r.SelfLoops, "self-loop", "self-loops"))
	if r.ZeroWeights > 0 {
		a.printf(", %s of weight 0 dropped", count(r.ZeroWeights, "row", "rows"))
	}
	a.printf(".\n")
	if r.Mirrored > 0 {
		a.printf("  Note: every edge is listed both ways with equal weights, so each weight counts once.\n")
	}
	if r.UnknownAttributed > 0 {
		a.printf("  Note: the attributes of %s are ignored, because the graph has no such node.\n", count(r.UnknownAttributed, "unknown id", "unknown ids"))
	}
	a.printf("Stored %s in %s.\n", describeGraph(r.GraphInfo), text(db.Dir()))
}

func (a *app) printFiles(files []kithdb.FileReport) {
	for _, f := range files {
		a.printFile(&f)
	}
}

func (a *app) printFile(f *kithdb.FileReport) {
	a.printf("Read %s as %s", text(f.File), cmp.Or(map[string]string{"edges": "an edge list", "table": "a table"}[f.Format], f.Format))
	if len(f.Layout) > 0 {
		a.printf(" (%s)", text(strings.Join(f.Layout, "; ")))
	}
	a.printf(".")
	if f.FirstEdge != nil {
		a.printf(" First edge: %q to %q.", f.FirstEdge[0], f.FirstEdge[1])
	}
	a.printf("\n")
	for _, note := range f.Notes {
		a.printf("  Note: %s.\n", text(note))
	}
}
