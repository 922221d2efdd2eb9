package sbm

// This file has the search for labels and for their number.

import (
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
}

var noMerit = merit{Missing: math.MaxInt32}

func (m merit) beats(other merit) bool {
	return m.Missing < other.Missing || m.Missing == other.Missing && m.Length < other.Length
}

// position is where a search stands, for its checkpoints.
type position struct {
	One             float64 // the length of one block
	Attempt         int
	Doublings       int
	Shortest        float64 // after any of those
	Fails           int     // the doublings since then
	Round           int     // 0 while the blocks are being doubled
	Best, BestOfAll merit   // of this attempt, and of all
}

// A search doubles the blocks by splitting, and then repeats split and merge and keeps what is shorter. It never starts
// from label propagation or modularity, which see only assortative structure.
type search struct {
	*fit
	position
	k               int
	best, bestOfAll labels
}

const (
	// A graph with fewer edges than smallGraph is searched in a second or two, and so gets more attempts and rounds.
	smallGraph = 100_000
	// leastForWalks is the fewest nodes on which a walk is tried. Its guarantee is for large graphs that are locally trees.
	leastForWalks = 1000
	// patience is the number of doublings in a row that may fail to shorten the description.
	patience = 2
)

// effort returns the number of attempts, and of rounds in each.
func (s *search) effort() (attempts, rounds int) {
	if s.Edges < smallGraph {
		return 2, 8
	}
	return 1, 4
}

// search leaves counted labels for k blocks or, for 0, as many as give the shortest description.
func (f *fit) search(k int) (_ verdict, err error) {
	s := &search{fit: f, k: k}
	for _, kept := range []*labels{&s.best, &s.bestOfAll} {
		*kept, err = f.newLabels()
		if err != nil {
			return 0, err
		}
		defer kept.Close()
	}
	if err := s.begin(); err != nil || k == 1 || f.stats.k == 0 {
		return structured, err
	}
	attempts, rounds := s.effort()
	for s.Attempt < attempts {
		err := s.advance(rounds)
		if err == nil && !f.auxiliary {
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
	if !s.auxiliary {
		saved, err = s.engine.Resume("search", &s.position)
		if err != nil {
			return err
		}
	}
	if saved == nil {
		s.BestOfAll = noMerit
		return s.restart()
	}
	if err := saved.Load(s.parts()...); err != nil {
		return err
	}
	return s.count()
}

// restart goes back to one block.
func (s *search) restart() error {
	s.engine.Stage = "splitting blocks"
	if err := s.oneBlock(); err != nil {
		return err
	}
	if err := s.count(); err != nil || s.stats.k == 0 {
		return err
	}
	one := s.length()
	s.position = position{One: one, Shortest: one, Best: noMerit, Attempt: s.Attempt, BestOfAll: s.BestOfAll}
	return nil
}

// advance takes the next step: a doubling, a round of refinement, or a restart. Each leaves counted labels.
func (s *search) advance(rounds int) error {
	switch {
	case s.Round == 0 && s.wantsMore():
		return s.double(localSplit)
	case s.Round == 0:
		s.Round++
		return s.shrink(s.k)
	case s.Round <= rounds:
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

// wantsMore reports whether to double the blocks again. Blocks can empty, so k of them may take two more doublings than
// log₂ k, or never come.
func (s *search) wantsMore() bool {
	if s.k == 0 {
		return s.Fails < patience && 2*s.stats.k <= MostBlocks
	}
	return s.stats.k < s.k && 1<<s.Doublings < 4*s.k
}

func (s *search) double(kind splitKind) error {
	if err := s.split(kind); err != nil {
		return err
	}
	length, err := s.settle()
	s.Doublings++
	s.Fails++
	if length < s.Shortest {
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
	found := merit{Missing: max(0, s.k-s.stats.k), Length: length}
	if found.beats(s.Best) && s.stats.k <= MostBlocks {
		s.Best = found
		s.best.Copy(s.labels)
		return nil
	}
	s.labels.Copy(s.best)
	return s.count()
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
	err := s.split(kind)
	if err == nil {
		_, err = s.settle()
	}
	if err == nil {
		err = s.shrink(s.k)
	}
	if err != nil || s.k > 0 {
		return err
	}
	return s.shrink(max(1, s.stats.k*quarters/4))
}

// conclude takes the best of all attempts. Near the threshold of detection, partitions that are fitted to noise are
// shorter than the truth, so there the length is no guide and walks take its place.
func (s *search) conclude() (verdict, error) {
	isFaint := s.k > 1 && s.BestOfAll.Length >= s.One
	if isFaint && s.Nodes >= leastForWalks && !s.auxiliary {
		for s.wantsMore() {
			if err := s.double(walkSplit); err != nil {
				return 0, err
			}
		}
		return faint, s.shrink(s.k)
	}
	s.labels.Copy(s.bestOfAll)
	if err := s.count(); err != nil {
		return 0, err
	}
	switch {
	case isFaint:
		return faint, nil
	case s.stats.k == 1:
		return oneBlock, nil
	}
	return structured, nil
}
