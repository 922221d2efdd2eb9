package motifs

// This file is the second scan of a build, in which each node says which of the pairs that it was asked about are linked.

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
)

// answer tells each centre which of its pairs are closed, and which of those a lower centre keeps too.
// A job is a node's neighbours, followed by the questions to it. Of a hub it has only those that ringMaker.read keeps,
// and a question about one of the others has its answer marked in it.
func (b *builder) answer(questions, answers *extsort.Mailbox) error {
	threads := make([]answerer, threadsOf(b.space))
	pipe := newPipeline(b.space, func(thread int, jobs, results *batch) {
		a := &threads[thread]
		a.rings.Sampling = b.Sampling
		_ = jobs.each(func(node uint32, words []uint32) error { // nothing here fails
			if node != isQuestion {
				a.node = node
				a.neighbours = words
				a.places.fill(words, 2*len(words)) // most look-ups miss, which is quickest in an emptier table
				a.prepared = false
			} else {
				a.answer(words[0], words[1:], results)
			}
			return nil
		})
	}, sendTo(answers))
	lists := b.Open()
	rings := &ringMaker{Sampling: b.Sampling}
	thinned := roaring.New()
	var (
		jobs       *batch
		node       uint32
		neighbours []uint32
		room       int // the length at which a hub's questions move on to another batch
	)
	// Each batch with questions to a node starts them with its neighbours.
	beginNode := func() (err error) {
		jobs, err = pipe.batch()
		if err == nil {
			jobs.add(node, neighbours)
			room = len(jobs.words) + batchWords + len(neighbours)
		}
		return err
	}
	err := byNode(questions, b.Nodes, func(next uint32) (err error) {
		thinned.Clear()
		neighbours, err = rings.read(lists, next, thinned)
		if err != nil {
			return err
		}
		node = next
		jobs = nil
		return report(b.space, "motifs: closing", node, b.Nodes)
	}, func(question []uint32) (err error) {
		if jobs == nil || len(jobs.words) > room {
			if err := beginNode(); err != nil {
				return err
			}
		}
		jobs.add(isQuestion, question)
		if !thinned.IsEmpty() {
			markLinked(jobs.words[len(jobs.words)-len(question)+1:], thinned)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return pipe.flush()
}

// knownLinked is set in the number of a pair that is known to be closed. No pair has so high a number.
const knownLinked = 1 << 31

// markLinked marks the pairs whose partners are among the neighbours.
func markLinked(asked []uint32, neighbours *roaring.Bitmap) {
	for i := 0; i < len(asked); i += 2 {
		if neighbours.Contains(asked[i]) {
			asked[i+1] |= knownLinked
		}
	}
}

// isQuestion takes the place of the node in a job that is a question. No node has this number.
const isQuestion = index.MaxNodes

// An answerer answers the questions to one node after another.
type answerer struct {
	rings      ringMaker
	node       uint32
	neighbours []uint32
	places     places // in neighbours
	prepared   bool
	members    int
	positions  []int32  // of each neighbour in the node's own ring, or −1
	_          [64]byte // keeps two threads' answerers off one cache line
}

// find returns the index of a node among the neighbours, if it is one.
func (a *answerer) find(node uint32) (at uint32, found bool) {
	place := *a.places.slot(a.neighbours, node)
	return place - 1, place > 0
}

// prepare finds the positions. Most nodes are never asked for them.
func (a *answerer) prepare() {
	ring := a.rings.of(a.node, a.neighbours)
	a.prepared = true
	a.members = len(ring)
	a.positions = flat.Resize(a.positions, len(a.neighbours))
	for i := range a.positions {
		a.positions[i] = -1
	}
	for p, j := range ring {
		at, _ := a.find(j)
		a.positions[at] = int32(p)
	}
}

// answer takes pairs of a partner and the number of the centre's pair, and replies with pair<<stateBits | state.
func (a *answerer) answer(centre uint32, asked []uint32, results *batch) {
	begun := results.begin(centre)
	centreAt, hasCentre := a.find(centre)
	for i := 0; i < len(asked); i += 2 {
		at, listed := a.find(asked[i])
		if !listed && asked[i+1]&knownLinked == 0 {
			continue
		}
		state := uint32(stateClosed)
		if a.node < centre && listed && hasCentre {
			if !a.prepared {
				a.prepare()
			}
			p := int(a.positions[at])
			q := int(a.positions[centreAt])
			if p >= 0 && q >= 0 && pairOf(p, q, a.members) < a.rings.pairs(a.members) {
				state = stateDuplicate
			}
		}
		results.words = append(results.words, (asked[i+1]&^knownLinked)<<stateBits|state)
	}
	results.end(begun, 0)
}
