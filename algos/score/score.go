// Package score measures how well found communities agree with true ones, or with those of another fit, within the
// memory budget.
package score

import (
	"errors"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

// Scores are all 1 for a perfect match.
type Scores struct {
	F1   float64 `json:"f1"`   // the mean of the two best-match averages (Yang and Leskovec 2013)
	ONMI float64 `json:"onmi"` // overlapping NMI, normalised by the larger entropy (McDaid, Greene and Hurley 2011)
	// NMI, Rand and ARI compare each node's strongest community with the truth. They are nil if the truth overlaps.
	NMI  *float64 `json:"nmi"`
	Rand *float64 `json:"rand"`
	ARI  *float64 `json:"ari"`

	Level int `json:"level"`
	K     int `json:"k"` // the communities of that level
	// Modularity is that of the level, and nil in a fit of store format 1. TruthModularity is measured alike, with each
	// node outside the truth as a community of its own. It is nil if the truth overlaps.
	Modularity      *float64 `json:"modularity"`
	TruthModularity *float64 `json:"truth_modularity,omitempty"`

	Nodes       int64 `json:"truth_nodes"`
	Unassigned  int64 `json:"unassigned_nodes"` // of the truth, which have no community or are not in the graph
	Communities int   `json:"truth_communities"`
}

// leastRestricted is the fewest nodes of the truth that a found community needs in order to count against a partial truth.
const leastRestricted = 3

// A side is what is known of one community of a cover.
type side struct {
	size, primary uint32
	members       uint64  // a hash of them
	f1, entropy   float64 // the best match so far, and the least conditional entropy
}

// A table is the two covers, and the counts of what their communities share.
type table struct {
	truth, found     []side
	shared           *extsort.Sorter[uint64] // true<<33 | found<<1 | primary, once for each shared node
	nodes, all       int64                   // of the truth, and of both
	unassigned       int64
	truthIsPartition bool
	pairs            []uint64 // of one node, on their way to shared
}

// Compare returns the agreement with the cover of k communities whose rows rowOf gives, for each node in order.
// Restrict is for a partial truth: it drops the nodes outside the truth from the found communities, and then the
// communities that are left with under three nodes or repeat another.
func (t *Truth) Compare(k int, rowOf func(node uint32, row *membership.Row) error, restrict bool) (Scores, error) {
	sides, err := arena.Alloc[side](t.space.Arena, t.communities+k, "the sizes of the communities")
	if err != nil {
		return Scores{}, err
	}
	defer arena.Release(t.space.Arena, sides)
	table := &table{truth: sides[:t.communities], found: sides[t.communities:], nodes: t.named, truthIsPartition: !t.overlaps}
	table.shared, err = extsort.NewSorter[uint64](t.space, uint64(t.communities)<<33, 2*t.memberships, t.space.Room()/2)
	if err != nil {
		return Scores{}, err
	}
	var row membership.Row
	err = t.each("scoring", t.nodes+t.strangers, func(node uint32, truths []uint32) error {
		row.Len = 0
		if node < t.nodes && (len(truths) > 0 || !restrict) {
			if err := rowOf(node, &row); err != nil {
				return err
			}
		}
		return table.add(truths, &row)
	})
	switch {
	case err != nil:
		return Scores{}, err
	case table.unassigned == table.nodes:
		return Scores{}, errors.New("no node of the truth has a community in this fit; do the two use the same ids?")
	case restrict:
		table.dropSmallAndRepeated()
	}
	scores, err := table.compare()
	scores.Nodes = table.nodes
	scores.Unassigned = table.unassigned
	scores.Communities = t.communities
	return scores, err
}

// add counts one node, with its true communities and its row.
func (t *table) add(truths []uint32, row *membership.Row) error {
	if len(truths) == 0 && row.Len == 0 {
		return nil
	}
	t.all++
	for _, truth := range truths {
		t.truth[truth].size++
	}
	if row.Len == 0 {
		t.unassigned++
	}
	t.pairs = t.pairs[:0]
	for slot, e := range row.Entries() {
		if !row.InCover(slot) {
			continue
		}
		primary := uint64(flat.Count(slot == 0))
		f := &t.found[e.Community]
		f.size++
		f.primary += uint32(flat.Count(slot == 0 && len(truths) > 0))
		f.members += keyed.Mix(uint64(t.all))
		for _, truth := range truths {
			t.pairs = append(t.pairs, uint64(truth)<<33|uint64(e.Community)<<1|primary)
		}
	}
	return t.shared.Add(0, t.pairs)
}

func (t *table) dropSmallAndRepeated() {
	seen := map[uint64]bool{}
	for i := range t.found {
		f := &t.found[i]
		if f.primary < leastRestricted {
			f.primary = 0
		}
		if f.size < leastRestricted || seen[f.members] {
			f.size = 0
		} else {
			seen[f.members] = true
		}
	}
}
