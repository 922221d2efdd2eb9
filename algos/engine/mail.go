package engine

import "github.com/kithdb/kithdb/internal/spill"

// mail is records in buckets, of which each rank has as many. They wait on shelves, in blocks of whole records.
type mail struct {
	engine  *Engine
	buckets []*spill.Shelf // of rank r from r × perRank on
	perRank int
}

// blockWords is where a block is long enough for a write to disk.
const blockWords = 1 << 12

func (e *Engine) newMail(perRank int) *mail {
	m := &mail{engine: e, perRank: perRank}
	for range e.size * perRank {
		m.buckets = append(m.buckets, spill.NewShelf(e.space, spill.Packed{}))
	}
	return m
}

func (m *mail) close() {
	for _, b := range m.buckets {
		b.Close()
	}
}

// deliver sends and frees the buckets of each other rank, or with toAll sends this rank's own to everyone. It passes on
// the blocks that arrive, with the number of their bucket among those of a rank.
func (m *mail) deliver(toAll bool, take func(bucket blockLabel, words []uint32) error) error {
	type cursor struct{ bucket, block int }
	cursors := make([]cursor, m.engine.size)
	var scratch spill.Scratch
	return m.engine.deliver(toAll, func(rank int) (blockLabel, []uint32, error) {
		if toAll {
			rank = m.engine.rank
		}
		for c := &cursors[rank]; c.bucket < m.perRank; *c = (cursor{bucket: c.bucket + 1}) {
			shelf := m.buckets[rank*m.perRank+c.bucket]
			if c.block < shelf.Len() {
				c.block++
				words, err := shelf.Get(c.block-1, &scratch)
				return blockLabel{first: uint32(c.bucket)}, words, err
			}
			shelf.Close()
		}
		return blockLabel{}, nil, nil
	}, take)
}

// A sender is one thread's blocks that are not full yet.
type sender struct {
	*mail
	blocks  [][]uint32
	scratch spill.Scratch
	err     error
}

// senderBytes is its memory for so many buckets.
func senderBytes(buckets int) int { return buckets * 4 * blockWords }

func (m *mail) newSender() *sender { return &sender{mail: m, blocks: make([][]uint32, len(m.buckets))} }

// send takes a copy of a record.
func (s *sender) send(bucket int, record []uint32) {
	if len(s.blocks[bucket])+len(record) > blockWords {
		s.flush(bucket, record)
		return
	}
	if s.blocks[bucket] == nil {
		s.blocks[bucket] = make([]uint32, 0, blockWords)
	}
	s.blocks[bucket] = append(s.blocks[bucket], record...)
}

func (s *sender) flush(bucket int, last []uint32) {
	if s.err == nil && len(s.blocks[bucket])+len(last) > 0 {
		_, s.err = s.buckets[bucket].Put(&s.scratch, s.blocks[bucket], last)
	}
	s.blocks[bucket] = s.blocks[bucket][:0]
}

func (s *sender) finish() error {
	for bucket := range s.blocks {
		s.flush(bucket, nil)
	}
	return s.err
}
