package main

// This file measures a graph that keeps changing: small changes as whole processes, and a host under load.

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/kithdb/kithdb"
)

var hostFor = flag.Duration("host", time.Minute, "how long the host of the suite live runs")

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
	t := newTable("changes", 0, "Edges | Ingest, s | Remove 100, ms | Append 100, ms | Ingest ÷ the slower | Compact, s | Cold fit, s | Refresh, s")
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
	kith("remove", store, change)
	cold := kith("fit --name live", store)
	kith("ingest --append", store, change)
	refresh := kith("fit --from live --name live --replace", store)
	compact := kith("compact", store)
	t.row("%d | %.2f | %.0f | %.0f | %.0f | %.2f | %.1f | %.2f", decode[kithdb.IngestReport](runs[0]).Edges, runs[0].CPU,
		1e3*runs[1].CPU, 1e3*runs[2].CPU, runs[0].CPU/max(runs[1].CPU, runs[2].CPU), compact.CPU, cold.CPU, refresh.CPU)
	return store
}

// The load on the host. Each batch removes half of its edges, and adds back those that went ten seconds before.
const (
	batchSize    = 1000
	batchEvery   = 10 * time.Millisecond
	refreshEvery = 10 * time.Second
	absentEdges  = int(refreshEvery/batchEvery) * batchSize / 2
)

// A liveHost is a service that writes, refreshes and reads at once.
type liveHost struct {
	*socialGraph
	db                          *kithdb.DB
	batches, refreshes, lookups atomic.Int64
	peak                        atomic.Int64 // bytes in the store
}

func host(g *socialGraph, store string) {
	ctx := context.Background()
	h := &liveHost{socialGraph: g, db: must(kithdb.Open(store, kithdb.Options{Threads: *threads}))}
	defer h.db.Close()
	must(h.db.Apply(ctx, kithdb.Batch{Remove: g.some(0, absentEdges)}))
	check(h.refreshAndCompact(ctx))
	compact := must(h.db.Info()).Bytes
	t := newTable("host", 1, "Load | Changed edges a second | Look-ups a second | Refreshes | Cores used | Peak ÷ compact size")
	for _, load := range []struct {
		name  string
		share float64 // of the time
		jobs  []func(context.Context)
	}{
		{"A reader alone", 0.1, []func(context.Context){h.read}},
		{"A writer alone, as fast as it can", 0.25, []func(context.Context){h.write(0)}},
		{"All three", 1, []func(context.Context){h.read, h.write(batchEvery), h.refreshOften}},
	} {
		check(h.refreshAndCompact(ctx))
		batches := h.batches.Load()
		seconds, cpu := h.run(time.Duration(load.share*float64(*hostFor)), load.jobs)
		t.row("%s | %.0f | %.0f | %d | %.2f | %.2f", load.name, float64((h.batches.Load()-batches)*batchSize)/seconds,
			float64(h.lookups.Swap(0))/seconds, h.refreshes.Swap(0), cpu/seconds, float64(h.peak.Swap(0))/float64(compact))
	}
	t.done()
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// run runs the jobs side by side, and watches the size of the store.
func (h *liveHost) run(length time.Duration, jobs []func(context.Context)) (seconds, cpu float64) {
	runtime.GC()
	ctx, cancel := context.WithTimeout(context.Background(), length)
	defer cancel()
	cpu = -cpuSeconds()
	var group sync.WaitGroup
	for _, job := range jobs {
		group.Go(func() { job(ctx) })
	}
	for ctx.Err() == nil {
		h.peak.Store(max(h.peak.Load(), must(h.db.Info()).Bytes))
		time.Sleep(50 * time.Millisecond)
	}
	cpu += cpuSeconds()
	group.Wait()
	return length.Seconds(), cpu
}

func (h *liveHost) read(ctx context.Context) {
	fits := h.db.Follow("live")
	defer fits.Close()
	for first := 0; ctx.Err() == nil; first += batchSize {
		for _, e := range h.some(first, batchSize) {
			must(fits.Node(e.From))
		}
		h.lookups.Add(batchSize)
	}
}

// write returns a job that applies a batch at each interval, and catches up if it falls behind.
func (h *liveHost) write(interval time.Duration) func(context.Context) {
	return func(ctx context.Context) {
		for due := time.Now(); ctx.Err() == nil; due = due.Add(interval) {
			time.Sleep(time.Until(due))
			n := int(h.batches.Load())
			first := n * batchSize / 2
			b := kithdb.Batch{ID: strconv.Itoa(n), Add: h.some(first, batchSize/2), Remove: h.some(first+absentEdges, batchSize/2)}
			must(h.db.Apply(context.WithoutCancel(ctx), b))
			h.batches.Add(1)
		}
	}
}

func (h *liveHost) refresh(ctx context.Context) {
	fit, err := h.db.Fit(ctx, kithdb.FitOptions{From: "live", Name: "live", Replace: true})
	if ctx.Err() == nil {
		check(err)
	}
	if err == nil {
		check(fit.Close())
	}
}

func (h *liveHost) refreshAndCompact(ctx context.Context) error {
	if must(h.db.Fits())[0].Older {
		h.refresh(ctx)
	}
	_, err := h.db.Compact(ctx, nil)
	return err
}

func (h *liveHost) refreshOften(ctx context.Context) {
	ticks := time.NewTicker(refreshEvery)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
			h.refresh(ctx)
			if ctx.Err() == nil {
				h.refreshes.Add(1)
			}
		}
	}
}
