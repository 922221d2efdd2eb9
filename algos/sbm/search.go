package sbm

// This file has the search for labels and for their number.

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/option"
)

// A verdict is what the description length says of a search's result.
type verdict int

const (
	structured verdict = iota
	oneBlock           // it is the shortest description, and no K was given
	faint              // the K that was given is no shorter than one block
)

func (v verdict) tell(p *model.Problem) {
	switch v {
	case oneBlock:
		p.Notef("one block is the shortest description of this graph; give %v to split it all the same", option.K)
	case faint:
		p.Notef("the structure is faint: one block describes this graph as briefly as %d do", p.K)
	}
}

// A merit orders partitions: first by the blocks that they lack, and then by their length.
type merit struct {
	Missing int
	Length  float64
	K       int
}

var noMerit = merit{Missing: math.MaxInt32}

func (m merit) beats(other merit) bool {
	return m.Missing < other.Missing || m.Missing == other.Missing && m.Length < other.Length
}

// position is where a search stands, for its checkpoints.
type position struct {
	K               int     // the blocks of the present labels
	One             float64 // the length of one block
	Attempt         int     // 0 is the one that starts from communities
	Doublings       int
	Shortest        float64 // after any of those
	Fails           int     // the doublings since then
	Stride          float64 // the most that one of them has gained
	Round           int     // 0 while the blocks are being doubled
	Idle            int     // the rounds since the last that gained much
	Best, BestOfAll merit   // of this attempt, and of all
}

// A search makes a few attempts and keeps the best. The first starts from communities. The others start from one block
// and double the blocks by splitting, which also sees structure that is not assortative. Each then repeats split and
// merge, and keeps what is shorter.
type search struct {
	*fit
	position
	k               int
	best, bestOfAll labels
}

const (
	// leastForWalks is the fewest nodes on which a walk is tried. Its guarantee is for large graphs that are locally trees.
	leastForWalks = 1000
	// patience is the number of doublings in a row that may fail to shorten the description.
	patience = 2
	// reach is the share of the best attempt's saving that rounds may make up.
	reach = 0.1
)

// search leaves counted labels for k blocks or, for 0, as many as give the shortest description.
func (f *fit) search(k int) (verdict, error) {
	s := &search{fit: f, k: k}
	defer s.best.Close()
	defer s.bestOfAll.Close()
	if err := s.begin(); err != nil || k == 1 || f.stats.k == 0 {
		return structured, err
	}
	for s.Attempt <= f.effort.attempts {
		err := s.advance()
		if err == nil && !f.isAuxiliary() {
			s.K = f.stats.k
			err = f.engine.Save("search", s.position, s.parts()...)
		}
		if err != nil {
			return 0, err
		}
	}
	return s.conclude()
}

func (s *search) parts() []engine.Part { return []engine.Part{s.labels, s.best, s.bestOfAll} }

// begin takes up a checkpoint, or starts the first attempt.
func (s *search) begin() (err error) {
	var saved *engine.Saved
	s.BestOfAll = noMerit
	if s.isAuxiliary() || s.k == 1 {
		s.Attempt = 1
		err = s.restart()
	} else {
		saved, err = s.resume()
		if saved == nil && err == nil {
			err = s.seed()
		}
	}
	if err == nil {
		s.best, err = s.newLabels()
	}
	if err == nil {
		s.bestOfAll, err = s.newLabels()
	}
	if err != nil || saved == nil {
		return err
	}
	if err := saved.Load(s.parts()...); err != nil {
		return err
	}
	return s.count(s.K)
}

// resume takes the position of a checkpoint, if there is one. It is read into a new one, since gob leaves out zeros.
func (s *search) resume() (*engine.Saved, error) {
	var at position
	saved, err := s.engine.Resume("search", &at)
	if saved != nil {
		s.position = at
	}
	return saved, err
}

// restart goes back to one block.
func (s *search) restart() error {
	s.engine.Stage = "splitting blocks"
	if err := s.oneBlock(); err != nil {
		return err
	}
	if err := s.count(1); err != nil || s.stats.k == 0 {
		return err
	}
	one := s.length()
	s.position = position{One: one, Shortest: one, Best: noMerit, Attempt: s.Attempt, BestOfAll: s.BestOfAll}
	return nil
}

// advance takes the next step: a doubling, a round of refinement, or a restart. Each leaves counted labels.
func (s *search) advance() error {
	switch {
	case s.isOutrun() || s.isRepeat(): // the attempt ends early
	case s.Round == 0 && s.wantsMore():
		return s.double(localSplit)
	case s.Round == 0:
		s.Round++
		return s.shrink(s.k)
	case s.Round <= s.effort.rounds && s.Idle < s.effort.idle:
		s.engine.Stage = fmt.Sprintf("search round %d", s.Round)
		return s.refine()
	}
	s.Attempt++
	if s.Best.beats(s.BestOfAll) {
		s.BestOfAll = s.Best
		s.bestOfAll.Copy(s.best)
	}
	return s.restart()
}

