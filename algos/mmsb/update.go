package mmsb

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	leastEntry = 0.02
	restless   = 0.05 // the share of its links that must change community for a node to count as having moved
)

// The cells of a pass's sums.
const (
	cellChange = iota
	cells
)

// A candidate is a community of the node's old row, or one that a neighbour offers.
type candidate struct {
	k        uint32
	rate     rate
	links    float32 // the weight of the links whose messages name it
	old      float64 // n_ik before the update
	pull     float64 // π_ik β_k before the update
	pure     float64 // link weight to neighbours that have no other community; their messages are all alike
	a, n     float64
	miss, ln float64 // Π (1 − φ) over links of weight 1, and Σ y ln(1 − φ) over the others
}

// A mixedLink leads to a neighbour with several communities, or to some that follow each other and have one row.
type mixedLink struct {
	each, weight float32 // of one link, and of all
	total        float32
	scale        float32
	z, echo      float64
}

// An updater is one thread's scratch. Its loops run over all of a node's terms at once, and not link by link, because
// rows differ in length and a loop that ends unpredictably costs more than the arithmetic in it.
type updater struct {
	*fit
	at         []uint32    // the place of each community among the candidates, or 0
	candidates []candidate // the first is a blank, and those beyond the length are zero
	live       []uint32    // the places of the candidates that may still get a share
	order      []uint32    // the node's links, those to neighbours with one community first
	links      []mixedLink
	// A term is the message p of a mixed link about one candidate. It is kept as an entry of the place and p.
	terms  []entry
	linkOf []uint32 // by term

	// What came of the last node, and so of its twin.
	updated bool
	next    row
	change  float64
	_       [64]byte
}

// BytesPerEntry is the scratch for each link of a hub: its terms, itself, and a candidate.
const BytesPerEntry = 12*membership.Slots + 36 + 84

// Needs implements engine.Kernel.
func (f *fit) Needs() engine.Needs {
	return engine.Needs{Cells: cells, Totals: f.cells(), BytesPerThread: 4 * f.K, BytesPerEntry: BytesPerEntry}
}

// Worker implements engine.Kernel.
func (f *fit) Worker(longest int) engine.Update[row] {
	terms := membership.Slots * (longest + 1)
	candidates := 2 + min(terms, f.K)
	u := &updater{
		fit: f, at: make([]uint32, f.K), candidates: make([]candidate, 1, candidates), live: make([]uint32, candidates),
		order: make([]uint32, longest), links: make([]mixedLink, longest), terms: make([]entry, terms), linkOf: make([]uint32, terms),
	}
	return u.update
}

func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	if !n.Twin {
		if u.updated = n.Row.length > 0 && !u.isSettled(n); u.updated {
			u.change = u.renew(n, &u.next)
		}
	}
	if u.updated {
		*next = u.next
		sums.Add(cellChange, u.change)
	}
	return u.updated
}

// renew sets a node's next row, and returns the link ends that changed community.
func (u *updater) renew(n *engine.Node[row], next *row) (change float64) {
	degree, lnRates := u.listen(n)
	u.shareOut()
	change, expected := u.rewrite(n.Row, next)
	lnW := 0.0
	next.popularity = n.Row.popularity
	if w := float64(n.Row.popularity); u.variant == AMP {
		// Half a guarded Newton step on ln w, whose prior is Normal(0, 1), towards the degree x that the model expects.
		x := w * (expected + u.Background*(u.totals.At(popularity)-w))
		lnW = special.Ln(w)
		next.popularity = float32(w * special.Exp(0.5*(degree-x-lnW)/(degree+special.Above0(x-degree)+1)))
	}
	next.likelihood, next.unrest = float32(lnRates/2+degree*lnW), calm
	if change > restless*degree {
		next.unrest = shifted
	} else if step := float64(next.popularity / n.Row.popularity); step > 1+2*restless || step < 1-2*restless {
		next.unrest = stirred
	}
	return change
}

// isSettled reports whether a node can skip a pass: its last update changed little, and at most a quarter of its
// neighbours have moved since.
func (u *updater) isSettled(n *engine.Node[row]) bool {
	if n.Row.unrest != calm || u.rates[n.Row.entries[0].k].strength < 0 {
		return false
	}
	moved := 0
	for _, brief := range n.Briefs {
		moved += int(brief / briefShifted & 1)
	}
	return 4*moved <= len(n.To)
}

// rewrite steps the row, n_ik ← (1 − ρ) n_ik + ρ n_k, and keeps the largest entries. It returns the link ends that
// changed community, and Σ_k π_ik β_k (T_k − w_i π_ik(old)), the node's expected links in communities for w = 1.
func (u *updater) rewrite(old, next *row) (change, expected float64) {
	next.entries = [membership.Slots]entry{}
	kept := next.entries[:0]
	for i := range u.candidates[1:] {
		c := &u.candidates[i+1]
		e := entry{c.k, float32(u.step*c.n + (1-u.step)*c.old)}
		if e.n < leastEntry {
			continue
		}
		at := len(kept)
		if at < membership.Slots {
			kept = kept[:at+1]
		}
		for ; at > 0 && (kept[at-1].n < e.n || kept[at-1].n == e.n && kept[at-1].k > e.k); at-- {
			if at < membership.Slots {
				kept[at] = kept[at-1]
			}
		}
		if at < membership.Slots {
			kept[at] = e
		}
	}
	if len(kept) == 0 {
		kept = append(kept, entry{old.entries[0].k, leastLinks})
	}
	total, oldShare := 0.0, float64(old.popularity)/float64(old.total)
	for _, e := range kept {
		c, n := &u.candidates[u.at[e.k]], float64(e.n)
		total, change = total+n, change+special.Above0(n-c.old)
		expected += n * float64(c.rate.strength) * special.Above0(float64(c.rate.mass)-c.old*oldShare)
	}
	for i := range u.candidates[1:] {
		u.at[u.candidates[i+1].k] = 0
	}
	clear(u.candidates)
	next.total, next.length = float32(total), uint16(len(kept))
	return change, expected / total
}
