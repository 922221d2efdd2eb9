package main

import (
	"path/filepath"
	"slices"

	"github.com/kithdb/kithdb"
)

// capped runs kithdb with a budget, under a hard cap of the same size that counts the page cache too.
func capped(budget string, args ...string) result {
	r := run(append([]string{filepath.Join(shared, "tools", "capped"), budget}, command(append(args, "--memory", budget)...)...)...)
	r.Peak = int64(figures(r.messages)["peak_rss"])
	return r
}

// A journey is a generated graph taken from the file to an export and a look-up. Its times add up over its runs.
type journey struct {
	file, model, limit string
	runs               float64
	ingest, fit        float64
	whole              result
	edges              int64
	f1                 float64
}

func (j *journey) run() {
	do := func(args ...string) result { return capped(j.limit, args...) }
	if j.limit == "none" {
		do = kith
	}
	run("sync", j.file) // cached pages would escape the cap
	run("dd iflag=nocache count=0", "if="+j.file)
	store := fresh("graph")
	steps := []result{do("ingest", store, j.file), do("fit", store, "--model", j.model), do("export", store, "--replace -o", j.file+j.limit)}
	leader := decode[kithdb.Community](do("communities", store, "-n 1")).Leaders[0]
	for _, r := range append(steps, do("node", store, leader)) {
		j.whole.Wall += r.Wall
		j.whole.CPU += r.CPU
		j.whole.Peak = max(j.whole.Peak, r.Peak)
	}
	j.runs++
	j.ingest += steps[0].Wall
	j.fit += steps[1].Wall
	if j.runs == 1 {
		j.edges = decode[kithdb.IngestReport](steps[0]).Edges
		j.f1 = decode[kithdb.Scores](do("score", store, j.file+".truth")).F1
	}
}

// scale makes each journey with and without a cap.
func scale() {
	both := func(nodes int, model, budget string) [2]*journey {
		file := generated(nodes, "--scatter")
		return [2]*journey{{file: file, model: model, limit: budget}, {file: file, model: model, limit: "none"}}
	}
	small := both(1_000_000, "amp", "256MiB")
	large := both(10_000_000, "amp", "256MiB")
	triangles := both(2_000_000, "ptm", "128MiB")
	for i := range small {
		// A long run averages over the drift in the machine's speed, so the short one is repeated on either side of it.
		for _, j := range slices.Concat(slices.Repeat(small[i:i+1], 4), large[i:i+1], slices.Repeat(small[i:i+1], 4), triangles[i:i+1]) {
			j.run()
		}
	}
	t := newTable("scale", 2, "Model | Cap | Edges | Ingest, s | Fit, s | Whole, s | Peak, MiB | CPU per edge, µs | F1")
	for _, pair := range [][2]*journey{small, large, triangles} {
		for _, j := range pair {
			t.row("`%s` | %s | %d | %.1f | %.1f | %.1f | %.0f | %.2f | %.4f", j.model, j.limit, j.edges, j.ingest/j.runs, j.fit/j.runs,
				j.whole.Wall/j.runs, j.whole.mebibytes(), j.whole.CPU/j.runs/float64(j.edges)*1e6, j.f1)
		}
		run("cmp", pair[0].file+pair[0].limit, pair[1].file+pair[1].limit)
	}
	t.done()
}
