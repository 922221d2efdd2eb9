package cli

// This file has the commands that look after a store: info, compare, check and drop.

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

const fitHeader = "FIT MODEL K LEVEL LEVELS MODULARITY PASSES CONVERGED TIME GRAPH"

func fitRow(f kithdb.FitInfo) []string {
	model := f.Model
	graph := "current"
	if f.Published {
		model += " (published)"
	} else if f.Link != "" {
		model += " (" + f.Link + ")"
	}
	if f.Older {
		graph = "older"
	}
	return []string{
		f.Name, model, levelK(f.Hierarchy[f.Level]), strconv.Itoa(f.Level), strconv.Itoa(f.Levels), optional(f.Modularity, precise),
		strconv.Itoa(f.Passes), yesOrNo(f.Converged), seconds(f.Seconds).String(), graph,
	}
}

func (a *app) info() *cobra.Command {
	c := command("info STORE", "Describe a store: graph, motif indexes, fits and size", "kithdb info dblp.kith", 1, 1)
	return a.onStore(c, func(_ context.Context, db *kithdb.DB, _ []string) error {
		info, err := db.Info()
		if err != nil {
			return err
		}
		a.wordFits(info.Fits)
		if a.json {
			return a.printJSON(info)
		}
		a.printf("Store   %s, format %d, %s on disk\nGraph   %s\n", text(info.Store), info.Format, size(info.Bytes), describeGraph(info.GraphInfo))
		if info.ChangeBytes > 0 {
			a.printf("Changes %s, not yet compacted\n", size(info.ChangeBytes))
		}
		if info.Names != nil {
			a.printf("Names   %s, %s\n", describeNames(info.Names), size(info.Names.Bytes))
		}
		for _, m := range info.Motifs {
			a.printf("Motifs  %s: %s, %s\n", m.Name, describeMotifs(m), size(m.Bytes))
		}
		if info.Checkpoints > 0 {
			a.printf("%s a checkpoint. The same command resumes it, and kithdb drop %s checkpoints removes it.\n",
				count(info.Checkpoints, "unfinished fit has", "unfinished fits have"), quoted(info.Store))
		}
		a.printf("\n")
		if len(info.Fits) == 0 {
			a.printf("There is no fit yet. Next: kithdb fit %s\n", quoted(info.Store))
		}
		return list(a, values(info.Fits, nil), 0, fitHeader+" SIZE", func(f kithdb.FitInfo) []string { return append(fitRow(f), size(f.Bytes)) })
	})
}

func (a *app) compare() *cobra.Command {
	c := command("compare STORE", "Set a store's fits side by side", `kithdb fit astro.kith --holdout 0.1
kithdb fit astro.kith --holdout 0.1 --model ammsb
kithdb compare astro.kith`, 1, 1)
	return a.onStore(c, func(_ context.Context, db *kithdb.DB, _ []string) error {
		fits, err := db.Compare()
		if err == nil && len(fits) == 0 {
			_, err = db.OpenFit("") // which says how to make one
		}
		for i, fit := range fits {
			fits[i].FitInfo = a.wordFit(fit.FitInfo)
		}
		err = list(a, values(fits, err), 0, fitHeader+" PAIRS AUC LOGLIK RANK", func(f kithdb.Comparison) []string {
			held := []string{"-", "-", "-", "-"}
			if h := f.Heldout; h != nil {
				held = []string{"set " + strconv.Itoa(f.Group), precise(h.AUC), precise(h.LogLik), "-"}
			}
			if f.Rank > 0 {
				held[3] = strconv.Itoa(f.Rank)
			}
			return append(fitRow(f.FitInfo), held...)
		})
		if !a.json && slices.ContainsFunc(fits, func(f kithdb.Comparison) bool { return f.Group > 1 }) {
			a.printf("\nThe sets of held-out pairs differ, so figures compare only within a set. Use one --holdout and --seed for all.\n")
		}
		return err
	})
}

func (a *app) check() *cobra.Command {
	c := command("check STORE", "Verify every stored byte", "kithdb check dblp.kith", 1, 1)
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, _ []string) error {
		return list(a, values(db.Check(ctx, a.progress.report)), 0, "KIND NAME FOLDER SIZE STATE", func(v kithdb.Checked) []string {
			state := "DAMAGED"
			if v.OK {
				state = "ok"
			}
			return []string{v.Kind, v.Name, v.Dir, size(v.Bytes), state}
		})
	})
}

func (a *app) drop() *cobra.Command {
	c := command("drop STORE NAME", "Remove a fit, a motif index, the names and properties, or the checkpoints", `kithdb drop dblp.kith amp-1
kithdb drop dblp.kith motifs-15
kithdb drop dblp.kith names
kithdb drop dblp.kith checkpoints`, 2, 2)
	c.ValidArgsFunction = completeStoreThenFits
	return a.onStore(c, func(_ context.Context, db *kithdb.DB, args []string) error {
		if err := db.Drop(args[0]); err != nil {
			return err
		}
		return a.show(map[string]string{"dropped": args[0]}, func() { a.printf("Dropped %s.\n", args[0]) })
	})
}
