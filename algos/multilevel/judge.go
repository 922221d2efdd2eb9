package multilevel

import (
	"github.com/kithdb/kithdb/internal/special"
)

// A Judgement sets a partition against a random graph with the same degrees.
type Judgement struct {
	Nodes  float64 // that count
	Volume float64 // their link ends
	Groups int     // their groups
	Naming float64 // the nats that their labels take
	// Saving is how many nats shorter the description is with the groups, their link rates included. A random graph
	// has a partition that saves s with a chance under e^−s, whatever search has found it.
	Saving float64
	// Inside is the share of the links that stay inside their group beyond what chance gives.
	Inside float64
	// Large is the share of the link ends in groups of largeGroup nodes or more.
	Large float64
	// Counts reports whether a node counts.
	Counts func(node uint32) bool
}

const (
	// A component is small with under this share of the link ends. A sparse random graph has many such.
	smallComponent = 0.02
	// largeGroup is a size that local moving reaches only by several rounds of merging, any of which may have erred.
	largeGroup = 200
)

// Savings for each node, in nats, above which groups are plain. Local moving errs mostly where it must build large
// groups, so those have to be clearer. Both were set on planted graphs of many shapes, with a margin.
const (
	plainSmall = 4
	plainLarge = 12
)

// IsPlain reports whether the groups leave no doubt.
func (j Judgement) IsPlain() bool {
	if j.Large > 0.5 {
		return j.Saving > plainLarge*j.Nodes
	}
	return j.Saving > plainSmall*j.Nodes
}

// Judge judges the level's partition. Groups that are a small component by themselves do not count, unless most of
// the graph is like that.
func (l *Level) Judge() (j Judgement) {
	isolated := func(g group) bool { return g.inside == g.volume && l.widen(g).volume < smallComponent*l.Volume }
	apart := 0.0
	for _, g := range l.groups.All() {
		if isolated(g) {
			apart += l.widen(g).volume
		}
	}
	counts := func(g group) bool { return g.size > 0 && (2*apart > l.Volume || !isolated(g)) }
	j.Counts = func(node uint32) bool { return l.labels.At(node) != None && counts(l.groups.At(l.labels.At(node))) }
	for _, g := range l.groups.All() {
		if counts(g) {
			j.Nodes += float64(g.size)
			j.Volume += l.widen(g).volume
		}
	}
	c := newCode(j.Volume, j.Nodes, 1)
	chance := 0.0
	for _, g := range l.groups.All() {
		if !counts(g) {
			continue
		}
		t := l.widen(g)
		j.Saving += c.saving(t) - special.Ln(1+t.volume)/2 // a rate costs ½ ln v (Rissanen 1978)
		j.Groups++
		j.Naming += t.size * special.Ln(j.Nodes/t.size)
		j.Inside += t.inside / j.Volume
		chance += t.volume / j.Volume * t.volume / j.Volume
		if g.size >= largeGroup {
			j.Large += t.volume / j.Volume
		}
	}
	j.Inside = (j.Inside - chance) / (1 - chance + tiny)
	return j
}
