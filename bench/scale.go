package main

// This file measures large graphs under a hard cap on memory.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kithdb/kithdb"
)

// capped runs kithdb with a budget, under a hard cap of the same size that counts the page cache too.
func capped(budget string, args ...string) result {
	r := run(append([]string{filepath.Join(shared, "tools", "capped"), budget}, command(append(args, "--memory", budget)...)...)...)
	r.Peak = int64(figures(r.messages)["peak_rss"])
	return r
}

// socialFile generates a graph with hubs and scattered ids, and its truth beside it. It has about ten edges a node.
func socialFile(nodes int) string {
	file := temp(fmt.Sprintf("social-%d.txt", nodes))
	kith("generate social --least 6.5 --scatter --replace --nodes", strconv.Itoa(nodes), "-o", file, "--truth", file+".truth")
	return file
}

// A workflow is a generated graph taken from the file to an export and a look-up. Its times add up over its runs.
type workflow struct {
	file, model, limit string
	runs               float64
	ingest, fit        float64
	whole              result
	edges              int64
	f1                 float64
}

func (w *workflow) run() {
	do := func(args ...string) result { return capped(w.limit, args...) }
	if w.limit == "none" {
		do = kith
	}
	run("sync", w.file) // cached pages would escape the cap
	run("dd iflag=nocache count=0", "if="+w.file)
	store := fresh("graph")
	steps := []result{do("ingest", store, w.file), do("fit", store, "--model", w.model), do("export", store, "--replace -o", w.file+w.limit)}
	leader := decode[kithdb.Community](do("communities", store, "-n 1")).Leaders[0]
	for _, r := range append(steps, do("node", store, leader)) {
		w.whole.Wall += r.Wall
		w.whole.CPU += r.CPU
		w.whole.Peak = max(w.whole.Peak, r.Peak)
	}
	w.runs++
	w.ingest += steps[0].Wall
	w.fit += steps[1].Wall
	if w.runs == 1 {
		w.edges = decode[kithdb.IngestReport](steps[0]).Edges
		w.f1 = decode[kithdb.Scores](do("score", store, w.file+".truth", "--level 0")).F1
	}
}

// scale makes each workflow with and without a cap.
func scale() {
	both := func(nodes int, model, budget string) [2]*workflow {
		file := socialFile(nodes)
		return [2]*workflow{{file: file, model: model, limit: budget}, {file: file, model: model, limit: "none"}}
	}
	small := both(1_000_000, "amp", "256MiB")
	large := both(10_000_000, "amp", "256MiB")
	triangles := both(2_000_000, "ptm", "128MiB")
	for i := range small {
		// A long run averages over the drift in the machine's speed, so the short one is repeated on either side of it.
		for _, w := range slices.Concat(slices.Repeat(small[i:i+1], 4), large[i:i+1], slices.Repeat(small[i:i+1], 4), triangles[i:i+1]) {
			w.run()
		}
	}
	t := newTable("scale", 2, "Model | Cap | Edges | Ingest, s | Fit, s | Whole, s | Peak, MiB | CPU per edge, µs | F1")
	for _, pair := range [][2]*workflow{small, large, triangles} {
		for _, w := range pair {
			t.row("`%s` | %s | %d | %.1f | %.1f | %.1f | %.0f | %.2f | %.4f", w.model, w.limit, w.edges, w.ingest/w.runs, w.fit/w.runs,
				w.whole.Wall/w.runs, w.whole.mebibytes(), w.whole.CPU/w.runs/float64(w.edges)*1e6, w.f1)
		}
		run("cmp", pair[0].file+pair[0].limit, pair[1].file+pair[1].limit)
	}
	t.done()
}
