package published

import (
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

type number interface{ float32 | float64 }

// A space is the vectors over K communities, padded with zeros to the kernels' width.
type space[T number] struct {
	*vec.Kernels[T]
	k, width int
	floor    T   // of an entry of a; exp ψ(1/K) is about e^−K, which underflows
	ones     []T // 0 in the padding
}

func newSpace[T number](kernels *vec.Kernels[T], k int, floor T) *space[T] {
	s := &space[T]{Kernels: kernels, k: k, width: vec.Padded(k), floor: floor}
	s.ones = s.filled(1)
	return s
}

func fast(k int) *space[float32] { return newSpace(&vec.Fast, k, 1e-12) }

func (s *space[T]) vector() []T { return make([]T, s.width) }

func (s *space[T]) filled(v float64) []T {
	x := s.vector()
	for k := range s.k {
		x[k] = T(v)
	}
	return x
}

// row returns a node's part of a table.
func (s *space[T]) row(table []T, node int) []T { return table[node*s.width:][:s.width] }

func (s *space[T]) sum(x []T) T { return s.Dot(x, s.ones) }

// add sets dst += scale·x.
func (s *space[T]) add(dst []T, scale T, x []T) { s.Mix(dst, 1, dst, scale, x) }

// expect sets a_k = max(floor, softmax_k ψ(G_k)).
func (s *space[T]) expect(a, g []T) {
	s.ExpDigamma(a, g)
	s.Scale(a, 1/s.sum(a), s.floor)
	s.Mul(a, a, s.ones)
}

// widen copies a vector to float64, without its padding.
func (s *space[T]) widen(to []float64, x []T) []float64 {
	to = to[:0]
	for _, v := range x[:s.k] {
		to = append(to, float64(v))
	}
	return to
}

// columns sums many vectors on the kernels, and every so often moves the sums to float64 so that none is lost.
type columns[T number] struct {
	*space[T]
	recent []T
	sums   []float64
	added  int
}

func (s *space[T]) newColumns() *columns[T] {
	return &columns[T]{space: s, recent: s.vector(), sums: make([]float64, s.k)}
}

// add adds x·y.
func (c *columns[T]) add(x, y []T) {
	c.MulAdd(c.recent, 1, x, y)
	if c.added++; c.added%64 == 0 {
		c.totals()
	}
}

func (c *columns[T]) totals() []float64 {
	for k := range c.sums {
		c.sums[k] += float64(c.recent[k])
	}
	clear(c.recent)
	return c.sums
}

func total(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// logNormaliser returns u = ln Σ_{k<K} exp ψ(q_k) − ψ(Σ q), what the softmax of a leaves out.
func logNormaliser(q []float64, k int) float64 {
	most := 0.0
	for _, v := range q[:k] {
		most = max(most, v)
	}
	top, sum := special.Digamma(most), 0.0
	for _, v := range q[:k] {
		sum += special.Exp(special.Digamma(v) - top)
	}
	return top + special.Ln(sum) - special.Digamma(total(q))
}

// divergence returns KL(q, r) of two Dirichlets:
//
//	ln Γ(Σq) − ln Γ(Σr) + Σ_k [ln Γ(r_k) − ln Γ(q_k) + (q_k − r_k)(ψ(q_k) − ψ(Σq))]
func divergence(q, r []float64) float64 {
	all := special.Digamma(total(q))
	kl := special.LnGamma(total(q)) - special.LnGamma(total(r))
	for k, v := range q {
		if v != r[k] {
			kl += special.LnGamma(r[k]) - special.LnGamma(v) + (v-r[k])*(special.Digamma(v)-all)
		}
	}
	return kl
}
