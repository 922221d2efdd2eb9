// Package spectral counts the groups of a sparse graph, and places its nodes in them roughly, with nothing told.
//
// The number of groups is that of the negative eigenvalues of the Bethe Hessian (Saade, Krzakala and Zdeborová 2014),
//
//	H = (r² − 1) I − r A + D,    r² = Σd²/Σd − 1,
//
// which works down to the threshold of detection. Its eigenvectors are sought in the span of 16 vectors that have been
// multiplied by the non-backtracking operator (Krzakala and others 2013), since that parts them from the noise much
// faster than multiplying by H would. Those vectors overrate the hubs, which a few steps of Jacobi's method on H mend.
package spectral

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/mat"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
)

// Width is the number of vectors, and so the most groups that can be counted.
const Width = 2 * vec.Lanes

// RowBytes is the size of a row.
var RowBytes = flat.Size[row]()

type vector = [Width]float32

// A row has a node's entries in the vectors of the last two steps. A pass reads one, and overwrites the other.
type row struct{ steps [2]vector }

// A basis turns vectors into others with the same span: row l is what entry l adds to each.
type basis [Width * Width]float32

var everyRow = func() (rows []uint32) {
	for l := range uint32(Width) {
		rows = append(rows, l)
	}
	return rows
}()

func (b *basis) apply(to, from *vector) {
	*to = vector{}
	vec.Fast.AddRows(to[:], b[:], everyRow, from[:])
}

// An iteration is the kernel of the passes.
type iteration struct {
	step       int
	nodes      float64
	links      float64
	r          float64
	last, next basis // that made the last two steps orthogonal
	steps      int   // after so many, a last pass only projects H
}

// A Result is what the spectrum shows.
type Result struct {
	K      int               // the negative eigenvalues; 1 for a graph without groups
	Labels multilevel.Labels // if K > 1
}

