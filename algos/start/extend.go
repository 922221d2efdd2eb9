package start

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
)

// Extend labels the linked nodes that p leaves as None, and changes no other label. A node whose links lead mostly
// to labelled nodes joins them. The others get a start of their own, which may add labels. Among loads the graph
// of the links between the nodes that keep accepts.
func Extend(e *engine.Engine, g *engine.Graph, p *Partition, among func(keep func(node uint32) bool) (*engine.Graph, error)) error {
	e.Stage = "placing new nodes"
	const enough = 1.0 / 3
	for range 3 {
		if left, err := adopt(e, g, p.Labels, enough); err != nil || left == 0 {
			return err
		}
	}
	rest, err := among(func(node uint32) bool { return p.Labels[node] == None })
	if err != nil {
		return err
	}
	defer rest.Close()
	fresh, err := Run(e, rest, 0)
	if err != nil {
		return err
	}
	defer arena.Release(e.Space.Arena, fresh.Labels)
	for node, label := range fresh.Labels {
		if label != None {
			p.Labels[node] = uint32(p.K) + label
		}
	}
	p.K += fresh.K
	_, err = adopt(e, g, p.Labels, 0)
	return err
}

// adopt gives each unlabelled node the label that most of its links lead to, if at least the given share of them
// leads to any. It returns how many linked nodes it leaves without.
func adopt(e *engine.Engine, g *engine.Graph, labels []uint32, share float64) (left int, err error) {
	err = e.Sweep(g, engine.Step{
		Needs: Needs,
		Worker: func(int) engine.Worker {
			var (
				t      tally
				l      engine.List
				around []uint32
				votes  []vote
			)
			return func(s *engine.Span, out []uint32) []uint32 {
				for i := range s.Len() {
					node := s.First + uint32(i)
					if s.At(i, &l); labels[node] != None || len(l.To) == 0 {
						continue
					}
					around = gather(around, labels, l.To)
					best := vote{label: None}
					if unlabelled, all := weigh(around, l.Weight, None); all-unlabelled >= share*all {
						votes = t.count(votes[:0], around, l.Weight, None, 0)
						for _, v := range votes {
							if v.weight > best.weight {
								best = v
							}
						}
					}
					out = append(out, node, best.label)
				}
				return out
			}
		},
		Commit: func(out []uint32) {
			for _, choice := range flat.Cast[[2]uint32](out) {
				if labels[choice[0]] = choice[1]; choice[1] == None {
					left++
				}
			}
		},
	})
	return left, err
}
