package engine

import (
	"errors"
	"io"
	"slices"

	"github.com/kithdb/kithdb/internal/bitpack"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// Ranks is all that the engine knows of a cluster. Every rank runs the same program. It holds the lists and rows of its
// own nodes, and a copy of the arrays and of what it reads of its neighbours.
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

// A frame comes before each block of words in a message. The words follow, packed.
type frame struct {
	blockLabel
	words uint32
}

// A blockLabel tells the receiver what a block is.
type blockLabel struct{ first, count uint32 }

// A blockSource returns the next block for a rank, or nil words after the last.
type blockSource func(rank int) (blockLabel, []uint32, error)

// everyone stands for all other ranks at once.
const everyone = -1

// roundBytes is about what a rank receives in one collective, which bounds its memory.
const roundBytes = 2 << 20

// deliver sends blocks to each other rank, or with toAll the same ones to everyone, and passes on those that arrive.
func (e *Engine) deliver(toAll bool, next blockSource, take func(blockLabel, []uint32) error) error {
	for more := e.size > 1; more; {
		received, err := e.sendRound(toAll, next)
		if err != nil {
			return err
		}
		more = false
		for rank, message := range received {
			more = more || message[0] != 0
			if rank == e.rank {
				continue
			}
			if err := e.readMessage(message[1:], take); err != nil {
				return err
			}
		}
	}
	return nil
}

// sendRound makes one collective. The first byte of a message says whether its sender has more for any rank.
func (e *Engine) sendRound(toAll bool, next blockSource) (_ [][]byte, err error) {
	e.messages = flat.Resize(e.messages, e.size)
	if toAll {
		e.messages[0], err = e.fillMessage(e.messages[0], everyone, next)
		if err != nil {
			return nil, err
		}
		return e.ranks.AllGather(e.messages[0])
	}
	more := byte(0)
	for rank := range e.messages {
		e.messages[rank], err = e.fillMessage(e.messages[rank], rank, next)
		if err != nil {
			return nil, err
		}
		more |= e.messages[rank][0]
	}
	for _, message := range e.messages {
		message[0] = more
	}
	return e.ranks.AllToAll(e.messages)
}

func (e *Engine) fillMessage(message []byte, rank int, next blockSource) ([]byte, error) {
	message = append(message[:0], 0)
	for rank != e.rank {
		label, words, err := next(rank)
		if words == nil || err != nil {
			return message, err
		}
		message = append(message, flat.Bytes([]frame{{label, uint32(len(words))}})...)
		message = bitpack.Append(message, words)
		if len(message) >= max(16<<10, roundBytes/max(4, e.size)) {
			message[0] = 1
			break
		}
	}
	return message, nil
}

func (e *Engine) readMessage(message []byte, take func(blockLabel, []uint32) error) error {
	var f [1]frame
	for len(message) > 0 {
		message = message[copy(flat.Bytes(f[:]), message):]
		e.block = flat.Resize(e.block, int(f[0].words))
		message = bitpack.Unpack(e.block, message)
		if err := take(f[0].blockLabel, e.block); err != nil {
			return err
		}
	}
	return nil
}

// gatherPieces returns the pieces of all ranks: on every rank, or else on the leader alone.
func (e *Engine) gatherPieces(pieces []piece, toAll bool) ([]piece, error) {
	pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.Len == 0 })
	mine := pieces
	err := e.deliver(toAll, func(rank int) (label blockLabel, words []uint32, err error) {
		if len(mine) > 0 && rank <= 0 {
			label = mine[0].blockLabel
			words, err = mine[0].words(&e.buffers[0].read)
			mine = mine[1:]
		}
		return label, words, err
	}, func(label blockLabel, words []uint32) error {
		p, err := e.post(0, label, words)
		pieces = append(pieces, p)
		return err
	})
	if !toAll && !e.leads() {
		return nil, err
	}
	return pieces, err
}

// addAcrossRanks turns each rank's sums into those of all ranks.
func (e *Engine) addAcrossRanks(sums Sums) error {
	for some := range slices.Chunk(sums, roundBytes/8) {
		if err := e.ranks.AllSum(some); err != nil {
			return err
		}
	}
	return nil
}

// anyRank reports whether something is true on any rank.
func (e *Engine) anyRank(here bool) (bool, error) {
	count := []int64{int64(flat.Count(here))}
	err := e.ranks.AllSum(count)
	return count[0] > 0, err
}

// broadcast returns the leader's content on every rank. The others give none.
func (e *Engine) broadcast(content io.Reader) (*spill.Buffer, error) {
	buffer := spill.NewBuffer(e.space)
	if _, err := io.Copy(buffer, content); err != nil {
		return nil, err
	}
	rest := io.NewSectionReader(buffer, 0, buffer.Len())
	words := make([]uint32, blockWords)
	return buffer, e.deliver(true, func(int) (blockLabel, []uint32, error) {
		n, err := rest.Read(flat.Bytes(words))
		if errors.Is(err, io.EOF) {
			return blockLabel{}, nil, nil
		}
		return blockLabel{count: uint32(n)}, words, err
	}, func(label blockLabel, words []uint32) error {
		_, err := buffer.Append(flat.Bytes(words)[:label.count])
		return err
	})
}
