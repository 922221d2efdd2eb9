package motifs

import (
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/work"
)

// batchWords is about how much one thread takes at a time.
const batchWords = 1 << 14

// A batch is a stream of lists of words, each with a node: jobs on their way to a thread, or its results.
type batch struct{ words []uint32 }

// begin opens a list for a node, and end closes it.
func (b *batch) begin(node uint32) int {
	b.words = append(b.words, node, 0)
	return len(b.words)
}

func (b *batch) end(begun int) { b.words[begun-1] = uint32(len(b.words) - begun) }

func (b *batch) add(node uint32, list []uint32) {
	b.words = append(append(b.words, node, uint32(len(list))), list...)
}

func (b *batch) each(f func(node uint32, list []uint32) error) error {
	for words := b.words; len(words) > 0; words = words[2+words[1]:] {
		if err := f(words[0], words[2:][:words[1]]); err != nil {
			return err
		}
	}
	return nil
}

// A relay takes jobs from one goroutine, works on them on all threads, and delivers the results in the order of the jobs.
type relay struct {
	space   *work.Space
	work    func(thread int, jobs, results *batch)
	deliver func(node uint32, result []uint32) error
	jobs    []batch
	results []batch
	filled  int
}

const mostThreads = 16

func threadsOf(s *work.Space) int {
	return int(max(1, min(int64(s.Threads), mostThreads, s.Budget.Size()>>23)))
}

func newRelay(s *work.Space, work func(int, *batch, *batch), deliver func(uint32, []uint32) error) *relay {
	n := 2 * threadsOf(s)
	return &relay{space: s, work: work, deliver: deliver, jobs: make([]batch, n), results: make([]batch, n)}
}

// batch returns the batch for the next jobs, which must not be parted.
func (r *relay) batch() (*batch, error) {
	if len(r.jobs[r.filled].words) >= batchWords {
		r.filled++
		if r.filled == len(r.jobs) {
			if err := r.flush(); err != nil {
				return nil, err
			}
		}
	}
	return &r.jobs[r.filled], nil
}

func (r *relay) flush() error {
	err := parallel.For(threadsOf(r.space), len(r.jobs), func(thread, i int) error {
		r.results[i].words = r.results[i].words[:0]
		r.work(thread, &r.jobs[i], &r.results[i])
		r.jobs[i].words = r.jobs[i].words[:0]
		return r.space.Err()
	})
	for i := 0; err == nil && i < len(r.results); i++ {
		err = r.results[i].each(r.deliver)
	}
	r.filled = 0
	return err
}

// post returns a deliver function that sends each result to its node.
func post(mail *extsort.Mailbox) func(uint32, []uint32) error {
	return func(node uint32, words []uint32) error { return mail.Send(node, flat.Bytes(words)) }
}

// byNode drains a mailbox, and calls visit for every node in order, before that node's letters.
func byNode(mail *extsort.Mailbox, nodes uint32, visit func(node uint32) error, letter func(words []uint32) error) error {
	next := uint64(0)
	catchUp := func(end uint64) (err error) {
		for ; err == nil && next < end; next++ {
			err = visit(uint32(next))
		}
		return err
	}
	err := mail.Drain(func(to uint32, body []byte) error {
		if err := catchUp(uint64(to) + 1); err != nil {
			return err
		}
		return letter(flat.Cast[uint32](body))
	})
	if err != nil {
		return err
	}
	return catchUp(uint64(nodes))
}
