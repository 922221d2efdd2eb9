package memory

import (
	"slices"
	"sync"
)

// A Spiller holds budgeted memory that it can move to disk.
type Spiller interface {
	Held() int64
	Spill() error
}

// A Turn says how soon a Spiller is asked for its memory.
type Turn int

// The turns, in order.
const (
	First Turn = iota // giving it up costs no disk traffic
	Usual             // the newest goes first
	Last              // every later pass is slower without it; the oldest goes first
)

// An Account is what one job holds of a budget.
//
// Take and MakeRoom may spill, which ends all views of spill buffers. Call them only while no thread holds a view.
type Account struct {
	Budget *Budget

	mu       sync.Mutex
	held     int64
	spillers [Last + 1][]Spiller
}

// TryTake takes n bytes for something that could as well lie on disk, if a quarter of the budget stays free.
func (a *Account) TryTake(n int64) bool { return a.take(n, a.Budget.size/4) }

func (a *Account) take(n, spare int64) bool {
	if !a.Budget.TryTake(n, spare) {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held += n
	return true
}

// Take takes n bytes, spilling what it must. What names the need in a refusal.
func (a *Account) Take(n int64, what string) error {
	for !a.take(n, 0) {
		if err := a.MakeRoom(n); err != nil {
			return err
		}
		if short := n - a.Budget.Free(); short > 0 {
			have := a.Budget.size + Reserve
			later := (a.Budget.size + short) / 4 // for what the job would take next
			return &BudgetError{What: what, Need: have + short + later, Have: have}
		}
	}
	return nil
}

// Give returns n bytes.
func (a *Account) Give(n int64) {
	a.Budget.Give(n)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held -= n
}

// Room returns the most that Take could give now.
func (a *Account) Room() int64 {
	room := a.Budget.Free()
	if c := a.Budget.cache; c != nil {
		room += c.Held()
	}
	for _, s := range a.spillersInTurn() {
		room += s.Held()
	}
	return room
}

// MakeRoom spills until n bytes are free or nothing is left to spill.
func (a *Account) MakeRoom(n int64) error {
	if c := a.Budget.cache; c != nil && a.Budget.Free() < n {
		c.Shed()
	}
	for _, s := range a.spillersInTurn() {
		if a.Budget.Free() >= n {
			break
		}
		if err := s.Spill(); err != nil {
			return err
		}
	}
	return nil
}

func (a *Account) spillersInTurn() []Spiller {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Concat(a.spillers[:]...)
}

// AddSpiller offers the memory of s to whatever needs room.
func (a *Account) AddSpiller(s Spiller, turn Turn) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at := 0
	if turn == Last {
		at = len(a.spillers[turn])
	}
	a.spillers[turn] = slices.Insert(a.spillers[turn], at, s)
}

// RemoveSpiller undoes AddSpiller.
func (a *Account) RemoveSpiller(s Spiller) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for turn, spillers := range a.spillers {
		a.spillers[turn] = slices.DeleteFunc(spillers, func(other Spiller) bool { return other == s })
	}
}

// Close returns all that the account holds.
func (a *Account) Close() {
	clear(a.spillers[:])
	a.Give(a.held)
}
