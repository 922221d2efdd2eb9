package main

// This file measures the partitions of the suite, beside the rivals' figures that come with it.

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb"
)

func suite(name string) string { return filepath.Join(shared, "suite", name) }

// readTable returns the rows of a table with tabs and a header, each by the names of the columns.
func readTable(path string) (rows []map[string]string) {
	file := must(os.Open(path))
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		text = must(gzip.NewReader(file))
	}
	reader := csv.NewReader(text)
	reader.Comma = '\t'
	records := must(reader.ReadAll())
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// truthOf writes the labels of a graph of the suite as the scorer reads them, one community a line.
func truthOf(graph string) string {
	members := map[string][]string{}
	for _, row := range readTable(suite(graph + ".labels.gz")) {
		members[row["label"]] = append(members[row["label"]], row["node"])
	}
	var text []byte
	for _, label := range slices.Sorted(maps.Keys(members)) {
		text = fmt.Appendln(text, strings.Join(members[label], "\t"))
	}
	path := temp("suite.truth")
	check(os.WriteFile(path, text, 0o666))
	return path
}

// ari scores each node's strongest community on one level of the newest fit.
func ari(store, truth string, level int) float64 {
	return agreement(exported(store, "--primary --level", strconv.Itoa(level)), truth)["ari"]
}

// suiteQuality prints one table for the real graphs and one for the planted ones.
func suiteQuality() {
	graphs := readTable(suite("rivals.tsv"))
	for _, kind := range []string{"real", "planted"} {
		t := newTable(kind, 1, "Graph | Groups | K found | Default level | Best level | With `-k` | Leiden | Infomap | Tuned Leiden | Modularity, best level | Leiden's")
		var sums [8]float64
		count := 0.0
		for _, g := range graphs {
			if g["kind"] != kind {
				continue
			}
			k, row := qualityOn(g)
			t.row("%s | %s | %d | %s", g["graph"], g["groups"], k, cells(row[:]))
			for i, figure := range row {
				sums[i] += figure
			}
			count++
		}
		for i := range sums {
			sums[i] /= count
		}
		t.row("**mean** | | | %s", cells(sums[:]))
		t.done()
	}
}

// qualityOn returns the K of the default level on one graph of rivals.tsv, and the figures of its row.
func qualityOn(g map[string]string) (k int, row [8]float64) {
	truth := truthOf(g["graph"])
	store := ingested(suite(g["graph"] + ".tsv.gz"))
	fit := decode[kithdb.FitInfo](kith("fit", store))
	var aris, modularities []float64
	for _, l := range fit.Hierarchy {
		aris = append(aris, ari(store, truth, l.Level))
		modularities = append(modularities, *l.Modularity)
	}
	told := decode[kithdb.FitInfo](kith("fit", store, "-k", g["groups"]))
	given := func(column string) float64 { return must(strconv.ParseFloat(g[column], 64)) }
	return fit.K, [...]float64{
		aris[fit.Level], slices.Max(aris), ari(store, truth, told.Level),
		given("leiden"), given("infomap"), given("tuned_leiden"), slices.Max(modularities), given("leiden_modularity"),
	}
}

// cells writes figures as the cells of a row.
func cells(figures []float64) string {
	var texts []string
	for _, figure := range figures {
		texts = append(texts, strings.Replace(fmt.Sprintf("%.3f", figure), "-0.000", "0.000", 1))
	}
	return strings.Join(texts, " | ")
}
