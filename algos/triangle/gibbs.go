package triangle

// This file has MMTM's random draws of a node's memberships.

import (
	"math"

	"github.com/kithdb/kithdb/internal/special"
)

// drawWeights is MMTM's Gibbs step. It draws the node's role in each motif, and then w_x ~ Gamma(γ_x + α) for the count
// γ_x of those draws, which is a Dirichlet draw up to scale.
//
// The paper's collapsed sampler keeps three roles for each motif, which no row of fixed size can hold. Given the
// memberships and the table those roles are independent, so here they are drawn when needed and then dropped.
func (u *updater) drawWeights() {
	u.drawRoles()
	for s := range u.candidates {
		u.candidates[s].Weight = u.drawGamma(float64(u.shares[s]) + alpha)
	}
}

// mostDraws bounds the work on one bundle, which at a hub may stand for millions of motifs.
const mostDraws = 256

// drawRoles counts in shares the role that is drawn for each motif, with a chance in proportion to w_x m(x).
func (u *updater) drawRoles() {
	var upTo [mostCandidates]float64
	last := len(u.candidates) - 1
	for t, b := range u.bundles {
		total := 0.0
		for s, m := range u.messages[t][:last+1] {
			total += float64(u.weights[s] * m)
			upTo[s] = total
		}
		draws := min(b.Count, mostDraws)
		for range int(draws) {
			bar := total * u.draws.Unit()
			s := 0
			for s < last && bar > upTo[s] {
				s++
			}
			u.shares[s] += b.Count / draws
		}
	}
}

// drawGamma draws from Gamma(shape, 1) by the method of Marsaglia and Tsang (2000).
func (u *updater) drawGamma(shape float64) float64 {
	if shape < 1 { // Gamma(s) = Gamma(s + 1)·U^(1/s), which can underflow
		return max(tiny, u.drawGamma(shape+1)*special.Exp(special.Ln(u.draws.Unit())/shape))
	}
	d := shape - 1.0/3
	c := 1 / math.Sqrt(9*d)
	for {
		x := u.random.NormFloat64()
		v := 1 + c*x
		if v > 0 && special.Ln(u.draws.Unit()) < x*x/2+d*(1-v*v*v+3*special.Ln(v)) {
			return d * v * v * v
		}
	}
}
