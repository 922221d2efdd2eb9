package multilevel

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

// A voter is one thread's part of a propagation. Like a proposer, it first lists the candidates of a whole span.
type voter struct {
	*propagation
	windows    engine.Span // what the nodes of the span look at, with labels in place of the entries
	sums       [1 << sumBits]float32
	candidates []uint32 // each node's own label comes first
	weights    []float32
	ends       []uint32 // of each node's candidates
	sizes      []crowd
	list       wishList
	wishes     []uint32
	_          [64]byte // so that two threads share no cache line
}

const (
	// mostCandidates bounds the groups that a node compares. In the first pass all its neighbours tie.
	mostCandidates = 6
	// ofBest is the share of the best group's votes that another needs to be compared with it.
	ofBest = 0.6
	// sumBits makes it rare for two labels of a window to share a sum. If they do, a node may make a poor move.
	sumBits = 12
)

func (v *voter) send(s *engine.Span, out *engine.Outbox[wishList, uint32]) {
	v.look(s)
	w := &v.windows
	v.candidates = flat.Resize(v.candidates, len(w.To)+s.Len()+1)
	v.weights = flat.Resize(v.weights, len(v.candidates))
	v.ends = flat.Resize(v.ends, s.Len())
	n := 0
	for i := range v.ends {
		n += v.nominate(v.candidates[n:], v.weights[n:], i)
		v.ends[i] = uint32(n)
	}
	if n == 0 {
		return
	}
	v.sizes = v.crowds.Gather(v.sizes, v.candidates[:n])
	v.list = wishList{first: s.First}
	v.wishes = flat.Resize(v.wishes, s.Len())
	begin, wishes := uint32(0), 0
	for i, end := range v.ends {
		if end > begin {
			v.wishes[wishes] = v.choose(s.First+uint32(i), begin, end)
			has := flat.Count(v.wishes[wishes] != None)
			v.list.wishing[i/32] |= uint32(has) << (i % 32)
			wishes += has
		}
		begin = end
	}
	out.Send(&v.list, v.wishes[:wishes])
}

// look takes a window at a random place of each long list, and reads the labels there.
func (v *voter) look(s *engine.Span) {
	w := &v.windows
	w.First, w.Off, w.To, w.Weight = s.First, append(w.Off[:0], 0), w.To[:0], w.Weight[:0]
	taken, length := uint32(0), uint32(0) // the entries of s that are dealt with, and those of the windows
	take := func(from, to uint32) {
		w.To = append(w.To, s.To[from:to]...)
		if len(s.Weight) > 0 {
			w.Weight = append(w.Weight, s.Weight[from:to]...)
		}
	}
	for i := range s.Len() {
		links := s.Off[i+1] - s.Off[i]
		length += min(links, v.window)
		w.Off = append(w.Off, length)
		if links > v.window {
			from := s.Off[i] + uint32(keyed.Below(keyed.With(v.key, uint64(s.First)+uint64(i)), uint64(links-v.window+1)))
			take(taken, s.Off[i])
			take(from, from+v.window)
			taken = s.Off[i+1]
		}
	}
	take(taken, s.Off[s.Len()])
	v.labels.Gather(w.To, w.To)
}

func (v *voter) sumOf(label uint32) *float32 { return &v.sums[keyed.Spread(uint64(label), sumBits)] }

// nominate lists a node's own group and those with the most of its links, and returns their number. It lists none if
// its own has over half.
func (v *voter) nominate(candidates []uint32, weights []float32, i int) int {
	var l engine.List
	v.windows.At(i, &l)
	own := v.labels.At(v.windows.First + uint32(i))
	x, degree := Links(l.To, l.Weight, own)
	if 2*x > degree || degree == 0 {
		return 0
	}
	most := uint32(0)
	for at, label := range l.To {
		sum := v.sumOf(label)
		*sum += l.WeightAt(at)
		most = max(most, math.Float32bits(*sum)) // positive floats order as their bits do
	}
	least := math.Float32bits(ofBest * math.Float32frombits(most))
	*v.sumOf(own) = 0
	candidates[0], weights[0] = own, float32(x)
	n := 1
	for _, label := range l.To {
		sum := v.sumOf(label)
		candidates[n], weights[n] = label, *sum
		n += flat.Count(math.Float32bits(*sum) >= least)
		*sum = 0
	}
	return min(n, 1+mostCandidates) * flat.Count(n > 1)
}

// choose returns a node's wish, or None: the group whose links to it are the most surprising. For x links from a node of degree d
// to a group of volume v, that is the log-likelihood ratio of a Poisson count, x ln(xV/(e d v)), less its small last term.
func (v *voter) choose(node, begin, end uint32) uint32 {
	degree := uint32(v.degrees.At(node))
	own := v.sizes[begin]
	base := roughLog(float32(v.Arcs*v.Arcs/v.Volume/math.E)) - roughLog(float32(degree))
	surprise := func(x float32, volume uint32) float32 {
		return x * (base + roughLog(x) - roughLog(float32(int32(volume))))
	}
	best, wish := float32(math.Inf(-1)), None
	if own.size() > 1 && v.weights[begin] > 0 {
		best = surprise(v.weights[begin], own.volume()-degree)
	}
	for at := begin + 1; at < end; at++ {
		to := v.sizes[at]
		if value := surprise(v.weights[at], to.volume()); value > best && v.room(to, own) > 0 {
			best, wish = value, v.candidates[at]
		}
	}
	return wish
}

// roughLog returns log₂ x within 0.09, by reading the bits of a float as an integer (Mitchell 1962).
func roughLog(x float32) float32 { return float32(int32(math.Float32bits(x)-0x3f800000)) / (1 << 23) }
