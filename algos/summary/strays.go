package summary

// This file finds the strays, and gives each of their paths a place after the lineages.

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/keyed"
)

// A strayFinder is the protocol in which strays send their paths. Those with one path share a place, which a hash table
// finds.
type strayFinder struct {
	*describer
	slots []uint32 // an index into the strays plus 1, or 0; twice as many as those have room for
	full  bool
}

// findStrays gives each stray a place, as its label. If they have more paths than expected, it begins again.
func (d *describer) findStrays() error {
	for room := 1 << bits.Len(uint(d.k/2+64)); len(d.tiers) > 1; room *= 4 {
		if done, err := d.placeStrays(room); done || err != nil {
			return err
		}
	}
	return nil
}

func (d *describer) placeStrays(room int) (done bool, err error) {
	e, f := d.Engine, &strayFinder{describer: d}
	engine.FreeTable(e, d.strays)
	d.strays, err = engine.NewTable[membership.Lineage](e, room, summaryMemory)
	if err != nil {
		return false, err
	}
	d.strays = d.strays[:0]
	f.slots, err = engine.NewTable[uint32](e, 2*room, summaryMemory)
	if err != nil {
		return false, err
	}
	defer engine.FreeTable(e, f.slots)
	x, err := engine.NewExchange(e, e.Nodes(d.Links.Nodes()), f)
	if err != nil {
		return false, err
	}
	defer x.Close()
	err = x.Run()
	return !f.full, err
}

func (*strayFinder) Needs() engine.Needs { return rowNeeds }

func (f *strayFinder) Sender() func(*engine.Span, *engine.Outbox[uint32, membership.Lineage]) {
	reader := f.rows.Reader()
	var (
		node   uint32
		stored membership.Row
		of     membership.Lineages
		path   [1]membership.Lineage
	)
	return func(s *engine.Span, out *engine.Outbox[uint32, membership.Lineage]) {
		rows := reader.Of(s)
		for i := range rows {
			r := &rows[i]
			if r.length < 2 || r.entries[0].Weight >= membership.Majority {
				continue
			}
			r.store(&stored)
			for slot, e := range r.used() {
				of[slot] = f.lineages[e.Community]
			}
			path[0] = stored.Path(&of, len(f.tiers))
			if path[0] != of[0] {
				node = s.First + uint32(i)
				out.Send(&node, path[:])
			}
		}
	}
}

func (f *strayFinder) Receive(in engine.Inbox[uint32, membership.Lineage]) {
	for node, path := range in.All() {
		slot := f.find(&path[0])
		if *slot == 0 && len(f.strays) < cap(f.strays) {
			f.strays = append(f.strays, path[0])
			*slot = uint32(len(f.strays))
		}
		f.full = f.full || *slot == 0
		f.labels.Set(*node, uint32(len(f.lineages))+*slot-1)
	}
}

// find returns the slot of a path, by linear probing.
func (f *strayFinder) find(path *membership.Lineage) *uint32 {
	hash := uint64(0)
	for _, group := range path {
		hash = keyed.With(hash, uint64(group))
	}
	for ; ; hash++ {
		if slot := &f.slots[hash&uint64(len(f.slots)-1)]; *slot == 0 || f.strays[*slot-1] == *path {
			return slot
		}
	}
}
