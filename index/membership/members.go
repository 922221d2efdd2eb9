package membership

// This file lists what is in a community: its children, and the nodes with a share in it.

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/storage"
)

const (
	cachedSharers  = 's' // a family that is never stored
	containerBytes = 64  // that a roaring container takes beside its values
)

// Children returns the communities with members, on the level below, whose parent is k.
func (f *Fit) Children(k uint32) (*roaring.Bitmap, error) { return f.children(roaring.BitmapOf(k)) }

func (f *Fit) children(parents *roaring.Bitmap) (*roaring.Bitmap, error) {
	children := roaring.New()
	if f.Level == 0 {
		return children, nil
	}
	err := f.unite(children, familyChildren, f.first(f.Level)-f.first(1), parents)
	if f.patch != nil {
		f.patch.fixChildren(f.Level, parents, children)
	}
	return children, err
}

// unite adds to a set the stored lists of some communities of the fit's level. Their numbers count from first.
func (f *Fit) unite(set *roaring.Bitmap, family byte, first uint32, lists *roaring.Bitmap) error {
	cursor := index.NewCursor(f.artefact, family)
	for k := range roaring.Values(lists) {
		if k >= f.shared[f.Level] {
			break
		}
		err := cursor.Parts(first+k, func(items []uint32, _ []float32) bool {
			set.AddMany(items)
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Sharers returns the nodes that have a share in a community, as members or not.
func (f *Fit) Sharers(k uint32) (*roaring.Bitmap, error) {
	nodes, err := storage.Cached(f.artefact, cachedSharers, uint64(f.Level)<<32|uint64(k), func() (*roaring.Bitmap, int, error) {
		nodes, err := f.readSharers(k)
		if err != nil {
			return nil, 0, err
		}
		nodes = nodes.Clone() // which has no spare room
		return nodes, int(nodes.GetSizeInBytes()) + containerBytes*int(nodes.Stats().Containers), nil
	})
	if err != nil {
		return nil, err
	}
	return nodes.Clone(), nil
}

func (f *Fit) readSharers(k uint32) (*roaring.Bitmap, error) {
	finest := roaring.BitmapOf(k)
	for level := f.Level; level > 0; level-- {
		var err error
		finest, err = f.AtLevel(level).children(finest)
		if err != nil {
			return nil, err
		}
	}
	nodes := roaring.New()
	for _, first := range []uint32{0, f.shared[0]} {
		if err := f.AtLevel(0).unite(nodes, familyMembers, first, finest); err != nil {
			return nil, err
		}
	}
	if f.patch != nil {
		nodes = f.patch.sharers(finest, nodes)
	}
	return nodes, nil
}

// A MemberSink takes some members of a community with their shares, and reports whether it wants more.
type MemberSink = func(nodes []uint32, weights []float32) bool

// Members passes the members of a community by rising number, in pieces, for as long as each returns true.
// Above level 0 it reads their rows. To list all communities there, a scan of the rows is quicker.
func (f *Fit) Members(k uint32, each MemberSink) error {
	if f.Level == 0 {
		return f.finestMembers(index.NewCachedCursor(f.artefact, familyMembers, f.shared[0]), k, each)
	}
	sharers, err := f.Sharers(k)
	if err != nil {
		return err
	}
	var (
		row    Row
		node   [1]uint32
		weight [1]float32
	)
	for node[0] = range roaring.Values(sharers) {
		if err := f.Row(node[0], &row); err != nil {
			return err
		}
		for slot, e := range row.Entries() {
			weight[0] = e.Weight
			if e.Community == k && row.InCover(slot) && !each(node[:], weight[:]) {
				return nil
			}
		}
	}
	return nil
}

// ScanMembers returns Members of level 0 for one goroutine that asks about each community once. It fills no cache.
func (f *Fit) ScanMembers() func(k uint32, each MemberSink) error {
	lists := index.NewSparseCursor(f.artefact, familyMembers)
	return func(k uint32, each MemberSink) error { return f.finestMembers(lists, k, each) }
}

func (f *Fit) finestMembers(lists *index.Cursor, k uint32, each MemberSink) error {
	stored := func(each MemberSink) error {
		if k >= f.shared[0] {
			return nil
		}
		return lists.Parts(k, each)
	}
	if f.patch != nil {
		return f.patch.members(k, stored, each)
	}
	return stored(each)
}
