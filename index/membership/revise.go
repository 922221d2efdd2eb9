package membership

// This file stores a revision of a fit, as a patch that also holds all earlier ones.

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/storage"
)

// A Revision is what has changed in a fit. Its nodes have the numbers of the later graph.
type Revision struct {
	index.Shift
	Rows        map[uint32]*Row
	Communities map[Place]*Community
	Between     map[Place]map[uint32]int64 // what is added to the counts
	Born        []Lineage                  // of the communities of level 0 after the fit's Numbers
	State       *State
	Trace       []Pass
}

// PatchedRows returns the number of rows that revisions have changed since the fit was last written whole.
func (f *Fit) PatchedRows() int {
	if f.patch == nil {
		return 0
	}
	return len(f.patch.rows.keys)
}

// Patch returns the bytes that WritePatch stores for a revision of the fit. They may exceed MostPatchBytes.
func (f *Fit) Patch(r *Revision) (_ []byte, err error) {
	was := f.patch
	if was == nil {
		was = &patch{numbers: f.shared}
	}
	p := &patch{numbers: was.numbers, shift: was.shift.Then(&r.Shift), lineages: slices.Clone(was.lineages)}
	for _, lineage := range r.Born {
		p.lineages = append(p.lineages, lineage[:f.Levels]...)
	}
	p.rows = merge(&was.rows, r.Later, r.Rows, func(b []byte, _ uint32, row *Row) []byte { return row.encode(b) })
	p.communities = merge(was.shiftedCommunities(&r.Shift), nil, r.Communities, func(b []byte, _ Place, c *Community) []byte {
		return c.encode(b, c.Leaders)
	})
	p.between = merge(&was.between, nil, r.Between, func(b []byte, place Place, added map[uint32]int64) []byte {
		counts := was.addedBetween(place)
		for other, links := range added {
			counts[other] += links
		}
		for _, other := range slices.Sorted(maps.Keys(counts)) {
			if counts[other] != 0 {
				b = binary.AppendVarint(binary.AppendUvarint(b, uint64(other)), counts[other])
			}
		}
		return b
	})
	p.state, err = json.Marshal(r.State)
	if err != nil {
		return nil, err
	}
	p.trace, err = json.Marshal(r.Trace)
	return p.encode(), err
}

// shiftedCommunities returns the communities of a patch with the later numbers of their leaders.
func (p *patch) shiftedCommunities(s *index.Shift) *table[Place] {
	if len(s.Added)+len(s.Removed) == 0 {
		return &p.communities
	}
	shifted := new(table[Place])
	for _, place := range p.communities.keys {
		c := p.community(place.Split())
		shifted.add(place, c.encode(shifted.data, s.LaterAll(c.Leaders)))
	}
	return shifted
}

// merge returns the records of a table with the newer values in their place. Later, unless nil, translates the table's
// keys and keeps their order.
func merge[K uint32 | Place, V any](was *table[K], later func(K) K, newer map[K]V, encode func([]byte, K, V) []byte) (t table[K]) {
	keys := slices.Sorted(maps.Keys(newer))
	addNewerUpTo := func(last K) {
		for ; len(keys) > 0 && keys[0] <= last; keys = keys[1:] {
			t.add(keys[0], encode(t.data, keys[0], newer[keys[0]]))
		}
	}
	for i, key := range was.keys {
		if later != nil {
			key = later(key)
		}
		if key == ^K(0) { // index.NoNode: the node was removed
			continue
		}
		addNewerUpTo(key)
		if len(t.keys) == 0 || t.keys[len(t.keys)-1] != key {
			t.add(key, append(t.data, was.at(i)...))
		}
	}
	addNewerUpTo(^K(0))
	return t
}

// WritePatch stores the fit with a patch. The Info of the result must say that it is Revised.
func (f *Fit) WritePatch(out *storage.Builder, patch []byte) error {
	if err := out.Share(f.artefact, familyPatch); err != nil {
		return err
	}
	out.Expect(int64(len(patch)))
	return out.AddLong(familyPatch, patch)
}
