package summary

import (
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// RowBytes is the size of the rows that Describe keeps.
var RowBytes = flat.Size[row]()

// Footprints returns what the two stages of Describe take, for s.K communities on level 0 and so many on all levels.
func Footprints(s model.Size, communities int) []model.Footprint {
	word := int64(flat.Size[uint32]())
	connecting := model.Footprint{RowBytes: RowBytes, Summaries: true, Entries: s.Arcs, Longest: s.Longest}
	counting := connecting

	connecting.Resident = 2 * word * s.Nodes // a label and a set
	connecting.Between = word*s.Nodes + 2*word*int64(s.K) + multilevel.Needs.PerThread(s.Longest)

	counting.Resident = word*s.Nodes + int64(flat.Size[membership.Summary]()*communities+flat.Size[membership.Lineage]()*s.K)
	counting.Between = int64(flat.Size[count]()*communities) + countNeeds(s.K, communities).PerThread(0)
	counting.Needs = censusNeeds(communities)
	return []model.Footprint{connecting, counting}
}
