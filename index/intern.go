package index

// This file is the first step of an ingest: it replaces the ids in the rows by numbers, within the budget.

import (
	"hash/maphash"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

// An interner gives ids local numbers and writes rows as pairs of those. When its table can grow no more it ends
// the chunk: it writes the ids out in sorted runs, for the dictionary to merge, and starts again.
type interner struct {
	space  *work.Space
	seed   maphash.Seed
	table  idTable
	keys   []uint64 // of the ends of one batch
	column []byte   // part of a run as it is written
	locals []uint32 // of those ends
	record []byte   // one batch as it is written

	rows    *spill.Buffer // batches, each behind a batchHeader
	ids     *spill.Buffer // the runs
	chunks  []chunk
	mirrors mirrorSums
	hasText bool   // some id is no whole number
	rounded string // an id that a spreadsheet has rounded
	stored  *Graph // the graph that is appended to, whose nodes were interned first
}

// A batchHeader is followed by the weights unless all are 1, and then by the packed local numbers (rowcode.go).
type batchHeader struct{ rows, weights, packedBytes, chunk, file uint32 }

// A chunk is a stretch of the input whose ids share one set of local numbers, from −hashed up to directEnd.
type chunk struct {
	hashed, directEnd int
	runs              []*idRun
}

func newInterner(s *work.Space) *interner {
	return &interner{space: s, seed: maphash.MakeSeed(), table: idTable{space: s}, rows: spill.NewBuffer(s), ids: spill.NewBuffer(s)}
}

func (t *interner) add(b *batch) error {
	textBytes := 0
	if len(b.text) > 0 {
		textBytes = len(b.text) + lengthBytes*len(b.ends)
	}
	if err := t.makeRoom(len(b.ends)+len(b.pairs), textBytes, len(b.pairs) > 0); err != nil {
		return err
	}
	t.keys = flat.Resize(t.keys, len(b.ends))
	for i, e := range b.ends {
		t.keys[i] = uint64(e.integer)
		switch {
		case e.length == 0:
		case i >= 2 && e == b.ends[i-2]:
			t.keys[i] = t.keys[i-2]
		default:
			t.keys[i] = textKey(t.seed, b.textOf(i))
		}
	}
	weights := b.weights
	if !slices.ContainsFunc(weights, func(w float32) bool { return w != 1 }) {
		weights = nil
	}
	texts := b
	if len(b.text) == 0 {
		texts = nil
	}
	if err := t.write(b.file, t.keys, weights, texts); err != nil {
		return err
	}
	t.respellKeys(b)
	t.mirrors.add(b.file, t.keys, b.weights)
	if err := t.write(b.file, flat.Cast[uint64](b.pairs), nil, nil); err != nil {
		return err
	}
	if b.last {
		return t.narrow() // the next file may need the memory
	}
	return nil
}

// write interns ids, given their keys and, unless all are integers, the batch with their text, and writes them as rows.
func (t *interner) write(file int, keys []uint64, weights []float32, texts *batch) error {
	if len(keys) == 0 {
		return nil
	}
	t.locals = flat.Resize(t.locals, len(keys))
	t.table.number(t.locals, keys, texts)
	t.record = append(flat.Resize(t.record, flat.Size[batchHeader]()), flat.Bytes(weights)...)
	start := len(t.record)
	t.record = appendEnds(t.record, t.locals)
	header := batchHeader{
		rows: uint32(len(keys) / 2), weights: uint32(len(weights)), packedBytes: uint32(len(t.record) - start),
		chunk: uint32(len(t.chunks)), file: uint32(file),
	}
	copy(t.record, flat.Bytes(flat.Words(&header)))
	_, err := t.rows.Append(t.record)
	return err
}

// respellKeys gives an id such as 3.0 the key of 3, for as long as no id has been text. It also sets hasText.
func (t *interner) respellKeys(b *batch) {
	if len(b.text) == 0 {
		return
	}
	for i := 0; i < len(b.ends) && !t.hasText; i++ {
		if b.ends[i].length == 0 {
			continue
		}
		spelling, value := ident.Classify(b.textOf(i))
		t.hasText = spelling == ident.Text
		if spelling == ident.Float {
			t.keys[i] = uint64(value)
		}
	}
}

// makeRoom prepares the table for so many ids and bytes of text, and ends the chunk if the table cannot grow.
// FromPairs says that the ids come from a list of integer pairs, which is when a wide table may be used.
func (t *interner) makeRoom(ids, textBytes int, fromPairs bool) error {
	if t.table.wide {
		if textBytes == 0 && t.table.wideHolds(ids) {
			return nil
		}
		if err := t.narrow(); err != nil {
			return err
		}
		if textBytes == 0 {
			return t.table.widen(ids)
		}
	}
	if grown, err := t.table.grow(ids, textBytes); grown || err != nil {
		return err
	}
	if err := t.endChunk(); err != nil {
		return err
	}
	if fromPairs && textBytes == 0 {
		return t.table.widen(ids)
	}
	clear(t.table.slots)
	_, err := t.table.grow(ids, textBytes)
	return err
}

// narrow ends the chunk of a wide table, and frees its slots.
func (t *interner) narrow() error {
	if !t.table.wide {
		return nil
	}
	defer t.table.releaseSlots()
	return t.endChunk()
}

// finish ends the last chunk, and frees the table.
func (t *interner) finish() error {
	defer t.table.release()
	return t.endChunk()
}
