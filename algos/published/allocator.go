package published

// This file has the allocation of a form's tables.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// An allocator takes a form's tables from the engine. Without one it makes a dry run that only adds up their sizes, so
// a footprint comes from the very code that allocates.
type allocator struct {
	engine *engine.Engine
	bytes  int64
	failed error // of the first table that could not be had
}

// table returns n zero values, or nil in a dry run and after a failure. A nil allocator is for small scratch models.
func table[T any](a *allocator, n int) (values []T) {
	if a == nil {
		return make([]T, n)
	}
	a.bytes += int64(n) * int64(flat.Size[T]())
	if a.engine != nil && a.failed == nil {
		values, a.failed = engine.NewTable[T](a.engine, n, "the dense rows of this form")
	}
	return values
}

// err returns why a table is missing, if one is.
func (a *allocator) err() error {
	if a == nil {
		return nil
	}
	return a.failed
}
