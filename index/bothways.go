package index

// This file merges the two directions of a directed graph.

import (
	"cmp"
	"iter"
)

// merge adds the entries of a and b in order until one of them runs out, and returns what is left of each.
func (p *piece) merge(a, b piece) (restOfA, restOfB piece) {
	i, j := 0, 0
	for i < len(a.to) && j < len(b.to) {
		to := min(a.to[i], b.to[j])
		weight := float32(0)
		if a.to[i] == to {
			weight += WeightAt(a.weight, i)
			i++
		}
		if b.to[j] == to {
			weight += WeightAt(b.weight, j)
			j++
		}
		p.to = append(p.to, to)
		if len(a.weight) > 0 {
			p.weight = append(p.weight, weight)
		}
	}
	return a.from(i), b.from(j)
}

// bothWays is the undirected view of a directed graph. A link weighs the sum of its two directions.
type bothWays struct {
	out, in      Lists
	held, merged piece
}

// List implements Lister.
func (u *bothWays) List(node uint32) (_ []uint32, _ []float32, err error) {
	var out, in piece
	out.to, out.weight, err = u.out.List(node)
	if err != nil {
		return nil, nil, err
	}
	in.to, in.weight, err = u.in.List(node)
	if err != nil {
		return nil, nil, err
	}
	u.merged.empty()
	out, in = u.merged.merge(out, in)
	u.merged.add(out)
	u.merged.add(in)
	return u.merged.to, u.merged.weight, nil
}

// Parts implements Lists. Only a long list of entering links is worth a coroutine; a short one is held.
func (u *bothWays) Parts(node uint32, each func(to []uint32, weight []float32) bool) error {
	u.held.empty()
	short := true
	failed := u.in.Parts(node, func(to []uint32, weight []float32) bool {
		u.held.add(piece{to, weight})
		short = len(u.held.to) <= pageArcs
		return short
	})
	if failed != nil {
		return failed
	}
	if short {
		return u.mergeParts(node, u.held, func() ([]uint32, []float32, bool) { return nil, nil, false }, each)
	}
	next, stop := iter.Pull2(func(yield func([]uint32, []float32) bool) { failed = u.in.Parts(node, yield) })
	defer stop()
	err := u.mergeParts(node, piece{}, next, each)
	return cmp.Or(err, failed)
}

// mergeParts passes the links that leave a node, merged with those of in and of the pieces that next gives.
func (u *bothWays) mergeParts(node uint32, in piece, next func() ([]uint32, []float32, bool), each func([]uint32, []float32) bool) error {
	hasIn := func() bool {
		for more := true; more && len(in.to) == 0; {
			in.to, in.weight, more = next()
		}
		return len(in.to) > 0
	}
	wanted := true
	err := u.out.Parts(node, func(to []uint32, weight []float32) bool {
		out := piece{to, weight}
		for wanted && len(out.to) > 0 && hasIn() {
			u.merged.empty()
			out, in = u.merged.merge(out, in)
			wanted = each(u.merged.to, u.merged.weight)
		}
		wanted = wanted && (len(out.to) == 0 || each(out.to, out.weight))
		return wanted
	})
	for err == nil && wanted && hasIn() {
		wanted = each(in.to, in.weight)
		in = piece{}
	}
	return err
}
