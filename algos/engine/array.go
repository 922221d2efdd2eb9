package engine

import (
	"io"
	"iter"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/vec"
)

// An Array holds one T for each node or group. T has no pointers. Like a slice, an Array is a reference.
//
// Where the values lie is the engine's business: it keeps them in memory, with a copy on every rank. Workers only
// read an array. It is changed between passes, by Map, or by the receiver of an Exchange.
type Array[T any] struct {
	values []T
	engine *Engine
}

// NewArray returns n zero values. What names them in a refusal for lack of memory.
func NewArray[T any](e *Engine, n int, what string) (Array[T], error) {
	values, err := NewTable[T](e, n, what)
	arena.Touch(values, e.space.Threads)
	return Array[T]{values, e}, err
}

// Len returns the number of values.
func (a *Array[T]) Len() int { return len(a.values) }

// At returns value i.
func (a *Array[T]) At(i uint32) T { return a.values[i] }

// Set changes value i.
func (a *Array[T]) Set(i uint32, v T) { a.values[i] = v }

// Gather returns the values at some indexes, in the memory of buf if that has room. It is faster than At on a large array.
func (a *Array[T]) Gather(buf []T, indexes []uint32) []T {
	buf = flat.Resize(buf, len(indexes))
	vec.Gather(buf, a.values, indexes)
	return buf
}

// cachedBytes is about what a core's own cache holds.
const cachedBytes = 384 << 10

// Far reports whether reading the array at random is slow enough for Prefetch to pay.
func (a *Array[T]) Far() bool { return len(a.values)*flat.Size[T]() > cachedBytes }

// Prefetch says that some values will be read soon.
func (a *Array[T]) Prefetch(indexes []uint32) { vec.Prefetch(a.values, indexes) }

// All passes the values in order.
func (a *Array[T]) All() iter.Seq2[uint32, T] {
	return func(yield func(uint32, T) bool) {
		for i, v := range a.values {
			if !yield(uint32(i), v) {
				return
			}
		}
	}
}

// Update replaces every value by f of it. The calls come in any order, and must not depend on each other.
func (a *Array[T]) Update(f func(i uint32, v T) T) {
	a.engine.ranges(len(a.values), func(lo, hi int) {
		part := a.values[lo:hi]
		for i, v := range part {
			part[i] = f(uint32(lo+i), v)
		}
	})
}

// Clone returns a new array with the same values.
func (a *Array[T]) Clone(what string) (Array[T], error) {
	clone, err := NewArray[T](a.engine, len(a.values), what)
	copy(clone.values, a.values)
	return clone, err
}

// Truncate keeps the first n values.
func (a *Array[T]) Truncate(n int) { a.values = a.values[:n] }

// Copy takes the values of another array of the same length.
func (a *Array[T]) Copy(from Array[T]) { copy(a.values, from.values) }

// Close frees the array, or does nothing if it is closed or was never made.
func (a *Array[T]) Close() {
	if a.values != nil {
		FreeTable(a.engine, a.values)
	}
	a.values = nil
}

func (a Array[T]) save(w io.Writer) error { return Table(a.values).save(w) }
func (a Array[T]) load(r io.Reader) error { return Table(a.values).load(r) }

// NewTable returns n zero values for a model's parameters, which every rank holds whole and in memory.
// T has no pointers. What names them in a refusal.
func NewTable[T any](e *Engine, n int, what string) ([]T, error) {
	return arena.Alloc[T](e.space.Arena, n, what)
}

// FreeTable frees a table before the fit ends, or does nothing with nil.
func FreeTable[T any](e *Engine, table []T) { arena.Release(e.space.Arena, table) }
