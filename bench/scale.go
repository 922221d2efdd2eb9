package main

// This file measures large graphs under a hard cap on memory.

import (
	"flag"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/kithdb/kithdb"
)

var shrink = flag.Int("shrink", 1, "divides the nodes of the suite scale, for a quick trial")

// capped runs kithdb with a budget, under a hard cap of the same size that counts the page cache too.
func capped(budget string, args ...string) result {
	r := run(append([]string{filepath.Join(shared, "tools", "capped"), budget}, command(append(args, "--memory", budget)...)...)...)
	r.Peak = int64(figures(r.messages)["peak_rss"])
	return r
}

// socialFile generates a graph with hubs and scattered ids, and its truths beside it. It has about ten edges a node.
func socialFile(nodes, hub int) string {
	file := temp(fmt.Sprintf("social-%d.txt", nodes))
	kith("generate social --least 6.5 --scatter --replace --nodes", strconv.Itoa(nodes), "-o", file, "--truth", file+".truth",
		"--region-truth", file+".regions", "--hub", strconv.Itoa(hub))
	return file
}

// A workflow is a generated graph taken from the file to an export and a look-up.
type workflow struct {
	file, model, limit string
	ingest, fit, whole result
	edges              int64
	traffic            float64 // the bytes that the fit read and wrote
	fine, coarse       float64 // the ARI of level 0 with the communities, and of the best level with the regions
}

func (w *workflow) run() {
	do := func(args ...string) result { return capped(w.limit, args...) }
	if w.limit == "none" {
		do = kith
	}
	store := fresh("graph")
	evict(w.file)
	w.ingest = do("ingest", store, w.file)
	evict(store)
	w.fit = do("fit", store, "--model "+w.model)
	export := do("export", store, "--replace -o", w.file+w.limit)
	leader := decode[kithdb.Community](do("communities", store, "-n 1")).Leaders[0]
	for _, r := range []result{w.ingest, w.fit, export, do("node", store, leader)} {
		w.whole.Wall += r.Wall
		w.whole.CPU += r.CPU
		w.whole.Peak = max(w.whole.Peak, r.Peak)
	}
	w.edges = decode[kithdb.IngestReport](w.ingest).Edges
	if w.limit != "none" {
		w.traffic = figures(w.fit.messages)["read"] + figures(w.fit.messages)["written"]
		return
	}
	for level := range decode[kithdb.FitInfo](w.fit).Levels {
		score := func(truth string) float64 {
			return *decode[kithdb.Scores](kith("score", store, w.file+truth, "--primary --restrict --level", strconv.Itoa(level))).ARI
		}
		if level == 0 {
			w.fine = score(".truth")
		}
		if w.coarse < 0.95 { // which spares scoring the levels above one that has the regions
			w.coarse = max(w.coarse, score(".regions"))
		}
	}
}

// evict takes a file, or the files of a folder, out of the page cache, where they would escape the cap.
func evict(path string) {
	run("sync")
	run("find", path, "-type f -exec dd iflag=nocache count=0 status=none if={} ;")
}

// scale makes each workflow with and without a cap.
func scale() {
	t := newTable("scale", 2, "Model | Cap | Edges | Ingest, s | Fit, s | Whole, s | Peak, MiB | CPU an edge, µs | Fit's traffic, bytes an edge | ARI, communities | ARI, regions")
	for _, c := range []struct {
		nodes, hub int
		cap        string
		models     []string
	}{
		{10_000_000, 3_000_000, "192MiB", []string{"amp"}},
		{2_000_000, 1_000_000, "128MiB", []string{"ptm", "vem -k 24"}},
	} {
		file := socialFile(c.nodes / *shrink, c.hub / *shrink)
		for _, model := range c.models {
			tight, free := &workflow{file: file, model: model, limit: c.cap}, &workflow{file: file, model: model, limit: "none"}
			tight.run()
			free.run()
			run("cmp", file+tight.limit, file+free.limit)
			for _, w := range []*workflow{tight, free} {
				edges := float64(w.edges)
				t.row("`%s` | %s | %d | %.1f | %.1f | %.1f | %.0f | %.2f | %.0f | %.3f | %.3f", model, w.limit, w.edges, w.ingest.Wall, w.fit.Wall,
					w.whole.Wall, w.whole.mebibytes(), w.whole.CPU/edges*1e6, w.traffic/edges, free.fine, free.coarse)
			}
		}
	}
	t.done()
}
