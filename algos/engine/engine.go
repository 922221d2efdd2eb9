// Package engine runs passes over a graph for the models, which know no disks, threads or ranks.
//
// A pass is 16 waves. A wave is a fixed set of blocks of consecutive nodes, and its nodes read the state as it stood
// when the wave began. What they return is committed in node order when the wave ends. Threads, ranks and the memory
// budget only divide a wave's work and decide where bytes lie, so none of them can change a result.
package engine

import (
	"math/bits"
	"time"

	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

// Waves is the number of waves in a pass.
const Waves = 16

// An Engine belongs to one fit on one rank. Its methods are called from one goroutine.
type Engine struct {
	Space *work.Space
	// Stage names what the passes are for, in reports of progress.
	Stage string

	seed          uint64
	draws         uint64
	ranks         Ranks
	rank, size    int
	outboxes      []*spill.Buffer // by thread
	inboxes       []*spill.Buffer // by rank
	buffers       []*buffers      // by thread
	message       []byte
	checkpoint    checkpoint
	reported      time.Time
	reportedStage string
}

// New returns an engine. Ranks is nil for a lone process.
func New(s *work.Space, seed uint64, ranks Ranks) *Engine {
	if ranks == nil {
		ranks = alone{}
	}
	e := &Engine{Space: s, seed: seed, ranks: ranks}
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

// report passes on progress, though no faster than anyone could read it, and returns why to stop, if there is a reason.
func (e *Engine) report(done, total int64) error {
	if e.Stage == e.reportedStage && time.Since(e.reported) < 20*time.Millisecond {
		return e.Space.Err()
	}
	e.reported, e.reportedStage = time.Now(), e.Stage
	return e.Space.Report(e.Stage, "links", done, total)
}

// A Schedule assigns nodes to blocks and blocks to waves. It depends on the number of nodes alone.
type Schedule struct {
	Nodes   uint32
	block   uint32
	inverse uint64 // ⌈2⁶³/block⌉, for dividing by multiplying
}

// newSchedule returns the schedule with blocks of max(1, min(1024, N/128)) nodes, block b in wave b mod 16.
func newSchedule(nodes uint32) Schedule {
	block := max(1, min(1024, nodes/(8*Waves)))
	return Schedule{nodes, block, (1<<63-1)/uint64(block) + 1}
}

func (s *Schedule) blockOf(node uint32) uint32 {
	b, _ := bits.Mul64(s.inverse, uint64(node)<<1)
	return uint32(b)
}

// Wave returns the wave of a node.
func (s *Schedule) Wave(node uint32) int { return int(s.blockOf(node) % Waves) }

// seat returns the position of a node among those of its wave.
func (s *Schedule) seat(node uint32) uint32 {
	b := s.blockOf(node)
	return b/Waves*s.block + node - b*s.block
}

// waveSeats bounds the nodes in a wave.
func (s *Schedule) waveSeats() int { return int(s.blockOf(s.Nodes)/Waves+1) * int(s.block) }

// blockEnd returns the first node after the block of node.
func (s *Schedule) blockEnd(node uint32) uint32 {
	return uint32(min(uint64(s.blockOf(node)+1)*uint64(s.block), uint64(s.Nodes)))
}

// owns reports whether this rank reads and updates node.
func (e *Engine) owns(s *Schedule, node uint32) bool {
	return e.size == 1 || int(s.blockOf(node)/Waves)%e.size == e.rank
}
