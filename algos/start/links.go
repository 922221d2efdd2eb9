package start

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
)

// Links is a node's link weight to its own label, and in all.
type Links struct{ Inside, All float32 }

// CountLinks returns the Links of every node, charged to the engine's Space.
func CountLinks(e *engine.Engine, g *engine.Graph, labels []uint32) ([]Links, error) {
	links, err := arena.Alloc[Links](e.Space.Arena, len(labels), "the first rows")
	if err != nil {
		return nil, err
	}
	return links, e.Sweep(g, engine.Step{
		Worker: func(int) engine.Worker {
			var (
				l      engine.List
				around []uint32
			)
			return func(s *engine.Span, out []uint32) []uint32 {
				around, out = gather(around, labels, s.To), append(out, s.First)
				for i := range s.Len() {
					s.At(i, &l)
					inside, all := weigh(around[s.Off[i]:s.Off[i+1]], l.Weight, labels[s.First+uint32(i)])
					out = append(out, flat.Words(&Links{float32(inside), float32(all)})...)
				}
				return out
			}
		},
		Commit: func(out []uint32) { copy(links[out[0]:], flat.Cast[Links](out[1:])) },
	})
}
