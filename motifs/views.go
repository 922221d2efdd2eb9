package motifs

// This file gathers for each node the motifs that it takes part in, which is what the triangle models read.

import (
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/work"
)

// Views passes the view of every node that want accepts, in order. One scan of the index sends each centre's motifs to
// their members through an external sort, and a scan of the graph meets those messages with the nodes' neighbours.
// Of the open motifs that one centre has with a leaf, the leaf keeps at most so many.
func Views(s *work.Space, g Graph, source *Source, leaves int, want func(node uint32) bool, each func(node uint32, v *View) error) error {
	size := 4*(source.Open+3*source.Closed) + 28*g.Arcs // a guess, which only sizes the buffer
	mail, err := extsort.NewMailbox(s, g.Arcs+int64(g.Nodes), size, s.Room()/2)
	if err != nil {
		return err
	}
	defer mail.Close()
	sender := &motifSender{mail: mail, want: want, leafSample: leaves, key: keyed.With(keyed.Mix(source.Seed), viewStream)}
	err = source.Each(func(r *Record) error {
		if err := report(s, "motifs: sending", r.Centre, source.Nodes); err != nil {
			return err
		}
		return sender.send(r)
	})
	if err != nil {
		return err
	}
	lists := g.Open()
	v := &viewMaker{leafSample: leaves, seed: keyed.Mix(sender.key)}
	begun := false
	finish := func() error {
		if !begun {
			return nil
		}
		return each(v.node, v.finish())
	}
	err = byNode(mail, g.Nodes, func(node uint32) error {
		err := finish()
		if err == nil {
			err = report(s, "motifs: gathering", node, g.Nodes)
		}
		begun = want(node)
		if err != nil || !begun {
			return err
		}
		return v.begin(node, lists)
	}, func(message []uint32) error {
		v.add(message)
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}

// viewStream keeps the draws of the views apart from the others of a seed.
const viewStream = 3

// A motifSender makes the messages of one centre after another. Each starts with the centre.
//
// The centre's own has its ring's length, the ring, and the groups of its view with positions in the ring. A leaf's has
// the number of its open motifs, the other leaves of a sample of those, and the other members of its closed ones.
type motifSender struct {
	mail         *extsort.Mailbox
	want         func(uint32) bool
	key          uint64
	leafSample   int
	pairs        []partner
	open, closed []uint32
	message      []uint32
}

// leafHeader is the words of a leaf's message that come before its partners.
const leafHeader = 2

func (s *motifSender) send(r *Record) error {
	if len(r.states) == 0 {
		return nil
	}
	for p, member := range r.ring {
		if s.want(member) && s.composeForLeaf(r, p) {
			if err := s.mail.Send(member, flat.Bytes(s.message)); err != nil {
				return err
			}
		}
	}
	if !s.want(r.Centre) {
		return nil
	}
	s.composeForCentre(r)
	return s.mail.Send(r.Centre, flat.Bytes(s.message))
}

// composeForLeaf makes the message to a position of the ring, and reports whether it has any motif.
func (s *motifSender) composeForLeaf(r *Record, p int) bool {
	s.pairs = partners(s.pairs, p, len(r.ring), len(r.states))
	s.open = s.open[:0]
	s.closed = s.closed[:0]
	for _, q := range s.pairs {
		switch r.states[q.pair] {
		case stateOpen:
			s.open = append(s.open, r.ring[q.position])
		case stateClosed:
			s.closed = append(s.closed, r.ring[q.position])
		}
	}
	open := len(s.open)
	s.message = append(s.message[:0], r.Centre, uint32(open))
	kept := min(open, s.leafSample)
	offset := int(keyed.Below(keyed.With(s.key, uint64(r.Centre)<<32|uint64(r.ring[p])), uint64(open)))
	for i := range kept { // a systematic sample
		s.message = append(s.message, s.open[(offset+i*open/kept)%open])
	}
	s.message = append(s.message, s.closed...)
	return len(s.message) > leafHeader
}

func (s *motifSender) composeForCentre(r *Record) {
	m := len(r.ring)
	message := append(append(s.message[:0], r.Centre, uint32(m)), r.ring...)
	for p := range min(m, len(r.states)) {
		start := len(message)
		message = append(message, uint32(p), 0)
		for t, q := p, p+1; t < len(r.states); t, q = t+m, q+1 {
			if state := r.states[t]; state != stateDuplicate {
				message = append(message, uint32(q-m*flat.Count(q >= m))<<1|uint32(state))
			}
		}
		message[start+1] = uint32(len(message) - start - 2)
		if message[start+1] == 0 {
			message = message[:start]
		}
	}
	s.message = message
}
