package index

// This file writes a layer.

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// A layerDraft collects the arcs of a layer in any order.
type layerDraft struct {
	space   *work.Space
	numbers uint32
	nodes   *nodeChanges
	out, in *extsort.Sorter[extsort.Pair] // the same, unless the graph is directed
	arcs    int64
}

// newLayerDraft returns a draft for about so many edges between so many stable numbers.
func newLayerDraft(s *work.Space, directed bool, numbers uint32, edges int64) (d *layerDraft, err error) {
	d = &layerDraft{space: s, numbers: numbers}
	d.out, err = extsort.NewSorter[extsort.Pair](s, arcKey(numbers, 0), 2*edges, s.Room()/4)
	d.in = d.out
	if err == nil && directed {
		d.in, err = extsort.NewSorter[extsort.Pair](s, arcKey(numbers, 0), edges, s.Room()/3)
	}
	return d, err
}

// addEdge takes the new weight of an edge, once.
func (d *layerDraft) addEdge(key uint64, weight float32) error {
	from, to := arcEnds(key)
	value := uint64(math.Float32bits(weight))
	d.arcs += 2
	if err := d.out.Add(0, []extsort.Pair{{Key: key, Value: value}}); err != nil {
		return err
	}
	return d.in.Add(0, []extsort.Pair{{Key: arcKey(to, from), Value: value}})
}

func (d *layerDraft) records() int64 { return d.arcs + d.nodes.len() }

// A layer is large above one part in so many of its base. Compaction comes before there are more than eight such.
const largeLayerShare = 16

// keptUnder returns how many of the lowest n layers stay under a new one of so many records. That takes in those below
// it that are not more than twice as large as it has become, so that their count, and the times that an arc is
// rewritten, stay logarithmic. It leaves a large one alone, since a running fit or compaction would keep that on the
// disk beside its copy.
func (g *Graph) keptUnder(n int, records int64) int {
	isLarge := func(n int) bool {
		return n <= g.storedLayers() && g.Lineage[n].Bytes > max(leastFolded, g.Lineage[0].Bytes/largeLayerShare)
	}
	for ; n > 0 && g.layers[n-1].Records <= 2*records && !isLarge(n); n-- {
		records += g.layers[n-1].Records
	}
	return n
}

// recordsWith counts the records of the draft and of some layers.
func (d *layerDraft) recordsWith(layers []*layer) int64 {
	records := d.records()
	for _, l := range layers {
		records += l.Records
	}
	return records
}

// writeOver stores the draft and what g holds, if there is anything, and returns the lineage of the graph with that.
func (d *layerDraft) writeOver(w *storage.Writer, g *Graph, info Info) ([]storage.Entry, error) {
	records := d.recordsWith(g.layers[g.storedLayers():])
	if records == 0 {
		return g.Lineage, nil
	}
	kept := g.keptUnder(g.storedLayers(), records)
	info.Source = ""
	info.Stamp = ""
	entry, err := d.write(w, g, kept, &info)
	return append(slices.Clone(g.Lineage[:kept+1]), entry), err
}

// write stores the draft over the first so many layers of g, together with the rest of them. It completes info, which
// describes the graph afterwards, and gives it the stamps that it lacks.
func (d *layerDraft) write(w *storage.Writer, g *Graph, kept int, info *Info) (storage.Entry, error) {
	out, err := w.Create(LayerKind)
	if err != nil {
		return storage.Entry{}, err
	}
	defer out.Close()
	if err := d.fill(out, g, kept, info); err != nil {
		return storage.Entry{}, err
	}
	entry, err := out.Finish()
	if err != nil {
		return entry, err
	}
	stamp := sha256.Sum256([]byte(g.Stamp + entry.Digest))
	info.Stamp = cmp.Or(info.Stamp, hex.EncodeToString(stamp[:]))
	info.NodeStamp = cmp.Or(info.NodeStamp, info.Stamp)
	err = entry.Describe(LayerKind, g.Lineage[kept].Dir, info)
	return entry, err
}

