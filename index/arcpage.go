package index

// This file has a page of a layer's arcs, and its stored form.

import (
	"encoding/binary"
	"slices"

	"github.com/kithdb/kithdb/internal/bitpack"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/wire"
)

const (
	// arcsPerPage take about as long to decode as to find.
	arcsPerPage = 512
	arcBytes    = 8 + 4 + 1 // of a decoded key and weight, and of its part in the filter
)

func arcKey(from, to uint32) uint64 { return uint64(from)<<32 | uint64(to) }

func arcEnds(key uint64) (from, to uint32) { return uint32(key >> 32), uint32(key) }

// An arcList has the weights that some arcs now have, in the order of their keys. An arc that is gone weighs 0.
type arcList struct {
	keys    []uint64
	weights []float32
}

func (l *arcList) add(key uint64, weight float32) {
	l.keys = append(l.keys, key)
	l.weights = append(l.weights, weight)
}

func (l *arcList) empty() { *l = arcList{l.keys[:0], l.weights[:0]} }

func (l *arcList) clone() arcList { return arcList{slices.Clone(l.keys), slices.Clone(l.weights)} }

// search returns the place of the first key that is not below key, starting from a guess.
func (l *arcList) search(guess int, key uint64) int {
	return searchFrom(min(guess, len(l.keys)-1), len(l.keys), func(i int) bool { return l.keys[i] >= key })
}

// An arcPage is up to arcsPerPage arcs. Most keys that are looked for are not among them, which a Bloom filter with a
// key's bits in one word (Putze, Sanders and Singler 2007) tells by one cache miss.
type arcPage struct {
	arcList
	filter [arcsPerPage / 8]uint64
}

func newArcPage(arcs arcList) *arcPage {
	p := &arcPage{arcList: arcs}
	for _, key := range arcs.keys {
		word, bits := filterBits(key)
		p.filter[word] |= bits
	}
	return p
}

func filterBits(key uint64) (word, bits uint64) {
	hash := keyed.Mix(key)
	return hash >> 18 % (arcsPerPage / 8), 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64)
}

// mayHave is true for every key of the page, and for about one other in 25.
func (p *arcPage) mayHave(key uint64) bool {
	word, bits := filterBits(key)
	return p.filter[word]&bits == bits
}

// The states of a stored arc.
const (
	arcGone = iota
	arcPlain
	arcWeighted
)

// arcColumns has room for the gaps between the sources of a page's arcs, their targets and their states.
type arcColumns [3 * arcsPerPage]uint32

func (c *arcColumns) of(arcs int) (all, gaps, targets, states []uint32) {
	return c[:3*arcs], c[:arcs], c[arcs : 2*arcs], c[2*arcs : 3*arcs]
}

// encode writes the count, the first source, the packed columns, and the weights other than 0 and 1.
// A target is a gap too if the source stays the same.
func (l *arcList) encode(b []byte) []byte {
	all, gaps, targets, states := new(arcColumns).of(len(l.keys))
	lastFrom, _ := arcEnds(l.keys[0])
	lastTo := uint32(0)
	b = binary.AppendUvarint(b, uint64(len(l.keys)))
	b = binary.AppendUvarint(b, uint64(lastFrom))
	for i, key := range l.keys {
		from, to := arcEnds(key)
		gaps[i] = from - lastFrom
		targets[i] = to - lastTo*uint32(flat.Count(from == lastFrom))
		states[i] = uint32(flat.Count(l.weights[i] != 0) * (arcPlain + flat.Count(l.weights[i] != 1)))
		lastFrom, lastTo = from, to
	}
	b = bitpack.Append(b, all)
	for i, state := range states {
		if state == arcWeighted {
			b = wire.AppendFloat32(b, l.weights[i])
		}
	}
	return b
}

func decodeArcPage(value []byte) (*arcPage, error) {
	r := wire.Reader{Data: value}
	n := r.Uvarint()
	from, to := uint32(r.Uvarint()), uint32(0)
	if n == 0 || n > arcsPerPage || !bitpack.Holds(r.Data, 3*int(n)) {
		return nil, errPage
	}
	all, gaps, targets, states := new(arcColumns).of(int(n))
	r.Data = bitpack.Unpack(all, r.Data)
	arcs := arcList{make([]uint64, n), make([]float32, n)}
	for i := range arcs.keys {
		from += gaps[i]
		to = targets[i] + to*uint32(flat.Count(gaps[i] == 0))
		arcs.keys[i] = arcKey(from, to)
		arcs.weights[i] = float32(states[i])
		if states[i] >= arcWeighted {
			arcs.weights[i] = r.Float32()
		}
	}
	if r.Short {
		return nil, errPage
	}
	return newArcPage(arcs), nil
}
