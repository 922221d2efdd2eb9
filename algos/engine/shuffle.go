package engine

// This file brings together the records of each node of a coarse graph, within the budget and on the rank that owns it.

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// A shuffle deals records into buckets by their key, as between the map and the reduce of Dean and Ghemawat (2004).
// A record is its key, its length in words, and the rest. A rank's chunks are dealt to its buckets in turn, since large
// groups often have neighbouring keys.
type shuffle struct {
	*mail
	Schedule
	homes  []home     // by chunk
	chunks [][]uint32 // the first key of each chunk, by bucket of this rank
}

// A home is the bucket of a chunk, and what turns its keys into places there.
type home struct{ bucket, shift uint32 }

const (
	// bucketWords lets a bucket be sorted within the processor's cache.
	bucketWords = 1 << 16
	// mostBuckets bounds the open files, and the blocks that each thread fills side by side.
	mostBuckets = 128
	// A small graph has up to fewBuckets smaller ones, so that threads can share them.
	fewBuckets = 16
)

func bucketsFor(words int64) int {
	return int(min(mostBuckets, max(words/bucketWords+1, min(fewBuckets, words/(2*blockWords)))))
}

// newShuffle expects about so many words from all ranks, under keys below a count.
func (e *Engine) newShuffle(keys uint32, words int64) *shuffle {
	schedule := newSchedule(keys)
	perRank := max(1, min(bucketsFor(words), int(schedule.chunkOf(keys))+1)/e.size)
	s := &shuffle{mail: e.newMail(perRank), Schedule: schedule, chunks: make([][]uint32, perRank)}
	dealt := make([]int, e.size)
	for first := uint32(0); first < keys; first = s.chunkEnd(first) {
		rank := e.owner(&s.Schedule, first)
		bucket, turn := dealt[rank]%perRank, dealt[rank]/perRank
		dealt[rank]++
		s.homes = append(s.homes, home{uint32(rank*perRank + bucket), first - uint32(turn)*s.chunk})
		if rank == e.rank {
			s.chunks[bucket] = append(s.chunks[bucket], first)
		}
	}
	return s
}

// bucket returns the bucket of a key.
func (s *shuffle) bucket(key uint32) int { return int(s.homes[s.chunkOf(key)].bucket) }

// route moves the blocks of every bucket to its rank.
func (s *shuffle) route() error {
	var scratch spill.Scratch
	return s.deliver(false, func(bucket blockLabel, words []uint32) error {
		_, err := s.buckets[s.engine.rank*s.perRank+int(bucket.first)].Put(&scratch, words)
		return err
	})
}

// A reducer takes the keys of a chunk in rising order.
type reducer interface {
	begin(key uint32)
	add(records []uint32) // of the present key, in any order
	end(key uint32) error
}

// A bucketSorter hands the buckets of this rank to a reducer, on one thread.
type bucketSorter struct {
	*shuffle
	reducer reducer
	room    int // the most words that it may hold
	shelf   *spill.Shelf
	firsts  []uint32 // of the bucket's chunks
	places  []int64  // by key of the bucket: its words, and then where they go
	sorted  []uint32
	scratch spill.Scratch
}

func (b *bucketSorter) keyOf(place int) uint32 {
	return b.firsts[uint32(place)/b.chunk] + uint32(place)%b.chunk
}

func (b *bucketSorter) placeOf(key uint32) int { return int(key - b.homes[b.chunkOf(key)].shift) }

// each passes the blocks of the bucket.
func (b *bucketSorter) each(f func(records []uint32)) error {
	for block := range b.shelf.Len() {
		records, err := b.shelf.Get(block, &b.scratch)
		if err != nil {
			return err
		}
		f(records)
	}
	return b.engine.Err()
}

// reduce takes one bucket of this rank, and frees it. It reads the bucket again for as many keys as fit its room.
func (b *bucketSorter) reduce(bucket int) error {
	b.shelf = b.buckets[b.engine.rank*b.perRank+bucket]
	defer b.shelf.Close()
	b.firsts = b.chunks[bucket]
	if len(b.firsts) == 0 {
		return nil
	}
	b.places = flat.Resize(b.places, 1+b.placeOf(b.chunkEnd(b.firsts[len(b.firsts)-1])-1))
	clear(b.places)
	err := b.each(func(records []uint32) {
		for ; len(records) > 0; records = records[records[1]:] {
			b.places[b.placeOf(records[0])] += int64(records[1])
		}
	})
	for lo, hi := 0, 0; err == nil && lo < len(b.places); lo = hi {
		words := int64(0)
		for ; hi < len(b.places) && words+b.places[hi] <= int64(b.room); hi++ {
			words, b.places[hi] = words+b.places[hi], words
		}
		if hi > lo {
			err = b.sort(lo, hi, int(words))
		} else {
			hi++
			err = b.stream(b.keyOf(lo))
		}
	}
	return err
}

// sort reduces some keys by a counting sort.
func (b *bucketSorter) sort(lo, hi, words int) error {
	b.sorted = flat.Resize(b.sorted, words)
	err := b.each(func(records []uint32) {
		for ; len(records) > 0; records = records[records[1]:] {
			if place := b.placeOf(records[0]); lo <= place && place < hi {
				b.places[place] += int64(copy(b.sorted[b.places[place]:], records[:records[1]]))
			}
		}
	})
	for place, from := lo, int64(0); err == nil && place < hi; place++ {
		key := b.keyOf(place)
		b.reducer.begin(key)
		b.reducer.add(b.sorted[from:b.places[place]])
		from = b.places[place]
		err = b.reducer.end(key)
	}
	return err
}

// stream reduces one key whose records do not fit.
func (b *bucketSorter) stream(key uint32) error {
	b.reducer.begin(key)
	err := b.each(func(records []uint32) {
		for ; len(records) > 0; records = records[records[1]:] {
			if records[0] == key {
				b.reducer.add(records[:records[1]])
			}
		}
	})
	if err != nil {
		return err
	}
	return b.reducer.end(key)
}
