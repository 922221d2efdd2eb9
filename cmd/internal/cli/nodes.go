package cli

// This file has the commands about nodes: node, neighbors, bridges, similar, predict and recommend.

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

// ids lists the arguments, with the lines of standard input in the place of "-".
func ids(ctx context.Context, args []string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, arg := range args {
			if arg != "-" {
				if !yield(arg, nil) {
					return
				}
				continue
			}
			lines := bufio.NewScanner(transform.NewReader(os.Stdin, unicode.BOMOverride(encoding.Nop.NewDecoder())))
			for lines.Scan() {
				if lines.Text() != "" && !yield(lines.Text(), ctx.Err()) {
					return
				}
			}
			if err := lines.Err(); err != nil {
				yield("", fmt.Errorf("standard input: %w", err))
				return
			}
		}
	}
}

func (a *app) node() *cobra.Command {
	c := command("node STORE ID...", "Show the memberships of nodes", `kithdb node dblp.kith 425956
kithdb node lesmis.kith Valjean
cut -f1 authors.tsv | kithdb node dblp.kith - --json`, 2, -1)
	c.Long = c.Short + `, strongest first, with weights that sum to 1. An ID of - reads ids from
standard input, one a line. A share in brackets is too small for the node to count among that community's members.
The path is the node's strongest community on each level, from level 0 up. Here and in every other command,
a name that just one node has will do for its ID.`
	return a.onLevel(c, func(ctx context.Context, fit *kithdb.Fit, args []string) error {
		var first error // an unknown id does not keep the others from their answers
		unknown := 0
		provisional := 0
		nodes := func(yield func(kithdb.Node, error) bool) {
			for id, err := range ids(ctx, args) {
				var node kithdb.Node
				if err == nil {
					node, err = fit.Node(id)
				}
				if node.Provisional {
					provisional++
				}
				if errors.Is(err, kithdb.ErrNodeNotFound) {
					unknown++
					if first == nil {
						first = err
					}
				} else if !yield(node, err) {
					return
				}
			}
		}
		if err := a.printNodes(fit, nodes, len(args) == 1 && args[0] != "-"); err != nil {
			return err
		}
		if provisional > 0 {
			a.notef("%s provisional, from the neighbours of a node that came after the fit", count(provisional, "answer is", "answers are"))
		}
		if unknown > 1 {
			return fmt.Errorf("%w, and %s unknown", first, count(unknown-1, "more id is", "more ids are"))
		}
		return first
	})
}

// printNodes lists nodes with a column of their properties. A node that is alone has them whole, below it.
func (a *app) printNodes(fit *kithdb.Fit, nodes iter.Seq2[kithdb.Node, error], alone bool) error {
	graph := fit.Graph()
	popularity := fit.Info().Model == "amp"
	header := "ID" + when(graph.HasNames(), " NAME") + " DEGREE BRIDGENESS" + when(popularity, " POPULARITY") +
		" PATH COMMUNITY:WEIGHT" + when(!alone && len(graph.Properties()) > 0, " PROPERTIES")
	var below map[string]string
	err := list(a, nodes, 0, header, func(n kithdb.Node) []string {
		row := append(withName(graph, []string{text(n.ID)}, n.Name), nodeCells(n, popularity)...)
		if alone {
			below = n.Properties
			return row
		}
		return withProperties(graph, row, n.Properties)
	})
	return cmp.Or(err, a.printProperties(below))
}

func nodeCells(n kithdb.Node, popularity bool) []string {
	row := []string{strconv.Itoa(n.Degree), fmt.Sprintf("%.2f", n.Bridgeness)}
	if popularity {
		row = append(row, optional(n.Popularity, func(v float64) string { return fmt.Sprintf("%.2f", v) }))
	}
	if len(n.Memberships) == 0 {
		return append(row, "-", "no community: the fit saw no link of this node")
	}
	shares := make([]string, len(n.Memberships))
	for i, m := range n.Memberships {
		shares[i] = communityNumber(m.Community, m.Remainder) + ":" + decimal(m.Weight)
		if !m.Member {
			shares[i] = "(" + shares[i] + ")"
		}
	}
	path := make([]string, len(n.Path))
	for level, k := range n.Path {
		path[level] = strconv.Itoa(k)
	}
	return append(row, strings.Join(path, "/"), strings.Join(shares, "  "))
}

