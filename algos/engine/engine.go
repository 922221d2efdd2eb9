// Package engine runs passes over a graph for the models and the multilevel optimiser, which know no disks, threads,
// ranks or budget.
//
// A pass is 16 waves. A wave is a fixed set of nodes, which read the state as it stood when the wave began. What they
// return takes effect when the wave ends. Threads, ranks and the memory budget only divide a wave's work and decide
// where bytes lie, so none of them can change a result.
//
// State is of three kinds: [Rows] with a model's unknowns for each node, an [Array] with a few bytes for each node or
// group, and tables of parameters. A [RowPass] updates rows, [Map] fills an array, [Tally] adds up statistics,
// an [Exchange] carries messages, and [Engine.Contract] makes a coarser graph.
package engine

import (
	"time"

	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

// An Engine belongs to one fit on one rank. Its methods are called from one goroutine.
type Engine struct {
	// Stage names what the passes are for, in reports of progress.
	Stage string

	space         *work.Space
	seed          uint64
	draws         uint64
	ranks         Ranks
	rank, size    int
	outboxes      []*spill.Buffer // by thread
	buffers       []*buffers      // by thread
	messages      [][]byte        // by rank
	block         []uint32        // the last that has arrived
	pieces        []piece
	checkpoint    checkpoint
	reported      time.Time
	reportedStage string
}

// New returns an engine. Ranks is nil for a lone process.
func New(s *work.Space, seed uint64, ranks Ranks) *Engine {
	if ranks == nil {
		ranks = alone{}
	}
	e := &Engine{space: s, seed: seed, ranks: ranks}
	e.rank, e.size = ranks.Place()
	return e
}

// Seed returns the fit's seed.
func (e *Engine) Seed() uint64 { return e.seed }

// Key returns a fresh key for random draws: a hash of the seed and the count of earlier calls.
func (e *Engine) Key() uint64 {
	e.draws++
	return keyed.With(keyed.Mix(e.seed), e.draws)
}

// Err returns the reason why the fit should stop, if there is one. Any thread may call it.
func (e *Engine) Err() error { return e.space.Err() }

// reportEvery is about as fast as anyone could read.
const reportEvery = 20 * time.Millisecond

// Report says how far the Stage has come, and returns Err.
func (e *Engine) Report(unit string, done, total int64) error {
	if e.Stage == e.reportedStage && time.Since(e.reported) < reportEvery {
		return e.Err()
	}
	e.reported = time.Now()
	e.reportedStage = e.Stage
	return e.space.Report(e.Stage, unit, done, total)
}
