package cli

// This file has the command generate.

import (
	"cmp"
	"context"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/internal/disk"
)

// generation is the flags that all kinds of generated graph share.
type generation struct {
	nodes, k             int
	seed                 uint64
	output, truth, names string
	scatter, replace     bool
}

func (a *app) generate() *cobra.Command {
	c := command("generate KIND", "Write a graph with planted communities, and its truth", `kithdb generate planted --nodes 100000 -o g.txt --truth g.truth
kithdb generate nested -o friends.txt --names people.csv
kithdb generate social --nodes 1000000 --hub 300000 --scatter -o dump.txt
kithdb generate overlap --nodes 5000 -k 100 --shared 0.3 | kithdb discover - --store g.kith
kithdb generate blocks --nodes 2000 --matrix '0.001,0.02;0.02,0.001' -o bipartite.txt`, 0, 0)
	c.Args = nil
	c.RunE = func(*cobra.Command, []string) error {
		return usagef("choose a kind of graph: planted, overlap, nested, social or blocks")
	}
	g := new(generation)
	f := c.PersistentFlags()
	f.IntVar(&g.nodes, "nodes", 1000, "number of nodes")
	f.VarP((*positive)(&g.k), "k", "k", "number of communities (default: one for every 100 nodes, for every 50 if nested, or 10 blocks)")
	f.Uint64Var(&g.seed, "seed", 1, "seed of all random choices")
	f.StringVarP(&g.output, "output", "o", "", "the file of edges (default: standard output)")
	f.StringVar(&g.truth, "truth", "", "a file for the true communities, one a line")
	f.StringVar(&g.names, "names", "", "a file for a table of invented names, with properties that mostly follow the communities")
	f.BoolVar(&g.scatter, "scatter", false, "spread the ids over 40 bits, so that they say nothing about the communities")
	f.BoolVar(&g.replace, "replace", false, "write over files that exist")
	c.AddCommand(
		a.generateOverlap(g, "planted", "Separate communities, with power-law sizes and degrees", 0),
		a.generateOverlap(g, "overlap", "Overlapping communities, with power-law sizes and degrees", 0.3),
		a.generateNested(g),
		a.generateSocial(g),
		a.generateBlocks(g),
	)
	return c
}

func (a *app) generateOverlap(g *generation, kind, short string, shared float64) *cobra.Command {
	c := command(kind, short, "kithdb generate "+kind+" --nodes 5000 -k 50 --degree 20 --noise 0.3 -o g.txt --truth g.truth", 0, 0)
	var o generate.Overlap
	c.Flags().Float64Var(&o.Degree, "degree", 20, "mean degree, counting the pairs that are drawn twice")
	c.Flags().Float64Var(&o.Noise, "noise", 0.2, "share of links that ignore the communities")
	if shared > 0 {
		c.Flags().Float64Var(&o.Shared, "shared", shared, "share of nodes with several communities")
		c.Flags().IntVar(&o.Memberships, "memberships", 2, "how many communities those have")
	}
	c.RunE = func(*cobra.Command, []string) error {
		o.Nodes = g.nodes
		o.K = cmp.Or(g.k, max(2, o.Memberships, g.nodes/100))
		o.Seed = g.seed
		return a.writeGraph(c.Context(), g, o)
	}
	return c
}

func (a *app) generateNested(g *generation) *cobra.Command {
	c := command("nested", "Communities within larger ones, such as clubs within towns", "kithdb generate nested -o friends.txt --names people.csv", 0, 0)
	var n generate.Nested
	c.Flags().Var((*positive)(&n.Parents), "parents", "number of larger communities (default: the square root of k)")
	c.Flags().Float64Var(&n.Degree, "degree", 20, "mean degree, counting the pairs that are drawn twice")
	c.Flags().Float64Var(&n.Near, "near", 0.3, "share of links that go anywhere within the larger community")
	c.Flags().Float64Var(&n.Noise, "noise", 0.05, "share of links that ignore the communities")
	c.RunE = func(*cobra.Command, []string) error {
		n.Nodes = g.nodes
		n.Seed = g.seed
		n.K = cmp.Or(g.k, max(2, n.Parents, g.nodes/50))
		n.Parents = cmp.Or(n.Parents, int(math.Sqrt(float64(n.K))))
		return a.writeGraph(c.Context(), g, n)
	}
	return c
}

