package main

// This file measures kithdb-mpi, and projects it to a cluster.

import (
	"context"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/flat"
)

// ranks times kithdb-mpi on one and two ranks, counts what the ranks exchange, and projects both to a cluster.
// mpiexec must be on PATH, and its library on the loader's path.
func ranks() {
	store := ingested(generated(1_000_000))
	edges := float64(decode[kithdb.Info](kith("info", store)).Edges)
	on := func(n int) func() result {
		return func() result {
			return run("mpiexec -n", strconv.Itoa(n), "bin/kithdb-mpi", "fit", store, "--threads 1 --quiet --name fit --replace")
		}
	}
	r := inTurn(on(1), on(2))
	serial := serialShare(r[0], r[1])
	sent := traffic(store)
	t := newTable("ranks", 1, "Measured | Result")
	t.row("Edges | %.0f", edges)
	t.row("One rank, two ranks, and their ratio | %.1f s, %.1f s, %.2f", r[0].Wall, r[1].Wall, r[0].Wall/r[1].Wall)
	t.row("Share of the time that ranks do not divide | %.0f%%", 100*serial)
	t.row("Bytes that each rank receives | %.0f MB", sent.bytes/1e6)
	t.row("Collectives | %.0f", sent.calls)
	t.row("From one collective to the next, on two ranks | %.1f ms, %.0f kB", 1000*r[1].Wall/sent.calls, sent.bytes/sent.calls/1000)
	t.done()

	// T(P) = g·[T₁·(s + (1 − s)/P) + B/bandwidth + C·latency·log₂P], for a graph g times as large.
	const bandwidth = 1.25e9 // bytes a second, of 10 Gbit Ethernet
	const latency = 50e-6    // seconds, of TCP within a rack
	t = newTable("projection", 0, "Machines | Work, s | Network, s | Whole, s | Speed-up")
	growth := 1e9 / edges
	for _, p := range []float64{1, 8, 64, 512} {
		work := growth * r[0].Wall * (serial + (1-serial)/p)
		network := growth * (sent.bytes*(p-1)/p/bandwidth + sent.calls*latency*math.Log2(p))
		t.row("%.0f | %.0f | %.0f | %.0f | %.1f", p, work, network, work+network, growth*r[0].Wall/(work+network))
	}
	t.done()
}

// A meter is one of two ranks within this process, which counts the traffic of both.
type meter struct {
	rank         int
	mail         [2]chan []byte
	bytes, calls float64
}

func (m *meter) Place() (rank, size int) { return m.rank, 2 }

func (m *meter) AllGather(mine []byte) ([][]byte, error) {
	all := make([][]byte, 2)
	m.mail[1-m.rank] <- slices.Clone(mine)
	all[m.rank] = slices.Clone(mine)
	all[1-m.rank] = <-m.mail[m.rank]
	m.bytes += float64(len(all[0]) + len(all[1]))
	m.calls++
	return all, nil
}

func (m *meter) AllToAll(to [][]byte) ([][]byte, error) {
	all, err := m.AllGather(to[1-m.rank])
	all[m.rank] = slices.Clone(to[m.rank])
	return all, err
}

func (m *meter) AllSum(cells []int64) error {
	all, err := m.AllGather(flat.Bytes(cells))
	for i, v := range flat.Cast[int64](all[1-m.rank]) {
		cells[i] += v
	}
	return err
}

func traffic(store string) *meter {
	mail := [2]chan []byte{make(chan []byte, 1), make(chan []byte, 1)}
	meters := []*meter{{rank: 0, mail: mail}, {rank: 1, mail: mail}}
	var both sync.WaitGroup
	for _, m := range meters {
		both.Go(func() {
			db := must(kithdb.Open(store, kithdb.Options{Threads: 1}))
			must(db.Fit(context.Background(), kithdb.FitOptions{Ranks: m}))
			check(db.Close())
		})
	}
	both.Wait()
	return meters[0]
}
