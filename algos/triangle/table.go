package triangle

// This file has what the two models share: the kinds of motif, and the layout of the counts.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/special"
)

// The kinds of motif, as one member sees them. So kind/full is 1 for a closed motif, and 0 for an open one.
const (
	centre = iota // open, and the member is its centre
	leaf          // open, and the first partner is its centre
	full          // closed
	kinds
)

// A table is the part of a model that turns counts of motifs into weights.
type table interface {
	// rebuild sets the weights from the counts and the roles' shares π, and sets lift to D_x, the mean lift that role x meets.
	rebuild(counts []float64, share func(x int) float64, lift []float64)
	// closure returns the share of closed motifs among those whose three members have role x.
	closure(counts []float64, x uint32) float64
	// fetch asks the processor for the weights and the sums of some roles.
	fetch(roles []uint32, sums engine.Sums)
	// messages sets m(x) = Σ_yz a_y b_z W[x, y, z] for each bundle and candidate x of u.
	messages(u *updater)
	// count adds the motifs that the node owns to the sums, so that each is counted once, and returns the log of their
	// weight. PTM needs their messages first.
	count(u *updater, own *row, sums engine.Sums) float64
}

// The totals of a role x.
const (
	roleMotifs  = iota // n_x = Σ_i (motifs of i) θ_ix
	roleMembers        // the nodes whose strongest role it is
	roleInside         // the ends of the links among those
	roleTotals
)

// The cells of a pass's sums that follow the counts, and say how far the fit has come.
const (
	cellScore    = iota
	cellLinked   // nodes with a link
	cellMoved    // those whose strongest role changed
	cellChoosing // those that had several roles to choose from
	cellDrift    // the weight that changed role
	cellJoined   // the growth of the memberships
	progressCells
)

// A layout sizes a fit's tables. The counts are the cells of the model's table, the totals of each role, and the lifts.
type layout struct {
	cells, counted, end int // where each of the three ends
	weightCells         int
}

func layoutOf(v Variant, k int) (l layout) {
	l.cells = ptmCells(k)
	l.weightCells = l.cells
	if v == MMTM {
		l.cells = mmtmCells(k)
		l.weightCells = 2 * k * k * k
	}
	l.counted = l.cells + roleTotals*k
	l.end = l.counted + k
	return l
}

// cell returns the place of one total of a role.
func (l *layout) cell(role uint32, total int) int { return l.cells + roleTotals*int(role) + total }

// rebuild sets π_x = (n_x + 1)/Σ_y (n_y + 1), and the table.
func (f *fit) rebuild() {
	total := 0.0
	mass := func(x int) float64 { return special.Above0(f.counts[f.cell(uint32(x), roleMotifs)]) + 1 }
	for x := range f.K {
		total += mass(x)
	}
	f.table.rebuild(f.counts[:f.cells], func(x int) float64 { return mass(x) / total }, f.lift)
}
