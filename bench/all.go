package main

// This file times every feature on two sizes, beside a rival or a baseline. The rows are in features.go.

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"time"
)

var smallEdges = flag.Int("edges", 200_000, "edges of the small graphs of the suite all")

const (
	largeFactor = 10
	mostGrowth  = 1.5             // of the time per edge, from the small graph to the large one
	repeatFor   = 2 * time.Second // a shorter measurement is repeated, since a first run also pays for fresh pages
)

// A job returns the seconds of CPU that it took on an input. No two jobs share a name.
type job struct {
	name string
	run  func(*input) float64
}

// A feature is one row.
type feature struct {
	through string // the interface
	shape   *shape
	job
	baseline job
}

// least returns the least time of a job on an input. It is measured once, however many rows show it.
func (j job) least(in *input) float64 {
	return once(in, j.name, func() float64 {
		least := math.Inf(1)
		for runs, spent := 0, 0.0; runs < *repeats && spent < repeatFor.Seconds(); runs++ {
			seconds := j.run(in)
			least = min(least, seconds)
			spent += seconds
		}
		return least
	})
}

// all fails if a row grows by more than mostGrowth.
func all() {
	inputs := map[*shape][2]*input{}
	for _, s := range shapes {
		inputs[s] = [2]*input{{s, *smallEdges, map[string]any{}}, {s, largeFactor * *smallEdges, map[string]any{}}}
	}
	t := newTable("all", 4, "Through | Feature | Graph | Baseline | Small, ms | Large, ms | Growth per edge | Baseline, ms | Times the baseline's")
	var steep []string
	for _, f := range features() {
		label := f.through + " | " + f.name + " | " + f.shape.name
		if !chosen(label) {
			continue
		}
		small, large := inputs[f.shape][0], inputs[f.shape][1]
		few, many, baseline := f.least(small), f.least(large), f.baseline.least(large)
		growth := many / large.edges() / (few / small.edges())
		t.row("%s | %s | %.0f | %.0f | %.2f | %.0f | %.2f", label, f.baseline.name, 1e3*few, 1e3*many, growth, 1e3*baseline, many/baseline)
		if growth > mostGrowth {
			steep = append(steep, label)
		}
	}
	t.done()
	if steep != nil {
		check(fmt.Errorf("these rows grow by more than %v per edge:\n%s", mostGrowth, strings.Join(steep, "\n")))
	}
}