func (a *app) neighbors() *cobra.Command {
	c := command("neighbors STORE ID", "List a node's neighbours", `kithdb neighbors dblp.kith 425956
kithdb neighbors web.kith 17 --direction in`, 2, 2)
	c.Aliases = []string{"neighbours"}
	var name string
	choice(c, &name, "direction", "in a directed graph: %s (default: both)", "both", "out", "in")
	limit := limitFlag(c, 0)
	return a.onGraph(c, func(_ context.Context, graph *query.Graph, args []string) error {
		direction, ok := query.ParseDirection(name)
		if !ok {
			return usagef("--direction %q: choose both, out or in", name)
		}
		weighted := graph.Info().Weighted
		return listNodes(a, graph, graph.Neighbors(args[0], direction), *limit, "ID"+when(weighted, " WEIGHT"), func(n kithdb.Neighbor) ([]string, string) {
			if weighted {
				return []string{text(n.ID), fmt.Sprint(n.Weight)}, n.Name
			}
			return []string{text(n.ID)}, n.Name
		})
	})
}

func scoredRow(s kithdb.Scored) ([]string, string) {
	return []string{text(s.ID), decimal(s.Score)}, s.Name
}

func (a *app) bridges() *cobra.Command {
	c := command("bridges STORE", "List the nodes that span communities most", "kithdb bridges dblp.kith -n 5", 1, 1)
	limit := limitFlag(c, 20)
	return a.onLevel(c, func(_ context.Context, fit *kithdb.Fit, _ []string) error {
		nodes, err := fit.Bridges(*limit)
		if err == nil && len(nodes) == 0 {
			a.notef("no node has a share in two communities")
		}
		return listNodes(a, fit.Graph(), values(nodes, err), 0, "ID BRIDGENESS", scoredRow)
	})
}

func (a *app) similar() *cobra.Command {
	c := command("similar STORE ID", "List the nodes whose memberships are most like a node's", "kithdb similar dblp.kith 425956", 2, 2)
	c.Long = c.Short + ". Ties go to the node that shares most neighbours with it."
	limit := limitFlag(c, 10)
	return a.onLevel(c, func(ctx context.Context, fit *kithdb.Fit, args []string) error {
		return listNodes(a, fit.Graph(), values(fit.Similar(ctx, args[0], *limit)), 0, "ID COSINE", scoredRow)
	})
}

func (a *app) predict() *cobra.Command {
	c := command("predict STORE A B", "Give the probability of a link", "kithdb predict dblp.kith 0 1", 3, 3)
	c.Long = c.Short + `, whether or not the graph has it. It blends the model with the
short paths between the two nodes, as the fit learned to. Two nodes of one kind in a bipartite graph get 0.`
	return a.onFit(c, func(_ context.Context, fit *kithdb.Fit, args []string) error {
		p, err := fit.Predict(args[0], args[1])
		if err != nil {
			return err
		}
		from, err := fit.Graph().Describe(args[0])
		to, failed := fit.Graph().Describe(args[1])
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
		return a.show(map[string]any{"from": from.ID, "to": to.ID, "probability": p}, func() { a.printf("%s\n", significant(p)) })
	})
}

func (a *app) recommend() *cobra.Command {
	c := command("recommend STORE ID", "List a node's likeliest missing links", "kithdb recommend dblp.kith 425956 -n 5", 2, 2)
	limit := limitFlag(c, 10)
	return a.onFit(c, func(ctx context.Context, fit *kithdb.Fit, args []string) error {
		return listNodes(a, fit.Graph(), values(fit.Recommend(ctx, args[0], *limit)), 0, "ID PROBABILITY", func(r kithdb.Recommendation) ([]string, string) {
			return []string{text(r.ID), significant(r.Probability)}, r.Name
		})
	})
}
