package main

// This file measures kithdb beside other tools.

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kithdb/kithdb"
)

const dblp = "com-dblp.ungraph.txt.gz"

var rivalNames = map[string]string{
	"leiden": "igraph Leiden", "cpm": "igraph Leiden, CPM 0.1", "infomap": "igraph Infomap", "plm": "NetworKit PLM",
}

// rival runs bench/rivals.py, which times itself and leaves its communities in found(tool).
func rival(tool, edges string, k ...string) result {
	return decode[result](run(append([]string{python(), "bench/rivals.py", tool, edges, found(tool), strconv.Itoa(*threads)}, k...)...))
}

// python returns the interpreter that has the rivals.
func python() string { return cmp.Or(os.Getenv("KITHDB_PEERS"), ".tools/peers") + "/bin/python" }

func found(tool string) string { return temp(tool + ".cmty") }

// agreement scores a file of communities with the independent scorer.
func agreement(communities, truth string, flags ...string) map[string]float64 {
	return figures(run(append(append([]string{filepath.Join(shared, "tools", "score")}, flags...), truth, communities)...).out)
}

// quality is the agreement with the truth of a public graph.
func quality(communities, graph string, flags ...string) map[string]float64 {
	return agreement(communities, data(graph+".truth"), flags...)
}

func exported(store string, flags ...string) string {
	kith(append([]string{"export", store, "--replace -o", found("kithdb")}, flags...)...)
	return found("kithdb")
}

func discover(file string, flags ...string) func() result {
	return func() result { return kith(append([]string{"discover", file, "--store", fresh("found")}, flags...)...) }
}

func peers() {
	plm()
	edges := plain(data(dblp))
	peersOnDBLP(edges)
	peersOnCovers()
	peersOnBlocks()

	t := newTable("speed", 2, "Job | Rival | kithdb, s | Rival, s | Times as fast | kithdb, MiB | Rival, MiB")
	row := func(job, name string, r []result, seconds func(result) float64) {
		t.row("%s | %s | %.2f | %.2f | %.2f | %.0f | %.0f", job, name, seconds(r[0]), seconds(r[1]), seconds(r[1])/seconds(r[0]), r[0].mebibytes(), r[1].mebibytes())
	}
	wall := func(r result) float64 { return r.Wall }
	store := temp("graph.kith")
	row("`ingest`, com-dblp unpacked", "igraph `Read_Ncol`", inTurn(
		func() result { return kith("ingest", fresh("graph"), edges) }, func() result { return rival("ncol", edges) }), wall)
	row("`motifs --delta all`, com-dblp, CPU", "NetworKit triangles, without its load", inTurn(
		func() result { return kith("motifs", store, "--delta all") }, func() result { return rival("triangles", edges) }),
		func(r result) float64 { return cmp.Or(r.FitCPU, r.CPU) })
	t.done()
}

func peersOnDBLP(edges string) {
	of := func(tool string) func() result { return func() result { return rival(tool, edges) } }
	runs := append(inTurn(discover(data(dblp)), of("leiden"), of("cpm"), of("plm")), rival("infomap", edges))
	t := newTable("dblp", 1, "Tool | Wall, s | Times kithdb's | CPU, s | Peak, MiB | F1 | Overlapping NMI")
	var points []point
	add := func(name string, r result, communities string) {
		q := quality(communities, "com-dblp", "--restrict")
		t.row("%s | %.2f | %.1f | %.2f | %.0f | %.3f | %.3f", name, r.Wall, r.Wall/runs[0].Wall, r.CPU, r.mebibytes(), q["f1"], q["onmi"])
		points = append(points, point{name, r.Wall, q["onmi"]})
	}
	add("kithdb, level 0", runs[0], exported(temp("found.kith"), "--level 0"))
	add("kithdb, level 0, strongest only", runs[0], exported(temp("found.kith"), "--level 0 --primary"))
	for i, tool := range []string{"leiden", "cpm", "plm", "infomap"} {
		add(rivalNames[tool], runs[i+1], found(tool))
	}
	t.done()
	saveChart("quality.svg", drawChart(points))
}

// peersOnCovers scores the graphs whose truths overlap, which ARI cannot.
func peersOnCovers() {
	t := newTable("covers", 1, "Graph | kithdb, level 0 | Default level | Best level | igraph Leiden | igraph Infomap | NetworKit PLM")
	for _, g := range []struct{ name, file, scoring string }{
		{"lfr-1000", "lfr-1000.txt", ""},
		{"facebook", "facebook_combined.txt.gz", "--restrict"},
		{"amazon-sub", "amazon-sub.txt", ""},
		{"youtube-sub", "youtube-sub.txt", ""},
	} {
		fit := decode[kithdb.FitInfo](discover(data(g.file))())
		var levels []float64
		for level := range fit.Levels {
			levels = append(levels, quality(exported(temp("found.kith"), "--level", strconv.Itoa(level)), g.name, g.scoring)["onmi"])
		}
		row := []float64{levels[0], levels[fit.Level], slices.Max(levels)}
		edges := plain(data(g.file))
		for _, tool := range []string{"leiden", "infomap", "plm"} {
			rival(tool, edges)
			row = append(row, quality(found(tool), g.name, g.scoring)["onmi"])
		}
		t.row("%s | %s", g.name, cells(row))
	}
	t.done()
}

func peersOnBlocks() {
	t := newTable("blocks", 2, "Graph | Tool | Fit, s | Peak, MiB | ARI")
	for _, g := range [][3]string{{"polblogs", "polblogs.gml", "2"}, {"email-Eu-core", "email-Eu-core.txt", "42"}} {
		edges := plain(data(g[1]))
		store := ingested(edges)
		r := inTurn(func() result { return kith("fit", store, "--model vem -k", g[2]) }, func() result { return rival("graph-tool", edges, g[2]) })
		t.row("%s, K = %s | kithdb `vem` | %.2f | %.0f | %.3f", g[0], g[2], r[0].Wall, r[0].mebibytes(), quality(exported(store, "--primary"), g[0])["ari"])
		t.row("%s, K = %s | graph-tool | %.2f | %.0f | %.3f", g[0], g[2], r[1].FitWall, r[1].mebibytes(), quality(found("graph-tool"), g[0])["ari"])
	}
	t.done()
}
