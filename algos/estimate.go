package algos

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/mmsb"
	"github.com/kithdb/kithdb/internal/work"
)

// An Estimate says what a fit will take.
type Estimate struct {
	Memory      int64   `json:"memory_bytes"`    // the least limit under which it runs
	Comfortable int64   `json:"in_memory_bytes"` // the limit from which nothing need go to disk
	Disk        int64   `json:"disk_bytes"`      // scratch, checkpoint and result, under the present limit
	Seconds     float64 `json:"seconds"`         // a rough guide, good to a factor of about three
	K           int     `json:"k"`               // the number of communities that the figures assume
	Fits        bool    `json:"fits_budget"`
}

// A shape is what is known of a fit before it starts.
type shape struct {
	*Options
	nodes, arcs, longest, k int64
	attributes              int64
}

// A cost is one family's part of an estimate.
type cost struct {
	resident int64 // bytes that must be in memory while the model runs, and while its result is stored
	passing  int64 // more bytes during its passes
	rowBytes int   // of rows that may go to disk
	entries  int64 // in its lists
	seconds  float64
}

const (
	startBytesPerNode = 20
	startSeconds      = 50e-9 // for each arc, on one thread
	smallBuffers      = 4 << 20
)

func edgeCost(s *shape) cost {
	return cost{
		resident: s.k * int64(mmsb.BytesPerCommunity),
		passing:  engine.Needs{BytesPerEntry: mmsb.BytesPerEntry + 2*mmsb.RowBytes + 8}.PerThread(int(s.longest)),
		rowBytes: mmsb.RowBytes, entries: s.arcs, seconds: float64(s.arcs) * 120e-9,
	}
}

// Estimate sizes the job, whose options are resolved.
func (j *Job) Estimate(m *Model, budget int64, threads int) Estimate {
	g, o := &j.Graph.Info, &j.Options
	s := &shape{Options: o, nodes: int64(g.Nodes), arcs: g.Arcs(), longest: int64(g.Longest), attributes: int64(g.Attributes)}
	if s.k = int64(o.K); j.Earlier != nil {
		s.k = int64(j.Earlier.Fit.Numbers)
	} else if s.k == 0 {
		s.k = g.Cliques
	}
	c := m.family.cost(s)
	const censusRow, perCommunity = 32, 56
	starting := startBytesPerNode*s.nodes + engine.Needs{BytesPerEntry: 48}.PerThread(g.Longest)
	fitting := c.resident + max(12*s.nodes, c.passing+engine.HaloBytes(g.Nodes, c.entries, c.rowBytes))
	storing := c.resident + perCommunity*s.k + 4*s.nodes + engine.HaloBytes(g.Nodes, s.arcs, censusRow) + 128*s.longest
	least := max(starting, fitting, storing) + smallBuffers

	lists, rows := 4*c.entries+4*s.nodes, int64(c.rowBytes)*s.nodes
	if g.Weighted {
		lists += 4 * s.arcs
	}
	e := Estimate{
		Memory:      max(work.Minimum, least+work.Reserve),
		Comfortable: work.Reserve + least + (lists+max(64*s.arcs, rows+(censusRow+64)*s.nodes))*4/3,
		Disk:        48*s.nodes + rows/2, // the result and a checkpoint
		Seconds:     0.01 + (float64(s.arcs)*startSeconds+c.seconds)*(0.2+0.8/float64(threads)),
		K:           int(s.k),
		Fits:        least <= budget,
	}
	if e.Comfortable > budget+work.Reserve {
		e.Disk += lists + 24*s.arcs
	}
	if rows > (budget-c.resident)/4*3 {
		e.Disk, e.Seconds = e.Disk+rows+int64(4+c.rowBytes/2)*c.entries, 2*e.Seconds
	}
	return e
}
