package published

// This file has the terms of a Dirichlet posterior's bound.

import "github.com/kithdb/kithdb/internal/special"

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
	top := special.Digamma(most)
	sum := 0.0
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