func (d *layerDraft) fill(out *storage.Builder, g *Graph, kept int, info *Info) error {
	const usualRecord = 10 // bytes, or fewer
	out.Expect(usualRecord * d.recordsWith(g.layers[kept:]))
	directories := map[byte][]byte{}
	var value []byte
	nodes, err := d.merge(g, kept, info, func(family byte, p *arcList) error {
		number := uint32(len(directories[family]) / 8)
		directories[family] = binary.LittleEndian.AppendUint64(directories[family], p.keys[len(p.keys)-1])
		value = p.encode(value[:0])
		return out.Add(storage.Key(family, number), value)
	})
	if err != nil {
		return err
	}
	for _, family := range g.families() {
		if err := out.AddLong(family+toDirectory, directories[family]); err != nil {
			return err
		}
	}
	return out.AddLong(familyNodes, nodes.encode(nil))
}

// merge joins the draft with the layers of g above the first so many. It passes the pages of arcs, each valid for one
// call, returns the nodes, and puts the counts into info.
func (d *layerDraft) merge(g *Graph, kept int, info *Info, each func(family byte, p *arcList) error) (*nodeChanges, error) {
	under := g.layers[kept:]
	info.Layer = &LayerInfo{Numbers: d.numbers, NodeBytes: g.nodeBytes() + d.nodes.bytes()}
	for _, family := range g.families() {
		arcs := d.out
		if family == familyIn {
			arcs = d.in
		}
		w := &arcWriter{space: d.space, family: family, each: each}
		if err := w.merge(arcs, newOverlay(under, family)); err != nil {
			return nil, err
		}
		info.Layer.Records += w.arcs
		info.Layer.Longest += w.longest
	}
	nodes, err := nodesOf(under)
	if err != nil {
		return nil, err
	}
	nodes = nodes.join(d.nodes)
	info.Layer.Records += nodes.len()
	info.Longest = g.base.Longest + info.Layer.Longest
	for _, l := range g.layers[:kept] {
		info.Longest += l.Longest
	}
	info.Cliques = g.base.Cliques + int64(d.numbers-g.base.Nodes)/2 // a node with links counts for at most ½
	return nodes, nil
}

// An arcWriter cuts one family of a layer into pages.
type arcWriter struct {
	space  *work.Space
	family byte
	each   func(family byte, p *arcList) error
	page   arcList

	arcs            int64
	from            uint32
	length, longest int // of the links that one node is given
}

// merge writes the newer arcs, and those of the older that they do not replace.
func (w *arcWriter) merge(newer *extsort.Sorter[extsort.Pair], older *overlay) error {
	older.seek(0)
	copyBelow := func(key uint64) (err error) {
		for ; err == nil && older.key < key; older.next() {
			err = w.add(older.key, older.weight)
		}
		return cmp.Or(err, older.err)
	}
	err := newer.Drain(func(arcs []extsort.Pair) error {
		for _, a := range arcs {
			if err := copyBelow(a.Key); err != nil {
				return err
			}
			if older.key == a.Key {
				older.next()
			}
			if err := w.add(a.Key, math.Float32frombits(uint32(a.Value))); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = copyBelow(noArc)
	}
	if err != nil {
		return err
	}
	return w.flush()
}

func (w *arcWriter) add(key uint64, weight float32) error {
	if from, _ := arcEnds(key); from != w.from {
		w.from = from
		w.length = 0
	}
	if weight > 0 {
		w.length++
		w.longest = max(w.longest, w.length)
	}
	w.arcs++
	w.page.add(key, weight)
	if len(w.page.keys) < arcsPerPage {
		return nil
	}
	return w.flush()
}

func (w *arcWriter) flush() error {
	if len(w.page.keys) == 0 {
		return nil
	}
	err := w.each(w.family, &w.page)
	w.page.empty()
	return cmp.Or(err, w.space.Err())
}
