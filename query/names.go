package query

// This file gives nodes their names, and finds the node that a name stands for.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/names"
)

// ErrAmbiguous means that no node has the id, and several have it as their name. It comes with ErrNodeNotFound.
var ErrAmbiguous = errors.New("several nodes have that name")

const (
	mostCandidates = 10 // as many nodes as a message can list
	// listedBytes keep the longest list of nodes within a few MiB, however wide their table was.
	listedBytes = 8 << 10
	entryBytes  = 64 // of a property in a map
)

// A Description is what the input said about a node.
type Description struct {
	ID         string            `json:"id"`
	Name       string            `json:"name,omitempty"`
	Properties map[string]string `json:"properties,omitempty"` // a value with | is a list
}

// String returns any name, and then the id, both in quotes.
func (d Description) String() string {
	if d.Name == "" {
		return fmt.Sprintf("%q", d.ID)
	}
	return fmt.Sprintf("%q (id %q)", d.Name, d.ID)
}

// A NodeError says that a text stands for no node, or for several.
type NodeError struct {
	Text       string
	Candidates []Description // the first ten nodes with that name, if there are several
	More       bool          // further nodes have it too
}

func (e *NodeError) Error() string {
	if len(e.Candidates) == 0 {
		return fmt.Sprintf("node %q: %v", e.Text, index.ErrNodeNotFound)
	}
	var ids []string
	for _, c := range e.Candidates {
		ids = append(ids, strconv.Quote(c.ID))
	}
	if e.More {
		ids = append(ids, "and more")
	}
	return fmt.Sprintf("node %q: %v; give one of their ids: %s", e.Text, ErrAmbiguous, strings.Join(ids, ", "))
}

// Is makes the error match ErrNodeNotFound and, if it has candidates, ErrAmbiguous.
func (e *NodeError) Is(target error) bool {
	return target == index.ErrNodeNotFound || target == ErrAmbiguous && len(e.Candidates) > 0
}

// HasNames reports whether the store has names for the nodes.
func (g *Graph) HasNames() bool { return g.names.HasNames() }

// Properties lists the names of the properties that nodes have, in order.
func (g *Graph) Properties() []string { return slices.Sorted(slices.Values(g.names.Columns())) }

// Describe returns the id, name and properties of a node, which is given by its id or its name.
func (g *Graph) Describe(node string) (Description, error) {
	number, err := g.resolve(node)
	if err != nil {
		return Description{}, err
	}
	return g.describe(number)
}

func (g *Graph) describe(node uint32) (d Description, err error) {
	texts := g.names.Reader(g.graph)
	d.ID, err = g.graph.ID(node)
	if err == nil {
		d.Name, d.Properties, err = texts.Describe(node)
	}
	return d, err
}

// describeAll describes a list of nodes, each with the properties that fit into listedBytes, in the order of their names.
func (g *Graph) describeAll(nodes []uint32) ([]Description, error) {
	all := make([]Description, len(nodes))
	for i, node := range nodes {
		var err error
		all[i], err = g.describe(node)
		if err != nil {
			return nil, err
		}
		all[i].Properties = firstOf(all[i].Properties, listedBytes)
	}
	return all, nil
}

// firstOf returns the first properties by name, as far as they fit into so many bytes.
func firstOf(properties map[string]string, room int) (first map[string]string) {
	for _, property := range slices.Sorted(maps.Keys(properties)) {
		room -= len(property) + len(properties[property]) + entryBytes
		if room < 0 {
			break
		}
		if first == nil {
			first = map[string]string{}
		}
		first[property] = properties[property]
	}
	return first
}

// label returns the id and the name of a node.
func (g *Graph) label(texts *names.Reader, node uint32) (id, name string, err error) {
	id, err = g.graph.ID(node)
	if err == nil {
		name, err = texts.Name(node)
	}
	return id, name, err
}

// resolve returns the node with this id, or else the one with this name, or else the one whose name differs from it
// only in case, accents and spaces.
func (g *Graph) resolve(text string) (uint32, error) {
	node, found, err := g.graph.Search(text)
	if found || err != nil {
		return node, err
	}
	named, err := g.named(text)
	if err != nil {
		return 0, err
	}
	if len(named) == 1 {
		return named[0], nil
	}
	candidates, err := g.describeAll(named[:min(len(named), mostCandidates)])
	if err != nil {
		return 0, err
	}
	return 0, &NodeError{Text: text, Candidates: candidates, More: len(named) > mostCandidates}
}

// Named lists the ids of the nodes that have exactly this name, in order.
func (g *Graph) Named(name string) iter.Seq2[string, error] {
	return sequence(func(emit func(string, error) bool) error {
		return g.searchName(name, func(node uint32, stored []byte) bool { return string(stored) != name || emit(g.graph.ID(node)) })
	})
}

// named returns the nodes with exactly this name or, if there is none, with nearly this name. It stops beyond mostCandidates.
func (g *Graph) named(text string) ([]uint32, error) {
	var exact, near []uint32
	err := g.searchName(text, func(node uint32, name []byte) bool {
		if string(name) == text {
			exact = append(exact, node)
		} else if len(near) <= mostCandidates {
			near = append(near, node)
		}
		return len(exact) <= mostCandidates
	})
	if len(exact) > 0 {
		return exact, err
	}
	return near, err
}

// searchName passes the nodes whose name differs from text only in case, accents and spaces.
func (g *Graph) searchName(text string, each func(node uint32, name []byte) bool) error {
	if !g.HasNames() || text == "" {
		return nil
	}
	return g.search(context.Background(), names.NewPattern(names.Fold(text), names.Whole), false, each)
}

// search passes the nodes whose name matches, or with ids whose id does, for as long as each returns true.
// The names may know nodes that this graph lacks.
func (g *Graph) search(ctx context.Context, p *names.Pattern, ids bool, each func(node uint32, name []byte) bool) error {
	var failed error
	err := g.names.Search(ctx, p, ids, func(id, name []byte) bool {
		node, found, err := g.graph.Search(string(id))
		failed = err
		return err == nil && (!found || each(node, name))
	})
	return errors.Join(err, failed)
}
