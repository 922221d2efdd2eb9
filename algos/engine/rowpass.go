package engine

// This file has the pass that updates rows: it shows each node to a kernel, and commits what the kernel returns.

import (
	"slices"
	"sync/atomic"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
)

// A Node is what an update reads. It is valid for one call.
type Node[R any] struct {
	Number    uint32
	Key       uint64 // the only randomness: a hash of the seed, the pass and Number
	Copies    int64  // the nodes that the update stands for; more than 1 only under an Anonymous kernel
	Row       *R
	List               // its To are indexes into Rows, and need not be node numbers
	Summaries []uint32 // one for each To, if the rows have summaries
	Rows      []R      // as they stood when the wave began; valid only where the summary has the bit Mixed, or there is none
}

// An Update sets next, which starts as a copy of the node's row, and reports whether it has changed it.
type Update[R any] func(n *Node[R], next *R, sums Sums) bool

// A Kernel is a model's part in a pass over rows.
type Kernel[R any] interface {
	Needs() Needs
	// Worker returns one thread's update, with its own scratch for lists of up to longest entries and tags.
	Worker(longest int) Update[R]
}

// Totalled is a Kernel that keeps totals over all rows, which follow every wave.
type Totalled[R any] interface {
	Totals() Sums
	// Count adds a row to some totals, or with sign −1 takes it out.
	Count(totals Sums, row *R, sign int64)
	// EndWave is called when the totals have taken the changes of a wave.
	EndWave()
}

// Anonymous marks a Kernel whose update reads neither Number nor Key, so that one call serves duplicate nodes.
// It must add to the sums Copies times.
type Anonymous interface{ Anonymous() }

// Local marks a Kernel whose update reads no row but the node's own. Its To are node numbers, and it has no Summaries.
type Local interface{ Local() }

// A RowPass runs one kernel over one graph, as often as asked.
type RowPass[R any] struct {
	rows      *Rows[R]
	graph     *Graph
	kernel    Kernel[R]
	totalled  Totalled[R] // or nil
	anonymous bool
	local     bool
	threads   []*rowThread[R]
	workers   *workers
	key       uint64
}

type rowThread[R any] struct {
	update    Update[R]
	node      Node[R]
	gatherer  gatherer[R]
	summaries []uint32
	wanted    []uint32
}

// OnDisk returns the needs of a kernel whose rows of the given size lie on disk: a span's rows as they were sent,
// and a list's rows both as sent and unpacked, with their lengths and indexes.
func (n Needs) OnDisk(rowBytes int) Needs {
	n.BytesPerEntry += 2*rowBytes + 8
	n.BytesPerThread += 2 * spanEntries * rowBytes
	return n
}

// NewRowPass takes the memory for a kernel. While the pass is open, the caller takes no more.
func NewRowPass[R any](rows *Rows[R], g *Graph, k Kernel[R]) (*RowPass[R], error) {
	e := rows.engine
	needs := k.Needs()
	if needs.PerThread(g.Longest) > e.space.Room()-rows.Held() {
		if err := rows.Spill(); err != nil {
			return nil, err
		}
	}
	_, local := k.(Local)
	if rows.file != nil {
		if !local {
			needs = needs.OnDisk(flat.Size[R]())
		}
		if err := rows.scatterOver(g); err != nil {
			return nil, err
		}
		rows.scatter.mute(local)
	}
	defer rows.pin()()
	workers, err := e.newWorkers(needs, g.Longest)
	if err != nil {
		return nil, err
	}
	p := &RowPass[R]{rows: rows, graph: g, kernel: k, workers: workers, local: local}
	p.totalled, _ = k.(Totalled[R])
	_, p.anonymous = k.(Anonymous)
	for range workers.threads {
		p.threads = append(p.threads, new(rowThread[R]))
	}
	return p, nil
}

// Run makes one pass. The sums are valid until the next call or Close.
func (p *RowPass[R]) Run() (Sums, error) {
	e := p.rows.engine
	disk := p.rows.scatter
	defer p.rows.pin()()
	p.key = e.Key()
	clear(p.workers.sums[0])
	var changed atomic.Bool
	steps := &plan{threads: len(p.threads), work: p.work, together: true}
	steps.commit = func(thread int, out []uint32) error {
		changed.Store(true)
		p.commit(out, p.workers.changes[thread])
		return nil
	}
	steps.end = func(wave int) (err error) {
		if disk != nil && changed.Swap(false) {
			err = disk.storeWave(wave, len(p.threads))
		}
		if p.totalled != nil {
			e.drain(p.totalled.Totals(), p.workers.changes)
			p.totalled.EndWave()
		}
		return err
	}
	if disk != nil {
		if err := disk.refresh(len(p.threads)); err != nil {
			return nil, err
		}
		steps.begin = disk.loadWave
	}
	if err := e.pass(p.graph, steps); err != nil {
		return nil, err
	}
	return p.workers.total()
}

