package multilevel

import "github.com/kithdb/kithdb/algos/engine"

// Links is a node's link weight to its own label, and in all.
type Links struct{ Inside, All float32 }

// CountLinks returns the Links of every node.
func CountLinks(e *engine.Engine, g *engine.Graph, labels Labels) (engine.Array[Links], error) {
	links, err := engine.NewArray[Links](e, labels.Len(), "the first rows")
	if err != nil {
		return links, err
	}
	return links, engine.Map(e, g, links, engine.Needs{}, func() func(*engine.Span, []Links) {
		var (
			l      engine.List
			around []uint32
		)
		return func(s *engine.Span, links []Links) {
			around = gather(around, labels, s.To)
			for i := range links {
				s.At(i, &l)
				inside, all := weigh(around[s.Off[i]:s.Off[i+1]], l.Weight, labels.At(s.First+uint32(i)))
				links[i] = Links{float32(inside), float32(all)}
			}
		}
	})
}
