package sbm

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

// A candidate ranks a partition: first by the blocks that it lacks, and then by its length.
type candidate struct {
	Missing int
	Length  float64
}

var noCandidate = candidate{math.MaxInt32, 0}

func (c candidate) beats(other candidate) bool {
	return c.Missing < other.Missing || c.Missing == other.Missing && c.Length < other.Length
}

// position is where a search stands, for its checkpoints.
type position struct {
	One             float64 // the length of one block
	Restart, Level  int
	Shortest        float64 // of the levels so far
	Fails           int
	Round           int // 0 while the blocks are being doubled
	Best, BestOfAll candidate
}

// A search grows blocks by splitting, and then repeats split and merge and keeps what is shorter. It never starts
// from label propagation or modularity, which see only assortative structure.
type search struct {
	*fit
	position
	k               int
	best, bestOfAll []uint16
}

// search leaves counted labels for k blocks or, for 0, as many as give the shortest description.
func (f *fit) search(k int) (verdict, error) {
	n := int(f.Nodes)
	kept, err := engine.NewTable[uint16](f.engine, 2*n, "the labels of the blocks")
	if err != nil {
		return 0, err
	}
	defer engine.FreeTable(f.engine, kept)
	s := &search{fit: f, k: k, best: kept[:n], bestOfAll: kept[n:]}
	parts := []engine.Part{engine.Table(f.labels), engine.Table(kept)}
	if err := s.begin(parts); err != nil || k == 1 || f.stats.k == 0 {
		return structured, err
	}
	restarts, rounds := 1, 4
	if f.edges < 100_000 {
		restarts, rounds = 2, 8
	}
	for s.Restart < restarts {
		if err := s.advance(rounds); err != nil {
			return 0, err
		} else if f.passing {
			continue
		}
		if err := f.engine.Save("search", s.position, parts...); err != nil {
			return 0, err
		}
	}
	return s.conclude()
}

func (s *search) begin(parts []engine.Part) error {
	var saved *engine.Saved
	var err error
	if !s.passing {
		if saved, err = s.engine.Resume("search", &s.position); err != nil {
			return err
		}
	}
	if saved != nil {
		if err := saved.Load(parts...); err != nil {
			return err
		}
		return s.count(true)
	}
	if err := s.restart(); err != nil {
		return err
	}
	s.BestOfAll = noCandidate
	return nil
}

func (s *search) restart() error {
	s.engine.Stage = "splitting blocks"
	if err := s.oneBlock(); err != nil {
		return err
	}
	if err := s.count(true); err != nil || s.stats.k == 0 {
		return err
	}
	s.One = s.length()
	s.Level, s.Round, s.Shortest, s.Fails, s.Best = 0, 0, s.One, 0, noCandidate
	return nil
}

// advance takes the next step: a level of growth, a round of refinement, or a restart. Each leaves counted labels.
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
	if s.Restart++; s.Best.beats(s.BestOfAll) {
		s.BestOfAll = s.Best
		copy(s.bestOfAll, s.best)
	}
	return s.restart()
}

// wantsMore reports whether to double the blocks again: until there are k, or two levels in a row have not helped.
func (s *search) wantsMore() bool {
	if s.k == 0 {
		return s.Fails < 2 && 2*s.stats.k <= MostBlocks
	}
	return s.stats.k < s.k && 1<<s.Level < 4*s.k
}

func (s *search) double(kind splitKind) error {
	if err := s.split(kind); err != nil {
		return err
	}
	length, err := s.settle()
	if s.Level, s.Fails = s.Level+1, s.Fails+1; length < s.Shortest {
		s.Shortest, s.Fails = length, 0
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
	if c := (candidate{max(0, s.k-s.stats.k), length}); c.beats(s.Best) && s.stats.k <= MostBlocks {
		s.Best = c
		copy(s.best, s.labels)
		return nil
	}
	copy(s.labels, s.best)
	return s.count(true)
}

func (s *search) refine() error {
	second := (s.Round + 1) % 2
	s.Round++
	err := s.split([]splitKind{localSplit, profileSplit}[second])
	if err == nil {
		_, err = s.settle()
	}
	if err == nil {
		err = s.shrink(s.k)
	}
	if err != nil || s.k > 0 {
		return err
	}
	return s.shrink(max(1, s.stats.k*(2+second)/4)) // merging blocks that are fitted to noise pays only after EM
}

// conclude takes the best of all restarts. Near the threshold of detection, partitions that are fitted to noise are
// shorter than the truth, so there the length is no guide and walks take its place.
func (s *search) conclude() (verdict, error) {
	isFaint := s.k > 1 && s.BestOfAll.Length >= s.One
	if isFaint && s.Nodes >= 1000 && !s.passing {
		for s.wantsMore() {
			if err := s.double(walkSplit); err != nil {
				return 0, err
			}
		}
		return faint, s.shrink(s.k)
	}
	copy(s.labels, s.bestOfAll)
	switch err := s.count(true); {
	case err != nil:
		return 0, err
	case isFaint:
		return faint, nil
	case s.stats.k == 1:
		return oneBlock, nil
	}
	return structured, nil
}
