package main

import (
	"math"
	"reflect"
	"testing"
)

func TestTheCriticalPathFollowsTheSlowestRank(t *testing.T) {
	m := addUp([]record{
		{[]step{{{"start", 3, 10}}, {{"start", 1, 0}, {"pass", 1, 5}}, {{"pass", 2, 0}}}, map[string]float64{"start": 7, "pass": 9}},
		{[]step{{{"start", 1, 30}}, {{"start", 2, 0}, {"pass", 2, 1}}, {{"pass", 0, 0}}}, map[string]float64{"start": 8, "pass": 6}},
	})
	whole := cost{work: []float64{7, 5}, received: []float64{15, 31}, peak: []float64{9, 8}, collectives: 2, path: 9, pathBytes: 35}
	pass := cost{work: []float64{3, 2}, received: []float64{5, 1}, peak: []float64{9, 6}, collectives: 1, path: 4, pathBytes: 5}
	if !reflect.DeepEqual(m.cost, whole) || !reflect.DeepEqual(*m.byPhase["pass"], pass) {
		t.Errorf("the whole is %+v, and the pass %+v", m.cost, m.byPhase["pass"])
	}
}

// Where the same work is serial in ranks and in threads, both are processors in one Amdahl's law.
func TestTheProjectionFollowsAmdahlsLaw(t *testing.T) {
	const serial = 0.04
	amdahl := func(processors int) float64 { return serial + (1-serial)/float64(processors) }
	p := projection{on: map[int]*measure{}, serial: serial}
	for _, ranks := range []int{1, 8, 16} {
		p.on[ranks] = &measure{ranks: ranks, cost: cost{path: amdahl(ranks)}}
	}
	for _, machines := range []int{1, 8, 64} {
		for _, threads := range []int{1, 32} {
			if got, want := p.work(machines, threads), amdahl(machines*threads); math.Abs(got-want) > 1e-12 {
				t.Errorf("%d machines of %d threads: got %v, want %v", machines, threads, got, want)
			}
		}
	}
}
