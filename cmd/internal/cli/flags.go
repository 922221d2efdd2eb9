package cli

// This file has the flags that several commands share, and their types.

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/index/format"
)

// A byteSize is a flag such as 256MiB. A bare K, M or G is binary, as it is for cgroups and schedulers.
type byteSize int64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	if *b == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*b))
}

func (b *byteSize) Set(text string) error {
	if text != "" && strings.ContainsAny(text[len(text)-1:], "kKmMgGtT") {
		text += "iB"
	}
	n, err := humanize.ParseBytes(text)
	// Under a MiB the unit was surely forgotten. The upper bound leaves room for arithmetic on the budget.
	if err != nil || n < 1<<20 || n > math.MaxInt64/8 {
		return errors.New("give a size with its unit, such as 256MiB or 4GiB")
	}
	*b = byteSize(n)
	return nil
}

// A positive is a flag whose zero value means that it was left out.
type positive int

func (p *positive) Type() string   { return "int" }
func (p *positive) String() string { return strconv.Itoa(int(*p)) }

func (p *positive) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number of at least 1")
	}
	*p = positive(n)
	return nil
}

// choice adds a flag that takes one of some words.
func choice(c *cobra.Command, to *string, name, usage string, words ...string) {
	c.Flags().StringVar(to, name, "", fmt.Sprintf(usage, strings.Join(words, ", ")))
	completeWith(c, name, func([]string) []string { return words })
}

// textFlags adds the flags that say how any table is laid out. It returns the function that reads the two about the header.
func textFlags(c *cobra.Command, encoding, separator, member *string) func() kithdb.Header {
	f := c.Flags()
	f.StringVar(encoding, "encoding", "", "encoding of text without a byte order mark, such as windows-1252 (default: UTF-8)")
	choice(c, separator, "separator", "one character, or %s (default: from the content)", "tab", "comma", "semicolon", "space", "::")
	f.StringVar(member, "member", "", "the file to read in a zip or tar archive")
	with := f.Bool("header", false, "the first row names the columns")
	without := f.Bool("no-header", false, "every row is data")
	c.MarkFlagsMutuallyExclusive("header", "no-header")
	return func() kithdb.Header {
		switch {
		case *with:
			return kithdb.WithHeader
		case *without:
			return kithdb.NoHeader
		}
		return kithdb.DetectHeader
	}
}

// endFlags adds the flags that say which columns hold the ends of an edge.
func endFlags(c *cobra.Command, source, target *string) {
	c.Flags().StringVar(source, "source", "", "name or number of the column of sources")
	c.Flags().StringVar(target, "target", "", "name or number of the column of targets")
}

// ingestFlags adds the flags of ingest but --replace, and returns the function that reads them.
func (a *app) ingestFlags(c *cobra.Command) func() kithdb.IngestOptions {
	o := &kithdb.IngestOptions{Progress: a.progress.report}
	f := c.Flags()
	f.SortFlags = false
	f.BoolVar(&o.Directed, "directed", false, "keep the direction of edges")
	f.BoolVar(&o.Bipartite, "bipartite", false, "sources and targets are two kinds of node; their ids get the prefixes left: and right: (=false: one kind, whatever their names)")
	f.StringVar(&o.Attributes, "attributes", "", "evidence for a block model: a file of node and attribute pairs, or a table with one row a node")
	f.StringVar(&o.Nodes, "nodes", "", "a table of names and properties with one row a node, as for kithdb annotate")
	nodeTableFlags(c, &o.Node, &o.Display, &o.Side)
	f.BoolVar(&o.Append, "append", false, "add to the stored graph")
	f.StringVar(&o.Batch, "batch", "", batchUsage)
	choice(c, &o.Format, "format", "%s (default: from the content)", format.Formats()...)
	header := textFlags(c, &o.Encoding, &o.Separator, &o.Member)
	endFlags(c, &o.Source, &o.Target)
	f.StringVar(&o.Weight, "weight", "", "name or number of the column of weights, or none (default: a column headed weight)")
	choice(c, &o.Negative, "negative", "what becomes of negative weights: %s (default: they are refused)", format.DropNegative, format.AbsNegative)
	return func() kithdb.IngestOptions {
		o.Header = header()
		o.OneKind = f.Changed("bipartite") && !o.Bipartite
		return *o
	}
}

