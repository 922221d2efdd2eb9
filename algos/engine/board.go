package engine

// This file has what neighbours read of packed rows: a summary of each, and the mixed rows themselves.

import (
	"math/bits"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
)

// A board is the same on every rank. Each span posts a notice with the summary of each of its nodes, and then its mixed
// rows, each after its length. A wave's mixed rows make a heap, and their summaries say where in it they lie.
// If the heaps outgrow the budget, the rows go to their readers by a scatter.
type board struct {
	engine *Engine
	Schedule
	hasSummaries bool
	stale        bool // the rows must be posted before they are read
	summaries    []uint32
	heaps        [Waves][]uint32
	scatter      *scatter
}

// SummaryBytes is the memory of a node's summary.
const SummaryBytes = 4

const (
	boardMemory = "the rows that neighbours read"
	// placeMask covers the bits of a mixed row's summary that have its place.
	// A place is the wave, above an offset in its heap.
	placeMask  = Flag - 1
	offsetBits = 26
	offsetMask = 1<<offsetBits - 1
	// flagShift moves the two flags of a summary to its low end in a notice, so that it compresses.
	flagShift = 2
	// saveBytes stay free beside the heaps, for a checkpoint between two passes.
	saveBytes = 2 * threadBytes
	// heapSlack follows the last row of a heap, so that any row can be viewed at its full size.
	heapSlack = 64
)

// appendNotice appends the notice of some rows.
func appendNotice[R any](to []uint32, rows []R, summary func(*R) uint32) []uint32 {
	at := len(to)
	for i := range rows {
		to = append(to, Mixed)
		if summary != nil {
			to[at+i] = summary(&rows[i])
		}
	}
	for i := range rows {
		mixed := to[at+i] >= Mixed
		to[at+i] = bits.RotateLeft32(to[at+i], flagShift)
		if mixed {
			n := usedWords(&rows[i])
			to = append(append(to, uint32(n)), flat.Words(&rows[i])[:n]...)
		}
	}
	return to
}

// open prepares the board for passes over g.
func (b *board) open(g *Graph) (err error) {
	if b.scatter != nil && b.scatter.graph != g {
		b.close()
	}
	if b.hasSummaries && b.summaries == nil {
		b.summaries, err = arena.Alloc[uint32](b.engine.space.Arena, int(b.Nodes), "the summaries of the rows")
	}
	if err == nil && !b.hasSummaries && b.scatter == nil {
		b.scatter, err = newScatter(b.engine, g)
	}
	return err
}

// prepare makes the heap for a wave's notices, and gives each its offset there. Offset 0 is no row's.
func (b *board) prepare(g *Graph, wave int, notices []piece, threads int) (err error) {
	space := b.engine.space
	b.free(wave)
	words := 1
	for i := range notices {
		notices[i].offset = words
		words += int(notices[i].Len/4) - int(notices[i].count)
	}
	if b.scatter == nil && (words > offsetMask || 4*int64(words)+ScatterBytes(g.Nodes, g.Entries, 0)+saveBytes > space.Room()) {
		if err := b.startScatter(g, threads); err != nil {
			return err
		}
	}
	b.heaps[wave], err = arena.Alloc[uint32](space.Arena, words+heapSlack, boardMemory)
	return err
}

// startScatter sends the heaps that there are, and frees them.
func (b *board) startScatter(g *Graph, threads int) (err error) {
	b.scatter, err = newScatter(b.engine, g)
	for wave := 0; err == nil && wave < Waves; wave++ {
		if b.heaps[wave] == nil {
			continue
		}
		for first := uint32(wave) * b.chunk; first < b.Nodes; first += min(b.stretch(), b.Nodes-first) {
			for i, summary := range b.summaries[first:b.chunkEnd(first)] {
				b.scatter.offsets[int(b.position(first))+i] = (summary & offsetMask) * (summary / Mixed) // 0 unless it is mixed
			}
		}
		err = b.end(wave, threads)
	}
	return err
}

// post takes a notice.
func (b *board) post(from *piece, notice []uint32) {
	wave := uint32(b.Wave(from.first))
	heap := b.heaps[wave]
	copy(heap[from.offset:], notice[from.count:])
	offset := uint32(from.offset)
	for i, summary := range notice[:from.count] {
		summary = bits.RotateLeft32(summary, -flagShift)
		at := uint32(0)
		if summary >= Mixed {
			at = offset
			summary = summary&^placeMask | wave<<offsetBits | offset&offsetMask
			offset += 1 + heap[offset]
		}
		if b.summaries != nil {
			b.summaries[int(from.first)+i] = summary
		}
		if b.scatter != nil {
			b.scatter.offsets[int(b.position(from.first))+i] = at
		}
	}
}

// touch brings the mixed rows with some summaries into the processor's cache. In a loop with nothing else to do, many
// reads are in flight at once. It takes and returns scratch.
func (b *board) touch(scratch, summaries []uint32) []uint32 {
	scratch = flat.Resize(scratch, len(summaries)+1)
	n := 0
	for _, summary := range summaries {
		scratch[n] = summary
		n += int(summary / Mixed)
	}
	for i, place := range scratch[:n] {
		row := b.heaps[place>>offsetBits%Waves][place&offsetMask:]
		scratch[i] = row[0] + row[lineWords-1]
	}
	return scratch
}

// lineWords fill a cache line.
const lineWords = 16

// end follows the last notice of a wave.
func (b *board) end(wave, threads int) error {
	if b.scatter == nil {
		return nil
	}
	defer b.free(wave)
	return b.scatter.send(wave, b.heaps[wave], threads)
}

func (b *board) free(wave int) {
	arena.Release(b.engine.space.Arena, b.heaps[wave])
	b.heaps[wave] = nil
}

func (b *board) held() int64 {
	words := len(b.summaries)
	for _, heap := range b.heaps {
		words += len(heap)
	}
	return 4*int64(words) + b.scatter.held()
}

func (b *board) close() {
	for wave := range b.heaps {
		b.free(wave)
	}
	arena.Release(b.engine.space.Arena, b.summaries)
	b.scatter.close()
	b.summaries, b.scatter = nil, nil
	b.stale = true
}
