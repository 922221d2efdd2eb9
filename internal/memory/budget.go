// Package memory counts the bytes that a database holds against its budget. Each job has an Account with the budget,
// and whatever it can move to disk is moved there when something else needs the room.
package memory

import (
	"errors"
	"reflect"
	"sync/atomic"

	"github.com/kithdb/kithdb/internal/option"
)

const (
	// Reserve is the part of a memory limit that code, the Go runtime, small buffers and mapped tables take.
	Reserve = 44 << 20
	// MappedShare says that the store's mapped tables take up to one part in so many of a budget, which no job can have.
	MappedShare = 64
	// Minimum is the smallest memory limit that kithdb accepts.
	Minimum = 64 << 20
)

// ErrBudget is wrapped by every refusal for lack of memory.
var ErrBudget = errors.New("the memory budget is too small")

// A BudgetError refuses a job and gives the memory limit that would do.
type BudgetError struct {
	What       string
	Need, Have int64 // whole limits, Reserve included
}

func (e *BudgetError) Error() string { return e.advice().Error() }

func (e *BudgetError) advice() error {
	return option.Errorf("the memory budget of %dMiB is too small for %s: use %v %dMiB or more",
		e.Have>>20, e.What, option.Memory, (e.Need+1<<20-1)>>20)
}

func (e *BudgetError) Unwrap() []error { return []error{ErrBudget, e.advice()} }

// As lets errors.As deliver e as a kithdb.BudgetError. That type has the same fields but lies above this package, so
// it can be told only by its shape.
func (e *BudgetError) As(target any) bool {
	to := reflect.ValueOf(target).Elem()
	from := reflect.ValueOf(e)
	if !from.CanConvert(to.Type()) {
		return false
	}
	to.Set(from.Convert(to.Type()))
	return true
}

// A Budget counts the bytes that all jobs and caches of one database hold. It is safe for concurrent use.
type Budget struct {
	size  int64
	used  atomic.Int64
	cache Cache
}

// DefaultLimit returns half of what the machine or its cgroup allows, and at least Minimum.
func DefaultLimit() int64 { return max(Minimum, machineMemory()/2) }

// A Cache holds budgeted memory that any job may take back at any time.
type Cache interface {
	Held() int64
	Shed()
}

// NewBudget returns a budget of size bytes, which is a memory limit less Reserve.
func NewBudget(size int64) *Budget { return &Budget{size: size} }

// SetCache names the budget's cache. Call it before the budget is shared.
func (b *Budget) SetCache(c Cache) { b.cache = c }

// Size returns the bytes in the budget.
func (b *Budget) Size() int64 { return b.size }

// Free returns the bytes that nobody holds.
func (b *Budget) Free() int64 { return max(0, b.size-b.used.Load()) }

// TryTake takes n bytes if at least spare stay free.
func (b *Budget) TryTake(n, spare int64) bool {
	if b.used.Add(n) > b.size-spare {
		b.used.Add(-n)
		return false
	}
	return true
}

// Give returns n bytes.
func (b *Budget) Give(n int64) { b.used.Add(-n) }
