package format

// This file reads adjacency lists.

import (
	"bytes"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
)

// An adjacencyList reads a node and its neighbours on each line, as networkx's write_adjlist makes them.
// The node may end in a colon, and a tab may part it from a list with another separator.
type adjacencyList struct {
	*reading
	table *table
	node  []byte
}

func readAdjacencyList(r *reading) error {
	if r.Header == DetectHeader {
		r.Header = NoHeader // a first node with a name is no header
	}
	return r.readTable(&adjacencyList{reading: r}, true)
}

func (a *adjacencyList) knows([]string) bool { return false }

func (a *adjacencyList) begin(t *table) error {
	a.table = t
	if a.Source != "" || a.Target != "" || a.Weight != "" && a.Weight != noWeights {
		return option.Errorf("an adjacency list has no columns, so leave out %v, %v and %v", option.Source, option.Target, option.Weight)
	}
	return nil
}

func (a *adjacencyList) row(fields [][]byte) error {
	if !a.table.continued {
		a.node = append(a.node[:0], bytes.TrimSuffix(fields[0], []byte(":"))...)
		fields = fields[1:]
	}
	if len(fields) == 0 && a.Bipartite {
		return a.sink.Node(append([]byte(LeftPrefix), a.node...))
	}
	if len(fields) == 0 {
		return a.sink.Node(a.node)
	}
	return eachListed(fields, func(neighbour []byte) error {
		if isDictionary(neighbour) {
			return errMultiline
		}
		return a.edge(a.node, neighbour, 1)
	})
}

func (a *adjacencyList) end() error { return nil }

var errMultiline = option.Errorf("a neighbour is followed by its data, as in networkx's edge lists and multiline adjacency lists; "+
	"give %v for the first, and save the second as one edge a row", option.Format.Is("edges"))

// eachListed passes the fields that are not empty. A field that is itself a list of numbers is passed a number at a time.
func eachListed(fields [][]byte, f func(item []byte) error) error {
	for _, field := range fields {
		items := [][]byte{field}
		if bytes.ContainsAny(field, listPunctuation) && isNumberList(string(bytes.Trim(field, listPunctuation))) {
			items = bytes.FieldsFunc(field, func(c rune) bool { return strings.ContainsRune(listPunctuation, c) })
		}
		for _, item := range items {
			if len(item) == 0 {
				continue
			}
			if err := f(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// listPunctuation is what stands in and around a list of numbers, Python's included.
const listPunctuation = " ,;[]{}()"
