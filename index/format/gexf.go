package format

import (
	"cmp"
	"slices"

	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/option"
)

// A gexfReader reads the nodes and edges of a GEXF file, in any version.
type gexfReader struct {
	*reading
	graphs        int
	defaultType   string
	ofEdges       bool     // the attributes that are being declared are those of edges
	weightKeys    []string // the ids of the attributes that hold weights
	defaultWeight []byte
	usual         *[]byte // the default of the attribute that is being declared
	inDefault     bool
	nodeKeys      nodeKeys
	nodes         openNodes
	current       edgeElement
	inEdge        bool
	weights       int // values that the edge has had for its weight
}

func readGEXF(r *reading) error {
	if err := r.refuseBipartite(); err != nil {
		return err
	}
	g := &gexfReader{reading: r, usual: new([]byte)}
	if g.isWeight("weight", false) {
		g.weightKeys = []string{"weight"} // which Gephi does not always declare
	}
	if err := scanXML(r.in.Reader, g); err != nil {
		return err
	}
	return r.endElements(g.graphs)
}

func (g *gexfReader) start(name []byte, attributes xmlAttributes) (bool, error) {
	switch string(name) {
	case "graph":
		return true, g.startGraph(attributes)
	case "attributes":
		g.ofEdges = string(attributes.get("class")) == "edge"
	case "attribute":
		g.usual = &g.defaultWeight
		if !g.ofEdges {
			id := string(attributes.get("id"))
			g.usual = &g.nodeKeys.declare(id, cmp.Or(string(attributes.get("title")), id)).usual
			return true, nil
		}
		if len(g.weightKeys) == mostWeightKeys || !g.isWeight(string(attributes.get("title")), isNumericType(attributes.get("type"))) {
			return false, nil
		}
		g.weightKeys = append(g.weightKeys, string(attributes.get("id")))
	case "default":
		*g.usual = nil
		g.inDefault = true
	case "node":
		g.nodes.push(attributes.get("id"))
		g.nodes.innermost().add("label", attributes.get("label"))
		return true, g.sink.Node(attributes.get("id"))
	case "edge":
		g.startEdge(attributes)
	case "attvalue":
		return false, g.takeValue(attributes)
	case "meta":
		return false, nil
	}
	return true, nil
}

func (g *gexfReader) startGraph(attributes xmlAttributes) error {
	g.graphs++
	if g.graphs > 1 {
		return errSecondGraph
	}
	g.defaultType = string(attributes.get("defaultedgetype"))
	if string(attributes.get("mode")) == "dynamic" {
		g.note("the graph changes over time, and the edges of all times are read")
	}
	return nil
}

func (g *gexfReader) startEdge(attributes xmlAttributes) {
	var weight []byte
	if g.isWeight("weight", false) {
		weight = attributes.get("weight")
	}
	g.current.set(attributes.get("source"), attributes.get("target"), weight)
	g.current.undirected = g.defaultType != "directed"
	if written := attributes.get("type"); written != nil {
		g.current.undirected = string(written) != "directed" // a mutual edge goes both ways too
	}
	g.inEdge = true
	g.weights = 0
}

func (g *gexfReader) takeValue(attributes xmlAttributes) error {
	key := attributes.get("for")
	if key == nil {
		key = attributes.get("id") // as version 1.0 has it
	}
	if !g.inEdge && len(g.nodes) > 0 {
		g.nodes.innermost().add(g.nodeKeys.column(key), attributes.get("value"))
	}
	if !g.inEdge || !slices.Contains(g.weightKeys, string(key)) {
		return nil
	}
	g.weights++
	if g.weights > 1 {
		return option.Errorf("the edge has a weight for each of several times; export one time, or %w", errIgnoreWeights)
	}
	g.current.weight = append(g.current.weight[:0], attributes.get("value")...)
	return nil
}

func (g *gexfReader) text(text []byte) {
	if g.inDefault && len(*g.usual)+len(text) <= ident.MaxLen {
		*g.usual = append(*g.usual, text...)
	}
}

func (g *gexfReader) end(name []byte) error {
	g.inDefault = false
	if string(name) == "node" {
		node := g.nodes.pop()
		g.nodeKeys.fill(node)
		return g.describeNode(node, "label", "name")
	}
	if string(name) != "edge" {
		return nil
	}
	g.inEdge = false
	if len(g.current.weight) == 0 {
		g.current.weight = append(g.current.weight, g.defaultWeight...)
	}
	return g.linkElement(&g.current)
}
