package engine

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
)

// A Graph holds this rank's share of the lists: flat and ready to read as far as the budget has room, and otherwise
// compressed in scratch files, one a wave, which each pass reads from end to end.
//
// A hub's list is there twice, in parts and as a sample (see hub.go). [Engine.Tally], [Engine.Contract] and
// [Engine.Collect] add up over links, and get the parts. The other passes decide something for each node, and get the sample.
type Graph struct {
	Schedule
	Totals
	Longest int   // entries and tags of the longest list, part or sample on this rank
	Entries int64 // on this rank

	spans   [Waves][]spanRef
	sampled *Graph // or nil, if each node has one span here
	outline bool
	threads int
	*shelves
}

// Totals describe all lists of a graph, on all ranks.
type Totals struct {
	Linked   int     // the nodes with entries
	Volume   float64 // the weight of the entries
	Arcs     float64 // their number
	Weighted bool    // some weight is not 1
	whole    bool    // every weight is a whole number that a float32 counts exactly
}

// shelves are what the views of one graph share.
type shelves struct {
	heads, bodies [Waves]*spill.Shelf
	mu            sync.Mutex
	sums          [graphCells]int64
}

// The cells from which the Totals come.
const (
	cellLinked = iota
	cellVolume
	cellArcs
	cellUneven
	cellFractions
	graphCells
)

// A spanRef places a span on the shelves of its wave. Its head has the offsets and the tags, and its body the entries.
type spanRef struct {
	first, count uint32
	part         int32 // as in a Span, or samplePart
	head, body   int32
	words        int32
}

const samplePart = -1

// A spanHead begins a head, and a spanBody a body. The arrays follow in the order of a Span's fields.
type (
	spanHead struct{ hub, tagOffs uint32 }
	spanBody struct{ to uint32 }
)

func (e *Engine) newGraph(nodes uint32) *Graph {
	g := &Graph{Schedule: newSchedule(nodes), threads: e.space.Threads, shelves: new(shelves)}
	for wave := range Waves {
		g.heads[wave] = spill.NewShelf(e.space, spill.Packed{})
		g.bodies[wave] = spill.NewShelf(e.space, listCodec{nodes})
	}
	return g
}

// Nodes returns a graph without links, for passes that need only the nodes.
func (e *Engine) Nodes(count uint32) *Graph {
	g := &Graph{Schedule: newSchedule(count)}
	for first := uint32(0); first < count; first = g.chunkEnd(first) {
		if wave := g.Wave(first); e.owns(&g.Schedule, first) {
			nodes := g.chunkEnd(first) - first
			g.spans[wave] = append(g.spans[wave], spanRef{first: first, count: nodes, words: 4 * int32(nodes)})
		}
	}
	return g
}

// Sampled returns the view of g that has each hub's sample in place of its parts.
func (g *Graph) Sampled() *Graph { return cmp.Or(g.sampled, g) }

// Outline returns the view of g in which a span has only its offsets and tags, and no entries. It is far quicker to read from disk.
func (g *Graph) Outline() *Graph {
	view := *g.Sampled()
	view.outline = true
	return &view
}

// Degrees returns the quickest view of g for [Span.DegreeOf].
func (g *Graph) Degrees() *Graph {
	if g.Weighted {
		return g.Sampled()
	}
	return g.Outline()
}

// Where returns the view of g with only the spans that have a chosen node. Threads ask at once.
func (g *Graph) Where(chosen func(node uint32) bool) *Graph {
	view := g.only(func(r spanRef) bool {
		for i := range r.count {
			if chosen(r.first + i) {
				return true
			}
		}
		return false
	})
	if g.sampled != nil {
		view.sampled = g.sampled.Where(chosen)
	}
	return view
}

func (g *Graph) only(keep func(spanRef) bool) *Graph {
	view := *g
	view.sampled = nil
	_ = parallel.For(min(g.threads, int(g.Nodes)/threadItems), Waves, func(_, wave int) error { // it cannot fail
		view.spans[wave] = slices.DeleteFunc(slices.Clone(g.spans[wave]), func(r spanRef) bool { return !keep(r) })
		return nil
	})
	return &view
}

// noLinks are the offsets of a chunk without links.
var noLinks [mostInChunk + 1]uint32

// A spanScratch is where a span lies that has been read from disk.
type spanScratch struct{ head, body spill.Scratch }

