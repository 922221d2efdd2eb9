package engine

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// Ranks is all that the engine knows of a cluster. Every rank runs the same program and holds all rows and globals,
// so ranks divide the reading and the work, and not the memory.
//
// All ranks make the same calls in the same order, from the goroutine that called Fit. The parts that a call returns
// start on a multiple of eight bytes, and they and their list are valid until the next call.
type Ranks interface {
	// Place returns this process's rank, from 0, and the number of ranks.
	Place() (rank, size int)
	// AllGather returns every rank's bytes in rank order.
	AllGather(mine []byte) ([][]byte, error)
	// AllToAll sends to[r] to rank r, and returns what each rank sent here, in rank order.
	AllToAll(to [][]byte) ([][]byte, error)
	// AllSum replaces each cell by its sum over all ranks, which give as many.
	AllSum(cells []int64) error
}

// alone is the one rank of a lone process. It hands back the bytes that it is given.
type alone struct{}

func (alone) Place() (rank, size int)                 { return 0, 1 }
func (alone) AllGather(mine []byte) ([][]byte, error) { return [][]byte{mine}, nil }
func (alone) AllToAll(to [][]byte) ([][]byte, error)  { return to, nil }
func (alone) AllSum([]int64) error                    { return nil }

// leads reports whether this rank is the one that saves and publishes.
func (e *Engine) leads() bool { return e.rank == 0 }

// gatherStreams sends mine to all ranks, and leaves each rank's stream in its inbox. A round carries at most 2 MiB in all.
func (e *Engine) gatherStreams(mine io.Reader) error {
	for len(e.inboxes) < e.size {
		e.inboxes = append(e.inboxes, spill.NewBuffer(e.space))
	}
	for _, inbox := range e.inboxes {
		inbox.Reset()
	}
	if e.message == nil {
		e.message = make([]byte, max(16<<10, min(256<<10, 2<<20/e.size)))
	}
	for more := true; more; {
		n, err := io.ReadFull(mine, e.message)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		all, err := e.ranks.AllGather(e.message[:n])
		if err != nil {
			return err
		}
		more = false
		for rank, part := range all {
			more = more || len(part) == len(e.message)
			if _, err := e.inboxes[rank].Append(part); err != nil {
				return err
			}
		}
	}
	return nil
}

type pieceHeader struct{ first, words uint32 }

// gatherPieces returns the pieces of all ranks in node order.
func (e *Engine) gatherPieces(mine []piece) ([]piece, error) {
	var stream []io.Reader
	for _, p := range mine {
		if p.Len > 0 {
			header := flat.Bytes([]pieceHeader{{p.first, uint32(p.Len / 4)}})
			stream = append(stream, bytes.NewReader(header), io.NewSectionReader(p.buffer, p.Off, p.Len))
		}
	}
	if err := e.gatherStreams(io.MultiReader(stream...)); err != nil {
		return nil, err
	}
	var all []piece
	header := make([]pieceHeader, 1)
	for _, inbox := range e.inboxes {
		for off := int64(0); off < inbox.Len(); {
			n, err := inbox.ReadAt(flat.Bytes(header), off)
			if err != nil {
				return nil, err
			}
			p := piece{header[0].first, inbox, spill.Extent{Off: off + int64(n), Len: 4 * int64(header[0].words)}}
			all = append(all, p)
			off = p.Off + p.Len
		}
	}
	slices.SortFunc(all, func(a, b piece) int { return cmp.Compare(a.first, b.first) })
	return all, nil
}

// addAcrossRanks turns each rank's sums into those of all ranks.
func (e *Engine) addAcrossRanks(sums Sums) error {
	if e.size == 1 || len(sums) == 0 {
		return nil
	}
	const stretch = 1 << 14 // cells in one collective, which bounds its memory
	var cells []int64       // pairs of a cell and its value, for those that are not zero
	for lo := 0; lo < len(sums); lo += stretch {
		part := sums[lo:min(lo+stretch, len(sums))]
		cells = cells[:0]
		for i, v := range part {
			if v != 0 {
				cells = append(cells, int64(i), v)
			}
		}
		all, err := e.ranks.AllGather(flat.Bytes(cells))
		if err != nil {
			return err
		}
		clear(part)
		for _, theirs := range all {
			for pair := range slices.Chunk(flat.Cast[int64](theirs), 2) {
				part[pair[0]] += pair[1]
			}
		}
	}
	return nil
}
