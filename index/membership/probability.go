package membership

// This file turns two rows into the probability of a link, by the equation at [Form].

import (
	"math"
	"slices"
)

// Probabilities are held within these bounds, so that their logarithms are finite.
const (
	leastProbability = 1e-12
	mostProbability  = 0.999
)

// A Predictor gives the probability of links from one node.
type Predictor struct {
	form       Form
	out        float64
	background float64
	// With a block matrix, affinity[l] is Σ_k π_k ω_kl. Without one it is nil, and only the node's own communities count.
	affinity []float64
	own      []Entry
	strength [Slots]float64 // of each entry of own
}

// Predictor returns the predictor for links from the node with this row. The fit must have a Form.
func (f *Fit) Predictor(from *Row) (*Predictor, error) {
	p := &Predictor{form: f.Form, out: float64(from.Out), background: f.Background}
	if f.Blocks {
		var err error
		p.affinity, err = f.affinities(from)
		return p, err
	}
	p.own = slices.Clone(from.Entries())
	for slot, e := range p.own {
		c, err := f.Community(e.Community)
		if err != nil {
			return nil, err
		}
		p.strength[slot] = float64(c.Strength)
	}
	return p, nil
}

func (f *Fit) affinities(from *Row) ([]float64, error) {
	affinity := make([]float64, f.Numbers)
	for _, e := range from.Entries() {
		cells, err := f.Cells(e.Community)
		if err != nil {
			return nil, err
		}
		for l, c := range cells {
			affinity[l] += float64(e.Weight) * float64(c.Omega)
		}
	}
	return affinity, nil
}

// fromOdds returns the probability x/(1 + x).
func fromOdds(x float64) float64 { return x / (1 + x) }

// To returns the probability of a link to the node with this row.
func (p *Predictor) To(row *Row) float64 {
	factor := p.out * float64(row.In)
	apart := factor * p.background // the rate where the two nodes draw different communities
	rate := apart
	probability := fromOdds(apart) // of FormLogit
	for _, e := range row.Entries() {
		if p.affinity != nil {
			rate += factor * float64(e.Weight) * p.affinity[e.Community]
		}
		for slot, mine := range p.own {
			if mine.Community != e.Community {
				continue
			}
			both := float64(mine.Weight) * float64(e.Weight) // the chance that both draw this one
			together := apart + factor*p.strength[slot]
			rate += both * (together - apart)
			probability += both * (fromOdds(together) - fromOdds(apart))
		}
	}
	switch p.form {
	case FormRate:
		probability = rate
	case FormOdds:
		probability = fromOdds(rate)
	case FormPoisson:
		probability = -math.Expm1(-rate)
	case FormLogit:
	}
	return min(max(probability, leastProbability), mostProbability)
}

// Probability returns the probability of a link from one node to another. The fit must have a Form.
func (f *Fit) Probability(from, to *Row) (float64, error) {
	p, err := f.Predictor(from)
	if err != nil {
		return 0, err
	}
	return p.To(to), nil
}
