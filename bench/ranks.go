package main

// This file measures kithdb-mpi, and projects it to a cluster.

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

var rankNodes = flag.Int("ranks-nodes", 1_000_000, "nodes of the graph in the suite ranks")

func median[T any](runs int, run func() T, by func(T) float64) T {
	var all []T
	for range runs {
		all = append(all, run())
	}
	slices.SortFunc(all, func(a, b T) int { return cmp.Compare(by(a), by(b)) })
	return all[runs/2]
}

// medianPair runs two contestants in turn five times, and returns the pair whose ratio of wall times is the median.
func medianPair(first, second func() result) [2]result {
	return median(5, func() [2]result { return [2]result{first(), second()} }, speedUp)
}

func speedUp(pair [2]result) float64 { return pair[0].Wall / pair[1].Wall }

// ranks times kithdb-mpi on one and two ranks, meters up to 16, and projects that to a cluster.
func ranks() {
	store := ingested(socialFile(*rankNodes, 0))
	edges := edgesOf(store)
	fit := func(ranks int, threads string) func() result {
		return func() result {
			defer kith("drop", store, "timed")
			return onRanks(ranks, "bin/kithdb-mpi", "fit", store, "--quiet --name timed --model", *fitModel, "--threads", threads)
		}
	}
	twoRanks := medianPair(fit(1, "1"), fit(2, "1"))
	twoThreads := medianPair(fit(1, "1"), fit(1, "2"))

	on := map[int]*measure{}
	t := newTable("by-ranks", 0, "Ranks | "+costColumns)
	for _, n := range []int{1, 2, 4, 8, 16} {
		on[n] = median(3, func() *measure { return measureOn(n, store) }, func(m *measure) float64 { return m.path })
		t.row("%d | %s", n, on[n].cells(edges))
	}
	t.done()
	printPhases(on[1], on[8], edges)

	t = newTable("ranks", 1, "Measured | Result")
	t.row("Edges | %.0f", edges)
	t.row("One rank, two ranks, and their ratio | %.1f s, %.1f s, %.2f", twoRanks[0].Wall, twoRanks[1].Wall, speedUp(twoRanks))
	t.row("One thread, two threads, and their ratio | %.1f s, %.1f s, %.2f", twoThreads[0].Wall, twoThreads[1].Wall, speedUp(twoThreads))
	t.row("A lone process's work ÷ that of the busiest of 8 ranks | %.1f", on[1].work[0]/slices.Max(on[8].work))
	t.row("A lone process's memory ÷ that of the largest of 8 ranks | %.1f", on[1].peak[0]/slices.Max(on[8].peak))
	t.row("Most bytes an edge that one of 8 ranks receives | %.1f", slices.Max(on[8].received)/edges)
	t.done()

	projection{on, edges, serialShare(store)}.print()
}

// What the projection assumes.
const (
	bandwidth  = 1.25e9  // bytes a second, of 10 Gbit Ethernet
	latency    = 50e-6   // seconds, of TCP within a rack
	launch     = 1.0     // seconds in which mpiexec starts the ranks
	roundBytes = 1 << 20 // that a rank receives for each further collective, since the engine bounds its messages
)

// A projection carries the measures of one graph over to other sizes and to real machines.
type projection struct {
	on     map[int]*measure // by the number of ranks
	edges  float64
	serial float64 // the share of a lone process's time that threads do not divide
}

// at returns a figure for any number of ranks. Where that was not measured, it follows the line a + b/P that
// best fits the figures for several ranks.
func (p projection) at(ranks int, figure func(*measure) float64) float64 {
	if m := p.on[ranks]; m != nil {
		return figure(m)
	}
	var shares, figures []float64
	for _, measured := range slices.Sorted(maps.Keys(p.on))[1:] {
		shares = append(shares, 1/float64(measured))
		figures = append(figures, figure(p.on[measured]))
	}
	a, b := stat.LinearRegression(shares, figures, nil, false)
	return a + b/float64(ranks)
}

// work returns the seconds of work on the measured graph. What ranks do not divide is taken to be serial in threads too,
// as far as a lone process has serial work. Threads speed up the rest as they do in a lone process, by Amdahl's law.
func (p projection) work(machines, threads int) float64 {
	path := func(m *measure) float64 { return m.path }
	lone := p.on[1].path
	undivided := min(p.at(math.MaxInt, path), p.serial*lone)
	threaded := lone * (p.serial + (1-p.serial)/float64(threads))
	if undivided == lone {
		return p.at(machines, path)
	}
	return undivided + (p.at(machines, path)-undivided)*(threaded-undivided)/(lone-undivided)
}

// network returns the seconds that any graph takes, and those that grow with it, on the measured graph.
// A collective is two exchanges, of the lengths and then of the bytes, each of log₂P hops.
func (p projection) network(machines int) (fixed, growing float64) {
	if machines == 1 {
		return 0, 0
	}
	others := func(ranks int) float64 { return 1 - 1/float64(ranks) } // the share of the ranks that a rank receives from
	bytes := others(machines) * p.at(machines, func(m *measure) float64 { return m.pathBytes / others(m.ranks) })
	collective := 2 * latency * math.Log2(float64(machines))
	return launch + collective*p.on[min(machines, 16)].collectives, bytes/bandwidth + collective*bytes/roundBytes
}

func (p projection) print() {
	t := newTable("projection", 0, "Threads | Machines | Work from | Work, s | Network, s | Whole, s | Speed-up | Twice as fast from, edges")
	growth := 1e9 / p.edges
	for _, threads := range []int{1, 32} {
		lone := p.work(1, threads)
		for _, machines := range []int{1, 8, 64} {
			work := p.work(machines, threads)
			fixed, growing := p.network(machines)
			whole := fixed + growth*(work+growing)
			source := "projected"
			if threads == 1 && p.on[machines] != nil {
				source = "measured"
			}
			pays := "never"
			if gain := lone/2 - work - growing; gain > 0 {
				pays = fmt.Sprintf("%.0f million", math.Ceil(p.edges*fixed/gain/1e6))
			} else if machines == 1 {
				pays = "–"
			}
			t.row("%d | %d | %s | %.0f | %.0f | %.0f | %.1f | %s", threads, machines, source, growth*work, fixed+growth*growing, whole, growth*lone/whole, pays)
		}
	}
	t.done()
}
