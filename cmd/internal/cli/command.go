package cli

// This file makes a command, and opens the store, graph, fit or level that it reads.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

// command returns a command that takes from least to most arguments, or any number from least if most is negative.
func command(use, short, example string, least, most int) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  ")}
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("%s given, and the usage is: %s", count(len(args), "argument", "arguments"), c.UseLine())
		}
		return nil
	}
	if strings.HasPrefix(use, c.Name()+" STORE") {
		c.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return nil, cobra.ShellCompDirectiveDefault
		}
	}
	return c
}

func (a *app) withDB(dir string, use func(*kithdb.DB) error) error {
	db, err := kithdb.Open(dir, kithdb.Options{Memory: int64(a.memory), Threads: a.threads})
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db)
}

// onStore makes c open the store that its first argument names, and pass run the other arguments.
func (a *app) onStore(c *cobra.Command, run func(ctx context.Context, db *kithdb.DB, args []string) error) *cobra.Command {
	c.RunE = func(_ *cobra.Command, args []string) error {
		a.store = args[0]
		err := a.withDB(args[0], func(db *kithdb.DB) error { return run(c.Context(), db, args[1:]) })
		if errors.Is(err, kithdb.ErrNotStore) {
			err = fmt.Errorf("%w (the usage is: %s)", err, c.UseLine())
		}
		return err
	}
	return c
}

// onFit is like onStore for a command that reads a fit.
func (a *app) onFit(c *cobra.Command, run func(ctx context.Context, fit *kithdb.Fit, args []string) error) *cobra.Command {
	a.fitFlag(c)
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, args []string) error {
		fit, err := a.openFit(db)
		if err != nil {
			return err
		}
		return withCandidates(ctx, fit.Graph(), run(ctx, fit, args))
	})
}

// onGraph is like onStore for a command that reads the newest graph, or that of a fit.
func (a *app) onGraph(c *cobra.Command, run func(ctx context.Context, graph *query.Graph, args []string) error) *cobra.Command {
	a.fitFlag(c)
	c.Flags().Lookup("fit").Usage = "read the graph that this fit was made on (default: the newest graph)"
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, args []string) error {
		g, err := db.OpenGraph()
		if err != nil {
			return err
		}
		graph := g.Graph
		if a.fitName != "" {
			fit, err := a.openFit(db)
			if err != nil {
				return err
			}
			graph = fit.Graph()
		}
		return withCandidates(ctx, graph, run(ctx, graph, args))
	})
}

// onLevel is like onFit for a command that reads one level.
func (a *app) onLevel(c *cobra.Command, run func(ctx context.Context, fit *kithdb.Fit, args []string) error) *cobra.Command {
	level := c.Flags().Int("level", 0, "the level to read, where 0 is the finest (default: the one that the fit chose)")
	return a.onFit(c, func(ctx context.Context, fit *kithdb.Fit, args []string) (err error) {
		if c.Flags().Changed("level") {
			fit, err = fit.Level(*level)
		}
		if err != nil {
			return err
		}
		return run(ctx, fit, args)
	})
}

func (a *app) fitFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.fitName, "fit", "", "the fit to read (default: the newest)")
	completeWith(c, "fit", fitNames)
}

func (a *app) openFit(db *kithdb.DB) (*kithdb.Fit, error) {
	fit, err := db.OpenFit(a.fitName)
	if err == nil && fit.Info().Older {
		a.notef("fit %s was made on an older graph than the store's; kithdb fit %s --from %[1]s brings it up to date", fit.Info().Name, quoted(db.Dir()))
	}
	return fit, err
}
