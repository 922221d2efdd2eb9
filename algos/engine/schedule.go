package engine

import "math/bits"

// Waves is the number of waves in a pass. With one wave, neighbours that move at once undo each other's moves.
// Beyond 16, fits get no better and the threads wait more often.
const Waves = 16

const (
	// mostInChunk leaves a wave of a middling graph enough chunks for many threads and ranks.
	mostInChunk = 256
	// leastChunks is what a wave of a small graph still has, so that a community is spread over several waves.
	leastChunks = 8
	// From usualChunk nodes on, a chunk is long enough to be worth a thread's while, and a wave gets usualChunks first.
	usualChunk, usualChunks = 32, 32
)

// A Schedule cuts the nodes into chunks of consecutive numbers, and puts chunk c in wave c mod 16.
// It depends on the number of nodes alone.
type Schedule struct {
	Nodes   uint32
	chunk   uint32
	inverse uint64 // ⌈2⁶³/chunk⌉, for dividing by multiplying
}

func newSchedule(nodes uint32) Schedule {
	chunk := max(1, min(usualChunk, nodes/(leastChunks*Waves)), min(mostInChunk, nodes/(usualChunks*Waves)))
	return Schedule{nodes, chunk, (1<<63-1)/uint64(chunk) + 1}
}

func (s *Schedule) chunkOf(node uint32) uint32 {
	c, _ := bits.Mul64(s.inverse, uint64(node)<<1)
	return uint32(c)
}

// Wave returns the wave of a node.
func (s *Schedule) Wave(node uint32) int { return int(s.chunkOf(node) % Waves) }

// position returns the index of a node among those of its wave.
func (s *Schedule) position(node uint32) uint32 {
	c := s.chunkOf(node)
	return c/Waves*s.chunk + node - c*s.chunk
}

// waveSize bounds the nodes in a wave.
func (s *Schedule) waveSize() int { return int(s.chunkOf(s.Nodes)/Waves+1) * int(s.chunk) }

// chunkEnd returns the first node after the chunk of node.
func (s *Schedule) chunkEnd(node uint32) uint32 {
	return uint32(min(uint64(s.chunkOf(node)+1)*uint64(s.chunk), uint64(s.Nodes)))
}

// stretch returns the number of consecutive nodes that have one chunk in each wave.
func (s *Schedule) stretch() uint32 { return Waves * s.chunk }

// batch returns the number of consecutive nodes that one rank owns. In a large graph they are a block of stored pages.
func (s *Schedule) batch() uint32 { return s.chunk << s.batchBits() }

// batchBits is log₂ of the chunks in a batch: 2 once chunks have their full size, and otherwise 0.
func (s *Schedule) batchBits() uint32 { return s.chunk / mostInChunk * 2 }

// owner returns the rank that reads and updates node. Ranks take turns within a stretch, and within a wave.
func (e *Engine) owner(s *Schedule, node uint32) int {
	c := s.chunkOf(node)
	return int(c/Waves+(c%Waves)>>s.batchBits()) % e.size
}

func (e *Engine) owns(s *Schedule, node uint32) bool {
	return e.size == 1 || e.owner(s, node) == e.rank
}
