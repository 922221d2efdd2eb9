// Package estimate says what memory, disk and time a fit will take, before it starts. Each stage states its own
// footprint, and this package only adds them up.
package estimate

import (
	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/algos/summary"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/memory"
)

// An Estimate says what a fit will take.
type Estimate struct {
	Memory      int64   `json:"memory_bytes"`    // the least limit under which it is sure to run
	Comfortable int64   `json:"in_memory_bytes"` // the limit from which nothing need go to disk
	Disk        int64   `json:"disk_bytes"`      // scratch, checkpoint and result, under the present limit
	Seconds     float64 `json:"seconds"`         // a rough guide, good to a factor of about three
	K           int     `json:"k"`               // the number of communities that the figures assume
	Fits        bool    `json:"fits_budget"`
}

// Of sizes a fit of m on g, whose options are resolved. Hopeful says whether the fit is worth trying: it may need less
// than the worst graph of its size.
func Of(m *algos.Model, o *algos.Options, g *index.Info, earlier *model.Earlier, budget int64, threads int) (e Estimate, hopeful bool) {
	f := newFit(m, o, g, earlier)
	least := f.sure()
	e = Estimate{
		Memory:      max(memory.Minimum, memory.Reserve+least),
		Comfortable: max(memory.Minimum, memory.Reserve+least+f.spillable()),
		Disk:        resultBytesPerNode*f.nodes() + f.rowBytes()/2, // a checkpoint leaves out the unused half of a row
		Seconds:     f.seconds(threads),
		K:           f.K,
		Fits:        least <= budget,
	}
	if e.Comfortable > budget+memory.Reserve {
		e.Disk += f.listBytes() + coarseDiskPerArc*g.Arcs()
	}
	if f.rowBytes() > engine.RoomForRows(budget-f.Resident) {
		e.Disk += f.rowBytes() + int64(wordBytes+f.RowBytes/2)*f.Entries // the plan and the messages of the scatter
		e.Seconds *= 2
	}
	return e, f.likely() <= budget
}

// LeastDisk returns the free disk under which a fit is not worth trying. It counts only the lists
// and the coarse graphs of a start, and allows for a graph that coarsens unusually well.
func LeastDisk(o *algos.Options, g *index.Info, earlier *model.Earlier, budget int64) int64 {
	const luck = 3 // a graph with plain groups and even degrees takes a half of the usual figure
	least := wordBytes * (g.Arcs() + int64(g.Nodes))
	if earlier == nil && !o.Random {
		least += coarseDiskPerArc * g.Arcs() / luck
	}
	return max(0, least-budget)
}

func sizeOf(o *algos.Options, g *index.Info, earlier *model.Earlier) model.Size {
	s := model.Size{
		Nodes: int64(g.Nodes), Arcs: g.Arcs(), Longest: g.Longest, Attributes: g.Attributes, Directed: g.Directed,
		Link: o.Link, Sampler: o.Sampler, Delta: o.Delta, K: o.K,
	}
	switch {
	case earlier != nil:
		s.K = earlier.K()
	case o.K == 0:
		s.K = int(g.Cliques)
		s.Guessed = true
	}
	return s
}

// A fit is a graph, with the footprint on it of a model.
type fit struct {
	*index.Info
	model.Footprint
	size model.Size
}

func newFit(m *algos.Model, o *algos.Options, g *index.Info, earlier *model.Earlier) *fit {
	size := sizeOf(o, g, earlier)
	f := &fit{Info: g, Footprint: m.Footprint(size, o.Published), size: size}
	f.size.K = f.K
	return f
}

func (f *fit) nodes() int64 { return int64(f.Nodes) }

// smallBuffers allows for the readers, writers and outboxes that no stage counts.
const smallBuffers = 2 << 20

// sure returns the memory that cannot move to disk, in the stage that needs most, on the worst graph of the size.
// The levels above 0 may have as many communities again.
func (f *fit) sure() int64 {
	_, doubtful := start.Footprints(f.size)
	return f.most(f.Footprint.Longest, 2*f.K, doubtful...)
}

// likely returns the same for a usual graph.
func (f *fit) likely() int64 { return f.most(f.LikelyLongest, f.K) }

// most returns the memory of the stage that needs most, if the model's longest list has so many entries, and all levels
// so many communities.
func (f *fit) most(longest, communities int, further ...model.Footprint) int64 {
	plain, _ := start.Footprints(f.size)
	most := f.stage(&f.Footprint, longest)
	for _, s := range append(further, plain) {
		most = max(most, f.stage(&s, s.Longest))
	}
	for _, s := range summary.Footprints(f.size, communities) {
		most = max(most, f.Resident+f.stage(&s, s.Longest))
	}
	most += smallBuffers
	return most + most/(memory.MappedShare-1)
}

// stage returns the memory of one stage on one thread, with its rows on disk.
func (f *fit) stage(s *model.Footprint, longest int) int64 {
	if s.RowBytes == 0 {
		return s.Resident + s.Between
	}
	held := s.Resident + engine.ScatterBytes(f.Nodes, s.Entries, s.RowBytes)
	if s.Summaries {
		held += engine.SummaryBytes * f.nodes()
	}
	return held + max(s.Between, s.Needs.Packed(f.Nodes, s.RowBytes).PerThread(longest))
}

// What may go to disk, as measured on graphs of many kinds.
const (
	wordBytes          = 4
	coarseBytesPerArc  = 64 // the start's coarse graphs, and their sorting
	coarseDiskPerArc   = 24
	writeBytesPerNode  = 64 // the sorting of the members
	resultBytesPerNode = 48
)

func (f *fit) rowBytes() int64 { return int64(f.RowBytes) * f.nodes() }

func (f *fit) listBytes() int64 {
	words := max(f.Entries, f.Arcs()) + f.nodes()
	if f.Weighted {
		words += f.Arcs()
	}
	return wordBytes * words
}

// spillable returns the further memory with which nothing goes to disk. A third more keeps the engine's headroom.
func (f *fit) spillable() int64 {
	starting := coarseBytesPerArc * f.Arcs()
	storing := f.rowBytes() + int64(summary.RowBytes+writeBytesPerNode)*f.nodes()
	return (f.listBytes() + max(starting, storing)) * 4 / 3
}

// The time of a fit, as measured.
const (
	openSeconds        = 0.01
	startSecondsPerArc = 150e-9 // on one thread
	serialShare        = 0.2    // of the work, which more threads do not shorten (Amdahl's law)
)

func (f *fit) seconds(threads int) float64 {
	return openSeconds + (float64(f.Arcs())*startSecondsPerArc+f.Seconds)*(serialShare+(1-serialShare)/float64(threads))
}