// read points s at a span.
func (g *Graph) read(wave, index int, s *Span, scratch *spanScratch) error {
	ref := &g.spans[wave][index]
	*s = Span{First: ref.first, Part: max(0, int(ref.part)), Off: noLinks[:ref.count+1], index: index}
	if g.shelves == nil {
		return nil
	}
	words, err := g.heads[wave].Get(int(ref.head), &scratch.head)
	if err != nil {
		return err
	}
	head, words := flat.Next[spanHead](words)
	s.Off, words = words[:ref.count+1], words[ref.count+1:]
	s.TagOff, s.Tag = words[:head.tagOffs], words[head.tagOffs:]
	if ref.part == samplePart {
		s.Hub = int(head.hub)
	}
	if g.outline {
		return nil
	}
	words, err = g.bodies[wave].Get(int(ref.body), &scratch.body)
	if err != nil {
		return err
	}
	body, words := flat.Next[spanBody](words)
	s.To, s.Weight = words[:body.to], flat.Cast[float32](words[body.to:])
	return nil
}

// write adds a span. Threads may call it at once.
func (g *Graph) write(s *Span, longest int, scratch *spill.Scratch) error {
	wave := g.Wave(s.First)
	head, err := g.heads[wave].Put(scratch, []uint32{uint32(s.Hub), uint32(len(s.TagOff))}, s.Off, s.TagOff, s.Tag)
	if err != nil {
		return err
	}
	body, err := g.bodies[wave].Put(scratch, []uint32{uint32(len(s.To))}, s.To, flat.Cast[uint32](s.Weight))
	ref := spanRef{s.First, uint32(s.Len()), int32(s.Part), int32(head), int32(body), int32(len(s.Off) + len(s.To) + len(s.Weight) + len(s.Tag))}
	var sums [graphCells]int64
	if s.Hub > 0 {
		ref.part = samplePart
	} else {
		s.addTotals(sums[:])
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.spans[wave] = append(g.spans[wave], ref)
	g.Longest = max(g.Longest, longest)
	Sums(g.sums[:]).AddAll(sums[:])
	return err
}

// mostExact is the greatest weight up to which a float32 holds every whole number.
const mostExact = 1 << 24

// isWhole reports whether a weight is a whole number under 2·mostExact. The mask makes any greater one differ.
func isWhole(weight float32) bool { return float32(int32(weight)&(2*mostExact-1)) == weight }

func (s *Span) addTotals(sums Sums) {
	linked, uneven, fractions := 0, 0, 0
	for i := range s.Len() {
		linked += flat.Count(s.Off[i] < s.Off[i+1])
	}
	for _, y := range s.Weight {
		uneven += flat.Count(math.Float32bits(y) != math.Float32bits(1))
		fractions += flat.Count(!isWhole(y))
	}
	sums[cellLinked] += int64(linked * flat.Count(s.Part == 0))
	sums[cellArcs] += int64(len(s.To))
	sums[cellUneven] += int64(uneven)
	sums[cellFractions] += int64(fractions)
	sums.Add(cellVolume, s.Degree())
}

// hubs returns the nodes of this rank whose lists are in parts.
func (g *Graph) hubs() map[uint32]bool {
	hubs := map[uint32]bool{}
	for _, spans := range g.spans {
		for _, r := range spans {
			if r.part > 0 {
				hubs[r.first] = true
			}
		}
	}
	return hubs
}

// finish puts in order the spans that several threads have written, and takes the totals of all ranks.
func (e *Engine) finish(g *Graph) (*Graph, error) {
	for _, spans := range g.spans {
		slices.SortFunc(spans, func(a, b spanRef) int { return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.part, b.part)) })
	}
	sums := Sums(g.sums[:])
	g.Entries = sums[cellArcs]
	err := e.ranks.AllSum(sums)
	g.Totals = Totals{int(sums[cellLinked]), sums.At(cellVolume), float64(sums[cellArcs]), sums[cellUneven] > 0, sums[cellFractions] == 0}
	hubs := g.hubs()
	if len(hubs) == 0 {
		return g, err
	}
	parts := g.only(func(r spanRef) bool { return r.part != samplePart })
	parts.sampled = g.only(func(r spanRef) bool { return r.part == samplePart || !hubs[r.first] })
	return parts, err
}

// Close frees the graph and its views.
func (g *Graph) Close() {
	for wave := range Waves {
		g.heads[wave].Close()
		g.bodies[wave].Close()
	}
}
