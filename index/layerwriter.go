package index

// This file writes a layer.

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"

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

// write stores the draft over the first so many layers of g, together with the rest of them. It completes info, which
// describes the graph afterwards, and gives it the stamps that it lacks.
func (d *layerDraft) write(w *storage.Writer, g *Graph, kept int, info *Info) (storage.Entry, error) {
	out, err := w.Create(LayerKind)
	if err != nil {
		return storage.Entry{}, err
	}
	defer out.Close()
	info.Layer, err = d.fill(out, g, g.layers[kept:])
	if err != nil {
		return storage.Entry{}, err
	}
	entry, err := out.Finish()
	if err != nil {
		return entry, err
	}
	info.Longest = g.base.Longest + info.Layer.Longest
	for _, l := range g.layers[:kept] {
		info.Longest += l.Longest
	}
	info.Cliques = g.base.Cliques + int64(d.numbers-g.base.Nodes)/2 // a node with links counts for at most ½
	stamp := sha256.Sum256([]byte(g.Stamp + entry.Digest))
	info.Stamp = cmp.Or(info.Stamp, hex.EncodeToString(stamp[:]))
	info.NodeStamp = cmp.Or(info.NodeStamp, info.Stamp)
	err = entry.Describe(LayerKind, g.Lineage[kept].Dir, info)
	return entry, err
}

func (d *layerDraft) fill(out *storage.Builder, g *Graph, under []*layer) (*LayerInfo, error) {
	info := &LayerInfo{Numbers: d.numbers, NodeBytes: g.nodeBytes() + d.nodes.bytes()}
	records := d.records()
	for _, l := range under {
		records += l.Records
	}
	const usualRecord = 10 // bytes, or fewer
	out.Expect(usualRecord * records)
	var families []*arcWriter
	for _, family := range g.families() {
		arcs := d.out
		if family == familyIn {
			arcs = d.in
		}
		w := &arcWriter{space: d.space, out: out, family: family}
		if err := w.merge(arcs, newOverlay(under, family)); err != nil {
			return nil, err
		}
		info.Records += w.arcs
		info.Longest += w.longest
		families = append(families, w)
	}
	for _, w := range families {
		if err := out.AddLong(w.family+toDirectory, w.directory); err != nil {
			return nil, err
		}
	}
	nodes, err := nodesOf(under)
	if err != nil {
		return nil, err
	}
	nodes = nodes.join(d.nodes)
	info.Records += nodes.len()
	return info, out.AddLong(familyNodes, nodes.encode(nil))
}

// An arcWriter stores one family of a layer.
type arcWriter struct {
	space     *work.Space
	out       *storage.Builder
	family    byte
	page      arcPage
	value     []byte
	directory []byte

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
	w.page.keys = append(w.page.keys, key)
	w.page.weights = append(w.page.weights, weight)
	if len(w.page.keys) < arcsPerPage {
		return nil
	}
	return w.flush()
}

func (w *arcWriter) flush() error {
	keys := w.page.keys
	if len(keys) == 0 {
		return nil
	}
	number := uint32(len(w.directory) / 8)
	w.directory = binary.LittleEndian.AppendUint64(w.directory, keys[len(keys)-1])
	w.value = w.page.encode(w.value[:0])
	w.page = arcPage{keys[:0], w.page.weights[:0]}
	return cmp.Or(w.out.Add(storage.Key(w.family, number), w.value), w.space.Err())
}
