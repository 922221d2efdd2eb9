package testkit

// This file is a cluster of goroutines, which holds its callers to all that kithdb.Ranks asks of them.

import (
	"errors"
	"fmt"
	"sync"

	"github.com/kithdb/kithdb/internal/flat"
)

// A Rank is one of several goroutines that exchange their bytes through channels.
type Rank struct {
	rank  int
	pipes [][]chan letter // from, to
	parts [][]byte        // what the last call returned
}

type letter struct {
	call  string
	bytes []byte
}

// OnRanks runs a function on each of n ranks, and joins their errors. A rank that returns fails the others' next call.
func OnRanks(n int, run func(*Rank) error) error {
	pipes := make([][]chan letter, n)
	for from := range pipes {
		for range n {
			pipes[from] = append(pipes[from], make(chan letter, 2)) // no rank gets further ahead
		}
	}
	errs := make([]error, n)
	var ranks sync.WaitGroup
	for rank := range n {
		ranks.Go(func() {
			defer func() {
				for _, pipe := range pipes[rank] {
					close(pipe)
				}
			}()
			errs[rank] = run(&Rank{rank: rank, pipes: pipes})
		})
	}
	ranks.Wait()
	return errors.Join(errs...)
}

// Place returns this rank, and the number of ranks.
func (r *Rank) Place() (rank, size int) { return r.rank, len(r.pipes) }

// exchange spoils what the call before it returned, so that a caller who keeps that is found out.
func (r *Rank) exchange(call string, to func(rank int) []byte) ([][]byte, error) {
	for rank, pipe := range r.pipes[r.rank] {
		part := to(rank)
		aligned := flat.Bytes(make([]uint64, (len(part)+7)/8))
		pipe <- letter{call, append(aligned[:0], part...)}
	}
	for _, part := range r.parts {
		for i := range part {
			part[i] = 0xa5
		}
	}
	r.parts = r.parts[:0]
	for rank, from := range r.pipes {
		l, open := <-from[r.rank]
		if !open {
			return nil, fmt.Errorf("rank %d has left", rank)
		}
		if l.call != call {
			return nil, fmt.Errorf("ranks %d and %d are out of step, in %s and %s", r.rank, rank, call, l.call)
		}
		r.parts = append(r.parts, l.bytes)
	}
	return r.parts, nil
}

// AllGather returns every rank's bytes in rank order.
func (r *Rank) AllGather(mine []byte) ([][]byte, error) {
	return r.exchange("AllGather", func(int) []byte { return mine })
}

// AllToAll sends to[r] to rank r, and returns what each rank sent here.
func (r *Rank) AllToAll(to [][]byte) ([][]byte, error) {
	return r.exchange("AllToAll", func(rank int) []byte { return to[rank] })
}

// AllSum replaces each cell by its sum over all ranks.
func (r *Rank) AllSum(cells []int64) error {
	all, err := r.exchange(fmt.Sprintf("AllSum of %d cells", len(cells)), func(int) []byte { return flat.Bytes(cells) })
	clear(cells)
	for _, theirs := range all {
		for i, v := range flat.Cast[int64](theirs) {
			cells[i] += v
		}
	}
	return err
}
