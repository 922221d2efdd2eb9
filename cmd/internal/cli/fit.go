package cli

// This file has the commands about fitting: discover, fit and estimate.

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

func modelHelp() string {
	var help strings.Builder
	help.WriteString("\n\nModels, and what they find:")
	for _, m := range kithdb.Models() {
		fmt.Fprintf(&help, "\n  %-10s %s", m.Name, m.Finds)
	}
	return help.String()
}

func (a *app) discover() *cobra.Command {
	c := command("discover FILE", "Ingest a file, fit a model and summarise the result", `kithdb discover com-dblp.ungraph.txt.gz
kithdb discover edges.csv --model vem --store roles.kith
kithdb discover huge.txt.zst --memory 2GiB`, 1, 1)
	c.Long = c.Short + ". It takes the flags of ingest and of fit.\nA store that came from the same file is reused." + modelHelp()
	store := c.Flags().String("store", "", "the store (default: the file's name up to its first dot, with .kith)")
	fitOptions := a.fitFlags(c)
	ingestOptions := a.ingestFlags(c)
	c.Flags().Lookup("replace").Usage += ", and of a graph from another file"
	c.RunE = func(_ *cobra.Command, args []string) error {
		o, err := fitOptions()
		if err != nil {
			return err
		}
		in := ingestOptions()
		in.Replace = o.Replace && !in.Append
		if *store == "" {
			*store = kithdb.StoreFor(args[0])
		}
		return a.withDB(*store, func(db *kithdb.DB) error {
			report, fit, err := db.Discover(c.Context(), args[0], in, o)
			if err != nil {
				return err
			}
			a.wordIngest(&report)
			if a.json {
				info := a.noteFit(fit)
				return a.printJSON(struct {
					kithdb.FitInfo
					Store  string              `json:"store"`
					Ingest kithdb.IngestReport `json:"ingest"`
				}{info, db.Dir(), report})
			}
			a.printIngest(db, &report)
			a.printf("\n")
			return a.printFit(db, fit)
		})
	}
	return c
}

// fit returns the command for a lone process, or for one of the given ranks.
func (a *app) fit(ranks kithdb.Ranks) *cobra.Command {
	c := command("fit STORE", "Fit a model to a store's graph", `kithdb fit dblp.kith
kithdb fit dblp.kith -k 5000 --holdout 0.1 --name coarse
kithdb fit blogs.kith --model vem -k 2`, 1, 1)
	c.Long = c.Short + ". The same command resumes a fit that was interrupted." + modelHelp()
	options := a.fitFlags(c)
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, _ []string) error {
		o, err := options()
		if err != nil {
			return err
		}
		o.Ranks = ranks
		fit, err := db.Fit(ctx, o)
		if err != nil || fit == nil {
			return err
		}
		if a.json {
			return a.printJSON(a.noteFit(fit))
		}
		return a.printFit(db, fit)
	})
}

// noteFit prints the notes of a fit with flags for options, and returns its description with them.
func (a *app) noteFit(fit *kithdb.Fit) kithdb.FitInfo {
	info := a.wordFit(fit.Info())
	for _, note := range info.Notes {
		a.notef("%s", note)
	}
	return info
}

func (a *app) estimate() *cobra.Command {
	c := command("estimate STORE", "Say how much memory, disk and time a fit would take", `kithdb estimate web.kith --memory 1GiB
kithdb estimate web.kith --model ptm -k 1000`, 1, 1)
	options := a.fitFlags(c)
	return a.onStore(c, func(_ context.Context, db *kithdb.DB, _ []string) error {
		o, err := options()
		if err != nil {
			return err
		}
		e, err := db.Estimate(o)
		if err != nil {
			return err
		}
		return a.show(e, func() {
			a.printf("Memory  at least %dMiB; from about %s nothing goes to disk\n", (e.Memory+1<<20-1)>>20, size(e.Comfortable))
			a.printf("Disk    about %s with --memory %s\n", size(e.Disk), size(int64(a.memory)))
			a.printf("Time    roughly %v\n", seconds(e.Seconds))
			a.printf("The figures allow for %s.\n", count(e.K, "community", "communities"))
			if !e.Fits {
				a.printf("This budget is too small.\n")
			}
		})
	})
}
