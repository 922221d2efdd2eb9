package main

// This file measures small changes to a large graph, as whole processes.

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kithdb/kithdb"
)

// A socialGraph is a generated graph with hubs, whose edges are in random order.
type socialGraph struct {
	file  string
	edges [][2]int64
}

func social(nodes int) *socialGraph {
	g := &socialGraph{file: temp(fmt.Sprintf("social-%d.txt", nodes))}
	generator := exec.Command("go", "run", ".", "-least", "6.5", "-n", strconv.Itoa(nodes))
	generator.Dir = filepath.Join(shared, "tools", "social")
	text := must(generator.Output())
	check(os.WriteFile(g.file, text, 0o666))
	for lines := bufio.NewScanner(bytes.NewReader(text)); lines.Scan(); {
		from, to, _ := bytes.Cut(lines.Bytes(), []byte("\t"))
		a := must(strconv.ParseInt(string(from), 10, 64))
		b := must(strconv.ParseInt(string(to), 10, 64))
		g.edges = append(g.edges, [2]int64{min(a, b), max(a, b)})
	}
	slices.SortFunc(g.edges, func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) })
	g.edges = slices.Compact(g.edges)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(g.edges), func(i, j int) { g.edges[i], g.edges[j] = g.edges[j], g.edges[i] })
	return g
}

// some returns n edges from a place in the list, which wraps round.
func (g *socialGraph) some(first, n int) []kithdb.Edge {
	edges := make([]kithdb.Edge, n)
	for i := range edges {
		e := g.edges[(first+i)%len(g.edges)]
		edges[i] = kithdb.Edge{From: strconv.FormatInt(e[0], 10), To: strconv.FormatInt(e[1], 10)}
	}
	return edges
}

func live() {
	t := newTable("changes", 0, "Edges | Ingest, s | Remove 100, ms | Append 100, ms | Ingest ÷ the slower | Compact, s | Cold fit, s | Refresh, ms | Cold ÷ refresh")
	var g *socialGraph
	var store string
	for _, nodes := range []int{100_000, 1_000_000} {
		g = social(nodes)
		store = smallChanges(t, g)
	}
	t.done()
	host(g, store)
}

// smallChanges gives CPU times, and returns a compact store with the fit live.
func smallChanges(t *table, g *socialGraph) string {
	var store string
	var text bytes.Buffer
	for _, e := range g.some(0, 100) {
		fmt.Fprintln(&text, e.From, e.To)
	}
	change := temp("change.txt")
	check(os.WriteFile(change, text.Bytes(), 0o666))
	runs := inTurn(func() result {
		store = fresh("live")
		return kith("ingest", store, g.file)
	}, func() result { return kith("remove", store, change) }, func() result { return kith("ingest --append", store, change) })
	cold := inTurn(func() result { return kith("fit --name live --replace", store) })[0]
	refreshAfter := func(command string) func() result {
		return func() result {
			kith(command, store, change)
			return kith("fit --from live --name live --replace", store)
		}
	}
	refreshes := inTurn(refreshAfter("remove"), refreshAfter("ingest --append"))
	refresh := max(refreshes[0].CPU, refreshes[1].CPU)
	compact := kith("compact", store)
	t.row("%d | %.2f | %.0f | %.0f | %.0f | %.2f | %.1f | %.0f | %.0f", decode[kithdb.IngestReport](runs[0]).Edges, runs[0].CPU,
		1e3*runs[1].CPU, 1e3*runs[2].CPU, runs[0].CPU/max(runs[1].CPU, runs[2].CPU), compact.CPU, cold.CPU, 1e3*refresh, cold.CPU/refresh)
	return store
}