// Cluster counts and finds the groups of an unweighted graph, among the nodes that counts accepts. These must be
// whole components.
func Cluster(e *engine.Engine, g *engine.Graph, counts func(node uint32) bool) (Result, error) {
	it := new(iteration)
	if err := it.measureDegrees(e, g, counts); err != nil || it.r <= 1 || it.isForest() {
		return Result{K: 1}, err
	}
	rows, err := engine.NewRows[row](e, g.Nodes, nil)
	if err != nil {
		return Result{}, err
	}
	defer rows.Close()
	key := e.Key()
	err = rows.Update(func(node uint32, r *row) error {
		draws := keyed.Stream(keyed.With(key, uint64(node)))
		for l := 0; l < Width && counts(node); l++ {
			r.steps[0][l] = float32(draws.Unit() - 0.5)
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	hessian, err := it.run(g, rows)
	if err != nil {
		return Result{}, err
	}
	result, embedding := it.eigenvectors(hessian)
	if result.K > 1 {
		result.Labels, err = cluster(e, rows, result.K, func(r *row, to *vector) { embedding.apply(to, &r.steps[it.step%2]) })
	}
	return result, err
}

func (it *iteration) measureDegrees(e *engine.Engine, g *engine.Graph, counts func(uint32) bool) error {
	const nodes, ends, pairs, links, cells = 0, 1, 2, 3, 4
	const scale = 1 << 20 // keeps the square of a hub's degree within the range of the sums
	return e.Tally(g.Outline(), engine.Needs{Cells: cells}, func(sums engine.Sums) func(*engine.Span) {
		return func(s *engine.Span) {
			for i := range s.Len() {
				if d := float64(s.Off[i+1] - s.Off[i]); counts(s.First + uint32(i)) {
					sums.Add(nodes, 1)
					sums.Add(links, float64(s.Links(i))/2) // with those beyond a hub's sample
					sums.Add(ends, d)
					sums.Add(pairs, d*(d-1)/scale)
				}
			}
		}
	}, func(sums engine.Sums) {
		it.nodes = sums.At(nodes)
		it.links = sums.At(links)
		it.r = math.Sqrt(sums.At(pairs) * scale / max(1, sums.At(ends)))
	})
}

// isForest reports whether there are fewer cycles than components. H has no negative eigenvalue on a tree, since no
// non-backtracking walk returns there.
func (it *iteration) isForest() bool { return it.links < it.nodes }

// run iterates, and returns H projected on the span that is reached. A random vector has 1/√N of its length in any
// one direction, so the steps grow as ln N.
func (it *iteration) run(g *engine.Graph, rows *engine.Rows[row]) (*mat.SymDense, error) {
	pass, err := engine.NewRowPass(rows, g, it)
	if err != nil {
		return nil, err
	}
	defer pass.Close()
	for l := range Width {
		it.next[l*Width+l] = 1
	}
	for it.steps = 3 * bits.Len(uint(it.nodes)); ; it.step++ {
		sums, err := pass.Run()
		if err != nil {
			return nil, err
		}
		matrix := mat.NewSymDense(Width, nil)
		for k := range Width {
			for l := range k + 1 {
				matrix.SetSym(k, l, sums.At(k*Width+l)/it.nodes)
			}
		}
		if it.step == it.steps {
			matrix.ScaleSym(it.r*it.r, matrix)
			return matrix, nil
		}
		it.last = it.next
		it.next = whitening(matrix, 1/it.r) // the next step makes noise r times longer
	}
}

// Needs is the memory of a pass.
var Needs = engine.Needs{Cells: Width * Width}

// Needs implements engine.Kernel.
func (it *iteration) Needs() engine.Needs { return Needs }

// jacobiSteps is where the projected eigenvalues have all but reached those of H, on graphs with hubs.
const jacobiSteps = 6

// Worker implements engine.Kernel. A step is x ← A x − (D − I) x_before, with both in the present basis.
// The last few are x ← r² ((r² − 1) I + D)⁻¹ A x.
func (it *iteration) Worker(int) engine.Update[row] {
	var sum, before, own, around vector
	return func(n *engine.Node[row], next *row, sums engine.Sums) bool {
		now := it.step % 2
		if n.Row.steps[now] == (vector{}) && n.Row.steps[1-now] == (vector{}) {
			return false
		}
		sum = vector{}
		for i := range n.To {
			x := &n.Neighbour(i).steps[now]
			for l := range sum {
				sum[l] += x[l]
			}
		}
		degree := float64(len(n.To))
		if it.step == it.steps {
			it.next.apply(&own, &n.Row.steps[now])
			it.next.apply(&around, &sum)
			vec.Fast.Mix(around[:], float32(it.r*it.r-1+degree), own[:], float32(-it.r), around[:])
			addProducts(sums, &own, &around)
			return false
		}
		if it.step < it.steps-jacobiSteps {
			it.last.apply(&before, &n.Row.steps[1-now])
			vec.Fast.Mix(sum[:], 1, sum[:], float32(1-degree), before[:])
		} else {
			vec.Fast.Mix(sum[:], float32(it.r*it.r/(it.r*it.r-1+degree)), sum[:], 0, sum[:])
		}
		it.next.apply(&next.steps[1-now], &sum)
		addProducts(sums, &next.steps[1-now], &next.steps[1-now])
		return true
	}
}

// addProducts adds the lower triangle of x yᵀ to the sums.
func addProducts(sums engine.Sums, x, y *vector) {
	for k, a := range x {
		for l, b := range y[:k+1] {
			sums.Add(k*Width+l, float64(a)*float64(b))
		}
	}
}

// decompose returns the eigenvalues of a matrix in rising order, and its eigenvectors as columns.
func decompose(m *mat.SymDense) ([]float64, *mat.Dense) {
	var eigen mat.EigenSym
	vectors := mat.NewDense(Width, Width, nil)
	if !eigen.Factorize(m, true) {
		return make([]float64, Width), vectors
	}
	eigen.VectorsTo(vectors)
	return eigen.Values(nil), vectors
}

// whitening returns the basis in which vectors with this Gram matrix are orthogonal, with entries of about the given
// length. It drops the directions that rounding has swamped, as it must in a graph of fewer than 16 nodes.
func whitening(gram *mat.SymDense, length float64) (b basis) {
	const swamped = 1e-9  // of the largest eigenvalue
	const vanished = 1e-5 // holds even if the largest is only rounding
	values, vectors := decompose(gram)
	for k, v := range values {
		for l := 0; l < Width && v > swamped*values[Width-1]+vanished; l++ {
			b[l*Width+k] = float32(length * vectors.At(l, k) / math.Sqrt(v))
		}
	}
	return b
}

// eigenvectors counts the negative eigenvalues of the projected H, and returns the basis of their eigenvectors.
// H itself has at least as many (Poincaré's separation theorem).
func (it *iteration) eigenvectors(hessian *mat.SymDense) (r Result, embedding basis) {
	const zero = 1e-3 // a dropped direction has the eigenvalue 0, up to rounding
	values, vectors := decompose(hessian)
	for r.K < Width && values[r.K] < -zero {
		for l := range Width {
			for m := range Width {
				embedding[l*Width+r.K] += it.next[l*Width+m] * float32(vectors.At(m, r.K))
			}
		}
		r.K++
	}
	r.K = max(r.K, 1)
	return r, embedding
}
