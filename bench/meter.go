package main

// This file is one rank of a measured fit. The suites start it under mpiexec.

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/mpi"
)

// MPI is called from the main thread alone.
func init() { runtime.LockOSThread() }

// A stretch is what a rank did within one phase, and between two collectives.
type stretch struct {
	Phase string
	CPU   float64 // seconds
	Bytes float64 // from other ranks, in the collective that ends it
}

// A record is all that one rank measured.
type record struct {
	Steps []step
	Peaks map[string]float64 // by phase, in bytes above the idle rank
}

// A meter wraps the ranks of a fit on one thread, and follows its reports of progress.
type meter struct {
	kithdb.Ranks
	record
	now   stretch
	began float64 // the process's CPU clock when now began, plus the time in collectives since
	idle  float64 // resident bytes before the fit
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// takePeak returns the most resident bytes since the last call.
func takePeak() float64 {
	kibibytes := peakLine.FindSubmatch(must(os.ReadFile("/proc/self/status")))[1]
	resetPeak()
	return 1024 * must(strconv.ParseFloat(string(kibibytes), 64))
}

func (m *meter) endStretch() {
	at := cpuSeconds()
	m.now.CPU = at - m.began
	last := &m.Steps[len(m.Steps)-1]
	*last = append(*last, m.now)
	m.now.Bytes = 0
	m.began = at
}

func (m *meter) endPhase() {
	m.endStretch()
	m.Peaks[m.now.Phase] = max(m.Peaks[m.now.Phase], takePeak()-m.idle)
}

// report takes numbered stages, such as the passes, for one phase.
func (m *meter) report(p kithdb.Progress) {
	if phase := strings.TrimRight(p.Stage, " 0123456789"); phase != "" && phase != m.now.Phase {
		m.endPhase()
		m.now.Phase = phase
	}
}

// collective leaves out the CPU time of the call, most of which is polling for other ranks.
func (m *meter) collective(call func() ([][]byte, error)) ([][]byte, error) {
	entered := cpuSeconds()
	parts, err := call()
	m.began += cpuSeconds() - entered
	rank, _ := m.Place()
	for from, part := range parts {
		if from != rank {
			m.now.Bytes += float64(len(part))
		}
	}
	m.endStretch()
	m.Steps = append(m.Steps, nil)
	return parts, err
}

func (m *meter) AllGather(mine []byte) ([][]byte, error) {
	return m.collective(func() ([][]byte, error) { return m.Ranks.AllGather(mine) })
}

func (m *meter) AllToAll(to [][]byte) ([][]byte, error) {
	return m.collective(func() ([][]byte, error) { return m.Ranks.AllToAll(to) })
}

// AllSum counts the 2n(P − 1)/P bytes that a rank receives when n bytes are reduced in parts and then gathered.
func (m *meter) AllSum(cells []int64) error {
	_, size := m.Place()
	m.now.Bytes += 2 * float64(8*len(cells)*(size-1)) / float64(size)
	_, err := m.collective(func() ([][]byte, error) { return nil, m.Ranks.AllSum(cells) })
	return err
}

// meteredRank fits the store as kithdb-mpi --threads 1 does. The first rank prints the records of all.
func meteredRank() {
	runtime.GOMAXPROCS(1)
	world := must(mpi.Init())
	rank, size := world.Place()
	arena.LimitProcess(memory.DefaultLimit())
	db := must(kithdb.Open(flag.Arg(1), kithdb.Options{Threads: 1}))
	m := &meter{Ranks: world, record: record{make([]step, 1), map[string]float64{}}, now: stretch{Phase: "opening"}}
	o := kithdb.FitOptions{Model: *fitModel, Name: "ranks", Replace: true, Progress: m.report}
	if size > 1 {
		o.Ranks = m
	}
	must(world.AllGather(nil))
	resetPeak()
	m.idle = takePeak()
	m.began = cpuSeconds()
	must(db.Fit(context.Background(), o))
	m.endPhase()
	check(db.Close())
	for _, text := range must(world.AllGather(must(json.Marshal(m.record)))) {
		if rank == 0 {
			must(os.Stdout.Write(text))
		}
	}
	world.Exit(0)
}
