package main

// This file measures a service that writes, refreshes and reads at once.

import (
	"context"
	"flag"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kithdb/kithdb"
)

var rounds = flag.Int("rounds", 6, "refreshes of the host in the suite live")

// Each batch removes half of its edges, and adds back those that went a round before. A round is ten seconds if the
// writer keeps up. It is counted in batches, so that the store's size does not depend on the machine's speed.
const (
	batchSize    = 1000
	batchEvery   = 10 * time.Millisecond
	roundBatches = 1000
	absentEdges  = roundBatches * batchSize / 2
	// senders is how many batches may be under way, as they are in a service with a goroutine for each request.
	senders = 64
)

type liveHost struct {
	*socialGraph
	db         *kithdb.DB
	due        chan struct{} // a refresh is
	batches    int
	lookups    atomic.Int64
	refreshing []float64    // the seconds of each refresh
	peak       atomic.Int64 // bytes in the store
}

func host(g *socialGraph, store string) {
	h := &liveHost{socialGraph: g, db: must(kithdb.Open(store, kithdb.Options{Threads: *threads}))}
	defer h.db.Close()
	must(h.db.Apply(context.Background(), kithdb.Batch{Remove: g.some(0, absentEdges)}))
	t := newTable("host", 1, "Load | Changed edges a second | Look-ups a second | Cores busy | CPU per batch, ms | Slowest refresh, s | Peak ÷ compact size")
	for _, load := range []struct {
		name   string
		main   func()
		beside []func(context.Context)
	}{
		{"The reader alone", func() { time.Sleep(5 * time.Second) }, []func(context.Context){h.read}},
		{"One sender alone, as fast as it can", func() { h.write(roundBatches, 0, 1) }, nil},
		{"All senders alone, as fast as they can", func() { h.write(roundBatches, 0, senders) }, nil},
		{"Senders, reader and refreshes", func() { h.write((*rounds+1)*roundBatches, batchEvery, senders) }, []func(context.Context){h.read, h.refreshWhenDue}},
	} {
		compact := h.settle()
		before := h.batches
		h.refreshing = nil
		seconds, cpu := h.run(load.main, append(load.beside, h.watchSize))
		batches := float64(h.batches - before)
		perBatch := "–"
		if load.beside == nil {
			perBatch = strconv.FormatFloat(1e3*cpu/batches, 'f', 1, 64)
		}
		slowest := "–"
		if h.refreshing != nil {
			slowest = strconv.FormatFloat(slices.Max(h.refreshing), 'f', 1, 64)
		}
		t.row("%s | %.0f | %.0f | %.2f | %s | %s | %.2f", load.name, batches*batchSize/seconds, float64(h.lookups.Swap(0))/seconds,
			cpu/seconds, perBatch, slowest, float64(h.peak.Swap(0))/float64(compact))
	}
	t.done()
}

// settle brings the store to one graph and one fit, and returns its size.
func (h *liveHost) settle() int64 {
	h.due = make(chan struct{}, 1)
	if must(h.db.Fits())[0].Older {
		h.refresh(context.Background())
	}
	must(h.db.Compact(context.Background(), nil))
	runtime.GC()
	return must(h.db.Info()).Bytes
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// run runs some jobs for as long as main takes.
func (h *liveHost) run(main func(), beside []func(context.Context)) (seconds, cpu float64) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	began := time.Now()
	cpu = cpuSeconds()
	for _, job := range beside {
		group.Go(func() { job(ctx) })
	}
	main()
	return time.Since(began).Seconds(), cpuSeconds() - cpu
}

func (h *liveHost) watchSize(ctx context.Context) {
	for ctx.Err() == nil {
		h.peak.Store(max(h.peak.Load(), must(h.db.Info()).Bytes))
		time.Sleep(50 * time.Millisecond)
	}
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

// write sends a batch at each interval, with up to so many under way, and catches up if it falls behind.
func (h *liveHost) write(batches int, interval time.Duration, senders int) {
	var sending errgroup.Group
	sending.SetLimit(senders)
	began := time.Now()
	for i := range batches {
		time.Sleep(time.Until(began.Add(time.Duration(i) * interval)))
		if i > 0 && i%roundBatches == 0 && len(h.due) == 0 {
			h.due <- struct{}{}
		}
		first := h.batches * batchSize / 2
		batch := kithdb.Batch{ID: strconv.Itoa(h.batches), Add: h.some(first, batchSize/2), Remove: h.some(first+absentEdges, batchSize/2)}
		sending.Go(func() error {
			_, err := h.db.Apply(context.Background(), batch)
			return err
		})
		h.batches++
	}
	check(sending.Wait())
}

func (h *liveHost) refreshWhenDue(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.due:
			h.refresh(ctx)
		}
	}
}

func (h *liveHost) refresh(ctx context.Context) {
	began := time.Now()
	fit, err := h.db.Fit(ctx, kithdb.FitOptions{From: "live", Name: "live", Replace: true})
	switch {
	case err == nil:
		h.refreshing = append(h.refreshing, time.Since(began).Seconds())
		check(fit.Close())
	case ctx.Err() == nil:
		check(err)
	}
}