func (a *app) generateSocial(g *generation) *cobra.Command {
	c := command("social", "Hubs and leaves, in communities of power-law sizes within regions",
		"kithdb generate social --nodes 100000 --hub 30000 -o g.txt --truth g.truth --region-truth g.regions", 0, 0)
	var s generate.Social
	c.Flags().Float64Var(&s.Least, "least", 5, "least expected degree; the mean is about four times as much")
	c.Flags().Var((*positive)(&s.Regions), "regions", "number of regions (default: 24, or fewer in a small graph)")
	c.Flags().IntVar(&s.Hub, "hub", 0, "links of one more node, which is in no community")
	regionTruth := c.Flags().String("region-truth", "", "a file for the true regions, one a line")
	c.RunE = func(*cobra.Command, []string) error {
		if g.k != 0 {
			return usagef("a social graph takes no -k: the number of its communities follows from their sizes")
		}
		s.Nodes = g.nodes
		s.Seed = g.seed
		s.Regions = cmp.Or(s.Regions, generate.UsualRegions(s.Nodes))
		if s.Hub > 0 {
			g.nodes++
		}
		return a.writeGraph(c.Context(), g, s, truthFile{*regionTruth, s.ByRegion()})
	}
	return c
}

func (a *app) generateBlocks(g *generation) *cobra.Command {
	c := command("blocks", "Equal blocks with any matrix of link probabilities", `kithdb generate blocks --nodes 400 -k 10 --within 0.75 --between 0.25
kithdb generate blocks --nodes 2000 --directed --matrix '0.006,0.010;0.002,0.006'`, 0, 0)
	var b generate.Blocks
	c.Flags().Float64Var(&b.Within, "within", 0.1, "probability of a link within a block")
	c.Flags().Float64Var(&b.Between, "between", 0.002, "probability of a link between blocks")
	matrix := c.Flags().String("matrix", "", "all probabilities: commas between columns, semicolons between rows")
	c.Flags().BoolVar(&b.Directed, "directed", false, "draw each direction of a pair by itself")
	c.RunE = func(*cobra.Command, []string) error {
		for row := range strings.FieldsFuncSeq(*matrix, func(c rune) bool { return c == ';' }) {
			var cells []float64
			for cell := range strings.SplitSeq(row, ",") {
				p, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
				if err != nil {
					return usagef("--matrix: %q is not a number", cell)
				}
				cells = append(cells, p)
			}
			b.Matrix = append(b.Matrix, cells)
		}
		b.Nodes = g.nodes
		b.K = cmp.Or(g.k, len(b.Matrix), 10)
		b.Seed = g.seed
		return a.writeGraph(c.Context(), g, b)
	}
	return c
}

// A truthFile asks for the truth of a graph, unless its path is empty.
type truthFile struct {
	path string
	of   generate.Graph
}

func (a *app) writeGraph(ctx context.Context, g *generation, graph generate.Graph, further ...truthFile) error {
	if err := graph.Check(); err != nil {
		return usagef("%w", err)
	}
	id := generate.InOrder
	if g.scatter {
		id = generate.Scattered(g.seed)
	}
	var rows int64
	write := func(w io.Writer) (err error) {
		for _, truth := range append(further, truthFile{g.truth, graph}) {
			if err == nil && truth.path != "" {
				err = disk.Deliver(truth.path, g.replace, func(w io.Writer) error { return generate.WriteTruth(w, truth.of, id) })
			}
		}
		if err == nil && g.names != "" {
			err = disk.Deliver(g.names, g.replace, func(w io.Writer) error { return generate.WriteNames(ctx, w, graph, id, g.seed) })
		}
		if err == nil {
			rows, err = generate.WriteEdges(ctx, w, graph, id)
		}
		return err
	}
	if g.output == "" || g.output == "-" {
		return write(a.out)
	}
	if err := disk.Deliver(g.output, g.replace, write); err != nil {
		return err
	}
	return a.show(map[string]int64{"nodes": int64(g.nodes), "rows": rows}, func() {
		a.printf("Wrote %s on %s to %s.\n", count(rows, "row", "rows"), count(g.nodes, "node", "nodes"), text(g.output))
	})
}
