package cli

// This file has the commands about names, annotate and find, and shows names and properties in the tables of the others.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

// nodeTableFlags adds the flags that say what the columns of a table about nodes hold.
func nodeTableFlags(c *cobra.Command, node, display, side *string) {
	c.Flags().StringVar(node, "node", "", "name or number of the column of ids in a table about nodes")
	c.Flags().StringVar(display, "display", "", "name or number of the column of names, or none (default: one called like name, label or title)")
	choice(c, side, "side", "in a bipartite graph, the kind of node that the table is about: %s", "left", "right")
}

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

// suggestion returns the end of a message about a text that stands for no node, or "" if nothing is near it.
// The miss is the answer, so a failure to find near matches is not reported.
func suggestion(near []kithdb.Description, _ error) string {
	listed := make([]string, len(near))
	for i, node := range near {
		listed[i] = node.String()
	}
	return when(len(near) > 0, "; did you mean "+strings.Join(listed, " or ")+"?")
}

// withCandidates adds to an error about a node those that may have been meant.
func withCandidates(ctx context.Context, graph *query.Graph, err error) error {
	miss, ok := errors.AsType[*kithdb.NodeError](err)
	if !ok {
		return err
	}
	if len(miss.Candidates) == 0 {
		return fmt.Errorf("%w%s", err, suggestion(graph.Suggest(ctx, miss.Text)))
	}
	var lines strings.Builder
	for _, c := range miss.Candidates {
		fmt.Fprintf(&lines, "\n  %s", strings.TrimSpace(text(c.ID)+"  "+text(c.Name)+"  "+propertiesCell(c.Properties)))
	}
	lines.WriteString(when(miss.More, "\n  and more, which kithdb find lists"))
	rest := strings.TrimPrefix(err.Error(), miss.Error()) // the lines take the place of the ids in the miss
	return fmt.Errorf("node %q: %w%s; give one of their ids:%s", miss.Text, kithdb.ErrAmbiguous, rest, &lines)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// listNodes is list for items that are nodes. Their names come last, where a wide script cannot upset the columns.
func listNodes[T any](a *app, graph *query.Graph, items iter.Seq2[T, error], limit int, header string, row func(T) (cells []string, name string)) error {
	return list(a, items, limit, header+when(graph.HasNames(), " NAME"), func(item T) []string {
		cells, name := row(item)
		return withName(graph, cells, name)
	})
}

func withName(graph *query.Graph, row []string, name string) []string {
	if !graph.HasNames() {
		return row
	}
	return append(row, cmp.Or(text(name), "-"))
}

func withProperties(graph *query.Graph, row []string, properties map[string]string) []string {
	if len(graph.Properties()) == 0 {
		return row
	}
	return append(row, cmp.Or(propertiesCell(properties), "-"))
}

// A table shows so many characters of one text among several, and of all the properties of a node. --json has them whole.
const (
	shortText     = 32
	propertyWidth = 120
)

// shortened returns text for a terminal, cut to so many characters.
func shortened(s string, most int) string {
	if letters := []rune(s); len(letters) > most {
		s = string(letters[:most-1]) + "…"
	}
	return text(s)
}

func propertiesCell(properties map[string]string) string {
	var pairs []string
	for _, property := range slices.Sorted(maps.Keys(properties)) {
		pairs = append(pairs, text(property)+"="+shortened(properties[property], shortText))
	}
	return shortened(strings.Join(pairs, ", "), propertyWidth)
}

// printProperties lists all the properties of one node, whole.
func (a *app) printProperties(properties map[string]string) error {
	if len(properties) == 0 {
		return nil
	}
	a.printf("\n")
	return list(a, values(slices.Sorted(maps.Keys(properties)), nil), 0, "PROPERTY VALUE", func(property string) []string {
		return []string{text(property), text(properties[property])}
	})
}

// The cells of a community's traits and leaders have so many characters, so that its row fits a wide terminal.
const (
	aboutWidth   = 40
	leadersWidth = 44
)

// joinWithin joins the first item, and as many of the next as keep the text within a width.
func joinWithin(items []string, width int) string {
	n := len(items)
	for n > 1 && utf8.RuneCountInString(strings.Join(items[:n], ", ")) > width {
		n--
	}
	return strings.Join(items[:n], ", ")
}

// traitTexts words the traits of a community. Neighbours with the same property name it once.
func traitTexts(traits []kithdb.Trait) []string {
	shown := make([]string, len(traits))
	for i, t := range traits {
		t.Property = shortened(t.Property, shortText)
		t.Value = shortened(t.Value, shortText)
		shown[i] = t.String()
		if i > 0 && traits[i].Property == traits[i-1].Property {
			shown[i] = strings.TrimPrefix(shown[i], t.Property+"=")
		}
	}
	return shown
}

// aboutCell shows the most telling traits of a community.
func aboutCell(traits []kithdb.Trait) string {
	const most = 2
	return cmp.Or(joinWithin(traitTexts(traits[:min(len(traits), most)]), aboutWidth), "-")
}

// leadersCell shows the leaders of a community by their different names, which are long, or else by their ids.
func leadersCell(c kithdb.Community) string {
	if c.LeaderNames == nil {
		return texts(c.Leaders)
	}
	var labels []string
	for _, label := range c.LeaderLabels() {
		label = shortened(label, shortText)
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return joinWithin(labels, leadersWidth)
}
