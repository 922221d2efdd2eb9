package cli

// This file has the commands about fitting: discover, fit and estimate.

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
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
				a.noteFit(a.wordFit(fit.Info()))
				return a.printJSON(struct {
					kithdb.FitInfo
					Store  string              `json:"store"`
					Ingest kithdb.IngestReport `json:"ingest"`
				}{a.wordFit(fit.Info()), db.Dir(), report})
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
			a.noteFit(a.wordFit(fit.Info()))
			return a.printJSON(a.wordFit(fit.Info()))
		}
		return a.printFit(db, fit)
	})
}

func (a *app) noteFit(info kithdb.FitInfo) {
	for _, note := range info.Notes {
		a.notef("%s", note)
	}
}

func (a *app) printFit(db *kithdb.DB, fit *kithdb.Fit) error {
	info := a.wordFit(fit.Info())
	found := count(info.K, "community", "communities")
	if info.Blocks {
		found = count(info.K, "block", "blocks")
	}
	if info.Asked > info.K {
		found += fmt.Sprintf(" (%d asked, %d supported)", info.Asked, info.K)
	}
	state := ""
	if info.Converged {
		state = "converged after "
	}
	a.printf("Fit %s found %s in %v (%s%s).\n", info.Name, found, seconds(info.Seconds), state, count(info.Passes, "pass", "passes"))
	if extra := info.Memberships - info.Covered; extra > 0 {
		a.printf("Communities overlap, with %s beyond each node's strongest.\n", count(extra, "membership", "memberships"))
	}
	if alone := info.Nodes - info.Covered; alone > 0 {
		a.printf("%s no community, for lack of links.\n", count(alone, "node has", "nodes have"))
	}
	if h := info.Heldout; h != nil {
		a.printf("On %s: AUC %.4f, log-likelihood %.4f.\n", count(h.Links, "held-out link", "held-out links"), h.AUC, h.LogLik)
	}
	for _, note := range info.Notes {
		a.printf("Note: %s.\n", note)
	}
	if k := remainderOf(fit); k != nil {
		a.printf("Note: "+remainderText+".\n", *k)
	}
	a.printf("\n")
	if err := a.listLevels(fit); err != nil {
		return err
	}
	largest, err := a.printLargest(fit)
	if err != nil {
		return err
	}
	a.printNext(quoted(db.Dir()), fit.Graph(), info, largest)
	return nil
}

// printLargest lists the largest communities of a level, and returns the first.
func (a *app) printLargest(fit *kithdb.Fit) (kithdb.Community, error) {
	const shown = 8 // so that the summary fits one screen
	info := fit.Info()
	var largest []kithdb.Community
	for c, err := range fit.Largest(shown) {
		if err != nil {
			return c, err
		}
		largest = append(largest, c)
	}
	a.printf("\nThe largest on level %d:\n", info.Level)
	err := a.listCommunities(fit, values(largest, nil))
	if info.K > shown {
		a.printf("and %s\n", count(info.K-shown, "more", "more"))
	}
	return largest[0], err
}

// printNext suggests commands, with the largest community as their example.
func (a *app) printNext(store string, graph *query.Graph, info kithdb.FitInfo, largest kithdb.Community) {
	if info.Level > 0 {
		a.printf("\nNext: kithdb communities %s --level %d --within %d\n", store, info.Level-1, largest.Community)
	} else {
		a.printf("\nNext: kithdb community %s %d -n 20\n", store, largest.Community)
	}
	leader := largest.Leaders[0]
	if node, err := graph.Describe(largest.LeaderLabels()[0]); err == nil && node.ID == leader && text(node.Name) == node.Name {
		leader = largest.LeaderLabels()[0]
	}
	dashes := ""
	if strings.HasPrefix(leader, "-") {
		dashes = "-- "
	}
	a.printf("      kithdb node %s %s%s\n", store, dashes, quoted(leader))
	if info.Blocks {
		a.printf("      kithdb blocks %s\n", store)
	}
	a.printf("      kithdb export %s -o %s.csv\n      kithdb serve %[1]s\n", store, info.Name)
}

func seconds(s float64) time.Duration {
	d := time.Duration(s * float64(time.Second))
	if d > 10*time.Second {
		return d.Round(time.Second)
	}
	return d.Round(time.Millisecond)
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
