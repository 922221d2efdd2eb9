package index

// This file keeps layers in memory, so that several small changes are stored as one.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// A heldLayer is the content of a layer that is not stored yet.
type heldLayer struct {
	pages   map[byte][]*arcPage // by family
	lasts   map[byte][]uint64
	changed *nodeChanges
}

func (h *heldLayer) addPage(family byte, p *arcList) error {
	h.pages[family] = append(h.pages[family], newArcPage(p.clone()))
	h.lasts[family] = append(h.lasts[family], p.keys[len(p.keys)-1])
	return nil
}

func (h *heldLayer) arcs(family byte) (arcPages, error) {
	pages := h.pages[family]
	return arcPages{h.lasts[family], func(number int) (*arcPage, error) { return pages[number], nil }}, nil
}

func (h *heldLayer) nodes() (*nodeChanges, error) { return h.changed, nil }

// storedLayers counts the layers below those that are held.
func (g *Graph) storedLayers() int { return len(g.Lineage) - 1 }

// Hold returns the graph with the change, which lies in memory alone. That graph serves only for a further Resolve
// and for WriteHeld. It is open as long as the stored one is, and is not closed itself.
func (r *Resolution) Hold() (*Graph, error) {
	g := r.graph
	if r.draft.records() == 0 {
		return g, nil
	}
	kept := max(g.keptUnder(len(g.layers), r.draft.records()), g.storedLayers())
	held := &heldLayer{pages: map[byte][]*arcPage{}, lasts: map[byte][]uint64{}}
	view := *g
	view.Info = r.Info
	var err error
	held.changed, err = r.draft.merge(g, kept, &view.Info, held.addPage)
	if err != nil {
		return nil, err
	}
	view.layers = append(slices.Clone(g.layers[:kept]), &layer{*view.Layer, held})
	return &view, nil
}

// HeldBytes returns about the memory of the changes that g holds.
func (g *Graph) HeldBytes() (bytes int64) {
	for _, l := range g.layers[g.storedLayers():] {
		bytes += arcBytes*l.Records + l.layerContent.(*heldLayer).changed.bytes()
	}
	return bytes
}

// WriteHeld is Resolution.Write for all the changes that g holds.
func WriteHeld(s *work.Space, w *storage.Writer, g *Graph) ([]storage.Entry, error) {
	nothing, err := newLayerDraft(s, g.Directed, g.numbers(), 0)
	if err != nil {
		return nil, err
	}
	nothing.nodes = new(nodeChanges)
	return nothing.writeOver(w, g, g.Info)
}
