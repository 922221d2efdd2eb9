package membership

// This file turns two rows into the probability of a link, by the equation at [Form].

import "math"

// Probabilities are held within these bounds, so that their logarithms are finite.
const (
	leastProbability = 1e-12
	mostProbability  = 0.999
)

func bounded(probability float64) float64 {
	return min(max(probability, leastProbability), mostProbability)
}

// CanLink reports whether two nodes differ and, in a bipartite graph, are of different kinds.
func (i *Info) CanLink(a, b uint32) bool {
	return a != b && (i.FirstRight == 0 || (a < i.FirstRight) != (b < i.FirstRight))
}

// A Predictor gives the probability of links from one node. All rows that it takes are of level 0.
type Predictor struct {
	fit *Fit // on level 0
	out float64
	// With a block matrix, affinity[l] is Σ_k π_k ω_kl. Without one it is nil, and only the node's own communities count.
	affinity []float64
	own      [MostLevels][]meeting
}

// A meeting is a community in which a node has a share, and so can meet others.
type meeting struct {
	Entry
	strength float64
	above    float64 // the sum of the strengths of its ancestors
}

// Predictor returns the predictor for links from the node with this row of level 0. The fit must have a Form.
func (f *Fit) Predictor(from *Row) (*Predictor, error) {
	p := &Predictor{fit: f, out: float64(from.Out)}
	if f.Level != 0 {
		p.fit = f.AtLevel(0)
	}
	if f.Blocks {
		var err error
		p.affinity, err = p.fit.affinities(from)
		return p, err
	}
	var of Lineages
	if err := f.lineages(from, &of); err != nil {
		return nil, err
	}
	for level := f.Levels - 1; level >= 0; level-- {
		lifted := *from
		lifted.Lift(&of, level)
		for _, e := range lifted.Entries() {
			c, err := f.summaryOn(level, e.Community)
			if err != nil {
				return nil, err
			}
			m := meeting{Entry: e, strength: float64(c.Strength)}
			if parent := p.meeting(level+1, c.Parent); parent != nil {
				m.above = parent.above + parent.strength
			}
			p.own[level] = append(p.own[level], m)
		}
	}
	return p, nil
}

// meeting returns the node's share in a community, or nil.
func (p *Predictor) meeting(level int, k uint32) *meeting {
	if level >= p.fit.Levels {
		return nil
	}
	for i := range p.own[level] {
		if p.own[level][i].Community == k {
			return &p.own[level][i]
		}
	}
	return nil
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
func (p *Predictor) To(row *Row) (float64, error) {
	var of Lineages
	if p.affinity == nil {
		if err := p.fit.lineages(row, &of); err != nil {
			return 0, err
		}
	}
	return p.to(row, &of), nil
}

// Elsewhere stands in a lineage for any community in which the predictor's node has no share.
const Elsewhere = math.MaxUint32

// ToMember returns the probability of a link to a node that lies wholly in one lineage, and has this In.
// The probability of a link to any node is a mean of such terms, or a rising function of one. So it is at most the
// greatest of them over the node's lineages.
func (p *Predictor) ToMember(lineage Lineage, in float32) float64 {
	return p.to(&Row{Len: 1, Slots: [Slots]Entry{{lineage[0], 1}}, In: in}, &Lineages{lineage})
}

// to sums over the communities c of all levels in place of the pairs k, l: Σ_kl π_ik π_jl ω_kl = Σ_c π_ic π_jc S_c,
// where S is the strength. For FormLogit, c adds the step in probability from meeting in its parent to meeting in c.
func (p *Predictor) to(row *Row, of *Lineages) float64 {
	factor := p.out * float64(row.In)
	background := factor * p.fit.Background // the rate where the two nodes meet nowhere
	rate := background
	probability := fromOdds(background) // of FormLogit
	if p.affinity != nil {
		for _, e := range row.Entries() {
			rate += factor * float64(e.Weight) * p.affinity[e.Community]
		}
	}
	for level := 0; level < p.fit.Levels && p.affinity == nil; level++ {
		lifted := *row
		lifted.Lift(of, level)
		for _, e := range lifted.Entries() {
			mine := p.meeting(level, e.Community)
			if mine == nil {
				continue
			}
			both := float64(mine.Weight) * float64(e.Weight) // the chance that both draw this one
			apart := background + factor*mine.above
			together := apart + factor*mine.strength
			rate += both * (together - apart)
			probability += both * (fromOdds(together) - fromOdds(apart))
		}
	}
	switch p.fit.Form {
	case FormRate:
		probability = rate
	case FormOdds:
		probability = fromOdds(rate)
	case FormPoisson:
		probability = -math.Expm1(-rate)
	case FormLogit:
	}
	return bounded(probability)
}

// Probability returns the probability of a link from one row of level 0 to another. The fit must have a Form.
func (f *Fit) Probability(from, to *Row) (float64, error) {
	p, err := f.Predictor(from)
	if err != nil {
		return 0, err
	}
	return p.To(to)
}
