package engine

// This file makes a coarse graph. Each node sends its links, by label, to its own label, and there they are added up
// (arcadder.go).

import (
	"math"

	"github.com/kithdb/kithdb/internal/flat"
)

// A Contraction says which nodes become one. A label from Count on stands for the last one.
type Contraction struct {
	Labels   Array[uint32]
	Count    int
	Counting bool // every link weighs 1
	// Tag appends the tag of a new node. It may be nil.
	Tag func(label uint32, m Members, to []uint32) []uint32
	// Least, unless nil, returns the weight under which a new node's arcs are left out. Their other ends may keep them.
	Least func(label uint32, m Members) float64
	// Amendment, unless nil, then corrects the arcs.
	Amendment *Amendment
}

// labelsOf returns the labels of some nodes, in the memory of buf.
func (c *Contraction) labelsOf(buf, nodes []uint32) []uint32 {
	buf = c.Labels.Gather(buf, nodes)
	for i, label := range buf {
		buf[i] = min(label, uint32(c.Count-1))
	}
	return buf
}

func (c *Contraction) labelOf(node uint32) uint32 { return min(c.Labels.At(node), uint32(c.Count-1)) }

// describe returns the tag of a new node in the memory of buf, and the units of its lightest arc.
func (c *Contraction) describe(label uint32, m Members, buf []uint32) (tag []uint32, least int64) {
	if c.Tag != nil {
		tag = c.Tag(label, m, buf[:0])
	}
	if c.Least != nil {
		least = int64(c.Least(label, m) * arcUnit)
	}
	return tag, max(1, least)
}

// Members are the nodes with one label that have links.
type Members struct {
	Count          int
	Inside, Volume float64 // the weight of their link ends that lead to each other, and of all
}

// An arcRecord is what a node sends. The labels that it has links to follow, and then their weights unless all are 1.
// A weight is a word: the number itself if all are whole, which compresses, and otherwise the bits of a float32.
type arcRecord struct {
	label, words uint32
	flags        uint32 // and above them the high bits of a whole inside
	inside       uint32 // a weight
}

const (
	firstPart = 1 << iota // unless it is a later part of a hub
	hasWeights
	isRemoval // its weights are taken away
	flagBits  = iota
)

var arcRecordWords = flat.Size[arcRecord]() / 4

// wordOf returns a weight as an arcRecord has it.
func wordOf(weight float32, whole bool) uint32 {
	if whole {
		return uint32(weight)
	}
	return math.Float32bits(weight)
}

// unitsOf turns such a word into arcUnits. It returns at least one, so that no link is lost.
func unitsOf(word uint32, whole bool) int64 {
	if whole {
		return max(1, int64(word)*arcUnit)
	}
	return max(1, int64(float64(math.Float32frombits(word))*arcUnit+0.5))
}

// ContractBytes returns the least memory in which so many entries are contracted into so many labels.
func ContractBytes(entries int64, labels int) int64 {
	sending, adding := contractNeeds(entries, labels)
	return max(sending.PerThread(spanEntries), adding.PerThread(spanEntries))
}

// contractNeeds returns the memory of the two halves.
func contractNeeds(entries int64, labels int) (sending, adding Needs) {
	sending = Needs{BytesPerThread: senderBytes(bucketsFor(entries)), BytesPerEntry: 24}
	adding = Needs{BytesPerThread: arcSumsBytes(labels) + 8*labels/bucketsFor(entries) + 4*bucketWords}
	return sending, adding
}

