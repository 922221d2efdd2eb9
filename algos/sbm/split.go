package sbm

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
	// walkSplit is the non-backtracking power iteration of Krzakala and others (2013), for faint structure.
	walkSplit
)

var splitSteps = [...]int{localSplit: 16, profileSplit: 1, walkSplit: 128}

// A splitter holds the last two steps of the iteration.
type splitter struct {
	*fit
	kind            splitKind
	x, before, size []float32
	agreement       []float64 // Σ x·before, by block
}

// split halves every block, and counts the result.
func (f *fit) split(kind splitKind) error {
	n := int(f.Nodes)
	all, err := engine.NewTable[float32](f.engine, 3*n, "splitting the blocks")
	if err != nil {
		return err
	}
	s := &splitter{fit: f, kind: kind, x: all[:n], before: all[n : 2*n], size: all[2*n:], agreement: make([]float64, f.stats.k)}
	key := f.engine.Key()
	for node, label := range f.labels {
		of := uint64(node)
		if kind == profileSplit {
			of = uint64(label)
		}
		s.x[node] = float32(keyed.Unit(keyed.With(key, of)) - 0.5)
	}
	for step := 0; err == nil && step < splitSteps[kind]; step++ {
		if err = s.multiply((int(key%2) + step) % f.sides); err == nil {
			s.normalise()
		}
	}
	f.relabel(func(node int, label uint16) uint16 {
		v := s.x[node]
		if kind == localSplit { // the sign says whether the block's halves link within or across
			v += float32(math.Copysign(1, s.agreement[label])) * s.before[node]
		}
		if v > 0 || v == 0 && keyed.With(^key, uint64(node))&1 == 0 {
			return 2*label + 1
		}
		return 2 * label
	})
	if engine.FreeTable(f.engine, all); err != nil {
		return err
	}
	return f.count(true)
}

// multiply makes y_i = Σ_j A_ij x_j the new x, less (d_i − 1) x_i^before in a walk, and notes each node's size.
func (s *splitter) multiply(side int) error {
	x, y := s.x, s.before
	s.x, s.before = y, x
	products, err := engine.Measure(s.engine, s.Graph, "splitting the blocks", func(node uint32, l *engine.List) [2]float32 {
		to, weights := s.side(l, side)
		product, size := float32(0), degreeOf(to, weights)
		if len(weights) == 0 {
			for _, j := range to {
				product += x[j]
			}
		}
		for at, w := range weights {
			product += w * x[to[at]]
		}
		if s.kind == walkSplit {
			product -= (size - 1) * y[node]
		} else if s.kind == profileSplit && s.link != degreeCorrected {
			size = 1
		}
		return [2]float32{product, size}
	})
	defer products.Close()
	for node, v := range products.All() {
		y[node], s.size[node] = v[0], v[1]
	}
	return err
}

// normalise removes what the partition already explains, x_i −= d_i Σx/Σd over the block, and rescales.
func (s *splitter) normalise() {
	k, meanDegree := s.stats.k, float32(sum(s.stats.links)/sum(s.stats.sizes))
	totals, masses, squares := make([]float64, k), make([]float64, k), make([]float64, k)
	for node, label := range s.labels {
		if label != none {
			totals[label], masses[label] = totals[label]+float64(s.x[node]), masses[label]+float64(s.size[node])
		}
	}
	for block := range totals {
		totals[block] /= max(masses[block], 1)
	}
	for node, label := range s.labels {
		if label != none {
			v := s.x[node] - s.size[node]*float32(totals[label])
			if s.kind == localSplit {
				v /= s.size[node] + meanDegree
			}
			s.x[node], squares[label] = v, squares[label]+float64(v)*float64(v)
		}
	}
	overall := float32(1 / math.Sqrt(sum(squares)/sum(s.stats.sizes)+1e-30))
	for block := range squares {
		squares[block] = 1 / math.Sqrt(squares[block]/s.stats.sizes[block]+1e-30)
	}
	clear(s.agreement)
	for node, label := range s.labels {
		if s.kind == walkSplit { // a walk needs one scale for all nodes, and no clamp
			s.x[node], s.before[node] = s.x[node]*overall, s.before[node]*overall
		} else if label != none {
			v := s.x[node] * float32(squares[label])
			if v > 2 {
				v = 2
			} else if v < -2 {
				v = -2
			}
			s.x[node], s.agreement[label] = v, s.agreement[label]+float64(v*s.before[node])
		}
	}
}
