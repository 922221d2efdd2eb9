package kithdb

// This file keeps the newest of something open for many callers, and counts their references for them.

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/kithdb/kithdb/storage"
)

// idleTime without a call makes a tracker let go, so that it does not keep removed data on the disk.
const idleTime = time.Second

// A tracker is safe for concurrent use.
type tracker[T any] struct {
	db *DB
	// identify returns a text that changes whenever open would give something else.
	identify func(m *storage.Manifest) string
	open     func(m *storage.Manifest) (value T, release func(), err error)

	mu     sync.RWMutex
	mark   *storage.Mark
	held   *shared[T] // or nil
	timer  *time.Timer
	called atomic.Bool // since the timer last fired
}

// A shared is an open value with a count of its users, the last of whom releases it.
type shared[T any] struct {
	value    T
	identity string
	users    atomic.Int64
	release  func()
}

func (s *shared[T]) leave() {
	if s != nil && s.users.Add(-1) == 0 {
		s.release()
	}
}

// use calls f with what is newest at the call, which stays open until f returns.
func (t *tracker[T]) use(f func(T) error) error {
	if !t.called.Load() { // a store on every call would bounce the cache line between cores
		t.called.Store(true)
	}
	s := t.join()
	if s == nil {
		var err error
		s, err = t.renew()
		if err != nil {
			return err
		}
	}
	defer s.leave()
	return f(s.value)
}

// join returns nil unless what is held is known to be the newest.
func (t *tracker[T]) join() *shared[T] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.held == nil || t.mark.Stale() {
		return nil
	}
	t.held.users.Add(1)
	return t.held
}

func (t *tracker[T]) renew() (s *shared[T], err error) {
	var old *shared[T]
	defer func() { old.leave() }() // outside the lock, since it may remove files
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held == nil || t.mark.Stale() {
		t.mark.Close()
		t.mark = t.db.store.Mark()
		old = t.held
		t.held, err = read(t.db, func(m *storage.Manifest) (*shared[T], error) { return t.reopen(m, old) })
	}
	if t.timer == nil {
		t.timer = time.AfterFunc(idleTime, t.expire)
	}
	if err != nil {
		return nil, err
	}
	t.held.users.Add(1)
	return t.held, nil
}

// reopen returns old if that is still the newest. The result has a user for the tracker.
func (t *tracker[T]) reopen(m *storage.Manifest, old *shared[T]) (s *shared[T], err error) {
	s = old
	if identity := t.identify(m); old == nil || old.identity != identity {
		s = &shared[T]{identity: identity}
		s.value, s.release, err = t.open(m)
		if err != nil {
			return nil, err
		}
	}
	s.users.Add(1)
	return s, nil
}

func (t *tracker[T]) expire() {
	if !t.called.Swap(false) {
		t.letGo()
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		t.timer.Reset(idleTime)
	}
}

// letGo releases what is held. A later call opens it again.
func (t *tracker[T]) letGo() {
	t.mu.Lock()
	old := t.held
	t.held = nil
	t.mark.Close()
	t.mark = nil
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
	t.mu.Unlock()
	old.leave()
}