// own returns the rows from node to the end of its chunk.
func (p *RowPass[R]) own(node uint32) []R {
	if disk := p.rows.scatter; disk != nil {
		return disk.wave[p.rows.position(node):]
	}
	return p.rows.memory[node:]
}

// readSummaries looks up the summaries of a span's entries. It returns the rows to prefetch, which is none if no row
// is mixed. Row 0 stands for each that is not needed, since a list without gaps costs no branch.
func (t *rowThread[R]) readSummaries(all, to []uint32) (wanted []uint32) {
	if all == nil {
		return to
	}
	t.summaries = flat.Resize(t.summaries, len(to))
	t.wanted = flat.Resize(t.wanted, len(to))
	summaries, wanted := t.summaries[:len(to)], t.wanted[:len(to)]
	vec.Gather(summaries, all, to)
	union := uint32(0)
	for i, j := range to {
		wanted[i] = j * (summaries[i] / Mixed)
		union |= summaries[i]
	}
	if union < Mixed {
		return nil
	}
	return wanted
}

// prefetchAhead is the number of entries by which the rows are asked for before they are read.
const prefetchAhead = 24

// work appends the span's first node, and then the index and new row of each node that changes.
func (p *RowPass[R]) work(thread int, s *Span, out []uint32) ([]uint32, error) {
	t := p.threads[thread]
	if t.update == nil {
		t.update = p.kernel.Worker(p.graph.Longest)
	}
	disk := p.rows.scatter
	summaries := p.rows.summaries
	var wanted []uint32
	if p.local {
		disk, summaries = nil, nil
	} else {
		wanted = t.readSummaries(summaries, s.To)
	}
	if disk != nil {
		if err := t.gatherer.begin(disk, s); err != nil {
			return nil, err
		}
	}
	own := p.own(s.First)
	sameRow := func(i, next int) bool { return slices.Equal(flat.Words(&own[i]), flat.Words(&own[next])) }
	far := wanted != nil && len(p.rows.memory)*flat.Size[R]() > cachedBytes
	fetched := 0
	stride := 1 + flat.Size[R]()/4
	out = append(slices.Grow(out, 1+s.Len()*stride), s.First)
	n := &t.node
	for i, copies := 0, 1; i < s.Len(); i += copies {
		if p.anonymous {
			copies = s.Copies(i, sameRow)
		}
		n.Number = s.First + uint32(i)
		n.Key = keyed.With(p.key, uint64(n.Number))
		n.Copies = int64(copies)
		n.Row = &own[i]
		n.Rows = p.rows.memory
		s.At(i, &n.List)
		if summaries != nil {
			n.Summaries = t.summaries[s.Off[i]:s.Off[i+1]]
		}
		if disk != nil {
			t.gatherer.gather(&p.rows.Schedule, n)
		} else if end := int(s.Off[i+1]) + prefetchAhead; far && end > fetched {
			end = min(end+prefetchAhead/2, len(s.To))
			vec.Prefetch(n.Rows, wanted[max(fetched, int(s.Off[i])):end])
			fetched = end
		}
		record := out[len(out):][:stride]
		record[0] = uint32(i)
		next, _ := flat.Next[R](record[1:])
		*next = *n.Row
		if !t.update(n, next, p.workers.sums[thread]) {
			continue
		}
		out = out[:len(out)+stride]
		for duplicate := i + 1; duplicate < i+copies; duplicate++ {
			out = append(append(out, uint32(duplicate)), record[1:]...)
		}
	}
	if len(out) == 1 {
		return out[:0], nil
	}
	return out, nil
}

// commit stores the rows that work has returned for one span.
func (p *RowPass[R]) commit(out []uint32, changes Sums) {
	first := out[0]
	own := p.own(first)
	for out = out[1:]; len(out) > 0; {
		i := out[0]
		var next *R
		next, out = flat.Next[R](out[1:])
		if p.totalled != nil {
			p.totalled.Count(changes, &own[i], -1)
			p.totalled.Count(changes, next, 1)
		}
		own[i] = *next
		if p.rows.summaries != nil {
			p.rows.summaries[first+i] = p.rows.summary(next)
		}
	}
}

// Close frees the memory of the pass.
func (p *RowPass[R]) Close() { p.workers.release() }
