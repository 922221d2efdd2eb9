// Package score measures how well found communities agree with true ones, within the memory budget.
package score

import (
	"errors"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/work"
)

// Scores are all 1 for a perfect match.
type Scores struct {
	F1   float64 `json:"f1"`   // the mean of the two best-match averages (Yang and Leskovec 2013)
	ONMI float64 `json:"onmi"` // overlapping NMI, normalised by the larger entropy (McDaid, Greene and Hurley 2011)
	// NMI, Rand and ARI compare each node's strongest community with the truth. They are nil if the truth overlaps.
	NMI  *float64 `json:"nmi"`
	Rand *float64 `json:"rand"`
	ARI  *float64 `json:"ari"`

	Nodes       int64 `json:"truth_nodes"`
	Unassigned  int64 `json:"unassigned_nodes"` // of the truth, which have no community or are not in the graph
	Communities int   `json:"truth_communities"`
}

// What a value in the join says about its node. The community is in the low half.
const (
	inTruth = iota << 32
	inCover
	inPrimary
)

// leastRestricted is the fewest nodes of the truth that a found community needs in order to count against a partial truth.
const leastRestricted = 3

// A Scorer takes memberships by id, true and found, in any order.
type Scorer struct {
	space     *work.Space
	join      *extsort.Join
	truths, k int
	values    int64
}

// New returns a scorer for found communities numbered below k, and about the given memberships.
func New(s *work.Space, k int, memberships int64) (*Scorer, error) {
	join, err := extsort.NewJoin(s, 1<<16+3*memberships, s.Room()/3)
	return &Scorer{space: s, join: join, k: k}, err
}

// True adds a member of a true community.
func (s *Scorer) True(id []byte, community uint32) error {
	s.truths = max(s.truths, int(community)+1)
	s.values++
	return s.join.Add(id, inTruth|uint64(community))
}

// Found adds a member of a found community, which may be its strongest.
func (s *Scorer) Found(id []byte, community uint32, strongest bool) error {
	if strongest {
		return s.join.Add(id, inPrimary|uint64(community))
	}
	return s.join.Add(id, inCover|uint64(community))
}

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
}

// Finish returns the scores. Restrict is for a partial truth: it drops the nodes outside the truth from the found
// communities, and then the communities that are left with under three nodes or repeat another.
func (s *Scorer) Finish(restrict bool) (Scores, error) {
	t, err := s.tabulate(restrict)
	switch {
	case err != nil:
		return Scores{}, err
	case t.nodes == 0:
		return Scores{}, errors.New("the truth names no node")
	case t.unassigned == t.nodes:
		return Scores{}, errors.New("no node of the truth has a community in this fit; do the two use the same ids?")
	case restrict:
		t.dropSmallAndRepeated()
	}
	scores, err := t.compare()
	scores.Nodes = t.nodes
	scores.Unassigned = t.unassigned
	scores.Communities = s.truths
	return scores, err
}

func (s *Scorer) tabulate(restrict bool) (*table, error) {
	sides, err := arena.Alloc[side](s.space.Arena, s.truths+s.k, "the sizes of the communities")
	if err != nil {
		return nil, err
	}
	t := &table{truth: sides[:s.truths], found: sides[s.truths:], truthIsPartition: true}
	t.shared, err = extsort.NewSorter[uint64](s.space, uint64(s.truths)<<33, 2*s.values, s.space.Room()/2)
	if err != nil {
		return nil, err
	}
	var pairs []uint64
	return t, s.join.Drain(func(values []uint64) error {
		truths := 0
		for ; truths < len(values) && values[truths] < inCover; truths++ {
			t.truth[values[truths]].size++
		}
		if truths == 0 && restrict {
			return nil
		}
		t.all++
		t.nodes += int64(min(truths, 1))
		t.truthIsPartition = t.truthIsPartition && truths <= 1
		if truths == len(values) {
			t.unassigned++
		}
		pairs = pairs[:0]
		for _, v := range values[truths:] {
			f := &t.found[uint32(v)]
			primary := v / inPrimary
			f.size++
			f.primary += uint32(primary) * uint32(min(truths, 1))
			f.members += keyed.Mix(uint64(t.all))
			for _, truth := range values[:truths] {
				pairs = append(pairs, truth<<33|uint64(uint32(v))<<1|primary)
			}
		}
		return t.shared.Add(0, pairs)
	})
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
