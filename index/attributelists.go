package index

// This file reads the attributes of nodes. Only nodes of the base have any.

import (
	"encoding/json"
	"slices"

	"github.com/kithdb/kithdb/storage"
)

// attributesInUse are those that some node still has.
type attributesInUse struct {
	names   []Attribute
	numbers []uint32 // among those, by the number in the base; nil if no node was removed
}

func (b *base) attributeNames() ([]Attribute, error) {
	var names []Attribute
	for number := uint32(0); len(names) < b.Attributes; number++ {
		value, err := b.artefact.Get(storage.Key(familyNames, number), new([]byte))
		if err != nil {
			return nil, err
		}
		var page []Attribute
		if err := json.Unmarshal(value, &page); err != nil {
			return nil, b.artefact.Damaged(err)
		}
		names = append(names, page...)
	}
	return names, nil
}

// findAttributesInUse takes a scan if nodes were removed.
func (g *Graph) findAttributesInUse() (*attributesInUse, error) {
	names, err := g.base.attributeNames()
	if err != nil || len(names) == 0 {
		return new(attributesInUse), err
	}
	order, err := g.numbering()
	if err != nil || order == nil || len(order.removed) == 0 {
		return &attributesInUse{names: names}, err
	}
	used := make([]bool, len(names))
	lists := NewCursor(g.base.artefact, familyAttributes)
	for number := range g.base.Nodes {
		if order.node(number) == NoNode {
			continue
		}
		list, _, err := lists.List(number)
		if err != nil {
			return nil, err
		}
		for _, a := range list {
			used[a] = true
		}
	}
	inUse := new(attributesInUse)
	inUse.names, inUse.numbers = keepUsed(names, used)
	return inUse, nil
}

// keepUsed closes up the names that are used, in place, and returns the new number of each.
func keepUsed(names []Attribute, used []bool) (kept []Attribute, numbers []uint32) {
	kept = names[:0]
	numbers = make([]uint32, len(names))
	for i, a := range names {
		numbers[i] = uint32(len(kept))
		if used[i] {
			kept = append(kept, a)
		}
	}
	return kept, numbers
}

// AttributeNames returns the attributes by number: those without a column first, then column by column.
func (g *Graph) AttributeNames() ([]Attribute, error) {
	inUse, err := g.attributes()
	if err != nil {
		return nil, err
	}
	return slices.Clone(inUse.names), nil
}

// AttributeLists returns a cursor on the numbers of each node's attributes. The graph must have some.
func (g *Graph) AttributeLists() Lists {
	return &attributeCursor{graph: g, base: NewCursor(g.base.artefact, familyAttributes)}
}

type attributeCursor struct {
	graph *Graph
	base  *Cursor
	list  []uint32
}

// List implements Lister.
func (c *attributeCursor) List(node uint32) ([]uint32, []float32, error) {
	order, err := c.graph.numbering()
	if err != nil {
		return nil, nil, err
	}
	number, added := order.number(node)
	inUse, err := c.graph.attributes()
	if err != nil || added != nil {
		return nil, nil, err
	}
	list, _, err := c.base.List(number)
	if inUse.numbers == nil {
		return list, nil, err
	}
	c.list = c.list[:0]
	for _, a := range list {
		c.list = append(c.list, inUse.numbers[a])
	}
	return c.list, nil, err
}

// Parts implements Lists. The names are in memory, so a list of them is small enough.
func (c *attributeCursor) Parts(node uint32, each func(to []uint32, weight []float32) bool) error {
	list, _, err := c.List(node)
	if err == nil {
		each(list, nil)
	}
	return err
}
