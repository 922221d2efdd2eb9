package format

// This file turns the labels and data of the nodes in a graph file into names and properties.
// They only describe the graph, so nothing that is wrong with them refuses the file.

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kithdb/kithdb/internal/option"
)

// A nodeElement is a node whose values are being read.
type nodeElement struct {
	id     []byte
	values []Property
	bytes  int
}

func (n *nodeElement) begin(id []byte) {
	n.id = append(n.id[:0], id...)
	n.values = n.values[:0]
	n.bytes = 0
}

// add takes a copy of a value, unless the node has all that a row may hold.
func (n *nodeElement) add(column string, value []byte) {
	value = bytes.TrimSpace(value)
	n.bytes += len(column) + len(value)
	if len(value) == 0 || n.bytes > maxLine {
		return
	}
	at := len(n.values)
	n.values = slices.Grow(n.values, 1)[:at+1] // it takes over the buffer of an earlier node
	n.values[at] = Property{column, append(n.values[at].Value[:0], value...)}
}

// openNodes are the nodes whose elements are open, the outermost first. In XML a node may hold others.
type openNodes []nodeElement

// push opens a node, in the buffers of an earlier one.
func (s *openNodes) push(id []byte) {
	*s = slices.Grow(*s, 1)[:len(*s)+1]
	s.innermost().begin(id)
}

func (s *openNodes) innermost() *nodeElement { return &(*s)[len(*s)-1] }

// pop closes the innermost node and returns it. It is valid until the next push.
func (s *openNodes) pop() *nodeElement {
	node := s.innermost()
	*s = (*s)[:len(*s)-1]
	return node
}

// A nodeKey is a value of the nodes that a file has declared.
type nodeKey struct {
	id, column string
	usual      []byte // for a node that gives none
}

// nodeKeys are the declared values.
type nodeKeys []nodeKey

// declare adds a key, and returns it. Beyond the limit it returns one that is not kept.
func (keys *nodeKeys) declare(id, column string) *nodeKey {
	if len(*keys) > mostProperties || len(id)+len(column) > 2*longestProperty {
		return new(nodeKey)
	}
	*keys = append(*keys, nodeKey{id: id, column: column})
	return &(*keys)[len(*keys)-1]
}

// column returns the name of a key, which is its id if it was never declared.
func (keys nodeKeys) column(id []byte) string {
	for _, key := range keys {
		if key.id == string(id) {
			return key.column
		}
	}
	return string(id)
}

// fill gives a node the usual values that it lacks.
func (keys nodeKeys) fill(n *nodeElement) {
	for _, key := range keys {
		if len(key.usual) > 0 && !slices.ContainsFunc(n.values, func(p Property) bool { return p.Column == key.column }) {
			n.add(key.column, key.usual)
		}
	}
}

// describeNode passes on the values of a node. Its name is the value that the options ask for, or else the first of
// the usual ones that does not just repeat the id.
func (r *reading) describeNode(n *nodeElement, usual ...string) error {
	if r.nodeRows == nil {
		return nil
	}
	if r.Display != "" {
		usual = []string{r.Display}
	}
	row := &r.nodeRow
	*row = NodeRow{ID: n.id, Properties: row.Properties[:0]}
	for _, p := range n.values {
		if !utf8.Valid(p.Value) {
			r.note("some labels are not UTF-8 text, and have lost letters; name the file's encoding, such as %v", option.Encoding.Is("windows-1252"))
			p.Value = bytes.ToValidUTF8(p.Value, []byte(string(utf8.RuneError)))
		}
		isUsual := slices.ContainsFunc(usual, func(column string) bool { return strings.EqualFold(column, p.Column) })
		r.sawDisplay = r.sawDisplay || isUsual
		if (!isUsual || !bytes.Equal(p.Value, n.id)) && r.admitsProperty(p.Column) {
			row.Properties = append(row.Properties, p)
		}
	}
	for _, column := range usual {
		at := slices.IndexFunc(row.Properties, func(p Property) bool { return strings.EqualFold(column, p.Column) })
		if at >= 0 && r.Display != noDisplay {
			row.Name = row.Properties[at].Value
			row.Properties = slices.Delete(row.Properties, at, at+1)
			break
		}
	}
	if len(row.Name) == 0 && len(row.Properties) == 0 {
		return nil
	}
	return r.nodeRows(row)
}

func (r *reading) admitsProperty(column string) bool {
	if r.properties[column] {
		return true
	}
	if err := CheckProperty(column, len(r.properties)); err != nil {
		r.note("some values of the nodes are ignored: %v", err)
		return false
	}
	if r.properties == nil {
		r.properties = map[string]bool{}
	}
	r.properties[column] = true
	return true
}

// checkDisplay refuses a source of names in the options that no node had.
func (r *reading) checkDisplay() error {
	if r.nodeRows != nil && r.Display != "" && r.Display != noDisplay && !r.sawDisplay {
		return option.Errorf("%v names no value of the nodes", option.Display.Is(r.Display))
	}
	return nil
}
