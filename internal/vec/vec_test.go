package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/kithdb/kithdb/internal/flat"
)

// results runs every kernel on the same random vectors.
func results(k *Kernels[float32], seed uint64) (all []float32) {
	r := rand.New(rand.NewPCG(seed, 1))
	width := Lanes * (1 + r.IntN(12))
	random := func(n int) []float32 {
		v := make([]float32, n)
		for i := range v {
			v[i] = float32(r.NormFloat64() * math.Exp(3*r.Float64()))
		}
		return v
	}
	x, y := random(width), random(width)
	s, u := float32(r.NormFloat64()), float32(r.NormFloat64())
	positive := make([]float32, width)
	for i := range positive[1:] {
		positive[i] = float32(math.Exp(8 * r.NormFloat64()))
	}
	for _, kernel := range []func(dst []float32){
		func(dst []float32) { k.AddRows(dst, random(5*width), []uint32{4, 0, 2, 4}[:seed%5], random(4)) },
		func(dst []float32) { dst[0], dst[1], dst[2] = k.Max(x), k.Dot(x, y), k.Distance(x, y) },
		func(dst []float32) { k.Mul(dst, x, y) },
		func(dst []float32) { k.MulAdd(dst, s, x, y) },
		func(dst []float32) { k.Mix(dst, s, dst, u, y) },
		func(dst []float32) { k.Scale(dst, s, u) },
		func(dst []float32) { k.Exp(dst, -20) },
		func(dst []float32) { k.ExpDigamma(dst, positive) },
	} {
		dst := random(width)
		kernel(dst)
		all = append(all, dst...)
	}
	return all
}

// motifResults runs the motif kernels on the same random rows.
func motifResults(k *MotifKernels, seed uint64) []float32 {
	r := rand.New(rand.NewPCG(seed, 2))
	rows := make([]Wide, 6)
	weights := make([]MotifWeights, 3)
	motifs := make([]Motif, seed%20)
	for i := range flat.Cast[float32](rows) {
		flat.Cast[float32](rows)[i] = r.Float32() * float32(r.IntN(2)) / 3
	}
	for i := range flat.Cast[float32](weights) {
		flat.Cast[float32](weights)[i] = float32(math.Exp(8 * r.NormFloat64()))
	}
	for t := range motifs {
		motifs[t] = Motif{r.Uint32N(6), r.Uint32N(6), r.Uint32N(3), 9 * r.Float32(), r.Float32(), r.Float32() / 9, r.Float32()}
	}
	messages := make([]Wide, len(motifs))
	shares := rows[1]
	sums := make([]MotifSums, 3)
	totals := make([]float32, len(motifs))
	k.Messages(messages, motifs, rows, weights)
	k.Share(messages, motifs, &rows[0], &shares)
	k.Expect(messages, motifs, rows, &rows[0], sums, totals)
	return slices.Concat(flat.Cast[float32](messages), shares[:], flat.Cast[float32](sums), totals)
}

func TestBothFormsGiveTheSameBits(t *testing.T) {
	for seed := range uint64(500) {
		if !slices.Equal(results(&Fast, seed), results(&portable, seed)) ||
			!slices.Equal(motifResults(&FastMotifs, seed), motifResults(&portableMotifs, seed)) {
			t.Fatalf("seed %d: the kernels differ from their portable forms", seed)
		}
	}
}

func TestExponentialsAreAccurate(t *testing.T) {
	for v := float32(0.02); v < 1e6; v *= 1.01 {
		x := slices.Repeat([]float32{v}, Lanes)
		got := make([]float32, Lanes)
		Fast.ExpDigamma(got, x)
		if math.Abs(float64(got[3])/math.Exp(mathext.Digamma(float64(v)))-1) > 2e-5 {
			t.Fatalf("exp ψ(%v) = %v", v, got[3])
		}
		Fast.Exp(x, -70)
		if v < 140 && math.Abs(float64(x[5])/math.Exp(float64(v-70))-1) > 1e-6 {
			t.Fatalf("exp(%v) = %v", v-70, x[5])
		}
	}
}
