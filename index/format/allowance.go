package format

// This file charges the budget for what decompressors and Parquet hold.

import (
	"math/bits"

	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
)

// An allowance charges the budget for what libraries hold on the Go heap: windows, pages and footers.
// It keeps what it has taken until the file ends, since a sink fills whatever is free.
type allowance struct {
	space       *work.Space
	taken, used int64
	fixed       bool // the sink is at work on another thread, so nothing may be spilled to make room
}

// share returns the most that one library may hold where its need is not known beforehand. That is up to half of
// the budget, and a power of two as windows are. Neither zstd nor xz has a window above 2 GiB.
func (a *allowance) share() int64 {
	half := min(a.space.Budget.Size()/2, 2<<30)
	return 1 << bits.Len64(uint64(half)) >> 1
}

// room returns the most that use could charge now.
func (a *allowance) room() int64 {
	if a.fixed {
		return a.taken - a.used
	}
	return a.taken - a.used + a.space.Room()
}

// use charges n bytes until release. What names the need in a refusal.
func (a *allowance) use(n int64, what string) error {
	if short := a.used + n - a.taken; short > 0 {
		if a.fixed {
			return a.refuse(a.used+n, what)
		}
		if err := a.space.Take(short, what); err != nil {
			return err
		}
		a.taken += short
	}
	a.used += n
	return nil
}

func (a *allowance) release(n int64) { a.used -= n }

// refuse returns the error that asks for a budget whose share is at least need.
func (a *allowance) refuse(need int64, what string) error {
	share := int64(1) << bits.Len64(uint64(need-1))
	return &memory.BudgetError{What: what, Need: memory.Reserve + 2*share, Have: memory.Reserve + a.space.Budget.Size()}
}

func (a *allowance) close() { a.space.Give(a.taken) }
