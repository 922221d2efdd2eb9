package cli

// This file has the commands about names: annotate and find.

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

func (a *app) annotate() *cobra.Command {
	c := command("annotate STORE FILE", "Attach names and properties to the nodes", `kithdb annotate pages.kith pages.csv
kithdb annotate flights.kith airports.csv --node iata --display city
kithdb annotate ratings.kith movies.csv --side right`, 2, 2)
	c.Long = c.Short + `, from a table with one row a node, or from a GML, GraphML,
GEXF or Pajek file. One column has the ids, one may have the names, and the others are properties. A value takes the
place of the stored one, and an empty cell leaves that as it is. Nothing is rebuilt, and earlier fits show them too.`
	o := kithdb.AnnotateOptions{Progress: a.progress.report}
	c.Flags().SortFlags = false
	nodeTableFlags(c, &o.Node, &o.Display, &o.Side)
	c.Flags().BoolVar(&o.Replace, "replace", false, "discard the stored names and properties first")
	header := textFlags(c, &o.Encoding, &o.Separator, &o.Member)
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, args []string) error {
		o.Header = header()
		report, err := db.Annotate(ctx, args[0], o)
		if err != nil {
			return err
		}
		a.wordFile(report.File)
		return a.show(report, func() { a.printAnnotated(&report) })
	})
}

func (a *app) printAnnotated(r *kithdb.AnnotateReport) {
	if r.File != nil {
		a.printFile(r.File)
	}
	if r.Unknown > 0 {
		a.printf("  Note: the graph has no node for %s, such as %.60q.\n", count(r.Unknown, "row", "rows"), r.UnknownID)
	}
	if r.Repeated > 0 && r.File != nil {
		a.printf("  Note: %s an id again. Its last name counts, and its values make a list.\n", count(r.Repeated, "row has", "rows have"))
	}
	if r.Cut > 0 {
		a.printf("  Note: %s cut to 4 KiB.\n", count(r.Cut, "text was", "texts were"))
	}
	if r.File != nil {
		a.printf("Described %s. ", count(r.Nodes, "node", "nodes"))
	}
	a.printf("The store has %s.\n", describeNames(&r.NamesInfo))
}

func describeNames(n *kithdb.NamesInfo) string {
	const listed = 12 // properties; --json gives all
	named := count(n.Named, "name", "names")
	switch more := len(n.Properties) - listed; {
	case len(n.Properties) == 0:
		return named
	case len(n.Properties) == 1:
		return named + " and the property " + text(n.Properties[0])
	case more > 0:
		return fmt.Sprintf("%s and the properties %s and %d more", named, texts(n.Properties[:listed]), more)
	}
	return named + " and the properties " + texts(n.Properties)
}

func (a *app) find() *cobra.Command {
	c := command("find STORE TEXT...", "List the nodes whose name or id holds a text", `kithdb find lesmis.kith valjean
kithdb find flights.kith sao paulo -n 5`, 2, -1)
	c.Long = c.Short + `, whatever its case, accents and spaces. Those that
equal it come first, then those that start with it, those with a word that does, and the rest.`
	limit := limitFlag(c, 20)
	return a.onGraph(c, func(ctx context.Context, graph *query.Graph, args []string) error {
		wanted := strings.Join(args, " ")
		found, err := graph.Find(ctx, wanted, *limit)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			a.notef("no name or id holds %q%s", wanted, suggestion(graph.Near(ctx, wanted)))
		}
		header := "ID" + when(graph.HasNames(), " NAME") + when(len(graph.Properties()) > 0, " PROPERTIES")
		err = list(a, values(found, nil), 0, header, func(d kithdb.Description) []string {
			return withProperties(graph, withName(graph, []string{text(d.ID)}, d.Name), d.Properties)
		})
		if len(found) == *limit && !c.Flags().Changed("limit") {
			a.notef("these are the first %d; --limit shows more", *limit)
		}
		return err
	})
}
