package arena

// This file shares a limit on the whole process between the mapped arrays and Go's heap.

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// outsideHeap is the part of memory.Reserve that the Go runtime does not count: code and mapped tables.
const outsideHeap = 26 << 20

var process struct {
	sync.Mutex
	limit, mapped int64
	ballast       []byte
}

// From roomyLimit on, the heap gets a ballast that is never touched. A short job then collects its garbage a few times
// and not dozens, which saves it a tenth of its time.
const roomyLimit, ballastBytes = 1 << 30, 12 << 20

// LimitProcess keeps the Go heap within what mapped arrays leave of limit. It sets Go's memory limit,
// which is process-wide, so only a command calls it.
func LimitProcess(limit int64) {
	process.Lock()
	process.limit = limit
	if limit >= roomyLimit {
		process.ballast = make([]byte, ballastBytes)
	}
	process.Unlock()
	noteMapped(0)
}

// noteMapped counts bytes that were mapped or unmapped, and gives the Go heap the rest of the limit.
func noteMapped(change int64) {
	process.Lock()
	defer process.Unlock()
	process.mapped += change
	if process.limit == 0 {
		return
	}
	heap := process.limit - outsideHeap - process.mapped
	debug.SetMemoryLimit(heap)
	if change <= 0 {
		return
	}
	// The runtime would shrink to a lowered limit only at its next collection, after the new array has been touched.
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(held)
	if int64(held[0].Value.Uint64()-held[1].Value.Uint64()) > heap {
		debug.FreeOSMemory()
	}
}
