package published

// This file has the arithmetic on dense rows.

import "github.com/kithdb/kithdb/internal/vec"

type number interface{ float32 | float64 }

// vectors does arithmetic on vectors over K communities, which are padded with zeros to the kernels' width.
type vectors[T number] struct {
	*vec.Kernels[T]
	k, width int
	floor    T   // of an entry of a
	ones     []T // 0 in the padding
}

func newVectors[T number](kernels *vec.Kernels[T], k int, floor T) *vectors[T] {
	s := &vectors[T]{Kernels: kernels, k: k, width: vec.Padded(k), floor: floor}
	s.ones = s.filled(1)
	return s
}

// leastExpected is the floor in float32, where exp ψ(1/K), which is about e^−K, underflows. A product of three still fits.
const leastExpected = 1e-12

// fast returns the vectors that a fit runs on.
func fast(k int) *vectors[float32] { return newVectors(&vec.Fast, k, leastExpected) }

// denseRows returns a table with a vector for each node.
func denseRows[T number](a *allocator, nodes, k int) []T { return table[T](a, nodes*vec.Padded(k)) }

// row returns a node's vector in a table of dense rows.
func (s *vectors[T]) row(table []T, node int) []T { return table[node*s.width:][:s.width] }

func (s *vectors[T]) vector() []T { return make([]T, s.width) }

// create makes each of some vectors.
func (s *vectors[T]) create(all ...*[]T) {
	for _, v := range all {
		*v = s.vector()
	}
}

func (s *vectors[T]) filled(v float64) []T {
	x := s.vector()
	for k := range s.k {
		x[k] = T(v)
	}
	return x
}

func (s *vectors[T]) sum(x []T) T { return s.Dot(x, s.ones) }

// add sets dst += scale·x.
func (s *vectors[T]) add(dst []T, scale T, x []T) { s.Mix(dst, 1, dst, scale, x) }

// expect sets a_k = max(floor, softmax_k ψ(G_k)), which is in proportion to exp E[ln π_k] under Dirichlet(G).
func (s *vectors[T]) expect(a, g []T) {
	s.ExpDigamma(a, g)
	s.Scale(a, 1/s.sum(a), s.floor)
	s.Mul(a, a, s.ones)
}

// widen copies a vector to float64, without its padding.
func (s *vectors[T]) widen(to []float64, x []T) []float64 {
	to = to[:0]
	for _, v := range x[:s.k] {
		to = append(to, float64(v))
	}
	return to
}

// columns sums many vectors on the kernels, and every so often moves the sums to float64 so that none is lost.
type columns[T number] struct {
	*vectors[T]
	recent []T
	sums   []float64
	added  int
}

// recentVectors is few enough for a float32 sum to keep five digits of each.
const recentVectors = 64

func (s *vectors[T]) newColumns() *columns[T] {
	return &columns[T]{vectors: s, recent: s.vector(), sums: make([]float64, s.k)}
}

// add adds x·y.
func (c *columns[T]) add(x, y []T) {
	c.MulAdd(c.recent, 1, x, y)
	c.added++
	if c.added%recentVectors == 0 {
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