// fitFlags adds the flags of fit, and returns the function that reads them.
func (a *app) fitFlags(c *cobra.Command) func() (kithdb.FitOptions, error) {
	o := &kithdb.FitOptions{Progress: a.progress.report}
	f := c.Flags()
	f.SortFlags = false
	var models []string
	for _, m := range kithdb.Models() {
		models = append(models, m.Name)
	}
	var start string
	choice(c, &o.Model, "model", "%s (default: amp)", models...)
	f.VarP((*positive)(&o.K), "k", "k", "most communities (default: chosen from the data)")
	f.Uint64Var(&o.Seed, "seed", 1, "seed of all random choices")
	f.Var((*positive)(&o.Passes), "passes", "most passes (default: the model's own limit)")
	f.Float64Var(&o.Holdout, "holdout", 0, "share of links to hide from the fit and score it on, such as 0.1")
	choice(c, &start, "init", "the start: %s (default: seeded)", "seeded", "random")
	f.StringVar(&o.From, "from", "", "start from this earlier fit, and keep its community numbers")
	completeWith(c, "from", fitNames)
	choice(c, &o.Link, "link", "for a block model: %s (default: dc)", "dc", "bernoulli", "poisson")
	f.Var((*positive)(&o.Delta), "delta", "for a triangle model: a node keeps δ(δ−1)/2 pairs of neighbours (default: 15)")
	f.Float64Var(&o.Threshold, "threshold", 0, "weight from which a node counts as a member (default: the model's own rule)")
	f.BoolVar(&o.Published, "published", false, "run the algorithm of the model's paper, on dense rows")
	choice(c, &o.Sampler, "sampler", "with --published: %s", "link", "node", "pair")
	f.Float64Var(&o.Tau, "tau", 0, "with --published: τ of the step (t+τ)^−κ")
	f.Float64Var(&o.Kappa, "kappa", 0, "with --published: κ of the step")
	f.StringVar(&o.Name, "name", "", "name of the fit (default: the model and a number)")
	f.BoolVar(&o.Replace, "replace", false, "take the place of a fit with the same name")
	f.DurationVar(&o.CheckpointEvery, "checkpoint-every", 0, "least time between two checkpoints (default: 2s)")
	return func() (kithdb.FitOptions, error) {
		o.RandomStart = start == "random"
		if start != "" && start != "seeded" && !o.RandomStart {
			return *o, usagef("--init %q: choose seeded or random", start)
		}
		// In the API zero means the default, so a zero that was asked for becomes the least number above it.
		for name, value := range map[string]*float64{"tau": &o.Tau, "kappa": &o.Kappa, "threshold": &o.Threshold} {
			if f.Changed(name) && *value == 0 {
				*value = math.SmallestNonzeroFloat64
			}
		}
		return *o, nil
	}
}

// limitFlag adds --limit, whose usual value of 0 means all.
func limitFlag(c *cobra.Command, usual int) *int {
	usage := "most rows to print"
	if usual == 0 {
		usage += " (default: all)"
	}
	c.Flags().VarP((*positive)(&usual), "limit", "n", usage)
	return &usual
}

// nodeTableFlags adds the flags that say what the columns of a table about nodes hold.
func nodeTableFlags(c *cobra.Command, node, display, side *string) {
	c.Flags().StringVar(node, "node", "", "name or number of the column of ids in a table about nodes")
	c.Flags().StringVar(display, "display", "", "name or number of the column of names, or none (default: one called like name, label or title)")
	choice(c, side, "side", "in a bipartite graph, the kind of node that the table is about: %s", "left", "right")
}
