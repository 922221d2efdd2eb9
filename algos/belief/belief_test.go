package belief

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/algos/engine/enginetest"
	"github.com/kithdb/kithdb/algos/multilevel"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// plainLabels is the textbook method for k equal groups, with a message on every arc. It starts from the truth, and is told θ.
func plainLabels(lists [][]uint32, k int, inside float64) []uint32 {
	type arc struct{ from, to uint32 }
	messages := map[arc][]float64{}
	marginals := make([][]float64, len(lists))
	held := make([]float64, k) // link ends
	volume := 0.0
	for i, list := range lists {
		marginals[i] = make([]float64, k)
		marginals[i][i%k] = 1
		held[i%k] += float64(len(list))
		volume += float64(len(list))
		for _, j := range list {
			messages[arc{uint32(i), j}] = marginals[i]
		}
	}
	belief := func(i, without uint32) []float64 {
		psi := make([]float64, k)
		sum := 0.0
		for g := range psi {
			psi[g] = math.Exp(-float64(len(lists[i])) * inside * float64(k) * held[g] / volume)
			for _, j := range lists[i] {
				if j != without {
					psi[g] *= 1 - inside + inside*float64(k)*messages[arc{j, i}][g]
				}
			}
			sum += psi[g]
		}
		for g := range psi {
			psi[g] /= sum
		}
		return psi
	}
	labels := make([]uint32, len(lists))
	for range 10 {
		for i := range uint32(len(lists)) {
			for _, j := range lists[i] {
				messages[arc{i, j}] = belief(i, j)
			}
			psi := belief(i, i)
			for g := range psi {
				held[g] += float64(len(lists[i])) * (psi[g] - marginals[i][g])
			}
			marginals[i] = psi
			labels[i] = uint32(slices.Index(psi, slices.Max(psi)))
		}
	}
	return labels
}

func TestRowsAloneDoAsWellAsMessages(t *testing.T) {
	const nodes = 2400
	for _, c := range []struct {
		k              int
		degree, inside float64
	}{{2, 6, 0.55}, {4, 4, 0.72}, {12, 6, 0.62}} {
		lists := enginetest.SparseBlocks(2, nodes, c.k, c.degree, c.inside, false)
		e, g := enginetest.Load(t, lists)
		r := rand.New(rand.NewPCG(1, 1))
		labels := Must(multilevel.NewLabels(e, nodes, func(node uint32) (uint32, error) {
			if r.IntN(2) == 0 {
				return r.Uint32N(uint32(c.k)), nil
			}
			return node % uint32(c.k), nil
		}))
		evidence := Must(Refine(e, g, labels, c.k, 0.9*c.inside, func(uint32) bool { return true }, MostPasses))
		var linked, right, plainRight, same float64
		for node, plain := range plainLabels(lists, c.k, c.inside) {
			if len(lists[node]) == 0 {
				continue
			}
			truth, found := uint32(node%c.k), labels.At(uint32(node))
			linked++
			right += equal(found, truth)
			plainRight += equal(plain, truth)
			same += equal(found, plain)
		}
		if evidence <= 0 || right < plainRight-0.015*linked || same < 0.9*linked {
			t.Errorf("%+v: evidence %.0f, %.0f right against %.0f, and %.0f of %.0f the same", c, evidence, right, plainRight, same, linked)
		}
	}
}

func equal(a, b uint32) float64 { return map[bool]float64{true: 1}[a == b] }

func TestARandomGraphGivesNoEvidence(t *testing.T) {
	const nodes = 3000
	e, g := enginetest.Load(t, enginetest.SparseBlocks(3, nodes, 1, 8, 0, false))
	labels := Must(multilevel.NewLabels(e, nodes, func(node uint32) (uint32, error) { return node % 2, nil }))
	if evidence := Must(Refine(e, g, labels, 2, 0.3, func(uint32) bool { return true }, MostPasses)); math.Abs(evidence) > 0.005*nodes {
		t.Errorf("the evidence is %.1f nats", evidence)
	}
}
