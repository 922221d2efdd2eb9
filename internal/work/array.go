package work

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/kithdb/kithdb/internal/flat"
)

// smallArray is the size in bytes below which an array comes from the Go heap.
const smallArray = 64 << 10

// Alloc returns n zero values, charged to the budget. T must hold no pointers.
// The slice is valid until Release or the end of the Space.
func Alloc[T any](s *Space, n int, what string) ([]T, error) {
	if err := s.Take(int64(n*flat.Size[T]()), what); err != nil {
		return nil, err
	}
	return allocTaken[T](s, n, true)
}

// Touch has the system supply the pages of a zero array on all threads, and not later on the one that fills it.
func Touch[T any](s *Space, a []T) {
	const page, part = 4 << 10, 2 << 20
	b := flat.Bytes(a)
	Split(max(1, min(s.Threads, len(b)/part)), len(b)/page, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			b[i*page] = 0
		}
	})
}

// allocTaken allocates n values whose bytes the caller has already taken. They are zero if asked for.
func allocTaken[T any](s *Space, n int, zero bool) ([]T, error) {
	size := n * flat.Size[T]()
	if size < smallArray {
		return make([]T, n), nil
	} else if piece := s.slab.take(size, zero); piece != nil {
		return flat.Cast[T](piece), nil
	}
	m, err := s.mapTaken(size)
	return flat.Cast[T](m), err
}

func (s *Space) mapTaken(size int) ([]byte, error) {
	m, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		s.Give(int64(size))
		return nil, fmt.Errorf("the system refused %d bytes of memory; lower --memory: %w", size, err)
	}
	adviseHugePages(m)
	noteMapped(int64(size))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mapped[&m[0]] = m
	return m, nil
}

// Release frees a slice from Alloc, which may have been shortened at its end, or does nothing with nil.
func Release[T any](s *Space, a []T) {
	b := flat.Bytes(a[:cap(a)])
	if len(b) >= smallArray && !s.slab.give(b) {
		s.mu.Lock()
		m := s.mapped[&b[0]]
		delete(s.mapped, &b[0])
		s.mu.Unlock()
		unmap(m)
	}
	s.Give(int64(len(b)))
}

func unmap(m []byte) {
	if unix.Munmap(m) == nil {
		noteMapped(-int64(len(m)))
	}
}
