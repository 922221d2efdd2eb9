package index

// This file stores the attributes of nodes, which the block models take as evidence.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

const namesPerPage = 128 // of the longest names, that is half a table

// An Attribute is something that a node has or lacks. With a Column it is one value of a categorical attribute.
type Attribute struct {
	Column string `json:"column,omitempty"`
	Value  string `json:"value"`
}

// An attributeBuilder joins attributes to nodes by id.
type attributeBuilder struct {
	space   *work.Space
	join    *extsort.Join // a node's number, or isAttribute and an attribute's
	numbers map[Attribute]uint32
	names   []Attribute
	pairs   int64
}

// isAttribute marks a value of the join, and makes it sort after the number of its node.
const isAttribute = 1 << 32

// Attribute gives the node with this id an attribute. Calls follow the last edge. Unknown ids are counted.
func (b *Builder) Attribute(id []byte, a Attribute) error {
	if b.attributes == nil {
		if err := b.endRows(); err != nil {
			return &BuildError{err}
		}
		expect := 1<<20 + b.counts.Rows // a guess, which only sizes the buffer
		join, err := extsort.NewJoin(b.space, expect, b.space.Room()/3)
		if err != nil {
			return &BuildError{err}
		}
		b.attributes = &attributeBuilder{space: b.space, join: join, numbers: map[Attribute]uint32{}}
	}
	if n := len(a.Column) + len(a.Value); n > ident.MaxLen {
		return fmt.Errorf("an attribute has %d bytes, and the limit is %d", n, ident.MaxLen)
	}
	if !b.interner.hasText {
		id = ident.Respell(id)
	}
	if err := b.attributes.add(id, a); err != nil {
		return &BuildError{err}
	}
	return nil
}

// AddAttributes adds the attributes of a stored graph.
func (b *Builder) AddAttributes(g *Graph) error {
	names, err := g.AttributeNames()
	if err != nil || len(names) == 0 {
		return err
	}
	ids := g.ScanIDs()
	lists := g.AttributeLists()
	for node := range g.Nodes {
		id, err := ids.ID(node)
		if err != nil {
			return err
		}
		list, _, err := lists.List(node)
		for i := 0; err == nil && i < len(list); i++ {
			err = b.Attribute(id, names[list[i]])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *attributeBuilder) add(id []byte, a Attribute) error {
	number, ok := t.numbers[a]
	if !ok {
		const overhead = 200 // of an entry in numbers and in names
		if err := t.space.Take(int64(overhead+len(a.Value)), "the names of the attributes"); err != nil {
			return err
		}
		number = uint32(len(t.names))
		t.numbers[a] = number
		t.names = append(t.names, a)
	}
	t.pairs++
	return t.join.Add(id, isAttribute|uint64(number))
}

func (t *attributeBuilder) addNode(id []byte, node uint32) error { return t.join.Add(id, uint64(node)) }

// write stores each node's attributes, numbered in the order of their names, and then the names that some node has.
func (t *attributeBuilder) write(out *storage.Builder, nodes uint32) (attributes int, unknown int64, err error) {
	slices.SortFunc(t.names, func(a, b Attribute) int {
		return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.Value, b.Value))
	})
	place := make([]uint32, len(t.names))
	for i, a := range t.names {
		place[t.numbers[a]] = uint32(i)
	}
	sorter, err := extsort.NewSorter[uint64](t.space, uint64(nodes)<<32, t.pairs, t.space.Room()/2)
	if err != nil {
		return 0, 0, err
	}
	used := make([]bool, len(t.names))
	err = t.join.Drain(func(values []uint64) error {
		if values[0] >= isAttribute {
			unknown++
			return nil
		}
		for i, v := range values[1:] {
			used[place[uint32(v)]] = true
			values[i+1] = values[0]<<32 | uint64(place[uint32(v)])
		}
		return sorter.Add(0, values[1:])
	})
	if err != nil {
		return 0, 0, err
	}
	// Names that only unknown ids have are dropped, and the others close up.
	kept, numbers := keepUsed(t.names, used)
	w := NewListWriter(out, familyAttributes, false, t.space.Threads)
	err = sorter.Drain(func(pairs []uint64) (err error) {
		for i := 0; err == nil && i < len(pairs); i++ {
			err = w.Add(uint32(pairs[i]>>32), numbers[uint32(pairs[i])], 1)
		}
		return err
	})
	if err == nil {
		err = w.Finish(nodes)
	}
	if err == nil {
		err = writeAttributeNames(out, kept)
	}
	return len(kept), unknown, err
}

func writeAttributeNames(out *storage.Builder, names []Attribute) error {
	for lo := 0; lo < len(names); lo += namesPerPage {
		page, err := json.Marshal(names[lo:min(lo+namesPerPage, len(names))])
		if err != nil {
			return err
		}
		if err := out.Add(storage.Key(familyNames, uint32(lo/namesPerPage)), page); err != nil {
			return err
		}
	}
	return nil
}
