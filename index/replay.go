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

// A batchFunc takes the rows of a batch as pairs of places among the numbers of its chunk, which it may overwrite.
type batchFunc func(thread int, r *batchRef, ends []uint32, weights []float32) error

// batchAfter reads the header of the batch that follows another.
func (t *interner) batchAfter(previous *batchRef) (batchRef, error) {
	r := batchRef{firstRow: previous.firstRow + int64(previous.rows)}
	n, err := t.rows.ReadAt(flat.Bytes(flat.Words(&r.batchHeader)), previous.end())
	r.Extent = spill.Extent{Off: previous.end() + int64(n), Len: int64(4*r.weights + r.packedBytes)}
	return r, err
}

// eachBatch passes all batches on several threads, with numbers filled to translate the local numbers of their chunk.
// The last scan frees the rows as it goes.
func (t *interner) eachBatch(numbers []uint32, last bool, each batchFunc) error {
	var (
		waiting []batchRef // of the chunk that is loaded
		bufs    [mostThreads]batchBuffer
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

// A batchBuffer is the scratch of one thread.
type batchBuffer struct {
	record []byte
	ends   []uint32
}

func (t *interner) passBatches(refs []batchRef, bufs *[mostThreads]batchBuffer, each batchFunc) error {
	return parallel.For(min(t.space.Threads, mostThreads), len(refs), func(thread, i int) error {
		r := &refs[i]
		buf := &bufs[thread]
		buf.record = flat.Resize(buf.record, int(r.Len))
		if _, err := t.rows.ReadAt(buf.record, r.Off); err != nil {
			return err
		}
		buf.ends = flat.Resize(buf.ends, int(2*r.rows))
		unpackEnds(buf.ends, buf.record[4*r.weights:], uint32(t.chunks[r.chunk].hashed))
		return each(thread, r, buf.ends, flat.Cast[float32](buf.record[:4*r.weights]))
	})
}
