// Package arena allocates the large arrays of a job. They are mapped outside the Go heap, because the collector frees
// memory too late to keep a promise about the peak.
package arena

import (
	"sync"

	"golang.org/x/sys/unix"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/parallel"
)

const (
	smallArray = 64 << 10 // below this many bytes, an array comes from the Go heap
	smallPage  = 4 << 10
	hugePage   = 2 << 20
)

// An Arena holds the arrays of one job, and charges them to the job's account.
type Arena struct {
	memory.Account

	mu     sync.Mutex
	mapped map[*byte][]byte
	slabs  slabs
}

// New returns an empty arena.
func New(b *memory.Budget) *Arena {
	a := &Arena{mapped: map[*byte][]byte{}}
	a.Budget = b
	a.slabs.arena = a
	a.AddSpiller(&a.slabs, memory.First)
	return a
}

func (a *Arena) hasSlabs() bool { return a.Budget.Size() >= slabBudget }

// Alloc returns n zero values. T must hold no pointers. It may spill, as Take does.
// The slice is valid until Release or Close.
func Alloc[T any](a *Arena, n int, what string) ([]T, error) {
	if err := a.Take(int64(n*flat.Size[T]()), what); err != nil {
		return nil, err
	}
	return allocTaken[T](a, n, true)
}

// TryBytes returns at least n bytes of any value, for something that could as well lie on disk.
// It returns nil if the budget has no room to spare.
func (a *Arena) TryBytes(n int) ([]byte, error) {
	if n > slabPiece && a.hasSlabs() {
		n = (n + hugePage - 1) &^ (hugePage - 1)
	}
	if !a.TryTake(int64(n)) {
		if a.slabs.Held() == 0 {
			return nil, nil
		}
		_ = a.slabs.Spill() // it cannot fail, and frees what was charged twice
		return a.TryBytes(n)
	}
	return allocTaken[byte](a, n, false)
}

// Touch has the system supply the pages of a zero array on several threads, and not later on the one that fills it.
func Touch[T any](values []T, threads int) {
	b := flat.Bytes(values)
	parallel.Split(max(1, min(threads, len(b)/hugePage)), len(b)/smallPage, func(_, lo, hi int) {
		for page := lo; page < hi; page++ {
			b[page*smallPage] = 0
		}
	})
}

// allocTaken allocates n values whose bytes the caller has already taken. They are zero if asked for.
func allocTaken[T any](a *Arena, n int, zero bool) ([]T, error) {
	size := n * flat.Size[T]()
	if size < smallArray {
		return make([]T, n), nil
	}
	if piece := a.slabs.take(size, zero); piece != nil {
		return flat.Cast[T](piece), nil
	}
	m, err := a.mapTaken(size)
	return flat.Cast[T](m), err
}

func (a *Arena) mapTaken(size int) ([]byte, error) {
	m, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		a.Give(int64(size))
		return nil, option.Errorf("the system refused %d bytes of memory; lower %v: %w", size, option.Memory, err)
	}
	adviseHugePages(m)
	noteMapped(int64(size))
	a.mu.Lock()
	defer a.mu.Unlock()
	a.mapped[&m[0]] = m
	return m, nil
}

// Release frees a slice from Alloc or TryBytes, which may have been shortened at its end, or does nothing with nil.
func Release[T any](a *Arena, values []T) {
	b := flat.Bytes(values[:cap(values)])
	if len(b) >= smallArray && !a.slabs.give(b) {
		a.mu.Lock()
		m := a.mapped[&b[0]]
		delete(a.mapped, &b[0])
		a.mu.Unlock()
		unmap(m)
	}
	a.Give(int64(len(b)))
}

func unmap(m []byte) {
	if unix.Munmap(m) == nil {
		noteMapped(-int64(len(m)))
	}
}

// Close frees every array, and closes the account. No thread may still use them.
func (a *Arena) Close() {
	for _, m := range a.mapped {
		unmap(m)
	}
	noteMapped(a.slabs.discarded) // these bytes were counted as freed when they were discarded, and now again
	clear(a.mapped)
	a.slabs = slabs{arena: a, closed: true}
	a.Account.Close()
}
