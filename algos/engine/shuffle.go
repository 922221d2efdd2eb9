package engine

// This file brings together the records of each node of a coarse graph, within the budget and on the rank that owns it.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// A shuffle deals records into buckets by their key, as between the map and the reduce of Dean and Ghemawat (2004).
// A record is its key, its length in words, and the rest. A bucket has the keys of some stretches of one rank.
type shuffle struct {
	*mail
	Schedule
	stretches int      // that one bucket has
	bucketOf  []uint16 // by stretch
}

const (
	// bucketWords lets a bucket be sorted within the processor's cache.
	bucketWords = 1 << 16
	// mostBuckets bounds the open files, and the blocks that each thread fills side by side.
	mostBuckets = 128
)

func bucketsFor(words int64) int { return int(min(mostBuckets, words/bucketWords+1)) }

// newShuffle expects about so many words from all ranks, under keys below a count.
func (e *Engine) newShuffle(keys uint32, words int64) *shuffle {
	schedule := newSchedule(keys)
	all := int(keys/schedule.stretch()) + 1
	each := (all + e.size - 1) / e.size
	wanted := max(1, bucketsFor(words)/e.size)
	stretches := (each + wanted - 1) / wanted
	s := &shuffle{mail: e.newMail((each + stretches - 1) / stretches), Schedule: schedule, stretches: stretches}
	for stretch := range all {
		s.bucketOf = append(s.bucketOf, uint16(stretch%e.size*s.perRank+stretch/e.size/s.stretches))
	}
	return s
}

// bucket returns the bucket of a key.
func (s *shuffle) bucket(key uint32) int { return int(s.bucketOf[s.chunkOf(key)/Waves]) }

// route moves the blocks of every bucket to its rank.
func (s *shuffle) route() error {
	var scratch spill.Scratch
	return s.deliver(false, func(bucket blockLabel, words []uint32) error {
		_, err := s.buckets[s.engine.rank*s.perRank+int(bucket.first)].Put(&scratch, words)
		return err
	})
}

// A reducer takes the keys of a stretch in rising order.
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
	first   int     // the bucket's first stretch, among those of this rank
	places  []int64 // by key of the bucket: its words, and then where they go
	sorted  []uint32
	scratch spill.Scratch
}

// keyOf returns the key with a place in the bucket, and placeOf undoes it.
func (b *bucketSorter) keyOf(place int) int64 {
	stretch := int(b.stretch())
	return int64((b.first+place/stretch)*b.engine.size+b.engine.rank)*int64(stretch) + int64(place%stretch)
}

func (b *bucketSorter) placeOf(key uint32) int {
	stretch := b.chunkOf(key) / Waves
	among := stretch
	if b.engine.size > 1 {
		among /= uint32(b.engine.size)
	}
	return int(key - (stretch-among+uint32(b.first))*b.stretch())
}

// each passes the records of the bucket whose places lie in a range.
func (b *bucketSorter) each(lo, hi int, f func(place int, record []uint32)) error {
	for block := range b.shelf.Len() {
		words, err := b.shelf.Get(block, &b.scratch)
		if err != nil {
			return err
		}
		for ; len(words) > 0; words = words[words[1]:] {
			if place := b.placeOf(words[0]); lo <= place && place < hi {
				f(place, words[:words[1]])
			}
		}
	}
	return b.engine.Err()
}

// reduce takes one bucket of this rank, and frees it. It reads the bucket again for as many keys as fit its room.
func (b *bucketSorter) reduce(bucket int) error {
	b.shelf = b.buckets[b.engine.rank*b.perRank+bucket]
	defer b.shelf.Close()
	b.first = bucket * b.stretches
	b.places = slices.Grow(b.places[:0], b.stretches*int(b.stretch()))
	for len(b.places) < b.stretches*int(b.stretch()) && b.keyOf(len(b.places)) < int64(b.Nodes) {
		b.places = append(b.places, 0)
	}
	err := b.each(0, len(b.places), func(place int, record []uint32) { b.places[place] += int64(len(record)) })
	for lo, hi := 0, 0; err == nil && lo < len(b.places); lo = hi {
		words := int64(0)
		for ; hi < len(b.places) && words+b.places[hi] <= int64(b.room); hi++ {
			words, b.places[hi] = words+b.places[hi], words
		}
		if hi > lo {
			err = b.sort(lo, hi, int(words))
		} else {
			hi++
			err = b.stream(lo)
		}
	}
	return err
}

// sort reduces some keys by a counting sort.
func (b *bucketSorter) sort(lo, hi, words int) error {
	b.sorted = flat.Resize(b.sorted, words)
	err := b.each(lo, hi, func(place int, record []uint32) {
		b.places[place] += int64(copy(b.sorted[b.places[place]:], record))
	})
	for place, from := lo, int64(0); err == nil && place < hi; place++ {
		key := uint32(b.keyOf(place))
		b.reducer.begin(key)
		b.reducer.add(b.sorted[from:b.places[place]])
		from = b.places[place]
		err = b.reducer.end(key)
	}
	return err
}

// stream reduces one key whose records do not fit.
func (b *bucketSorter) stream(place int) error {
	key := uint32(b.keyOf(place))
	b.reducer.begin(key)
	if err := b.each(place, place+1, func(_ int, record []uint32) { b.reducer.add(record) }); err != nil {
		return err
	}
	return b.reducer.end(key)
}
