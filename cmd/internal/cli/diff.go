package cli

// This file has the command diff.

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

// listedParts is as many communities as fit a cell of a table.
const listedParts = 8

func (a *app) diff() *cobra.Command {
	c := command("diff STORE A B", "Show how two fits differ", `kithdb diff people.kith amp-1 amp-2
kithdb diff people.kith amp-1 amp-2 --level 0 --moved`, 3, 3)
	c.Long = c.Short + `: how far they agree, how many nodes moved, and which communities were born,
died, split or merged. A node counts for its strongest community. On two seeds this says whether a result is stable.`
	c.ValidArgsFunction = completeStoreThenFits
	f := c.Flags()
	f.Int("level", 0, "the level of both fits, where 0 is the finest (default: the one that each chose)")
	f.Int("level-b", 0, "another level for B")
	moved := f.Bool("moved", false, "list the nodes that moved")
	limit := positive(20)
	f.VarP(&limit, "limit", "n", "the most events, largest first, or with --moved the most nodes (there the default is all)")
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, names []string) error {
		first, err := openAtLevel(c, db, names[0], "level")
		if err != nil {
			return err
		}
		second, err := openAtLevel(c, db, names[1], "level-b", "level")
		if err != nil {
			return err
		}
		if *moved && !f.Changed("limit") {
			limit = 0
		}
		if *moved {
			graph := second.Graph()
			return list(a, first.Moves(ctx, second), int(limit), "ID"+when(graph.HasNames(), " NAME")+" FROM TO", func(m kithdb.Move) []string {
				return append(withName(graph, []string{text(m.ID)}, m.Name), strconv.Itoa(m.From), strconv.Itoa(m.To))
			})
		}
		d, err := first.Diff(ctx, second, int(limit))
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(d)
		}
		return a.printDiff(&d)
	})
}

// openAtLevel opens a fit on the level of the first of some flags that was given.
func openAtLevel(c *cobra.Command, db *kithdb.DB, name string, flags ...string) (*kithdb.Fit, error) {
	fit, err := db.OpenFit(name)
	for _, flag := range flags {
		if err == nil && c.Flags().Changed(flag) {
			level, _ := c.Flags().GetInt(flag) // it was parsed as one
			return fit.Level(level)
		}
	}
	return fit, err
}

func (a *app) printDiff(d *kithdb.Diff) error {
	a.printf("From %s on level %d to %s on level %d: ARI %s and NMI %s, on the %s in both.\n",
		d.A, d.LevelA, d.B, d.LevelB, optional(d.ARI, precise), optional(d.NMI, precise), count(d.Nodes, "node", "nodes"))
	a.printf("Nodes: %s, %s, %s.\n", count(d.Moved, "moved", "moved"), count(d.Arrived, "arrived", "arrived"), count(d.Left, "left", "left"))
	a.printf("Communities: %s, %s, %s, %s.\n", count(d.Born, "born", "born"), count(d.Died, "died", "died"),
		count(d.Split, "split", "split"), count(d.Merged, "merged", "merged"))
	if len(d.Events) > 0 {
		a.printf("\n")
	}
	return list(a, values(d.Events, nil), 0, "EVENT NODES FROM TO", func(e kithdb.Event) []string {
		return []string{e.Kind, strconv.Itoa(e.Nodes), numbers(e.From), numbers(e.To)}
	})
}

// numbers writes the first few of some communities for a cell.
func numbers(communities []int) string {
	if len(communities) == 0 {
		return "-"
	}
	var cells []string
	for _, k := range communities[:min(len(communities), listedParts)] {
		cells = append(cells, strconv.Itoa(k))
	}
	more := len(communities) - len(cells)
	return strings.Join(cells, ", ") + when(more > 0, " and "+strconv.Itoa(more)+" more")
}
