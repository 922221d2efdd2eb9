package membership

import "math"

// Probabilities are held within these bounds, so that their logarithms are finite.
const leastProbability, mostProbability = 1e-12, 0.999

// A Predictor gives the probability of links from one node.
type Predictor struct {
	form       Form
	out        float64
	background float64
	// The pull on a community l is Σ_k π_k ω_kl. With a block matrix it is dense, and otherwise only the node's own
	// communities have one.
	dense    []float64
	own      []Entry
	strength [Slots]float64
}

// Predictor returns the predictor for links from the node with this row. The fit must have a Form.
func (f *Fit) Predictor(from *Row) (*Predictor, error) {
	p := &Predictor{form: f.Form, out: float64(from.Out), background: f.Background}
	if f.Blocks {
		p.dense = make([]float64, f.Numbers)
	} else {
		p.own = append(p.own, from.Entries()...)
	}
	for slot, e := range from.Entries() {
		if !f.Blocks {
			c, err := f.Community(e.Community)
			if err != nil {
				return nil, err
			}
			p.strength[slot] = float64(c.Strength)
			continue
		}
		cells, err := f.Cells(e.Community)
		if err != nil {
			return nil, err
		}
		for l, c := range cells {
			p.dense[l] += float64(e.Weight) * float64(c.Omega)
		}
	}
	return p, nil
}

// To returns the probability of a link to the node with this row.
func (p *Predictor) To(row *Row) float64 {
	factor := p.out * float64(row.In)
	rate := factor * p.background
	probability := rate / (1 + rate) // of FormLogit, where the draws differ
	for _, e := range row.Entries() {
		if p.dense != nil {
			rate += factor * float64(e.Weight) * p.dense[e.Community]
		}
		for slot, mine := range p.own {
			if mine.Community != e.Community {
				continue
			}
			both, apart := float64(mine.Weight)*float64(e.Weight), factor*p.background
			together := apart + factor*p.strength[slot]
			rate += both * (together - apart)
			probability += both * (together/(1+together) - apart/(1+apart))
		}
	}
	switch p.form {
	case FormRate:
		probability = rate
	case FormOdds:
		probability = rate / (1 + rate)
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
