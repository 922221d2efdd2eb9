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
	out, in Lists
	held    [2]holder // out and in
	merged  piece
}

// A holder keeps a list if it is short.
type holder struct {
	piece
	take func([]uint32, []float32) bool // made once, since it escapes
}

func (h *holder) hold(from Lists, node uint32) (short bool, err error) {
	if h.take == nil {
		h.take = func(to []uint32, weight []float32) bool {
			h.add(piece{to, weight})
			return len(h.to) <= pageArcs
		}
	}
	h.empty()
	err = from.Parts(node, h.take)
	return len(h.to) <= pageArcs, err
}

// mergeWhole leaves two whole lists in merged.
func (u *bothWays) mergeWhole(out, in piece) {
	u.merged.empty()
	out, in = u.merged.merge(out, in)
	u.merged.add(out)
	u.merged.add(in)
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
	u.mergeWhole(out, in)
	return u.merged.to, u.merged.weight, nil
}

// Parts implements Lists. Only long lists are worth a coroutine; short ones are held.
func (u *bothWays) Parts(node uint32, each func(to []uint32, weight []float32) bool) error {
	for i, from := range [...]Lists{u.out, u.in} {
		short, err := u.held[i].hold(from, node)
		if err != nil {
			return err
		}
		if !short {
			return u.mergeParts(node, each)
		}
	}
	u.mergeWhole(u.held[0].piece, u.held[1].piece)
	if len(u.merged.to) > 0 {
		each(u.merged.to, u.merged.weight)
	}
	return nil
}

// mergeParts merges two lists piece by piece.
func (u *bothWays) mergeParts(node uint32, each func([]uint32, []float32) bool) error {
	var (
		in     piece
		failed error
	)
	next, stop := iter.Pull2(func(yield func([]uint32, []float32) bool) { failed = u.in.Parts(node, yield) })
	defer stop()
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
	return cmp.Or(err, failed)
}
