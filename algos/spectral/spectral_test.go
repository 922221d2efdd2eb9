package spectral

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kithdb/kithdb/algos/engine/enginetest"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// negatives counts the negative eigenvalues of the whole Bethe Hessian.
func negatives(lists [][]uint32) (count int) {
	var ends, squares float64
	for _, list := range lists {
		ends += float64(len(list))
		squares += float64(len(list) * len(list))
	}
	r := math.Sqrt(squares/ends - 1)
	hessian := mat.NewSymDense(len(lists), nil)
	for i, list := range lists {
		hessian.SetSym(i, i, r*r-1+float64(len(list)))
		for _, j := range list {
			hessian.SetSym(i, int(j), -r)
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(hessian, false)
	for _, v := range eigen.Values(nil) {
		if v < 0 {
			count++
		}
	}
	return count
}

func TestTheCountIsThatOfTheWholeMatrix(t *testing.T) {
	const nodes = 600
	for _, c := range []struct {
		k              int
		degree, inside float64
		hubs           bool
	}{{1, 8, 0, false}, {2, 8, 0.6, false}, {5, 10, 0.6, false}, {4, 8, 0.65, true}, {10, 12, 0.7, false}} {
		lists := enginetest.SparseBlocks(1, nodes, c.k, c.degree, c.inside, c.hubs)
		e, g := enginetest.Load(t, lists)
		found := Must(Cluster(e, g, func(node uint32) bool { return len(lists[node]) > 0 }))
		if want := negatives(lists); found.K != want || want != c.k {
			t.Fatalf("%+v: %d groups, and the matrix has %d negative eigenvalues", c, found.K, want)
		}
		if c.k == 1 {
			continue
		}
		together := 0
		for node := range uint32(nodes) {
			if found.Labels.At(node) == found.Labels.At((node+uint32(c.k))%nodes) {
				together++
			}
		}
		if together < nodes*65/100 {
			t.Errorf("%+v: only %d nodes have the label of the next in their group", c, together)
		}
	}
}

func TestATreeHasNoGroups(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	lists := make([][]uint32, 300)
	for node := uint32(1); int(node) < len(lists); node++ {
		parent := r.Uint32N(node)
		lists[node] = append(lists[node], parent)
		lists[parent] = append(lists[parent], node)
	}
	e, g := enginetest.Load(t, lists)
	if found := Must(Cluster(e, g, func(uint32) bool { return true })); found.K != 1 || negatives(lists) != 0 {
		t.Errorf("%d groups, and the matrix has %d negative eigenvalues", found.K, negatives(lists))
	}
}