// isOutrun reports whether this attempt has no hope of beating an earlier one, even if every doubling to come gained as
// much as the best so far.
func (s *search) isOutrun() bool {
	saving := s.One - s.BestOfAll.Length
	if s.BestOfAll.Missing > 0 || saving <= 0 || s.Round == 0 && s.Doublings < patience {
		return false
	}
	hope := s.Best.Length
	if s.Round == 0 {
		doublings := math.Log2(float64(cmp.Or(s.k, s.mostBlocks())) / float64(s.stats.k))
		hope = s.Shortest - s.Stride*max(0, doublings)
	}
	return hope > s.BestOfAll.Length+reach*saving
}

// isRepeat reports whether this attempt has come to the result of an earlier one, which rounds have failed to improve.
func (s *search) isRepeat() bool {
	const rounding = 1e-12 // the same blocks in another order have a length that differs in its last bits
	return !s.effort.fullRounds && s.Round > 0 && s.Best.K == s.BestOfAll.K &&
		math.Abs(s.Best.Length-s.BestOfAll.Length) <= rounding*math.Abs(s.One)
}

// mostBlocks returns the most blocks that the search holds at a time.
func (s *search) mostBlocks() int { return mostHeld(s.k, s.Edges) }

// mostHeld returns twice the blocks that are wanted. For 0 that is √M, which is about the most that the description
// length resolves among M links.
func mostHeld(k int, edges int64) int {
	if k == 0 {
		return min(2*int(math.Sqrt(float64(edges))+1), MostBlocks)
	}
	return 2 * k
}

// wantsMore reports whether to double the blocks again. Blocks can empty, so k of them may take two more doublings than
// log₂ k, or never come.
func (s *search) wantsMore() bool {
	if s.k == 0 {
		return s.Fails < patience && s.stats.k < s.mostBlocks() && 1<<s.Doublings < 4*MostBlocks
	}
	return s.stats.k < s.k && 1<<s.Doublings < 4*s.k
}

func (s *search) double(kind splitKind) error {
	if err := s.split(kind, s.mostBlocks()); err != nil {
		return err
	}
	length, err := s.settle()
	s.Doublings++
	s.Fails++
	if length < s.Shortest {
		s.Stride = max(s.Stride, s.Shortest-length)
		s.Shortest = length
		s.Fails = 0
	}
	return err
}

// shrink merges and settles, keeps the result if it is the best so far, and goes back to the best.
func (s *search) shrink(target int) error {
	if err := s.merge(target); err != nil {
		return err
	}
	length, err := s.settle()
	if err != nil {
		return err
	}
	found := merit{Missing: max(0, s.k-s.stats.k), Length: length, K: s.stats.k}
	if found.beats(s.Best) {
		s.Best = found
		s.best.Copy(s.labels)
		return nil
	}
	s.labels.Copy(s.best)
	return s.count(s.Best.K)
}

// refine makes one round: split, settle and shrink. Without a k it also tries a half or three quarters of the blocks,
// since merging blocks that are fitted to noise pays only after EM. Odd and even rounds take turns at both choices.
func (s *search) refine() error {
	kind := localSplit
	quarters := 2
	if s.Round%2 == 0 {
		kind = profileSplit
		quarters = 3
	}
	s.Round++
	before := s.Best
	err := s.split(kind, s.mostBlocks())
	if err == nil {
		_, err = s.settle()
	}
	if err == nil {
		err = s.shrink(s.k)
	}
	if err == nil && s.k == 0 && s.stats.k > 1 {
		err = s.shrink(max(1, s.stats.k*quarters/4))
	}
	s.Idle++
	if before.Missing > 0 || before.Length-s.Best.Length > s.effort.gain*math.Abs(s.One-s.Best.Length) {
		s.Idle = 0
	}
	return err
}

// conclude takes the best of all attempts, or turns to walks if none is shorter than one block.
func (s *search) conclude() (v verdict, err error) {
	length := s.BestOfAll.Length
	if length >= s.One && s.Nodes >= leastForWalks && !s.isAuxiliary() {
		err = s.walk()
		length = s.Best.Length
	} else {
		s.labels.Copy(s.bestOfAll)
		err = s.count(s.BestOfAll.K)
	}
	switch {
	case err != nil:
		return 0, err
	case s.k > 1 && length >= s.One:
		return faint, nil
	case s.stats.k == 1:
		return oneBlock, nil
	}
	return structured, nil
}

// walk doubles one block by walks. Near the threshold of detection, partitions that are fitted to noise are shorter than
// the truth, so a k is reached whatever the length says.
func (s *search) walk() error {
	for s.wantsMore() && (s.k > 0 || s.Fails == 0) {
		if err := s.double(walkSplit); err != nil {
			return err
		}
	}
	return s.shrink(s.k)
}
