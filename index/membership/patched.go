package membership

// This file lays a patch over what the shared tables say.

import (
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/ranking"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

// row reads a node's row if the patch has it, and otherwise returns the node's number in the shared tables.
// Every node that was added has a row in the patch.
func (p *patch) row(node uint32, row *Row) (shared uint32, found bool) {
	if p == nil {
		return node, false
	}
	if record := p.rows.find(node); record != nil {
		row.decode(&wire.Reader{Data: record})
		return 0, true
	}
	return p.shift.Earlier(node), false
}

// unchanged returns what a node of the shared tables has become, or NoNode if it is gone or has a row in the patch.
func (p *patch) unchanged(shared uint32) uint32 {
	node := p.shift.Later(shared)
	if p.rows.find(node) != nil {
		return index.NoNode
	}
	return node
}

// listShares returns a community and the place of a row for every share in the patch, in order.
func (p *patch) listShares() (shares []uint64) {
	var row Row
	for i := range p.rows.keys {
		row.decode(&wire.Reader{Data: p.rows.at(i)})
		for _, e := range row.Entries() {
			shares = append(shares, uint64(e.Community)<<32|uint64(i))
		}
	}
	slices.Sort(shares)
	return shares
}

// eachSharer passes the nodes of the patch that have a share in a community of level 0, in order.
func (p *patch) eachSharer(k uint32, each func(node uint32, row *Row)) {
	var row Row
	shares := p.shares()
	first, _ := slices.BinarySearch(shares, uint64(k)<<32)
	for _, share := range shares[first:] {
		if uint32(share>>32) != k {
			return
		}
		row.decode(&wire.Reader{Data: p.rows.at(int(uint32(share)))})
		each(p.rows.keys[uint32(share)], &row)
	}
}

// lineage returns the lineage of a community that a revision has added.
func (p *patch) lineage(k uint32) (lineage Lineage) {
	levels := len(p.numbers)
	copy(lineage[:levels], p.lineages[int(k-p.numbers[0])*levels:])
	return lineage
}

// community returns a community if it has changed, and otherwise nil.
func (p *patch) community(level int, k uint32) *Community {
	if p == nil {
		return nil
	}
	record := p.communities.find(PlaceOf(level, k))
	if record == nil {
		return nil
	}
	c := new(Community)
	c.decode(&wire.Reader{Data: record}, true)
	return c
}

// shifted returns a community of the shared tables with the present numbers of its leaders.
func (p *patch) shifted(c *Community) *Community {
	if p == nil || len(p.shift.Added)+len(p.shift.Removed) == 0 {
		return c
	}
	return &Community{c.Summary, p.shift.LaterAll(c.Leaders)}
}

// fixChildren adds the children that were born to some parents of a level, and takes out those that have ended.
func (p *patch) fixChildren(level int, parents, children *roaring.Bitmap) {
	first, _ := slices.BinarySearch(p.communities.keys, PlaceOf(level-1, 0))
	end, _ := slices.BinarySearch(p.communities.keys, PlaceOf(level, 0))
	for _, place := range p.communities.keys[first:end] {
		_, k := place.Split()
		switch c := p.community(level-1, k); {
		case c.Size == 0:
			children.Remove(k)
		case parents.Contains(c.Parent):
			children.Add(k)
		}
	}
}

// sharers returns the nodes with a share in some communities of level 0, given those that the shared tables list.
func (p *patch) sharers(finest, shared *roaring.Bitmap) *roaring.Bitmap {
	nodes := roaring.New()
	for was := range roaring.Values(shared) {
		if node := p.unchanged(was); node != index.NoNode {
			nodes.Add(node)
		}
	}
	for k := range roaring.Values(finest) {
		p.eachSharer(k, func(node uint32, _ *Row) { nodes.Add(node) })
	}
	return nodes
}

// members passes the members of a community of level 0, given a reader of its list in the shared tables.
func (p *patch) members(k uint32, shared func(each MemberSink) error, each MemberSink) error {
	var (
		changed []uint32
		shares  []float32
	)
	p.eachSharer(k, func(node uint32, row *Row) {
		if row.IsMember(k) {
			changed = append(changed, node)
			shares = append(shares, row.Weight(k))
		}
	})
	more := true
	var (
		nodes   []uint32
		weights []float32
	)
	err := shared(func(were []uint32, sharedWeights []float32) bool {
		nodes = nodes[:0]
		weights = weights[:0]
		for i, was := range were {
			node := p.unchanged(was)
			if node == index.NoNode {
				continue
			}
			before, _ := slices.BinarySearch(changed, node)
			nodes = append(append(nodes, changed[:before]...), node)
			weights = append(append(weights, shares[:before]...), sharedWeights[i])
			changed = changed[before:]
			shares = shares[before:]
		}
		more = len(nodes) == 0 || each(nodes, weights)
		return more
	})
	if err == nil && more && len(changed) > 0 {
		each(changed, shares)
	}
	return err
}

// addedBetween returns what the patch adds to a community's counts of links to the others.
func (p *patch) addedBetween(place Place) map[uint32]int64 {
	added := map[uint32]int64{}
	for r := (wire.Reader{Data: p.between.find(place)}); len(r.Data) > 0 && !r.Short; {
		other := uint32(r.Uvarint())
		added[other] = r.Varint()
	}
	return added
}

// patchedBetween merges the counts of the shared tables with what the patch adds.
func (f *Fit) patchedBetween(k uint32, each func(other uint32, links int64) bool) error {
	added := f.patch.addedBetween(PlaceOf(f.Level, k))
	others := slices.Sorted(maps.Keys(added))
	more := true
	pass := func(other uint32, links int64) { more = more && (links == 0 || each(other, links)) }
	err := f.sharedBetween(k, func(other uint32, links int64) bool {
		for ; len(others) > 0 && others[0] <= other; others = others[1:] {
			if others[0] == other {
				links += added[other]
			} else {
				pass(others[0], added[others[0]])
			}
		}
		pass(other, links)
		return more
	})
	for i := 0; err == nil && i < len(others); i++ {
		pass(others[i], added[others[i]])
	}
	return err
}

// rerank ranks the nodes of a shared ranking together with those of the patch. One that falls out of the ranking leaves
// no successor, which is why a ranking is longer than any answer.
func (f *Fit) rerank(number uint32, shared []uint32, score func(*Row) (float64, bool)) ([]uint32, error) {
	const family = 'p' // it is never stored
	ranked, err := storage.Cached(f.artefact, family, number, func() (*[]uint32, int, error) {
		nodes := append(f.patch.shift.LaterAll(shared), f.patch.rows.keys...)
		slices.Sort(nodes)
		top := ranking.NewTop(Ranked)
		rows := f.ScanRows()
		var row Row
		for _, node := range slices.Compact(nodes) {
			if err := rows.Row(node, &row); err != nil {
				return nil, 0, err
			}
			if s, counts := score(&row); counts {
				top.Add(node, s)
			}
		}
		var ranked []uint32
		for _, item := range top.Items() {
			ranked = append(ranked, item.Node)
		}
		return &ranked, 4 * len(ranked), nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Clone(*ranked), nil
}
