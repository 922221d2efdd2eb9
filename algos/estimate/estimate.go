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
	Memory      int64   `json:"memory_bytes"`    // the least limit under which it runs, if K is no more
	Comfortable int64   `json:"in_memory_bytes"` // the limit from which nothing need go to disk
	Disk        int64   `json:"disk_bytes"`      // scratch, checkpoint and result, under the present limit
	Seconds     float64 `json:"seconds"`         // a rough guide, good to a factor of about three
	K           int     `json:"k"`               // the number of communities that the figures assume
	Fits        bool    `json:"fits_budget"`
}

// A Fit is a model with resolved options, on a graph.
type Fit struct {
	Model   *algos.Model
	Options *algos.Options
	Graph   *index.Info
	// K is the number of communities that the start has found or an earlier fit has, or else 0.
	K int
	// Guess stands in for a K of 0. See [Communities].
	Guess int
}

// Estimate sizes the fit under a budget.
func (f Fit) Estimate(budget int64, threads int) Estimate {
	s := f.sized()
	least := s.sure()
	e := Estimate{
		Memory:      max(memory.Minimum, memory.Reserve+least),
		Comfortable: max(memory.Minimum, memory.Reserve+least+s.spillable()),
		Disk:        resultBytesPerNode*s.Nodes + s.Arcs*resultBytesPerArc,
		Seconds:     s.seconds(threads),
		K:           s.model.K,
		Fits:        least <= budget,
	}
	if e.Comfortable > budget+memory.Reserve {
		e.Disk += s.listBytes()*packedShare/100 + coarseDiskPerArc*s.Arcs + s.rowBytes()/2 + s.model.Scratch
		e.Seconds *= 2 - float64(budget+memory.Reserve)/float64(e.Comfortable) // a fit that lies on disk takes twice as long
	}
	if !s.model.Summaries && s.rowBytes() > engine.RoomForRows(budget-s.model.Resident) {
		e.Disk += int64(wordBytes+s.model.RowBytes/2) * s.model.Entries // the plan and the messages of the scatter
		e.Seconds *= 2
	}
	return e
}

// IsHopeful says whether the fit is worth trying: it may need less than the worst graph of its size.
func (f Fit) IsHopeful(budget int64) bool {
	s := f.sized()
	return s.most(s.model.LikelyLongest, s.K) <= budget+budget/8 // no stage holds quite all that it may
}

// LeastDisk returns the free disk under which a fit is not worth trying. It allows for the shortest rows, and for lists
// that compress unusually well.
func (f Fit) LeastDisk(budget int64) int64 {
	const leastRow = 8
	s := f.sized()
	return leastRow*s.Nodes + max(0, s.listBytes()/4-budget)
}

// sized is a fit with the footprint of its model.
type sized struct {
	model.Size
	model    model.Footprint
	weighted bool
}

func (f Fit) sized() *sized {
	o, g := f.Options, f.Graph
	size := model.Size{
		Nodes: int64(g.Nodes), Arcs: g.Arcs(), Longest: g.Longest, Attributes: g.Attributes, Directed: g.Directed,
		Link: o.Link, Sampler: o.Sampler, Delta: o.Delta, K: f.K,
	}
	switch {
	case f.K > 0:
	case o.K > 0 && (o.Published || o.Random || f.Model.Limited() || f.Model.Family == algos.Blocks):
		size.K = o.K
	default: // the others fit what the start finds, and keep to K on a level above
		size.K = max(1, f.Guess, min(o.K, int(g.Nodes)))
		size.Guessed = true
	}
	s := &sized{Size: size, model: f.Model.Footprint(size, o.Published), weighted: g.Weighted}
	s.K = s.model.K
	return s
}

// smallBuffers allows for the readers, writers and outboxes that no stage counts.
const smallBuffers = 2 << 20

// sure returns the memory that cannot move to disk, in the stage that needs most, on the worst graph of the size.
// The levels above 0 are taken to add K/2 communities. Each of the K has a link inside it, and each above them needs a
// further link, so a graph with few links has fewer.
func (s *sized) sure() int64 {
	_, doubtful := start.Footprints(s.Size)
	above := max(0, min(int64(s.K/2), s.Arcs/2-int64(s.K)))
	return s.most(s.model.Longest, s.K+int(above), doubtful...)
}

// most returns the memory of the stage that needs most, if the model's longest list has so many entries, and all levels
// so many communities.
func (s *sized) most(longest, communities int, further ...model.Footprint) int64 {
	plain, _ := start.Footprints(s.Size)
	most := s.stage(&s.model, longest)
	for _, f := range append(further, plain) {
		most = max(most, s.stage(&f, f.Longest))
	}
	for _, f := range summary.Footprints(s.Size, communities) {
		most = max(most, s.model.Resident-s.model.Freed+s.stage(&f, f.Longest))
	}
	most += smallBuffers
	return most + most/(memory.MappedShare-1) // so that this is left once the mapped tables have their share
}

// stage returns the memory of one stage on one thread, with its rows on disk.
func (s *sized) stage(f *model.Footprint, longest int) int64 {
	if f.RowBytes == 0 {
		return f.Resident + f.Between
	}
	passing := engine.ScatterBytes(uint32(s.Nodes), f.Entries, f.RowBytes) + f.Needs.Packed(uint32(s.Nodes), f.RowBytes).PerThread(longest)
	if f.Summaries {
		passing += engine.SummaryBytes * s.Nodes
	}
	return f.Resident + max(f.Between, passing)
}

// What may go to disk, as measured on graphs of many kinds.
const (
	wordBytes          = 4
	packedShare        = 70 // percent of the lists, once compressed
	coarseBytesPerArc  = 8  // the coarse graphs, and their shuffles
	coarseDiskPerArc   = 5
	resultBytesPerNode = 56 // with a checkpoint
	resultBytesPerArc  = 1
)

func (s *sized) rowBytes() int64 { return int64(s.model.RowBytes) * s.Nodes }

func (s *sized) listBytes() int64 {
	words := max(s.model.Entries, s.Arcs) + s.Nodes
	if s.weighted {
		words += s.Arcs
	}
	return wordBytes * words
}

// spillable returns the further memory with which nothing goes to disk. A third more keeps the engine's headroom.
func (s *sized) spillable() int64 {
	return (s.listBytes() + coarseBytesPerArc*s.Arcs + s.rowBytes() + summary.SpillableBytes*s.Nodes) * 4 / 3
}

// The time of the start and the summary, as measured on one thread.
const (
	openSeconds    = 0.03
	secondsPerNode = 1.5e-6
	secondsPerArc  = 80e-9
	serialShare    = 0.05 // of the work, which more threads do not shorten (Amdahl's law)
)

func (s *sized) seconds(threads int) float64 {
	work := float64(s.Nodes)*secondsPerNode + float64(s.Arcs)*secondsPerArc + s.model.Seconds
	return openSeconds + s.model.Serial + work*(serialShare+(1-serialShare)/float64(threads))
}
