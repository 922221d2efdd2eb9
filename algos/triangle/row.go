package triangle

// This file has a node's row.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
)

type entry struct {
	role   uint32
	weight float32
}

// A row lists roles by falling weight. The weights sum to 1, and are 0 in the unused entries.
type row struct {
	cover   uint32 // bit i is set if the node counts as a member of role i; known in any pass that may be the last
	entries [model.Slots]entry
}

func (r *row) used() []entry {
	for i := range r.entries {
		if r.entries[i].weight == 0 {
			return r.entries[:i]
		}
	}
	return r.entries[:]
}

// summary names the role of a row that has only one.
func (r *row) summary() uint32 {
	if r.entries[1].weight > 0 {
		return engine.Mixed
	}
	return min(r.entries[0].role, engine.Mixed)
}

// of returns the weight of a role.
func (r *row) of(role uint32) float64 {
	for i := range r.entries {
		if e := &r.entries[i]; e.role == role || e.weight == 0 {
			return float64(e.weight)
		}
	}
	return 0
}

// overlap returns Σ_x min(θ_x, θ'_x).
func (r *row) overlap(other *row) (sum float64) {
	for _, e := range r.used() {
		sum += min(float64(e.weight), other.of(e.role))
	}
	return sum
}

func (r *row) convert(to *model.Row) {
	to.Cover = uint8(r.cover)
	to.Len = len(r.used())
	for i, e := range r.used() {
		to.Slots[i] = model.Entry{Community: e.role, Weight: e.weight}
	}
}