// Contract returns the graph with one node for each label, and between two of them the summed weight of their members'
// links.
func (e *Engine) Contract(g *Graph, by Contraction) (*Graph, error) {
	if by.Amendment == nil && by.Count <= fewLabels && float64(by.Count*by.Count) <= g.Arcs {
		return e.contractFew(g, by)
	}
	entries := int64(g.Arcs) + int64(arcRecordWords*g.Linked)
	c := &contraction{Contraction: by, shuffle: e.newShuffle(uint32(by.Count), entries), whole: g.whole || by.Counting}
	if by.Amendment != nil {
		c.whole = c.whole && by.Amendment.isWhole()
	}
	defer c.close()
	sending, adding := contractNeeds(entries, by.Count)
	sending.BytesPerThread += senderBytes(len(c.buckets)) - senderBytes(bucketsFor(entries))
	err := c.send(g, sending, func(to *sender) spanWork { return (&arcSender{contraction: c, to: to}).span })
	if err == nil && by.Amendment != nil {
		adding.BytesPerThread += arcSumsBytes(by.Count)
		err = c.send(by.Amendment.graph, sending, c.amend)
	}
	if err != nil {
		return nil, err
	}
	if err := c.route(); err != nil {
		return nil, err
	}
	return c.addArcs(adding, int(entries)/len(c.buckets))
}

// A contraction is a Contraction under way.
type contraction struct {
	Contraction
	*shuffle
	whole bool // every weight is a whole number
}

// send makes a pass in which each thread has a sender.
func (c *contraction) send(g *Graph, needs Needs, worker func(*sender) spanWork) error {
	workers, err := c.engine.newWorkers(needs, g.Longest)
	if err != nil {
		return err
	}
	defer workers.release()
	senders := make([]*sender, workers.threads)
	err = c.engine.pass(g, &plan{threads: workers.threads, work: workers.lazily(func(thread int) spanWork {
		senders[thread] = c.newSender()
		return worker(senders[thread])
	})})
	for _, s := range senders {
		if err == nil && s != nil {
			err = s.finish()
		}
	}
	return err
}

// An arcSender is one thread's part of the first half.
type arcSender struct {
	*contraction
	to             *sender
	around, record []uint32
	weights        []uint32
}

func (a *arcSender) span(s *Span, out []uint32) []uint32 {
	a.around = a.labelsOf(a.around, s.To)
	a.record = flat.Resize(a.record, arcRecordWords+2*len(s.To))
	a.weights = flat.Resize(a.weights, len(s.Weight))
	for i := range s.Len() {
		lo, hi := s.Off[i], s.Off[i+1]
		if lo == hi {
			continue
		}
		r, to := flat.Next[arcRecord](a.record)
		r.label = a.labelOf(s.First + uint32(i))
		r.flags = firstPart * uint32(flat.Count(s.Part == 0))
		var weights []uint32
		if len(s.Weight) == 0 || a.Counting {
			to = leaving(to, a.around[lo:hi], r.label)
			r.inside = hi - lo - uint32(len(to))
		} else {
			var inside uint64
			to, weights, inside = a.leavingWeighted(to, a.around[lo:hi], s.Weight[lo:hi], r.label)
			r.inside = uint32(inside)
			r.flags |= hasWeights | uint32(inside>>32)<<flagBits
		}
		r.words = uint32(arcRecordWords + len(to) + copy(a.record[arcRecordWords+len(to):], weights))
		a.to.send(a.bucket(r.label), a.record[:r.words])
	}
	s.Fail(a.to.err)
	return out
}

// leaving returns the labels other than own, in the memory of to.
func leaving(to, labels []uint32, own uint32) []uint32 {
	n := 0
	for _, label := range labels {
		to[n] = label
		n += flat.Count(label != own)
	}
	return to[:n]
}

// leavingWeighted also returns their weights, and that of the links to own.
func (a *arcSender) leavingWeighted(to, labels []uint32, weights []float32, own uint32) (_, words []uint32, inside uint64) {
	n, sum := 0, 0.0
	words = a.weights
	for i, label := range labels {
		to[n] = label
		words[n] = wordOf(weights[i], a.whole)
		n += flat.Count(label != own)
		sum += float64(weights[i] * float32(flat.Count(label == own)))
	}
	if a.whole {
		return to[:n], words[:n], uint64(int64(sum))
	}
	return to[:n], words[:n], uint64(math.Float32bits(float32(sum)))
}
