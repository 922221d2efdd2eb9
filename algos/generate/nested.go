package generate

// This file has the graph of communities within communities.

import (
	"errors"
	"fmt"
	"iter"

	"github.com/kithdb/kithdb/internal/keyed"
)

// Nested is an Overlap whose communities lie within Parents larger ones. Its truth is that of the smaller.
type Nested struct {
	Overlap
	Parents int
	Near    float64 // the share of links that go anywhere within the parent
}

// Check implements Graph.
func (n Nested) Check() error {
	switch {
	case n.Parents < 1 || n.Parents > n.K:
		return fmt.Errorf("%d communities cannot fill %d parents", n.K, n.Parents)
	case !(n.Near >= 0 && n.Near+n.Noise <= 1):
		return errors.New("the near links and the noise are shares, of at most 1 together")
	}
	return n.Overlap.Check()
}

// Parent returns the parent of a community. The parents take turns, so each has small and large ones.
func (n Nested) Parent(k int) int { return k % n.Parents }

func (n Nested) parents() func(k int) int { return n.Parent }

// Edges implements Graph.
func (n Nested) Edges() iter.Seq2[uint64, uint64] {
	return n.edges(func(k int, draws *keyed.Stream) int {
		if draws.Unit()*(1-n.Noise) >= n.Near {
			return k
		}
		children := (n.K - n.Parent(k) + n.Parents - 1) / n.Parents
		return n.Parent(k) + n.Parents*draws.Below(children)
	})
}
