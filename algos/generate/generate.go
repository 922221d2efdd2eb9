// Package generate streams graphs with planted communities, their truth and invented names. Memory does not grow with the nodes.
package generate

import (
	"bufio"
	"context"
	"io"
	"iter"
	"strconv"

	"github.com/kithdb/kithdb/internal/keyed"
)

// A Graph is a planted graph whose nodes are numbered from 0. The same description always gives the same graph.
type Graph interface {
	// Check refuses a description that no graph fits.
	Check() error
	// Communities returns how many there are.
	Communities() int
	// Edges yields pairs of nodes. A pair may come more than once.
	Edges() iter.Seq2[uint64, uint64]
	// Truth yields each community and member, community by community.
	Truth() iter.Seq2[int, uint64]
}

// A Namer gives nodes their ids.
type Namer func(node uint64) uint64

// InOrder names each node by its number.
func InOrder(node uint64) uint64 { return node }

// idBits makes scattered ids too wide for 32 bits, and far too sparse for a table.
const idBits = 40

// Scattered returns a Namer whose ids are spread over 40 bits, and say nothing about the communities.
func Scattered(seed uint64) Namer { return newPermutation(1<<idBits-1, keyed.With(seed, idBits)).forth }

const (
	bufferBytes = 256 << 10 // makes the cost of a write negligible
	checkEvery  = 1 << 16   // lines, which take a few milliseconds
)

// WriteEdges writes one tab-separated pair a line, and returns the lines.
func WriteEdges(ctx context.Context, to io.Writer, g Graph, id Namer) (lines int64, err error) {
	w := bufio.NewWriterSize(to, bufferBytes)
	for a, b := range g.Edges() {
		line := append(strconv.AppendUint(w.AvailableBuffer(), id(a), 10), '\t')
		_, err = w.Write(append(strconv.AppendUint(line, id(b), 10), '\n'))
		lines++
		if err == nil && lines%checkEvery == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return lines, err
		}
	}
	return lines, w.Flush()
}

// WriteTruth writes one community a line, tab-separated.
func WriteTruth(to io.Writer, g Graph, id Namer) error {
	w := bufio.NewWriterSize(to, bufferBytes)
	current := -1
	for community, node := range g.Truth() {
		field := w.AvailableBuffer()
		if community == current {
			field = append(field, '\t')
		} else if current >= 0 {
			field = append(field, '\n')
		}
		if _, err := w.Write(strconv.AppendUint(field, id(node), 10)); err != nil {
			return err
		}
		current = community
	}
	_ = w.WriteByte('\n') // an error sticks until Flush
	return w.Flush()
}
