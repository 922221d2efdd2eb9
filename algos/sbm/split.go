package sbm

// This file has the spectral splitting of blocks.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/keyed"
)

// A splitKind is a way to find one number for each node, by whose sign every block is halved.
type splitKind int

const (
	// localSplit is a power iteration that is clamped, and scaled block by block. It finds assortative and
	// disassortative halves alike.
	localSplit splitKind = iota
	// profileSplit projects each node's links to the blocks at random. It finds halves such as core and periphery.
	profileSplit
	// walkSplit is the non-backtracking power iteration of Krzakala and others (2013). It finds structure down to the
	// threshold of detection, and is worse than localSplit on real graphs.
	walkSplit
)

// splitSteps need only give EM a lead. Near the threshold the leading eigenvalue hardly stands out, so a walk is long.
var splitSteps = [...]int{localSplit: 16, profileSplit: 1, walkSplit: 128}

// A splitter holds the last two steps of the iteration.
type splitter struct {
	*fit
	kind      splitKind
	x         engine.Array[float32] // apart from the rest, since neighbours read it
	trails    engine.Array[trail]
	agreement []float64 // Σ x·before, by block
}

// A trail is what a node keeps beside its x.
type trail struct {
	value  float32 // the x before; from multiply until centre, the product that will be the next x
	degree float32 // on the side that was multiplied
}

// split halves every block, and counts the result.
func (f *fit) split(kind splitKind) error {
	if err := f.halve(kind); err != nil {
		return err
	}
	return f.count()
}

func (f *fit) halve(kind splitKind) (err error) {
	const what = "splitting the blocks"
	s := &splitter{fit: f, kind: kind, agreement: make([]float64, f.stats.k)}
	s.x, err = engine.NewArray[float32](f.engine, int(f.Nodes), what)
	if err != nil {
		return err
	}
	defer s.x.Close()
	s.trails, err = engine.NewArray[trail](f.engine, int(f.Nodes), what)
	if err != nil {
		return err
	}
	defer s.trails.Close()
	key := f.engine.Key()
	s.randomise(key)
	for step := range splitSteps[kind] {
		if err := s.multiply((int(key%2) + step) % f.sides); err != nil {
			return err
		}
		squares := s.centre()
		if kind == walkSplit {
			s.scaleAll(squares)
		} else {
			s.scaleBlocks(squares)
		}
	}
	s.cut(^key)
	return nil
}

// randomise draws x from ±½, for each node or for each block.
func (s *splitter) randomise(key uint64) {
	s.x.Update(func(node uint32, _ float32) float32 {
		of := uint64(node)
		if s.kind == profileSplit {
			of = uint64(s.labels.At(node))
		}
		return float32(keyed.Unit(keyed.With(key, of)) - 0.5)
	})
}

// multiply sets each trail to y_i = Σ_j A_ij x_j, less (d_i − 1) x_i^before in a walk.
func (s *splitter) multiply(side int) error {
	return engine.Map(s.engine, s.Graph, s.trails, engine.Needs{}, func() func(*engine.Span, []trail) {
		var l engine.List
		return func(span *engine.Span, trails []trail) {
			x := s.x
			for i := range trails {
				span.At(i, &l)
				to, weights := s.Side(&l, side)
				y := trail{degree: degreeOf(to, weights)}
				if len(weights) == 0 {
					for _, j := range to {
						y.value += x.At(j)
					}
				}
				for at, w := range weights {
					y.value += w * x.At(to[at])
				}
				switch {
				case s.kind == walkSplit:
					y.value -= (y.degree - 1) * trails[i].value
				case s.kind == profileSplit && s.law != degreeCorrected:
					y.degree = 1
				}
				trails[i] = y
			}
		}
	})
}

// blockMeans returns Σy/Σd for each block.
func (s *splitter) blockMeans() []float64 {
	means, degrees := make([]float64, s.stats.k), make([]float64, s.stats.k)
	for node, label := range s.labels.All() {
		if label != none {
			y := s.trails.At(node)
			means[label] += float64(y.value)
			degrees[label] += float64(y.degree)
		}
	}
	for block := range means {
		means[block] /= max(degrees[block], 1)
	}
	return means
}

// centre makes the products the new x, without what the partition already explains: x_i = y_i − d_i Σy/Σd over the block.
// A local split divides by d_i + mean d, so that hubs do not take over (Qin and Rohe 2013). It returns Σx² by block.
func (s *splitter) centre() (squares []float64) {
	means := s.blockMeans()
	meanDegree := float32(sum(s.stats.links) / sum(s.stats.sizes))
	squares = make([]float64, s.stats.k)
	for node, label := range s.labels.All() {
		y := s.trails.At(node)
		x := y.value
		if label != none {
			x -= y.degree * float32(means[label])
			if s.kind == localSplit {
				x /= y.degree + meanDegree
			}
			squares[label] += float64(x) * float64(x)
		}
		s.trails.Set(node, trail{value: s.x.At(node)})
		s.x.Set(node, x)
	}
	return squares
}

// unitScale returns the factor that gives some numbers a root mean square of 1. It is finite even if all are 0.
func unitScale(squares, count float64) float64 { return 1 / math.Sqrt(squares/count+1e-30) }

// scaleAll gives all nodes one scale and no clamp, which the recurrence of a walk needs.
func (s *splitter) scaleAll(squares []float64) {
	scale := float32(unitScale(sum(squares), sum(s.stats.sizes)))
	for node, x := range s.x.All() {
		s.x.Set(node, x*scale)
		s.trails.Set(node, trail{value: s.trails.At(node).value * scale})
	}
}

// clamp bounds x, in root mean squares. Without it the iteration would settle on a few nodes, and not halve the block.
const clamp = 2

// scaleBlocks scales each block by itself, clamps, and sets the agreement.
func (s *splitter) scaleBlocks(squares []float64) {
	scales := make([]float32, len(squares))
	for block, size := range s.stats.sizes {
		scales[block] = float32(unitScale(squares[block], size))
	}
	clear(s.agreement)
	for node, label := range s.labels.All() {
		if label == none {
			continue
		}
		x := s.x.At(node) * scales[label]
		switch {
		case x > clamp:
			x = clamp
		case x < -clamp:
			x = -clamp
		}
		s.x.Set(node, x)
		s.agreement[label] += float64(x * s.trails.At(node).value)
	}
}

// cut halves the blocks by the sign of x. A coin settles a zero.
func (s *splitter) cut(key uint64) {
	s.relabel(func(node uint32, label uint16) uint16 {
		x := s.x.At(node)
		if s.kind == localSplit { // x flips in each step if the halves link across, and keeps its sign if they link within
			x += float32(math.Copysign(1, s.agreement[label])) * s.trails.At(node).value
		}
		if x > 0 || x == 0 && keyed.With(key, uint64(node))&1 == 0 {
			return 2*label + 1
		}
		return 2 * label
	})
}
