package motifs

// This file spreads the work of a scan over threads, and keeps its order.

import (
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/work"
)

const (
	// batchWords is about how much one thread takes at a time: 64 KiB, which stays in the processor's cache.
	batchWords = 1 << 14
	// A thread's batches lie outside the budget, so each thread needs so much of it, and their number is bounded.
	budgetPerThread = 8 << 20
	mostThreads     = 16
	nodesPerReport  = 1 << 14 // a few milliseconds of work
)

// A batch is a stream of lists of words, each with a node: jobs on their way to a thread, or its results.
type batch struct{ words []uint32 }

// listHeader is the words before a list: its node and its length.
const listHeader = 2

// begin opens a list for a node, and returns where its words start.
func (b *batch) begin(node uint32) int {
	b.words = append(b.words, node, 0)
	return len(b.words)
}

// end closes a list, or takes it back if it has no more words than the fixed ones that open it.
func (b *batch) end(begun, fixed int) {
	length := len(b.words) - begun
	b.words[begun-1] = uint32(length)
	if length == fixed {
		b.words = b.words[:begun-listHeader]
	}
}

func (b *batch) add(node uint32, list []uint32) {
	b.words = append(b.words, node, uint32(len(list)))
	b.words = append(b.words, list...)
}

func (b *batch) each(f func(node uint32, list []uint32) error) error {
	for words := b.words; len(words) > 0; words = words[listHeader+words[1]:] {
		if err := f(words[0], words[listHeader:][:words[1]]); err != nil {
			return err
		}
	}
	return nil
}

// A pipeline takes jobs from one goroutine, works on them on all threads, and delivers the results in the order of the jobs.
type pipeline struct {
	space   *work.Space
	work    func(thread int, jobs, results *batch)
	deliver func(node uint32, result []uint32) error
	jobs    []batch
	results []batch
	filled  int
}

func threadsOf(s *work.Space) int {
	return int(max(1, min(int64(s.Threads), mostThreads, s.Budget.Size()/budgetPerThread)))
}

func newPipeline(s *work.Space, work func(int, *batch, *batch), deliver func(uint32, []uint32) error) *pipeline {
	n := 2 * threadsOf(s)
	return &pipeline{space: s, work: work, deliver: deliver, jobs: make([]batch, n), results: make([]batch, n)}
}

// batch returns the batch for the next jobs, which must not be parted.
func (p *pipeline) batch() (*batch, error) {
	if len(p.jobs[p.filled].words) >= batchWords {
		p.filled++
		if p.filled == len(p.jobs) {
			if err := p.flush(); err != nil {
				return nil, err
			}
		}
	}
	return &p.jobs[p.filled], nil
}

// flush works on all batches and delivers their results.
func (p *pipeline) flush() error {
	err := parallel.For(threadsOf(p.space), len(p.jobs), func(thread, i int) error {
		p.results[i].words = p.results[i].words[:0]
		p.work(thread, &p.jobs[i], &p.results[i])
		p.jobs[i].words = p.jobs[i].words[:0]
		return p.space.Err()
	})
	for i := 0; err == nil && i < len(p.results); i++ {
		err = p.results[i].each(p.deliver)
	}
	p.filled = 0
	return err
}

// sendTo returns a deliver function that sends each result to its node.
func sendTo(mail *extsort.Mailbox) func(uint32, []uint32) error {
	return func(node uint32, words []uint32) error { return mail.Send(node, flat.Bytes(words)) }
}

// report passes on the progress of a scan at every so many nodes.
func report(s *work.Space, stage string, node, nodes uint32) error {
	if node%nodesPerReport != 0 {
		return nil
	}
	return s.Report(stage, "nodes", int64(node), int64(nodes))
}

// byNode drains a mailbox, and calls visit for every node in order, before that node's messages.
func byNode(mail *extsort.Mailbox, nodes uint32, visit func(node uint32) error, message func(words []uint32) error) error {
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
		return message(flat.Cast[uint32](body))
	})
	if err != nil {
		return err
	}
	return catchUp(uint64(nodes))
}
