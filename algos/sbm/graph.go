package sbm

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index"
)

// A link is the law of A_ij, given blocks k and l.
type link int

const (
	degreeCorrected link = iota // Poisson(d_i^out d_j^in ω_kl)
	bernoulli                   // Bernoulli(ω_kl)
	poisson                     // Poisson(ω_kl)
)

var links = map[string]link{"dc": degreeCorrected, "bernoulli": bernoulli, "poisson": poisson}

// A graph is the lists of a block model. A node's To is its out-list and then its in-list, and if the graph has
// directions or attributes its Tag is the length of the out-list and then the attributes.
type graph struct {
	*engine.Graph
	link     link
	directed bool
	sides    int     // 2 if directed
	edges    int64   // about how many
	scale    float32 // of the weights
	// Columns has the categorical column of each attribute, or −1 for a binary one, and values the size of each column.
	columns []int
	values  []float64
}

// side returns the out-list or the in-list of a node.
func (g *graph) side(l *engine.List, side int) (to []uint32, weights []float32) {
	if !g.directed {
		return l.To, l.Weight
	}
	lo, hi := 0, int(l.Tag[0])
	if side == 1 {
		lo, hi = hi, len(l.To)
	}
	if len(l.Weight) > 0 {
		weights = l.Weight[lo:hi]
	}
	return l.To[lo:hi], weights
}

func attributesOf(l *engine.List) []uint32 { return l.Tag[min(1, len(l.Tag)):] }

func degreeOf(to []uint32, weights []float32) float32 {
	if len(weights) == 0 {
		return float32(len(to))
	}
	sum := 0.0
	for _, w := range weights {
		sum += float64(w)
	}
	return float32(sum)
}

// load reads the graph, or the subgraph of some nodes in rising order, with all that the store knows about it.
func load(p *model.Problem, nodes []uint32) (*graph, error) {
	stored := p.Links.Graph
	g := &graph{link: links[p.Link], directed: stored.Directed, scale: 1}
	names, err := stored.AttributeNames()
	if err != nil {
		return nil, err
	}
	for i, a := range names {
		if a.Column != "" && (i == 0 || names[i-1].Column != a.Column) {
			g.values = append(g.values, 0)
		}
		if g.columns = append(g.columns, len(g.values)-1); a.Column != "" {
			g.values[len(g.values)-1]++
		}
	}
	if p.Links.Weighted || p.Links.Holdout > 0 {
		w, err := p.Links.Weigh(p.Links.Hide(stored.Out()))
		if err != nil {
			return nil, err
		} else if p.Links.Weighted {
			g.scale = scaleOf(w, float64(stored.Nodes))
		}
		if g.scale != 1 && nodes == nil {
			p.Notef("the weights do not vary as counts would, so the fit takes %.4g of weight as one link", 1/g.scale)
		}
	}
	return g, g.read(p, nodes, func() []index.Lister {
		if g.directed {
			return []index.Lister{p.Links.Hide(stored.Out()), p.Links.Hide(stored.In())}
		}
		return []index.Lister{p.Links.Lister()}
	})
}

// loadPlain reads the undirected view alone.
func loadPlain(p *model.Problem, nodes []uint32) (*graph, error) {
	g := &graph{link: links[p.Link], scale: 1}
	return g, g.read(p, nodes, func() []index.Lister { return []index.Lister{p.Links.Lister()} })
}

// scaleOf returns the factor that makes weights vary as counts do. For Poisson counts, Σy²/Σy less the mean over all
// pairs is 1. Where it is φ, one link of weight y carries the evidence of y/φ counts, whatever the unit. Without this
// every heavy link would be worth a block of its own.
func scaleOf(w model.Weights, nodes float64) float32 {
	dispersion := w.Squares/w.Sum - w.Sum/(nodes*(nodes-1))
	if !w.HasFractional && dispersion < 1.5 {
		return 1
	}
	return float32(1 / max(dispersion, w.Sum/float64(w.Count)/100))
}

func (g *graph) read(p *model.Problem, nodes []uint32, open func() []index.Lister) (err error) {
	stored, count := p.Links.Graph, p.Links.Graph.Nodes
	if g.sides, g.edges = 1, stored.Edges; g.directed {
		g.sides = 2
	}
	var numbers []uint32 // in the subgraph, plus 1
	if nodes != nil {
		numbers, count = make([]uint32, count), uint32(len(nodes))
		for i, node := range nodes {
			numbers[node] = uint32(i) + 1
		}
		share := float64(count) / float64(stored.Nodes)
		g.edges = int64(float64(g.edges) * share * share)
	}
	g.Graph, err = p.Engine.Load(count, stored.Longest, func() engine.Reader {
		sides, attributes := open(), stored.AttributeLists()
		return func(node uint32, l *engine.List) error {
			if nodes != nil {
				node = nodes[node]
			}
			l.To, l.Weight, l.Tag = l.To[:0], l.Weight[:0], l.Tag[:0]
			for side, lists := range sides {
				to, weights, err := lists.List(node)
				if err != nil {
					return err
				} else if !p.Links.Weighted {
					weights = nil
				}
				if g.appendList(l, to, weights, numbers); side == 0 && (g.directed || len(g.columns) > 0) {
					l.Tag = append(l.Tag, uint32(len(l.To)))
				}
			}
			if len(g.columns) == 0 {
				return nil
			}
			own, _, err := attributes.List(node)
			l.Tag = append(l.Tag, own...)
			return err
		}
	})
	return err
}

func (g *graph) appendList(l *engine.List, to []uint32, weights []float32, numbers []uint32) {
	if numbers == nil {
		l.To, l.Weight = append(l.To, to...), model.AppendScaled(l.Weight, weights, g.scale)
		return
	}
	l.To = slices.Grow(l.To, len(to))
	for i, j := range to {
		if numbers[j] > 0 {
			if l.To = append(l.To, numbers[j]-1); len(weights) > 0 {
				l.Weight = model.AppendScaled(l.Weight, weights[i:i+1], g.scale)
			}
		}
	}
}
