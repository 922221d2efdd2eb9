package format

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/internal/ident"
)

// A graphMLReader reads the nodes and edges of a GraphML file.
type graphMLReader struct {
	*reading
	graphs        int
	undirected    []bool // the default of each open graph; a node may hold a graph of its own
	weightKeys    []string
	defaultWeight []byte
	current       edgeElement
	inEdge        bool
	collecting    *[]byte // where text goes

	nodeKeys  nodeKeys
	declared  *nodeKey // the key that is open, if it is for nodes
	ofWeights bool     // that key is the weights'
	nameKeys  []string // the values that may hold a node's name
	nodes     openNodes
	column    string // of the node's value that is open
	value     []byte
}

func readGraphML(r *reading) error {
	if err := r.refuseBipartite(); err != nil {
		return err
	}
	g := &graphMLReader{reading: r, nameKeys: []string{"name", "label"}}
	if err := scanXML(r.in.Reader, g); err != nil {
		return err
	}
	return r.endElements(g.graphs)
}

func (g *graphMLReader) start(name []byte, attributes xmlAttributes) (bool, error) {
	switch string(name) {
	case "key":
		g.ofWeights = g.declareKey(attributes)
		g.declareNodeKey(attributes)
	case "default":
		g.collect("")
	case "graph":
		return true, g.startGraph(attributes)
	case "node":
		g.nodes.push(attributes.get("id"))
		return true, g.sink.Node(attributes.get("id"))
	case "edge":
		return true, g.startEdge(attributes)
	case "data":
		if !g.inEdge && len(g.nodes) >= max(1, len(g.undirected)) {
			g.collect(g.nodeKeys.column(attributes.get("key")))
			return true, nil
		}
		if !g.inEdge || !slices.Contains(g.weightKeys, string(attributes.get("key"))) {
			return false, nil
		}
		g.current.weight = g.current.weight[:0]
		g.collecting = &g.current.weight
	case "hyperedge":
		return false, errors.New("a hyperedge is no link between two nodes; write it as edges")
	case "desc", "port":
		return false, nil
	}
	return true, nil
}

// declareKey reports whether a key is that of the weights.
func (g *graphMLReader) declareKey(attributes xmlAttributes) bool {
	id := string(attributes.get("id"))
	name := cmp.Or(string(attributes.get("attr.name")), id)
	scope := string(attributes.get("for"))
	if scope != "edge" && scope != "all" && scope != "" || len(g.weightKeys) == mostWeightKeys {
		return false
	}
	if !g.isWeight(name, scope == "edge" && isNumericType(attributes.get("attr.type"))) {
		return false
	}
	g.weightKeys = append(g.weightKeys, id)
	return true
}

// declareNodeKey notes a key that nodes may have. A label that is a number is a class, and no name.
func (g *graphMLReader) declareNodeKey(attributes xmlAttributes) {
	g.declared = new(nodeKey)
	if scope := string(attributes.get("for")); scope != "node" && scope != "all" && scope != "" {
		return
	}
	id := string(attributes.get("id"))
	g.declared = g.nodeKeys.declare(id, cmp.Or(string(attributes.get("attr.name")), id))
	if strings.EqualFold(g.declared.column, "label") && isNumericType(attributes.get("attr.type")) {
		g.nameKeys = g.nameKeys[:1]
	}
}

// collect sends text to the value of a node, or without a column to the default of a key.
func (g *graphMLReader) collect(column string) {
	g.column = column
	g.value = g.value[:0]
	g.collecting = &g.value
}

func (g *graphMLReader) startGraph(attributes xmlAttributes) error {
	undirected := true
	if len(g.undirected) == 0 {
		g.graphs++
	} else {
		undirected = g.undirected[len(g.undirected)-1]
	}
	if g.graphs > 1 {
		return errSecondGraph
	}
	if written := attributes.get("edgedefault"); written != nil {
		undirected = string(written) != "directed"
	}
	g.undirected = append(g.undirected, undirected)
	return nil
}

func (g *graphMLReader) startEdge(attributes xmlAttributes) error {
	if g.inEdge || len(g.undirected) == 0 {
		return errors.New("an edge lies inside another, or outside the graph")
	}
	g.inEdge = true
	g.current.set(attributes.get("source"), attributes.get("target"), nil)
	switch string(attributes.get("directed")) {
	case "true", "1":
		g.current.undirected = false
	case "false", "0":
		g.current.undirected = true
	default:
		g.current.undirected = g.undirected[len(g.undirected)-1]
	}
	return nil
}

func (g *graphMLReader) text(text []byte) {
	if g.collecting != nil && len(*g.collecting) < maxLine {
		*g.collecting = append(*g.collecting, text...)
	}
}

func (g *graphMLReader) end(name []byte) error {
	g.collecting = nil
	switch string(name) {
	case "default":
		if g.ofWeights {
			g.defaultWeight = bytes.Clone(g.value)
		}
		if g.declared != nil && len(g.value) <= ident.MaxLen {
			g.declared.usual = bytes.Clone(g.value)
		}
	case "data":
		if g.column != "" && len(g.nodes) > 0 {
			g.nodes.innermost().add(g.column, g.value)
		}
		g.column = ""
	case "node":
		node := g.nodes.pop()
		g.nodeKeys.fill(node)
		return g.describeNode(node, g.nameKeys...)
	case "graph":
		g.undirected = g.undirected[:len(g.undirected)-1]
	case "edge":
		g.inEdge = false
		if len(bytes.TrimSpace(g.current.weight)) == 0 {
			g.current.weight = append(g.current.weight[:0], g.defaultWeight...)
		}
		return g.linkElement(&g.current)
	}
	return nil
}
