package membership

// This file blends the model's probability of a link with the evidence of the short paths between its ends.

import "math"

// The kinds of evidence for a link from a to b.
const (
	ByModel  = iota // the model's odds
	ByTwo           // Σ 1/d_x over the paths a–x–b
	ByThree         // Σ 1/(d_x d_y) over the paths a–x–y–b
	ByReturn        // 1 if the fit used directions and b links to a
	Kinds
)

// Evidence is what speaks for one link, apart from that link itself.
type Evidence struct {
	Of      [Kinds]float64
	Degrees float64 // d_a d_b
}

// A Term turns evidence x of one kind into the odds Weight · x^Power · (d_a d_b)^Degrees.
type Term struct {
	Weight  float64 `json:"weight"`
	Power   float64 `json:"power"` // positive, so that the odds rise with x
	Degrees float64 `json:"degrees"`
}

// A Blend gives a link the sum of the odds of its terms. The model's term does not depend on the degrees.
type Blend struct {
	Terms [Kinds]Term `json:"terms"` // for the model, paths of two steps and of three, and a link in return
	Links int         `json:"links"` // of the sample that it was learned from
	Edges int64       `json:"edges"` // of the graph at the time
}

// Odds returns p/(1 − p).
func Odds(p float64) float64 { return p / (1 - p) }

// Probability returns the probability of a link with this evidence.
func (b *Blend) Probability(e Evidence) float64 { return bounded(fromOdds(b.Odds(e))) }

// Odds returns the odds of a link with this evidence.
func (b *Blend) Odds(e Evidence) (odds float64) {
	degrees := math.Log(max(1, e.Degrees))
	for kind, x := range e.Of {
		if t := &b.Terms[kind]; x > 0 {
			odds += t.Weight * math.Exp(t.Power*math.Log(x)+t.Degrees*degrees)
		}
	}
	return odds
}
