package main

// This file measures how each tool's partition decays as more of the links run across the planted groups.

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb"
)

// graphsPerShare are averaged at each point of a curve.
const graphsPerShare = 3

var mixingTools = []string{"kithdb", "Leiden", "Infomap"}

// A family is planted graphs that differ in the share of their links across groups.
type family struct {
	name, title string
	shares      []float64
	write       func(share float64, seed, edges, truth string)

	aris      [][]float64 // by share and tool
	threshold float64
}

func mixing() {
	families := []*family{
		{
			name: "LFR", title: "LFR: 5,000 nodes, degree 20, groups of 20 to 100",
			shares: []float64{0.3, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85}, write: writeLFR,
		},
		{
			name: "blocks", title: "Sparse blocks: 6,000 nodes, degree 8, 4 blocks",
			shares: []float64{0.1, 0.2, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55}, write: writeBlocks,
		},
	}
	t := newTable("mixing", 1, "Graphs | Share across | "+strings.Join(mixingTools, " | "))
	for _, f := range families {
		for _, share := range f.shares {
			aris := f.measure(share)
			t.row("%s | %.2f | %s", f.name, share, cells(aris))
		}
	}
	t.done()
	saveChart("mixing.svg", drawMixing(families))
}

// measure adds the mean ARI of each tool at one share to the family, and returns them.
func (f *family) measure(share float64) []float64 {
	edges, truth := temp("mixed.txt"), temp("mixed.truth")
	means := make([]float64, len(mixingTools))
	for seed := range graphsPerShare {
		f.write(share, strconv.Itoa(seed+1), edges, truth)
		f.threshold += threshold(edges, truth) / float64(graphsPerShare*len(f.shares))
		store := ingested(edges)
		means[0] += ari(store, truth, decode[kithdb.FitInfo](kith("fit", store)).Level) / graphsPerShare
		unpacked := plain(edges)
		for i, name := range mixingTools[1:] {
			tool := strings.ToLower(name)
			rival(tool, unpacked)
			means[i+1] += agreement(found(tool), truth)["ari"] / graphsPerShare
		}
	}
	f.aris = append(f.aris, means)
	return means
}

func writeLFR(share float64, seed, edges, truth string) {
	run(python(), "bench/lfr.py", fmt.Sprint(share), seed, edges, truth)
}

func writeBlocks(share float64, seed, edges, truth string) {
	const nodes, blocks, degree = 6000, 4, 8
	const size = nodes / blocks
	rates := fmt.Sprintf("--within %g --between %g", degree*(1-share)/(size-1), degree*share/(nodes-size))
	kith("generate blocks --scatter --replace --nodes", strconv.Itoa(nodes), "-k", strconv.Itoa(blocks), rates, "--seed", seed, "-o", edges, "--truth", truth)
}

// threshold returns the share of links across at which a block model meets the Kesten–Stigum bound cλ² = 1 (Decelle
// and others 2011). For q equal blocks λ = 1 − μ q/(q − 1), so μ = (1 − 1/q)(1 − 1/√c). With uneven degrees,
// c = Σ d(d − 1)/Σ d.
func threshold(edges, truth string) float64 {
	degrees := map[string]float64{}
	var pairs, ends float64
	for line := range strings.Lines(string(must(os.ReadFile(edges)))) {
		for _, id := range strings.Fields(line) {
			pairs += 2 * degrees[id]
			ends++
			degrees[id]++
		}
	}
	q := float64(strings.Count(string(must(os.ReadFile(truth))), "\n"))
	return (1 - 1/q) * (1 - math.Sqrt(ends/pairs))
}
