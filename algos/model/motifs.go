package model

// This file has the reading of the motif index.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/motifs"
)

// A View is the motifs that one node takes part in, as the tag of its list in [Motifs.Views] has them.
type View = motifs.Parts

// ViewOf returns the view in a list of Motifs.Views.
func ViewOf(l *engine.List) View { return motifs.Parse(l.Tag) }

// LongestView bounds the entries and tags of such a list.
func (s Size) LongestView() int { return motifs.LongestView(s.Delta, s.Longest) }

// Motifs are the sampled triangles and wedges of the links, which the triangle models explain.
type Motifs struct {
	space  *work.Space
	links  *Links
	source *motifs.Source
}

// NewMotifs wraps the index of the links. It refuses one that is empty.
func NewMotifs(s *work.Space, links *Links, source *motifs.Source) (*Motifs, error) {
	m := &Motifs{s, links, source}
	if m.Len() == 0 {
		return nil, option.Errorf("%w: no node has two neighbours, so there is no motif to explain; use %v", ErrUnsuitable, option.Model.Is("amp"))
	}
	return m, nil
}

// Len returns the number of motifs.
func (m *Motifs) Len() int64 { return m.source.Open + m.source.Closed }

// Each passes every motif once, in rising order of centre.
func (m *Motifs) Each(each func(centre, a, b uint32, closed bool)) error {
	return m.source.Each(func(record *motifs.Record) error {
		record.Each(func(a, b uint32, closed bool) { each(record.Centre, a, b, closed) })
		return nil
	})
}

// Views returns the graph in which a node's list is its view. To holds the partners.
// A leaf keeps at most so many of one centre's open motifs.
func (m *Motifs) Views(leaves int) (*engine.Graph, error) {
	w := m.links.engine.NewGraphWriter(m.links.Graph.Nodes)
	err := motifs.Views(m.space, m.links.ForMotifs(), m.source, leaves, w.Owns, func(node uint32, v *motifs.View) error {
		return w.Add(node, &engine.List{To: v.Nodes, Tag: v.Words})
	})
	if err != nil {
		return nil, err
	}
	return w.Finish()
}
