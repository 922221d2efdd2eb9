package summary

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// Footprints returns what the stages of Describe and the storing take, for s.K communities on level 0 and so many on
// all levels.
func Footprints(s model.Size, communities int) []model.Footprint {
	word, k, all := int64(flat.Size[uint32]()), int64(s.K), int64(communities)
	longest := engine.Bounded(s.Longest)
	labels := word * s.Nodes
	lineages := int64(flat.Size[membership.Lineage]()) * k
	draft := labels + 2*lineages + // with as many strays
		int64(flat.Size[membership.Summary]())*all
	contracting := engine.ContractBytes(s.Arcs, s.K)
	encoder := int64(membership.EncoderBytes(s.Nodes, membership.MostLevels, communities-s.K))
	return []model.Footprint{
		{Resident: 3*labels + 2*word*k, Between: multilevel.JoinNeeds.WithRows(flat.Size[row]()).PerThread(longest)}, // a set and its size
		{Resident: labels + multilevel.HierarchyBytes*k, Between: contracting},
		{Resident: draft + lineages + int64(flat.Size[count]()+3*int(word))*all, Between: rowNeeds.PerThread(0)},
		{Resident: draft, Needs: censusNeeds(communities), RowBytes: flat.Size[row]() / 2, Summaries: true, Entries: s.Arcs, Longest: longest},
		{Resident: draft + (3*int64(flat.Size[balance]())+word)*k, Between: contracting},
		{Resident: draft + 2*encoder + membership.WrittenBytes(s.Nodes, k), Between: 2 * rowNeeds.PerThread(0)},
	}
}

// SpillableBytes is about what a node's rows and postings take while they are in memory.
const SpillableBytes = 64
