package paths

// This file turns counts into the evidence that a blend takes.

import (
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// Evidence returns what speaks for a link between two nodes with these counts and rows, given the probability that the
// fit's model gives it. The degrees are those without the link in question.
func (c Counts) Evidence(fit *membership.Fit, model float64, from, to *membership.Row) membership.Evidence {
	returned := fit.Directed && c.Back
	own := float64(flat.Count((c.Forward || c.Back) && !returned))
	return membership.Evidence{
		Of: [...]float64{
			membership.ByModel:  membership.Odds(model),
			membership.ByTwo:    c.Two,
			membership.ByThree:  c.Three,
			membership.ByReturn: float64(flat.Count(returned)),
		},
		Degrees: (float64(from.Degree) - own) * (float64(to.Degree) - own),
	}
}
