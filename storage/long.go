package storage

// This file stores bytes of any length as a family of records.

import "errors"

// longPiece keeps a table close to its size.
const longPiece = tableSize / 4

// AddLong appends data as the records of a family. The first byte of each says whether another follows.
func (b *Builder) AddLong(family byte, data []byte) error {
	for number := uint32(0); ; number++ {
		n := min(len(data), longPiece)
		piece := append([]byte{0}, data[:n]...)
		data = data[n:]
		if len(data) > 0 {
			piece[0] = 1
		}
		if err := b.Add(Key(family, number), piece); err != nil || len(data) == 0 {
			return err
		}
	}
}

// Long returns what AddLong stored.
func (a *Artefact) Long(family byte) ([]byte, error) {
	var data, buf []byte
	for number := uint32(0); ; number++ {
		piece, err := a.Get(Key(family, number), &buf)
		switch {
		case err != nil:
			return nil, err
		case len(piece) == 0:
			return nil, a.Damaged(errors.New("a record is empty"))
		}
		data = append(data, piece[1:]...)
		if piece[0] == 0 {
			return data, nil
		}
	}
}
