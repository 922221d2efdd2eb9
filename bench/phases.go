package main

// This file runs a fit on metered ranks, and adds up their records by phase.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/kithdb/kithdb"
)

var fitModel = flag.String("model", "amp", "the model of the suites ranks and phases")

// onRanks runs a command under the mpiexec that is first on PATH, with the library beside it.
func onRanks(n int, args ...string) result {
	launcher := must(exec.LookPath("mpiexec"))
	job := []string{"env", "LD_LIBRARY_PATH=" + filepath.Join(filepath.Dir(launcher), "..", "lib") + ":" + os.Getenv("LD_LIBRARY_PATH")}
	if n > runtime.NumCPU() { // a rank that waits must sleep, and leave its core to one that works
		job = append(job, "MPIR_CVAR_CH4_PROGRESS_THROTTLE=1", "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=64", "MPIR_CVAR_ENABLE_HEAVY_YIELD=1")
	}
	return run(slices.Concat(job, []string{launcher, "-n", strconv.Itoa(n)}, args)...)
}

// A cost is what a phase or a whole fit took, in seconds of CPU and in bytes.
type cost struct {
	work, received, peak []float64 // by rank
	collectives          float64
	// All ranks meet at each collective. So a fit takes as long as its critical path, which follows the slowest rank
	// from each to the next, and each collective as long as the most bytes that a rank receives in it.
	path, pathBytes float64
}

// A measure is one fit on some number of ranks.
type measure struct {
	cost
	ranks   int
	phases  []string
	byPhase map[string]*cost
}

func newCost(ranks int) *cost {
	return &cost{work: make([]float64, ranks), received: make([]float64, ranks), peak: make([]float64, ranks)}
}

// costs returns those that a phase counts towards: its own and the whole fit's.
func (m *measure) costs(phase string) [2]*cost {
	if m.byPhase[phase] == nil {
		m.phases = append(m.phases, phase)
		m.byPhase[phase] = newCost(m.ranks)
	}
	return [2]*cost{m.byPhase[phase], &m.cost}
}

// A step is a rank's stretches from one collective up to the next.
type step []stretch

func (s step) last() stretch { return s[len(s)-1] }

func (s step) cpu() (sum float64) {
	for _, part := range s {
		sum += part.CPU
	}
	return sum
}

func addUp(records []record) *measure {
	m := &measure{cost: *newCost(len(records)), ranks: len(records), byPhase: map[string]*cost{}}
	for i := range records[0].Steps {
		var steps []step // by rank
		for rank, r := range records {
			steps = append(steps, r.Steps[i])
			for _, s := range r.Steps[i] {
				for _, c := range m.costs(s.Phase) {
					c.work[rank] += s.CPU
					c.received[rank] += s.Bytes
					c.peak[rank] = max(c.peak[rank], r.Peaks[s.Phase])
				}
			}
		}
		for _, s := range slices.MaxFunc(steps, func(a, b step) int { return cmp.Compare(a.cpu(), b.cpu()) }) {
			for _, c := range m.costs(s.Phase) {
				c.path += s.CPU
			}
		}
		if i+1 == len(records[0].Steps) { // no collective ends the last
			break
		}
		fullest := slices.MaxFunc(steps, func(a, b step) int { return cmp.Compare(a.last().Bytes, b.last().Bytes) }).last()
		for _, c := range m.costs(fullest.Phase) {
			c.pathBytes += fullest.Bytes
			c.collectives++
		}
	}
	return m
}

func measureOn(ranks int, store string) *measure {
	out := onRanks(ranks, must(os.Executable()), "-model", *fitModel, "rank", store).out
	decoder := json.NewDecoder(bytes.NewReader(out))
	records := make([]record, ranks)
	for rank := range records {
		check(decoder.Decode(&records[rank]))
	}
	return addUp(records)
}

const costColumns = "Critical path, s | Rank 0, s | Busiest, s | Least busy, s | Bytes an edge | Collectives | Peak, MiB"

func (c *cost) cells(edges float64) string {
	return fmt.Sprintf("%.2f | %.2f | %.2f | %.2f | %.1f | %.0f | %.0f", c.path, c.work[0], slices.Max(c.work), slices.Min(c.work),
		slices.Max(c.received)/edges, c.collectives, slices.Max(c.peak)/(1<<20))
}

// printPhases sets a fit on several ranks beside that of a lone process.
func printPhases(lone, m *measure, edges float64) {
	t := newTable("phases", 1, fmt.Sprintf("Phase, on %d ranks | Alone, s | Alone, MiB | %s", m.ranks, costColumns))
	row := func(name string, alone, c *cost) {
		t.row("%s | %.2f | %.0f | %s", name, alone.path, alone.peak[0]/(1<<20), c.cells(edges))
	}
	for _, phase := range m.phases {
		row(phase, lone.costs(phase)[0], m.byPhase[phase])
	}
	row("The whole fit", &lone.cost, &m.cost)
	t.done()
}

func edgesOf(store string) float64 {
	db := must(kithdb.Open(store, kithdb.Options{}))
	defer db.Close()
	return float64(must(db.Info()).Edges)
}

// phases prints the table by phase for a store of the user's, and each number of ranks: phases STORE RANKS….
func phases() {
	store := must(filepath.Abs(flag.Arg(1)))
	edges := edgesOf(store)
	lone := measureOn(1, store)
	for _, ranks := range flag.Args()[2:] {
		printPhases(lone, measureOn(must(strconv.Atoi(ranks)), store), edges)
	}
}
