package main

// This file measures names and properties on ten million nodes.

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kithdb/kithdb"
)

const (
	namedNodes  = 10_050_000 // of which ten million get a link
	namesBudget = "--memory=128MiB"
	namesAsked  = 51 // nodes that each question is asked about
)

// names annotates one graph with invented names, and then with names that are made of real words.
func names() {
	edges, invented := temp("named.txt"), temp("invented.csv")
	kith(fmt.Sprint("generate nested --degree 8 --nodes ", namedNodes), "-o", edges, "--names", invented)
	store := ingested(edges)
	kith("fit", store, "-k 1000 --init random --passes 1") // the questions need a fit, and not a good one
	first := measureNames(store, invented)
	second := measureNames(store, renamed(invented))
	t := newTable("names", 1, "In 128MiB | Invented names | Real words")
	for i, row := range first {
		t.row("%s | %s | %s", row[0], row[1], second[i][1])
	}
	t.done()
}

// measureNames returns the label and the figures of each row.
func measureNames(store, table string) [][2]string {
	r := kith("annotate", store, table, "--replace", namesBudget)
	report := decode[kithdb.AnnotateReport](r)
	rows := [][2]string{
		{"Nodes with a name", fmt.Sprint(report.Named)},
		{"`annotate`: CPU, peak", fmt.Sprintf("%.0f s, %.0f MiB", r.CPU, r.mebibytes())},
		{"The table, the artefact", fmt.Sprintf("%d MiB, %d MiB", must(os.Stat(table)).Size()>>20, report.Bytes>>20)},
	}
	nodes := sampleNamed(store)
	for _, q := range []struct {
		command, of string
		text        func(kithdb.Description) string
	}{
		{"node", "an id", func(d kithdb.Description) string { return d.ID }},
		{"node", "a name", func(d kithdb.Description) string { return d.Name }},
		{"find", "a name", func(d kithdb.Description) string { return strings.ToUpper(d.Name) }},
		{"find", "five letters within a name", func(d kithdb.Description) string { return letters(d.Name, 2, 7) }},
		{"find", "the end of an id", func(d kithdb.Description) string { return d.ID[1:] }},
		{"find", "a name that lacks a letter", func(d kithdb.Description) string { return letters(d.Name, 0, 3) + letters(d.Name, 4, len(d.Name)) }},
	} {
		var cpu []float64
		for _, node := range nodes {
			cpu = append(cpu, runExactly(append(words(command(q.command, store, namesBudget, "--")), q.text(node))).CPU)
		}
		slices.Sort(cpu)
		rows = append(rows, [2]string{"`" + q.command + "` of " + q.of, fmt.Sprintf("%.0f ms, %.0f ms", 1000*cpu[len(cpu)/2], 1000*cpu[len(cpu)-1])})
	}
	return rows
}

func letters(text string, from, to int) string {
	all := []rune(text)
	return string(all[min(from, len(all)):min(to, len(all))])
}

// sampleNamed returns random nodes whose name no other has.
func sampleNamed(store string) (nodes []kithdb.Description) {
	db := must(kithdb.Open(store, kithdb.Options{}))
	defer db.Close()
	g := must(db.OpenGraph())
	for r := rand.New(rand.NewPCG(1, 1)); len(nodes) < namesAsked; {
		node := must(g.Describe(must(g.IDAt(r.Int64N(g.Info().Nodes)))))
		if _, err := g.Describe(node.Name); err == nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// renamed writes a table again, with names of three words each that are drawn from the names of Facebook pages.
// Those have the scripts and the common endings of real text.
func renamed(table string) string {
	pages := must(os.Open(filepath.Join(shared, "suite", "facebook-pages.nodes.csv.gz")))
	defer pages.Close()
	var words []string
	for _, page := range must(csv.NewReader(must(gzip.NewReader(pages))).ReadAll())[1:] {
		words = append(words, strings.Fields(page[2])...)
	}
	in, out := must(os.Open(table)), must(os.Create(temp("words.csv")))
	defer in.Close()
	rows := csv.NewWriter(out)
	r := rand.New(rand.NewPCG(2, 2))
	word := func() string { return words[r.IntN(len(words))] }
	for lines := bufio.NewScanner(in); lines.Scan(); {
		row := strings.Split(lines.Text(), ",")
		if row[0] != "id" {
			row[1] = word() + " " + word() + " " + word()
		}
		check(rows.Write(row))
	}
	rows.Flush()
	check(rows.Error())
	check(out.Close())
	return out.Name()
}
