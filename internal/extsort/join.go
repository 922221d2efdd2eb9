package extsort

// This file joins values by a text key. It sorts them by a hash of the text, and tells apart the texts that collide.

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/kithdb/kithdb/internal/work"
)

// A message is the value, and then the text.
const valueBytes = 8

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Join brings together the values that were added under the same text.
type Join struct {
	mail *Mailbox
	body []byte
}

// NewJoin returns a join for about expect values, which takes at most limit bytes.
func NewJoin(s *work.Space, expect, limit int64) (*Join, error) {
	const usualBody = valueBytes + 16 // a guess at the text, which only sizes the buffer
	mail, err := NewMailbox(s, expect, usualBody*expect, limit)
	return &Join{mail: mail}, err
}

// Add files value under text.
func (j *Join) Add(text []byte, value uint64) error {
	j.body = binary.LittleEndian.AppendUint64(j.body[:0], value)
	j.body = append(j.body, text...)
	return j.mail.Send(crc32.Checksum(text, castagnoli), j.body)
}

// Drain passes the distinct values of each text in rising order, and frees the join.
// The order of the texts does not depend on the budget.
func (j *Join) Drain(each func(values []uint64) error) error {
	type group struct {
		text   []byte
		values []uint64
	}
	var (
		groups []group // the texts that share one hash
		hash   uint32
	)
	flush := func() error {
		for _, g := range groups {
			slices.Sort(g.values)
			if err := each(slices.Compact(g.values)); err != nil {
				return err
			}
		}
		groups = groups[:0]
		return nil
	}
	err := j.mail.Drain(func(to uint32, body []byte) error {
		if to != hash {
			if err := flush(); err != nil {
				return err
			}
			hash = to
		}
		at := slices.IndexFunc(groups, func(g group) bool { return bytes.Equal(g.text, body[valueBytes:]) })
		if at < 0 {
			// The new group takes over the buffers of one that was flushed.
			at = len(groups)
			groups = slices.Grow(groups, 1)[:at+1]
			groups[at] = group{append(groups[at].text[:0], body[valueBytes:]...), groups[at].values[:0]}
		}
		groups[at].values = append(groups[at].values, binary.LittleEndian.Uint64(body))
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}
