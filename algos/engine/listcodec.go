package engine

import (
	"math"

	"github.com/kithdb/kithdb/internal/bitpack"
	"github.com/kithdb/kithdb/internal/flat"
)

// A listCodec compresses the body of a span. An entry is stored as its distance from the one before, counted round
// the nodes, so that the step to the next list is short too. Whole weights are stored as integers.
type listCodec struct{ nodes uint32 }

func (c listCodec) Encode(to []byte, words []uint32) []byte {
	body, rest := flat.Next[spanBody](words)
	entries, weights := rest[:body.to], rest[body.to:]
	before := uint32(0)
	for i, j := range entries {
		entries[i] = j - before + c.nodes*uint32(flat.Count(j < before))
		before = j
	}
	whole := true
	for _, y := range flat.Cast[float32](weights) {
		whole = whole && isWhole(y)
	}
	for i := 0; whole && i < len(weights); i++ {
		weights[i] = uint32(math.Float32frombits(weights[i]))
	}
	to = append(to, byte(flat.Count(whole)))
	for _, part := range [...][]uint32{flat.Words(body), entries, weights} {
		to = bitpack.Append(to, part)
	}
	return to
}

func (c listCodec) Decode(words []uint32, from []byte) {
	whole := from[0] != 0
	body, rest := flat.Next[spanBody](words)
	from = bitpack.Unpack(flat.Words(body), from[1:])
	entries, weights := rest[:body.to], rest[body.to:]
	for _, part := range [...][]uint32{entries, weights} {
		from = bitpack.Unpack(part, from)
	}
	at, nodes := uint64(0), uint64(c.nodes)
	for i, step := range entries {
		at = min(at+uint64(step), at+(uint64(step)-nodes)) // the second is huge unless the step goes round
		entries[i] = uint32(at)
	}
	for i := 0; whole && i < len(weights); i++ {
		weights[i] = math.Float32bits(float32(int32(weights[i])))
	}
}
