package cli

// This file has the command motifs.

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

func (a *app) motifs() *cobra.Command {
	c := command("motifs STORE", "Build the triangle index, or count all triangles", `kithdb motifs dblp.kith
kithdb motifs dblp.kith --delta all`, 1, 1)
	delta := c.Flags().String("delta", "15", "a node keeps δ(δ−1)/2 pairs of neighbours; all counts exactly and stores nothing")
	seed := c.Flags().Uint64("seed", 1, "seed of the sample")
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, _ []string) error {
		if *delta == "all" {
			m, err := db.CountMotifs(ctx, a.progress.report)
			if err != nil {
				return err
			}
			return a.show(map[string]any{"delta": "all", "open": m.Open, "closed": m.Closed}, func() { a.printf("The graph has %s.\n", describeMotifs(m)) })
		}
		n, err := strconv.Atoi(*delta)
		if err != nil || n == 0 {
			return usagef("--delta %q: give a number from 4, or all", *delta)
		}
		m, err := db.IndexMotifs(ctx, kithdb.MotifOptions{Delta: n, Seed: *seed, Progress: a.progress.report})
		if err != nil {
			return err
		}
		return a.show(m, func() { a.printf("Index %s holds %s in %s.\n", m.Name, describeMotifs(m), size(m.Bytes)) })
	})
}

func describeMotifs(m kithdb.MotifInfo) string {
	return count(m.Closed, "closed triangle", "closed triangles") + " and " + count(m.Open, "open wedge", "open wedges")
}
