package membership

// This file has the levels of a fit. Rows and member lists are stored for level 0 alone. A higher level is read
// through the lineages, a small table that stays in the cache.

import (
	"encoding/binary"
	"slices"
)

// MostLevels is a handful, and makes a Lineage half a cache line.
const MostLevels = 8

// lineagesPerPage makes a page of at most 32 KiB.
const lineagesPerPage = 1024

// A Lineage names one community on each level, from level 0 up. It is 0 beyond a fit's levels.
type Lineage [MostLevels]uint32

// A Level describes one level of a fit.
type Level struct {
	Level       int   `json:"level"`
	K           int   `json:"k"`                 // communities that have members, without the remainder
	Numbers     int   `json:"numbers"`           // communities are numbered below this
	Largest     int   `json:"largest,omitempty"` // the members of the largest; a fit of store format 1 does not store it
	Memberships int64 `json:"memberships"`
	// Modularity is that of each node's strongest community, with the stored weights and without directions.
	// A fit of store format 1 has none.
	Modularity *float64 `json:"modularity"`
	Default    bool     `json:"default"`
	// Remainder is the number of the community that holds the small components left over by a ceiling on K.
	Remainder *int `json:"remainder,omitempty"`
	// Resolution is that of the modularity by which the level was made, if it was. Each group also had a Price, as a
	// share of the link ends.
	Resolution float64 `json:"resolution,omitempty"`
	Price      float64 `json:"price,omitempty"`
}

// Fill gives a fit of store format 1 its one level. Call it on an Info that has been read from the manifest.
func (i *Info) Fill() {
	if len(i.Hierarchy) == 0 {
		i.Levels = 1
		i.Hierarchy = []Level{{K: i.K, Numbers: i.Numbers, Memberships: i.Memberships, Default: true}}
	}
}

// View makes the figures of an Info those of one level.
func (i *Info) View(level int) {
	l := &i.Hierarchy[level]
	i.Level = level
	i.K = l.K
	i.Numbers = l.Numbers
	i.Memberships = l.Memberships
	i.Modularity = l.Modularity
}

// ViewDefault is View for the default level.
func (i *Info) ViewDefault() {
	i.View(slices.IndexFunc(i.Hierarchy, func(l Level) bool { return l.Default }))
}

// IsRemainder reports whether a community of the level holds the small components left over by a ceiling on K.
func (i *Info) IsRemainder(k uint32) bool {
	remainder := i.Hierarchy[i.Level].Remainder
	return remainder != nil && *remainder == int(k)
}

// first returns the place of a level's community 0 among the stored communities of all levels.
func (f *Fit) first(level int) (place uint32) {
	for _, numbers := range f.shared[:level] {
		place += numbers
	}
	return place
}

// AtLevel returns the same fit as it is on a level below Levels. It is open as long as f is, and is not closed itself.
func (f *Fit) AtLevel(level int) *Fit {
	view := *f
	view.View(level)
	return &view
}

// Lineage returns a community of level 0 and its ancestors.
func (f *Fit) Lineage(k uint32) (lineage Lineage, err error) {
	lineage[0] = k
	if f.Levels == 1 {
		return lineage, nil
	}
	if f.written != nil {
		return f.written.draft.Lineages[k], nil
	}
	if k >= f.shared[0] && f.patch != nil {
		return f.patch.lineage(k), nil
	}
	page, err := f.cachedRecord(familyLineages, k/lineagesPerPage)
	if err != nil {
		return lineage, err
	}
	size := 4 * (f.Levels - 1)
	at := int(k%lineagesPerPage) * size
	if at+size > len(*page) {
		return lineage, f.artefact.Damaged(errRecord)
	}
	for level := 1; level < f.Levels; level++ {
		lineage[level] = binary.LittleEndian.Uint32((*page)[at+4*(level-1):])
	}
	return lineage, nil
}

func (l *Lineage) encode(b []byte, levels int) []byte {
	for _, k := range l[1:levels] {
		b = binary.LittleEndian.AppendUint32(b, k)
	}
	return b
}

// Lineages are those of the entries of a row of level 0.
type Lineages [Slots]Lineage

// Lift turns a row of level 0 into that of a level. A node's share in a parent is the sum of its shares in the
// children. It is a member of the parent of each community that it is a member of, and of its strongest.
func (r *Row) Lift(of *Lineages, level int) {
	if level == 0 || r.Len == 0 {
		return
	}
	if r.Len == 1 { // as most are
		r.Slots[0] = Entry{of[0][level], 1}
		r.Cover = 1
		return
	}
	type share struct {
		Entry
		member bool
	}
	var room [Slots]share
	shares := room[:0]
	for slot, e := range r.Entries() {
		parent := of[slot][level]
		at := slices.IndexFunc(shares, func(s share) bool { return s.Community == parent })
		if at < 0 {
			at = len(shares)
			shares = append(shares, share{Entry: Entry{Community: parent}})
		}
		shares[at].Weight += e.Weight
		shares[at].member = shares[at].member || r.InCover(slot)
		for ; at > 0 && shares[at].Weight > shares[at-1].Weight; at-- {
			shares[at], shares[at-1] = shares[at-1], shares[at]
		}
	}
	r.Len = len(shares)
	r.Cover = 1
	for slot, s := range shares {
		r.Slots[slot] = Entry{s.Community, min(s.Weight, 1)}
		if s.member {
			r.Cover |= 1 << slot
		}
	}
	if r.Len == 1 {
		r.Slots[0].Weight = 1 // whatever the rounding of the sum
	}
}

// Majority is a share that no sum of a row's other shares reaches, even rounded.
const Majority = 0.501

// Path returns the strongest community on each of so many levels, for a row of level 0 with an entry.
// Shares add up, so it need not be the lineage of the first.
func (r *Row) Path(of *Lineages, levels int) Lineage {
	path := of[0]
	for level := 1; level < levels && r.Slots[0].Weight < Majority; level++ {
		lifted := *r
		lifted.Lift(of, level)
		path[level] = lifted.Slots[0].Community
		if lifted.Len == 1 {
			slot := slices.IndexFunc(of[:r.Len], func(l Lineage) bool { return l[level] == path[level] })
			copy(path[level:], of[slot][level:])
			break
		}
	}
	return path
}

// lineages reads the lineages of a row of level 0.
func (f *Fit) lineages(row *Row, of *Lineages) (err error) {
	for slot, e := range row.Entries() {
		of[slot], err = f.Lineage(e.Community)
		if err != nil {
			return err
		}
	}
	return nil
}

// Lift turns a row of level 0 into that of the fit's level, and sets its path unless that is nil.
func (f *Fit) Lift(row *Row, path *Lineage) error {
	if row.Len == 0 || f.Level == 0 && path == nil {
		return nil
	}
	var of Lineages
	if err := f.lineages(row, &of); err != nil {
		return err
	}
	if path != nil {
		*path = row.Path(&of, f.Levels)
	}
	row.Lift(&of, f.Level)
	return nil
}
