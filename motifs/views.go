package motifs

// This file gathers for each node the motifs that it takes part in, which is what the triangle models read.

import (
	"math/bits"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
)

// A View is every motif that one node takes part in. Nodes names each of its partners once, the node's neighbours
// first, and Words refer to them by position:
//
//	neighbours, the number of words of the motifs that the node owns, then groups
//	group:  a, n, and n words of b<<1 | closed
//
// In an owned motif a and b are the leaves, and in the others a is the centre.
type View struct {
	Nodes []uint32
	Words []uint32
}

// ViewHeader is the number of words before the groups.
const ViewHeader = 2

// Views passes the view of every node that want accepts, in order. One scan of the index sends each motif to its
// two other members through an external sort, and a second one meets those messages with the node's own record.
func Views(s *work.Space, g Graph, index *Source, want func(node uint32) bool, each func(node uint32, v *View) error) error {
	const bytesPerMotif = 16 // four words in a viewMaker; a link brings a hub up to δ motifs
	hub := int64(g.Longest) * int64(index.Delta) * bytesPerMotif
	if err := s.Take(hub, "the motifs of the largest hub"); err != nil {
		return err
	}
	defer s.Give(hub)
	size := 17*(index.Open+index.Closed) + 16*g.Arcs // a guess, which only sizes the buffer
	mail, err := extsort.NewMailbox(s, g.Arcs+int64(g.Nodes), size, s.Room()/2)
	if err != nil {
		return err
	}
	defer mail.Close()
	if err := sendMotifs(s, index, want, mail); err != nil {
		return err
	}
	lists := g.Open()
	v := &viewMaker{}
	begun := false
	var node uint32
	finish := func() error {
		if !begun {
			return nil
		}
		return each(node, v.finish())
	}
	err = byNode(mail, g.Nodes, func(next uint32) error {
		if err := finish(); err != nil {
			return err
		}
		node = next
		begun = want(next)
		if !begun {
			return nil
		}
		neighbours, _, err := lists.List(node)
		v.begin(neighbours)
		if err == nil && node%nodesPerReport == 0 {
			err = s.Report("motifs: gathering", "nodes", int64(node), int64(g.Nodes))
		}
		return err
	}, func(message []uint32) error {
		v.add(message, message[0] == node)
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}

// sendMotifs sends messages of a centre and groups: a, a count n, n nodes b, and their closed bits, 32 to a word.
// The centre gets its own motifs grouped by first leaf, and each leaf gets one group whose a is the centre.
func sendMotifs(s *work.Space, index *Source, want func(uint32) bool, mail *extsort.Mailbox) error {
	var (
		pairs   []partner
		message []uint32
	)
	group := func(r *Record, a uint32, pairs []partner) {
		start := len(message)
		closed := [MostDelta/32 + 1]uint32{}
		message = append(message, a, 0)
		n := uint32(0)
		for _, q := range pairs {
			if state := r.states[q.pair]; state != stateDuplicate {
				message = append(message, r.ring[q.position])
				closed[n/32] |= uint32(state) << (n % 32)
				n++
			}
		}
		message[start+1] = n
		message = append(message, closed[:(n+31)/32]...)
		if n == 0 {
			message = message[:start]
		}
	}
	send := func(to uint32) error {
		if len(message) == 1 {
			return nil
		}
		return mail.Send(to, flat.Bytes(message))
	}
	return index.Each(func(r *Record) (err error) {
		m := len(r.ring)
		for p := 0; err == nil && p < m; p++ {
			if want(r.ring[p]) {
				message = append(message[:0], r.Centre)
				pairs = partners(pairs, p, m, len(r.states))
				group(r, r.Centre, pairs)
				err = send(r.ring[p])
			}
		}
		if err == nil && r.Centre%nodesPerReport == 0 {
			err = s.Report("motifs: sending", "nodes", int64(r.Centre), int64(index.Nodes))
		}
		if err != nil || !want(r.Centre) {
			return err
		}
		message = append(message[:0], r.Centre)
		for p, a := range r.ring {
			pairs = pairs[:0]
			for t, q := p, p+1; t < len(r.states); t, q = t+m, q+1 {
				pairs = append(pairs, partner{uint32(q % m), uint32(t)})
			}
			group(r, a, pairs)
		}
		return send(r.Centre)
	})
}

// A viewMaker numbers the partners of one node through a hash table.
type viewMaker struct {
	view        View
	own, others []uint32
	slots       []uint32 // a position in view.Nodes, plus 1
}

func (v *viewMaker) begin(neighbours []uint32) {
	v.view.Nodes = append(v.view.Nodes[:0], neighbours...)
	v.own = v.own[:0]
	v.others = v.others[:0]
	v.view.Words = append(v.view.Words[:0], uint32(len(neighbours)))
	v.rehash(16 * len(neighbours)) // room for the partners that its neighbours usually bring
}

// rehash makes a table of a power of two slots, at least 16. It gives the room that is asked for, but a hub gets little
// more than it needs now.
func (v *viewMaker) rehash(room int) {
	room = max(15, min(room, 2*len(v.view.Nodes)+1024))
	v.slots = flat.Resize(v.slots, 1<<bits.Len(uint(room)))
	clear(v.slots)
	for i, node := range v.view.Nodes {
		*v.slot(node) = uint32(i) + 1
	}
}

// slot finds a node by Fibonacci hashing and linear probing.
func (v *viewMaker) slot(node uint32) *uint32 {
	const golden = 0x9e3779b1 // a prime near 2³²/φ
	for h := uint64(node*golden) * uint64(len(v.slots)) >> 32; ; h = (h + 1) & uint64(len(v.slots)-1) {
		if s := &v.slots[h]; *s == 0 || v.view.Nodes[*s-1] == node {
			return s
		}
	}
}

func (v *viewMaker) position(node uint32) uint32 {
	s := v.slot(node)
	if *s != 0 {
		return *s - 1
	}
	v.view.Nodes = append(v.view.Nodes, node)
	*s = uint32(len(v.view.Nodes))
	if 2*len(v.view.Nodes) > len(v.slots) {
		v.rehash(2 * len(v.slots))
	}
	return uint32(len(v.view.Nodes) - 1)
}

func (v *viewMaker) add(message []uint32, own bool) {
	to := &v.others
	if own {
		to = &v.own
	}
	for words := message[1:]; len(words) > 0; {
		n := words[1]
		*to = append(*to, v.position(words[0]), n)
		closedBits := words[2+n:]
		for i, b := range words[2:][:n] {
			closed := closedBits[i/32] >> (i % 32) & 1
			*to = append(*to, v.position(b)<<1|closed)
		}
		words = closedBits[(n+31)/32:]
	}
}

func (v *viewMaker) finish() *View {
	v.view.Words = append(v.view.Words, uint32(len(v.own)))
	v.view.Words = append(v.view.Words, v.own...)
	v.view.Words = append(v.view.Words, v.others...)
	return &v.view
}
