package membership

// This file does the part of storing a fit that takes one node at a time, so that threads and ranks can share it.

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ranking"
)

// An Encoder turns rows into messages for Write, on one thread.
type Encoder struct {
	*Draft
	*ranker
	of     Lineages
	rows   []byte
	cuts   []uint32 // where in rows a page ends
	offers []offer
}

// A messageHead gives the length of each part of a message but the last, which is the offers.
type messageHead struct{ rows, cuts uint32 }

// EncoderBytes bounds the memory of an Encoder, which is mostly its ranker's, for so many nodes, levels, and communities
// above level 0.
func EncoderBytes(nodes int64, levels, higher int) int {
	rankings := (1 + levels) * int(min(nodes, 2*Ranked)) * flat.Size[ranking.Item]()
	return rankings + flat.Size[leaders]()*higher
}

// EncoderBytes bounds the memory of one Encoder of the draft.
func (d *Draft) EncoderBytes() int {
	higher := 0
	for _, l := range d.Levels[1:] {
		higher += len(l.Communities)
	}
	return EncoderBytes(int64(d.Nodes), len(d.Levels), higher)
}

// NewEncoder returns an encoder of the draft's rows.
func (d *Draft) NewEncoder() *Encoder { return &Encoder{Draft: d, ranker: newRanker(d)} }

// Add takes the row of a node on level 0. The nodes of one message are consecutive.
func (e *Encoder) Add(node uint32, row *Row) {
	e.rows = row.encode(e.rows)
	if (node+1)%rowsPerPage == 0 || node+1 == e.Nodes {
		e.cuts = append(e.cuts, uint32(len(e.rows)))
	}
	e.rank(node, row)
}

// Flush appends the message for the rows since the last.
func (e *Encoder) Flush(message []uint32) []uint32 {
	message = append(message, uint32(len(e.rows)), uint32(len(e.cuts)))
	message = append(appendBytes(message, e.rows), e.cuts...)
	message = append(message, flat.Cast[uint32](e.offers)...)
	e.rows = e.rows[:0]
	e.cuts = e.cuts[:0]
	e.offers = e.offers[:0]
	return message
}

// appendBytes appends bytes to a message, with zeros to fill the last word.
func appendBytes(message []uint32, data []byte) []uint32 {
	at := len(message)
	message = append(message, make([]uint32, (len(data)+3)/4)...)
	copy(flat.Bytes(message[at:]), data)
	return message
}

// takeBytes undoes appendBytes.
func takeBytes(message []uint32, n uint32) (data []byte, rest []uint32) {
	return flat.Bytes(message)[:n], message[(n+3)/4:]
}
