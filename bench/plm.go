package main

// This file sets the default fit beside the fastest parallel Louvain that users have.

import (
	"gonum.org/v1/gonum/stat"
)

var plmGraphs = []struct {
	name string
	file func() string // compressed
}{
	{"com-dblp", func() string { return data(dblp) }},
	{"Slashdot", func() string { return data("soc-Slashdot0902.txt.gz") }},
	{"cnr-2000", func() string { return data("cnr-2000.txt.zst") }},
	{"ca-AstroPh", func() string { return gzipped(data("ca-AstroPh.csv")) }},
	{"Brightkite", func() string { return data("loc-brightkite_edges.txt.gz") }},
	{"social", func() string { return gzipped(socialFile(1_000_000, 0)) }},
}

// plm gives NetworKit the better of two numberings, for its fit and for its load and fit each.
func plm() {
	t := newTable("plm", 1, "Graph | Edges | `fit`, s | PLM, s | Times as fast | `discover`, s | Load and PLM, s | Times as fast | `ingest`, s | Load, s")
	var fits, wholes []float64
	for _, g := range plmGraphs {
		if !chosen(g.name) {
			continue
		}
		file := g.file()
		store := ingested(file)
		list := storedEdges(store)
		edges := len(list.edges)
		sorted := list.write("sorted")
		appearing := list.byAppearance(file).write("appearing")
		r := inTurn(
			func() result {
				defer kith("drop", store, "fit")
				return kith("fit", store, "--name fit")
			},
			func() result { return rival("plm", sorted) },
			discover(file),
			func() result { return rival("plm", appearing) },
			func() result { return kith("ingest", fresh("ingested"), file) },
		)
		fit, whole, ingest := r[0].Wall, r[2].Wall, r[4].Wall
		rivalFit := min(r[1].FitWall, r[3].FitWall)
		rivalWhole := min(r[1].Wall, r[3].Wall)
		rivalLoad := min(r[1].Wall-r[1].FitWall, r[3].Wall-r[3].FitWall)
		fits = append(fits, rivalFit/fit)
		wholes = append(wholes, rivalWhole/whole)
		t.row("%s | %d | %.3f | %.3f | %.2f | %.3f | %.3f | %.2f | %.3f | %.3f",
			g.name, edges, fit, rivalFit, rivalFit/fit, whole, rivalWhole, rivalWhole/whole, ingest, rivalLoad)
	}
	t.row("**geometric mean** | | | | %.2f | | | %.2f | |", stat.GeometricMean(fits, nil), stat.GeometricMean(wholes, nil))
	t.done()
}
