package format

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// A graphMLReader reads the nodes and edges of a GraphML file. A node is named by its id.
type graphMLReader struct {
	*reading
	graphs        int
	undirected    []bool // the default of each open graph; a node may hold a graph of its own
	weightKeys    []string
	defaultWeight []byte
	current       edgeElement
	inEdge        bool
	collecting    *[]byte // where text goes
}

func readGraphML(r *reading) error {
	if err := r.refuseBipartite(); err != nil {
		return err
	}
	g := &graphMLReader{reading: r}
	if err := scanXML(r.in.Reader, g); err != nil {
		return err
	}
	return r.endElements(g.graphs)
}

func (g *graphMLReader) start(name []byte, attributes xmlAttributes) (bool, error) {
	switch string(name) {
	case "key":
		return g.declareKey(attributes), nil
	case "default":
		g.defaultWeight = nil
		g.collecting = &g.defaultWeight
	case "graph":
		return true, g.startGraph(attributes)
	case "node":
		return true, g.sink.Node(attributes.get("id"))
	case "edge":
		return true, g.startEdge(attributes)
	case "data":
		if !g.inEdge || !slices.Contains(g.weightKeys, string(attributes.get("key"))) {
			return false, nil
		}
		g.current.weight = g.current.weight[:0]
		g.collecting = &g.current.weight
	case "hyperedge":
		return false, errors.New("a hyperedge is no link between two nodes; write it as edges")
	case "desc":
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
