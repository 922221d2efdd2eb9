package sbm

// This file has the spectral splitting of blocks.

import (
	"cmp"
	"math"
	"slices"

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

// A half is the upper half of a float32 (bfloat16). Its rounding is far less than the noise of an iteration.
type half uint16

func halfOf(x float32) half   { return half((math.Float32bits(x) + 1<<15) >> 16) }
func (h half) value() float32 { return math.Float32frombits(uint32(h) << 16) }

// A trail is a node's x in the last two steps, by their parity. A step reads one and writes the other.
type trail [2]half

// The sums of a step, for each block.
const (
	sumRaw       = iota // Σ x², before the clamp
	sumSquares          // Σ x²
	sumMoment           // Σ d x
	sumAgreement        // Σ x · the x before
	blockSums
)

// A course is what the steps so far say of one block.
type course struct {
	expected     float32 // y/d, if the partition explained all of it
	scale        float32 // brings the root mean square of the next x near 1
	lastScale    float32
	input        float64 // the root mean square of the neighbours' x
	mean, before float64 // Σ d x/Σ d, in the last two steps
	agreement    float64
}

// A splitter is the kernel of the iteration. Step 0 draws x. Each further one is a pass that multiplies it by the links
// less those that the block matrix expects, so it finds what the partition does not yet explain.
type splitter struct {
	*fit
	kind       splitKind
	key        uint64
	step       int
	volumes    [2][]float64 // by side and block
	meanDegree float32
	courses    []course
}

// split halves the largest blocks for as long as there are fewer than most, and counts the result.
func (f *fit) split(kind splitKind, most int) error {
	k := f.stats.k
	if k >= most {
		return nil
	}
	s := &splitter{fit: f, kind: kind, key: f.engine.Key(), courses: make([]course, k)}
	s.volumes[0], s.volumes[1] = f.stats.margins()
	s.meanDegree = float32(max(sum(s.volumes[0]), leastArcs) / sum(f.stats.sizes))
	if err := s.halve(s.secondHalves(most)); err != nil {
		return err
	}
	return f.count(min(2*k, most))
}

// secondHalves returns the number that each block's second half gets. That is its own if the block stays whole.
func (s *splitter) secondHalves(most int) []uint16 {
	k := s.stats.k
	numbers := make([]uint16, k)
	for block := range numbers {
		numbers[block] = uint16(block)
	}
	bySize := slices.Clone(numbers)
	slices.SortStableFunc(bySize, func(a, b uint16) int { return cmp.Compare(s.stats.sizes[b], s.stats.sizes[a]) })
	for i, block := range bySize[:min(k, most-k)] {
		numbers[block] = uint16(k + i)
	}
	return numbers
}

func (s *splitter) halve(secondHalves []uint16) error {
	trails, err := engine.NewRows[trail](s.engine, s.Nodes, nil)
	if err != nil {
		return err
	}
	defer trails.Close()
	pass, err := engine.NewRowPass(trails, s.Graph, s)
	if err != nil {
		return err
	}
	defer pass.Close()
	for step := range splitSteps[s.kind] + 1 {
		s.step = step
		sums, err := pass.Run()
		if err != nil {
			return err
		}
		s.steer(sums)
	}
	return trails.Each(func(node uint32, t *trail) error {
		if label := s.labels.At(node); label != none && s.isSecond(node, t, &s.courses[label]) {
			s.labels.Set(node, secondHalves[label])
		}
		return nil
	})
}

// side returns the lists that a step reads. With directions, the steps take turns.
func (s *splitter) side(step int) int { return (int(s.key%2) + step) % s.sides }

// Needs implements engine.Kernel.
func (s *splitter) Needs() engine.Needs { return engine.Needs{Cells: blockSums * s.stats.k} }

// Worker implements engine.Kernel.
func (s *splitter) Worker(int) engine.Update[trail] { return s.update }

// clamp bounds x, in root mean squares. Without it the iteration would settle on a few nodes, and not halve the block.
const clamp = 2

func (s *splitter) update(n *engine.Node[trail], next *trail, sums engine.Sums) bool {
	label := s.labels.At(n.Number)
	if label == none {
		return false
	}
	now := s.step & 1
	side := s.side(s.step)
	to, weights := s.Side(&n.List, side)
	degree := degreeOf(to, weights)
	var x float32
	switch {
	case s.step > 0:
		first := side * (len(n.To) - len(to)) // the in-list follows the out-list
		x = s.advance(product(n, now^1, first, to, weights), degree, next[now].value(), &s.courses[label])
	case s.kind == profileSplit:
		x = float32(keyed.Unit(keyed.With(s.key, uint64(label))) - 0.5)
	default:
		x = float32(keyed.Unit(n.Key) - 0.5)
	}
	sums = sums[blockSums*int(label):][:blockSums]
	sums.Add(sumRaw, float64(x*x))
	if s.kind == localSplit && x*x > clamp*clamp {
		x = float32(math.Copysign(clamp, float64(x)))
	}
	next[now] = halfOf(x)
	x = next[now].value()
	sums.Add(sumSquares, float64(x*x))
	sums.Add(sumMoment, float64(x*degree))
	sums.Add(sumAgreement, float64(x*next[now^1].value()))
	return true
}

// product returns y_i = Σ_j A_ij x_j, over a side that begins at entry first.
func product(n *engine.Node[trail], parity, first int, to []uint32, weights []float32) (y float32) {
	if trails := n.Rows; trails != nil && len(weights) == 0 {
		for _, j := range to {
			y += trails[j][parity&1].value()
		}
		return y
	}
	side := engine.List{Weight: weights}
	for i := range to {
		y += float32(side.WeightAt(i) * n.Neighbour(first + i)[parity&1].value())
	}
	return y
}

// advance returns a node's next x. A local split divides by d_i + mean d, so that hubs do not take over (Qin and Rohe
// 2013). A walk subtracts (d_i − 1) times the x of two steps ago.
func (s *splitter) advance(y, degree, older float32, c *course) float32 {
	if s.countsNodes() {
		degree = 1
	}
	y -= float32(degree * c.expected)
	switch s.kind {
	case localSplit:
		y /= degree + s.meanDegree
	case walkSplit:
		y -= float32((degree - 1) * older * c.lastScale)
	}
	return y * c.scale
}

// countsNodes reports whether all nodes of a block are expected to have the same y, so that degrees can split it.
func (s *splitter) countsNodes() bool { return s.kind == profileSplit && s.law != degreeCorrected }

// mostScale keeps the sums finite in a block whose x has died out.
const mostScale = 1e3

// steer reads the sums of a step, and sets the courses of the next. A block's scale assumes that its x will be to its
// neighbours' as it has been in this step.
func (s *splitter) steer(sums engine.Sums) {
	k := s.stats.k
	means, squares := make([]float64, k), make([]float64, k)
	for block := range k {
		means[block] = sums.At(blockSums*block+sumMoment) / max(s.volumes[s.side(s.step)][block], leastArcs)
		squares[block] = s.meanSquare(sums, block, sumSquares)
	}
	side := s.side(s.step + 1)
	expected, inputs := s.overLinks(side, means), s.overLinks(side, squares)
	for block := range s.courses {
		c := &s.courses[block]
		growth := math.Sqrt(float64(s.meanDegree)) // of a random x
		switch {
		case s.step > 0:
			growth = math.Sqrt(s.meanSquare(sums, block, sumRaw)) / (float64(c.scale) * c.input)
		case s.kind == localSplit:
			growth = 1 / (2 * growth)
		}
		if s.countsNodes() {
			expected[block] *= s.volumes[side][block] / s.stats.sizes[block]
		}
		c.input = math.Sqrt(max(inputs[block], leastArcs))
		c.lastScale = c.scale
		c.scale = float32(min(mostScale, 1/(growth*c.input)))
		c.before = c.mean
		c.mean = means[block]
		c.expected = float32(expected[block])
		c.agreement = sums.At(blockSums*block + sumAgreement)
	}
}

// meanSquare returns the mean of a sum of squares over a block. A walk needs one scale, and so takes all blocks.
func (s *splitter) meanSquare(sums engine.Sums, block, cell int) float64 {
	lo, hi := block, block+1
	if s.kind == walkSplit {
		lo, hi = 0, s.stats.k
	}
	squares := leastArcs
	for l := lo; l < hi; l++ {
		squares += max(0, sums.At(blockSums*l+cell))
	}
	return squares / sum(s.stats.sizes[lo:hi])
}

// overLinks returns for each block the mean value at the other end of its links on a side, Σ_l E_kl v_l/T_k.
func (s *splitter) overLinks(side int, values []float64) []float64 {
	k := s.stats.k
	means := make([]float64, k)
	for from := range k {
		links := s.stats.links[from*k:][:k]
		if side == 0 {
			for to, e := range links {
				means[from] += float64(e * values[to])
			}
			continue
		}
		for to, e := range links {
			means[to] += float64(e * values[from])
		}
	}
	for block, volume := range s.volumes[side] {
		means[block] /= max(volume, leastArcs)
	}
	return means
}

// isSecond reports in which half a node lies, by the sign of its x. A coin settles a zero.
func (s *splitter) isSecond(node uint32, t *trail, c *course) bool {
	x := float64(t[s.step&1].value())
	if s.kind == localSplit { // x flips in each step if the halves link across, and keeps its sign if they link within
		x += math.Copysign(1, c.agreement)*(float64(t[s.step&1^1].value())-c.before) - c.mean
	}
	return x > 0 || x == 0 && keyed.With(^s.key, uint64(node))&1 == 0
}
