package engine

// This file has the second half of a contraction, which adds up the arcs of each new node.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
)

// addArcs makes the coarse graph from the routed buckets, which have about so many words each.
func (c *contraction) addArcs(needs Needs, words int) (*Graph, error) {
	e := c.engine
	// A thread sorts up to twice the usual bucket at once, and all together take at most a third of the free memory.
	room := int(min(int64(2*words), e.space.Room()/4/3/int64(e.space.Threads)))
	needs.BytesPerThread += 4 * room
	workers, err := e.newWorkers(needs, Bounded(c.Count))
	if err != nil {
		return nil, err
	}
	defer workers.release()
	coarse := e.newGraph(uint32(c.Count))
	sorters := make([]*bucketSorter, workers.threads)
	err = parallel.For(workers.threads, c.perRank, func(thread, bucket int) error {
		if sorters[thread] == nil {
			adder := &arcAdder{contraction: c, sums: newArcSums(c.Count), writer: e.writerOf(coarse)}
			if c.Amendment != nil {
				adder.removed = newArcSums(c.Count)
			}
			sorters[thread] = &bucketSorter{shuffle: c.shuffle, reducer: adder, room: room + bucketWords}
		}
		return sorters[thread].reduce(bucket)
	})
	if err != nil {
		return nil, err
	}
	return e.finish(coarse)
}

// An arcAdder is one thread's part of the second half. It is a reducer.
type arcAdder struct {
	*contraction
	sums, removed   *arcSums
	writer          *GraphWriter
	nodes           int
	inside, outside int64
	list            List
	tag             []uint32
}

func (a *arcAdder) begin(label uint32) {
	if label != a.writer.next {
		a.writer.seek(label)
	}
	a.nodes, a.inside, a.outside = 0, 0, 0
}

func (a *arcAdder) add(records []uint32) {
	for len(records) > 0 {
		r, _ := flat.Next[arcRecord](records)
		rest := records[arcRecordWords:r.words]
		arcs := len(rest) >> (r.flags / hasWeights & 1) // half of the rest, if weights follow
		inside := unitsOf(r.inside, a.whole)*int64(flat.Count(r.inside != 0)) + int64(r.flags>>flagBits)<<32*arcUnit
		if r.flags&isRemoval == 0 {
			a.outside += a.sums.add(rest[:arcs], rest[arcs:], a.whole)
			a.inside += inside
		} else {
			a.outside -= a.removed.add(rest[:arcs], rest[arcs:], a.whole)
			a.inside -= inside
		}
		a.nodes += int(r.flags & firstPart)
		records = records[r.words:]
	}
}

func (a *arcAdder) end(label uint32) error {
	var least int64
	a.tag, least = a.describe(label, Members{a.nodes, float64(a.inside) / arcUnit, float64(a.inside+a.outside) / arcUnit}, a.tag)
	if a.removed != nil {
		a.sums.subtract(a.removed)
	}
	if least > 1 || a.removed != nil {
		a.sums.drop(least)
	}
	a.sums.order()
	err := a.writer.addSums(a.sums.touched, a.sums.sums, a.tag, &a.list)
	a.sums.touched = a.sums.touched[:0]
	return err
}

// addSums writes the next list from the sums of some labels, and clears those. L is scratch.
// A sum too large for a float32 to count by ones takes several entries.
func (w *GraphWriter) addSums(labels []uint32, sums []int64, tag []uint32, l *List) error {
	w.tag = tag
	for some := range slices.Chunk(labels, spanEntries) {
		to, weights := l.To[:0], l.Weight[:0]
		for _, label := range some {
			sum := sums[label]
			sums[label] = 0
			for ; sum > mostExact*arcUnit; sum -= mostExact * arcUnit {
				to = append(to, label)
				weights = append(weights, mostExact)
			}
			to = append(to, label)
			weights = append(weights, float32(sum)/arcUnit)
		}
		l.To, l.Weight = to, weights
		if err := w.Append(l); err != nil {
			return err
		}
	}
	return w.endList()
}
