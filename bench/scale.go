package main

import (
	"path/filepath"

	"github.com/kithdb/kithdb"
)

// capped runs kithdb with a budget, under a hard cap of the same size that counts the page cache too.
func capped(budget string, args ...string) result {
	r := run(append([]string{filepath.Join(shared, "tools", "capped"), budget}, command(append(args, "--memory", budget)...)...)...)
	r.Peak = int64(figures(r.messages)["peak_rss"])
	return r
}

// scale takes generated graphs from the file to an export and a look-up, with and without a cap.
func scale() {
	t := newTable("scale", 2, "Model | Cap | Edges | Ingest, s | Fit, s | Whole, s | Peak, MiB | CPU per edge, µs | F1")
	for _, job := range []struct {
		nodes         int
		model, budget string
	}{{1_000_000, "amp", "256MiB"}, {10_000_000, "amp", "256MiB"}, {2_000_000, "ptm", "128MiB"}} {
		file := generated(job.nodes, "--scatter")
		for _, limit := range []string{job.budget, "none"} {
			do := func(args ...string) result { return capped(limit, args...) }
			if limit == "none" {
				do = kith
			}
			run("sync", file) // cached pages would escape the cap
			run("dd iflag=nocache count=0", "if="+file)
			store := fresh("graph")
			steps := []result{do("ingest", store, file), do("fit", store, "--model", job.model), do("export", store, "--replace -o", found(limit))}
			leader := decode[kithdb.Community](do("communities", store, "-n 1")).Leaders[0]
			var whole result
			for _, r := range append(steps, do("node", store, leader)) {
				whole.Wall, whole.CPU, whole.Peak = whole.Wall+r.Wall, whole.CPU+r.CPU, max(whole.Peak, r.Peak)
			}
			edges := decode[kithdb.IngestReport](steps[0]).Edges
			t.row("`%s` | %s | %d | %.0f | %.0f | %.0f | %.0f | %.2f | %.4f", job.model, limit, edges, steps[0].Wall, steps[1].Wall, whole.Wall,
				whole.mebibytes(), whole.CPU/float64(edges)*1e6, decode[kithdb.Scores](do("score", store, file+".truth")).F1)
		}
		run("cmp", found(job.budget), found("none"))
	}
	t.done()
}
