// Package estimate says what memory, disk and time a fit will take, before it starts.
package estimate

import (
	"math"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/mmsb"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/algos/triangle"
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

// A shape is what is known of a fit before it starts.
type shape struct {
	*algos.Options
	nodes, arcs, longest, k int64
	attributes              int64
	directed, warm          bool
}

// A cost is one family's part of an estimate.
type cost struct {
	resident int64 // bytes that must be in memory while the model runs, and while its result is stored
	passing  int64 // more bytes during its passes
	doubtful int64 // the part of those that only the worst graph needs
	rowBytes int   // of rows that may go to disk
	entries  int64 // in its lists
	seconds  float64
}

const (
	startSeconds = 150e-9 // for each arc, on one thread
	smallBuffers = 2 << 20
)

func edgeCost(s *shape) cost {
	return cost{
		resident: s.k * int64(mmsb.BytesPerCommunity),
		passing:  engine.Needs{BytesPerEntry: mmsb.BytesPerEntry + 2*mmsb.RowBytes + 8}.PerThread(int(s.longest)),
		rowBytes: mmsb.RowBytes, entries: s.arcs, seconds: float64(s.arcs) * 250e-9,
	}
}

func triangleCost(s *shape) cost {
	variant, delta := triangle.PTM, int64(s.Delta)
	if s.Model == "mmtm" {
		variant, s.k = triangle.MMTM, min(s.k, triangle.MostMMTM)
	}
	tables, cells := triangle.TableBytes(variant, int(s.k))
	motifs := min(s.nodes*delta*(delta-1)/2, s.arcs*delta/2)
	// A link brings a hub at most δ − 1 motifs and as many partners. Usually its neighbours are too small for half that.
	passing := func(perLink int64, rowBytes int) int64 {
		needs := engine.Needs{Cells: cells, BytesPerThread: 9 * int(s.k), BytesPerEntry: triangle.BytesPerEntry + rowBytes}
		return needs.PerThread(int(delta*delta + s.longest*perLink))
	}
	most := passing(2*delta+1, 2*triangle.RowBytes+8)
	return cost{
		resident: tables,
		passing:  most, doubtful: most - passing(delta/2+2, triangle.RowBytes),
		rowBytes: triangle.RowBytes, entries: s.arcs + 5*motifs, seconds: float64(motifs) * 1e-6,
	}
}

func blockCost(s *shape) cost {
	f := sbm.Footprint(model.Size{
		Nodes: s.nodes, Arcs: s.arcs, Longest: int(s.longest), Attributes: int(s.attributes), Directed: s.directed, Link: s.Link,
		K: int(s.k), Guessed: s.K == 0 && !s.warm,
	})
	s.k = int64(f.K)
	return cost{resident: f.Resident, passing: f.Needs.OnDisk(f.RowBytes).PerThread(f.Longest), rowBytes: f.RowBytes, entries: f.Entries, seconds: f.Seconds}
}

// dense returns the cost of a published form: three tables of N×K, or for blocks two of twice the width, and the graph.
func (s *shape) dense(f algos.Family) cost {
	if s.K == 0 { // Cliques would be far too many; the fit checks again when its start has counted them
		s.k = min(s.k, int64(math.Sqrt(float64(s.nodes))))
	}
	width := float64(s.k + 8)
	c := cost{resident: 12*s.nodes*(s.k+8) + 4*s.arcs + 24*s.nodes, seconds: 100 * float64(s.arcs+8*s.nodes) * width * 0.3e-9}
	pairs := float64(s.nodes) * float64(s.nodes)
	switch {
	case f == algos.Triangles:
		motifs := min(s.nodes*int64(s.Delta*(s.Delta-1)/2), s.arcs*int64(s.Delta)/2)
		c.resident, c.seconds = c.resident+20*motifs, 100*float64(motifs)*width*8e-9
	case s.Model == "mmsb":
		c.resident, c.seconds = c.resident+4*s.nodes*s.k, 100*pairs*width*0.5e-9
	case f == algos.Blocks:
		c.resident, c.seconds = c.resident+4*s.nodes*s.k+64*s.k*s.k, 10*float64(s.nodes)*width*width*5e-9
	case s.Model == "amp":
		c.seconds += 50 * float64(s.arcs+100*s.nodes) * width * 3e-9
	case s.Sampler != "link":
		c.seconds = 10 * pairs * width * 10e-9
	}
	return c
}

// Of sizes a fit of m on g, whose options are resolved. Hopeful says whether the fit is worth trying: it may need less
// than the worst graph of its size.
func Of(m *algos.Model, o *algos.Options, g *index.Info, earlier *model.Earlier, budget int64, threads int) (e Estimate, hopeful bool) {
	s := &shape{Options: o, nodes: int64(g.Nodes), arcs: g.Arcs(), longest: int64(g.Longest), attributes: int64(g.Attributes), directed: g.Directed, warm: earlier != nil}
	if s.k = int64(o.K); earlier != nil {
		s.k = int64(earlier.Fit.Numbers)
	} else if s.k == 0 {
		s.k = g.Cliques
	}
	c := [...]func(*shape) cost{algos.Edges: edgeCost, algos.Triangles: triangleCost, algos.Blocks: blockCost}[m.Family](s)
	if o.Published {
		c = s.dense(m.Family)
	}
	const censusRow, perCommunity = 32, 56
	starting := multilevel.BytesPerNode*s.nodes + multilevel.Needs.PerThread(g.Longest)
	fitting := func(passing int64) int64 {
		return c.resident + engine.SummaryBytes*s.nodes + max(12*s.nodes, passing+engine.ScatterBytes(g.Nodes, c.entries, c.rowBytes))
	}
	storing := c.resident + perCommunity*s.k + 4*s.nodes + engine.ScatterBytes(g.Nodes, s.arcs, censusRow) + 128*s.longest
	least := max(starting, fitting(c.passing), storing) + smallBuffers

	lists, rows := 4*c.entries+4*s.nodes, int64(c.rowBytes)*s.nodes
	if g.Weighted {
		lists += 4 * s.arcs
	}
	e = Estimate{
		Memory:      max(memory.Minimum, least+memory.Reserve),
		Comfortable: max(memory.Minimum, memory.Reserve+least+(lists+max(64*s.arcs, rows+(censusRow+64)*s.nodes))*4/3),
		Disk:        48*s.nodes + rows/2, // the result and a checkpoint
		Seconds:     0.01 + (float64(s.arcs)*startSeconds+c.seconds)*(0.2+0.8/float64(threads)),
		K:           int(s.k),
		Fits:        least <= budget,
	}
	if e.Comfortable > budget+memory.Reserve {
		e.Disk += lists + 24*s.arcs
	}
	if rows > (budget-c.resident)/4*3 {
		e.Disk, e.Seconds = e.Disk+rows+int64(4+c.rowBytes/2)*c.entries, 2*e.Seconds
	}
	return e, max(starting, fitting(c.passing-c.doubtful), storing)+smallBuffers <= budget
}
