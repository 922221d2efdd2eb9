package multilevel

// This file measures a level: its modularity, its links inside and its effective number of groups.

import (
	"math"

	"github.com/kithdb/kithdb/internal/special"
)

// Modularity returns Q at resolution 1.
func (l *Level) Modularity() (q float64) {
	for _, g := range l.groups.All() {
		t := l.widen(g)
		q += (t.inside - t.volume*t.volume/l.Volume) / l.Volume
	}
	return q
}

// Merit is what a level achieves, as shares of the link ends.
type Merit struct {
	Modularity float64
	Inside     float64
	// ByChance is about the most that merging the groups would add if the links between them were random:
	// 0.97 Σ √k / V, for the link ends k that leave each group (Reichardt and Bornholdt 2006).
	ByChance float64
}

// Merit measures the level.
func (l *Level) Merit() Merit {
	m := Merit{Modularity: l.Modularity(), Inside: l.inside() / l.Volume}
	for _, g := range l.groups.All() {
		t := l.widen(g)
		m.ByChance += 0.97 * math.Sqrt(t.volume-t.inside) / l.Volume
	}
	return m
}

// inside returns the weight of the link ends that stay inside their group.
func (l *Level) inside() (weight float64) {
	for _, g := range l.groups.All() {
		weight += l.widen(g).inside
	}
	return weight
}

// diversity returns the effective number of groups: the exponential of the entropy of their link ends.
// A crowd of tiny components hardly changes it.
func (l *Level) diversity() float64 {
	entropy := 0.0
	for _, g := range l.groups.All() {
		share := l.widen(g).volume / l.Volume
		entropy -= share * special.Ln(share)
	}
	return special.Exp(entropy)
}
