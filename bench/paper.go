package main

// This file compares with the papers: their tables, and their algorithms.

import (
	"fmt"
	"strconv"

	"github.com/kithdb/kithdb"
)

// paper repeats Tables 3 and 4 of Chai, Jia and Yu, Journal of Software 25(12), 2014.
func paper() {
	fmt.Println("The paper's seconds come from another machine, a 1.87 GHz Xeon, and from other stopping rules.")
	t := newTable("table3", 0, "Nodes | Edges | `cem`: Rand, s | `saem` | `vem` | `ptm` | `mmtm` | Paper's online VEM")
	for i, theirs := range []string{"0.9969, 0.47", "1, 0.70", "1, 2.84", "1, 21.0", "1, 318", "1, 6,162"} {
		nodes := 200 << i
		edges := temp("blocks.txt")
		truth := temp("blocks.truth")
		kith("generate blocks -k 10 --within 0.75 --between 0.25 --replace --nodes", strconv.Itoa(nodes), "-o", edges, "--truth", truth)
		store := ingested(edges)
		cells := []any{nodes, decode[kithdb.Info](kith("info", store)).Edges}
		for _, model := range []string{"cem --link bernoulli", "saem --link bernoulli", "vem --link bernoulli", "ptm", "mmtm"} {
			r := kith("fit", store, "-k 10 --model", model)
			cells = append(cells, fmt.Sprintf("%.4f, %.2f", *decode[kithdb.Scores](kith("score", store, truth, "--primary")).Rand, r.Wall))
		}
		t.row("%d | %d | %s | %s | %s | %s | %s | %s", append(cells, theirs)...)
	}
	t.done()

	t = newTable("table4", 1, "Graph | K | `ptm`: wall, s | CPU, s | Peak, MiB | `vem`: wall, s | Paper's PTM, s")
	for _, r := range [][4]string{
		{"Brightkite", "loc-brightkite_edges.txt.gz", "64", "2,062"},
		{"Brightkite", "loc-brightkite_edges.txt.gz", "300", "10,419"},
		{"Slashdot", "soc-Slashdot0902.txt.gz", "100", "8,619"},
		{"Slashdot", "soc-Slashdot0902.txt.gz", "300", "24,313"},
		{"cnr-2000, for web-Stanford", "cnr-2000.txt.zst", "100", "20,540"},
	} {
		ptm := discover(data(r[1]), "--model ptm -k", r[2])()
		vem := discover(data(r[1]), "--model vem -k", r[2])()
		t.row("%s | %s | %.1f | %.1f | %.0f | %.1f | %s", r[0], r[2], ptm.Wall, ptm.CPU, ptm.mebibytes(), vem.Wall, r[3])
	}
	t.done()
}

// models sets each model's sparse form beside the algorithm of its paper.
func models() {
	t := newTable("models", 2, "Model | Form | football: ARI | lfr-1000: overlapping NMI | its CPU, s | email-Eu-core: ARI | held-out AUC")
	stores := map[string]string{}
	for name, file := range map[string]string{"football": "football.gml", "lfr-1000": "lfr-1000.txt", "email-Eu-core": "email-Eu-core.txt"} {
		stores[name] = fresh(name)
		kith("ingest", stores[name], plain(data(file)))
	}
	for _, m := range kithdb.Models() {
		if !m.HasSparse() {
			continue
		}
		for _, form := range [][2]string{{"sparse", ""}, {"published", "--published"}} {
			fit := func(graph, flags string) result { return kith("fit", stores[graph], "--model", m.Name, form[1], flags) }
			partition := func(graph, flags string) float64 {
				fit(graph, flags)
				return quality(exported(stores[graph], "--primary"), graph)["ari"]
			}
			cpu := fit("lfr-1000", "-k 28").CPU
			onmi := quality(exported(stores["lfr-1000"]), "lfr-1000")["onmi"]
			auc := "none"
			if m.Predicts() {
				auc = fmt.Sprintf("%.3f", decode[kithdb.FitInfo](fit("email-Eu-core", "-k 20 --holdout 0.1")).Heldout.AUC)
			}
			t.row("`%s` | %s | %.3f | %.3f | %.2f | %.3f | %s", m.Name, form[0], partition("football", "-k 12"), onmi, cpu, partition("email-Eu-core", "-k 42"), auc)
		}
	}
	t.done()
}
