package index

// This file reads the interned rows back, once the dictionary has given every id its node number.

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
)

// batchesAtOnce gives each thread several batches between two joins.
const batchesAtOnce = 64

// A batchRef places a batch in the buffer of rows, and among all rows.
type batchRef struct {
	batchHeader
	spill.Extent // after the header
	firstRow     int64
}

func (r *batchRef) end() int64 { return r.Off + r.Len }

// A batchFunc takes the rows of a batch as pairs of local numbers, which it may overwrite.
type batchFunc func(thread int, r *batchRef, ends []uint32, weights []float32) error

// batchAfter reads the header of the batch that follows another.
func (t *interner) batchAfter(previous *batchRef) (batchRef, error) {
	r := batchRef{firstRow: previous.firstRow + int64(previous.rows)}
	n, err := t.rows.ReadAt(flat.Bytes(flat.Words(&r.batchHeader)), previous.end())
	r.Extent = spill.Extent{Off: previous.end() + int64(n), Len: 4 * int64(2*r.rows+r.weights)}
	return r, err
}

// eachBatch passes all batches on several threads, with numbers filled to translate the local numbers of their chunk.
// The last scan frees the rows as it goes.
func (t *interner) eachBatch(numbers []uint32, last bool, each batchFunc) error {
	var (
		waiting []batchRef // of the chunk that is loaded
		bufs    [mostThreads][]byte
		next    batchRef
		err     error
	)
	loaded := -1
	for next.end() < t.rows.Len() {
		next, err = t.batchAfter(&next)
		if err != nil {
			return err
		}
		if int(next.chunk) != loaded || len(waiting) == batchesAtOnce {
			if err := t.passBatches(waiting, &bufs, each); err != nil {
				return err
			}
			waiting = waiting[:0]
			if last {
				t.rows.Forget(next.Off)
			}
		}
		if int(next.chunk) != loaded {
			loaded = int(next.chunk)
			if err := t.loadNumbers(t.chunks[loaded], numbers); err != nil {
				return err
			}
		}
		waiting = append(waiting, next)
	}
	return t.passBatches(waiting, &bufs, each)
}

func (t *interner) passBatches(refs []batchRef, bufs *[mostThreads][]byte, each batchFunc) error {
	return parallel.For(min(t.space.Threads, mostThreads), len(refs), func(thread, i int) error {
		r := &refs[i]
		bufs[thread] = flat.Resize(bufs[thread], int(r.Len))
		if _, err := t.rows.ReadAt(bufs[thread], r.Off); err != nil {
			return err
		}
		words := flat.Cast[uint32](bufs[thread])
		return each(thread, r, words[:2*r.rows], flat.Cast[float32](words[2*r.rows:]))
	})
}
