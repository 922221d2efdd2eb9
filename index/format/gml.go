package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A gmlReader reads the nodes and edges of a GML graph.
type gmlReader struct {
	*reading
	gmlScanner
	path          []string // the keys of the open lists
	graphs        int
	saysDirection bool
	node          nodeElement
	current       edgeElement
	// reversed holds the edges that come before the key directed, if the graph keeps directions.
	// They count too unless that key turns out to be 1.
	reversed *edgeSpool
}

func readGML(r *reading) error {
	if err := r.refuseBipartite(); err != nil {
		return err
	}
	g := &gmlReader{reading: r, gmlScanner: gmlScanner{window: newWindow(r.in.Reader), line: 1}}
	if r.Directed {
		var err error
		g.reversed, err = newEdgeSpool(r.space)
		if err != nil {
			return err
		}
		defer g.reversed.close()
	}
	var err error
	for err == nil {
		err = g.readPair()
	}
	switch {
	case !errors.Is(err, io.EOF):
		return atLine(g.line, err)
	case len(g.path) > 0:
		return atLine(g.line, errors.New("the file is truncated: it ends before its last ]"))
	case g.reversed != nil && !r.report.Directed:
		if err := g.reversed.replay(r.edge); err != nil {
			return err
		}
	}
	return r.endElements(g.graphs)
}

// readPair reads a key with its value or opening bracket, or a closing bracket.
func (g *gmlReader) readPair() error {
	if err := g.next(); err != nil {
		return err
	}
	if g.is("]") {
		return g.closeList()
	}
	if g.is("[") || g.quoted {
		return errors.New("expected a key")
	}
	const longestKey = 127 // as in the specification
	written := string(g.token[:min(len(g.token), longestKey)])
	key := strings.ToLower(written)
	if err := g.next(); err != nil {
		return err
	}
	switch {
	case g.is("]"):
		return fmt.Errorf("the key %.40q has no value", key)
	case g.is("["):
		return g.openList(key)
	}
	g.setValue(key, written)
	return nil
}

func (g *gmlReader) openList(key string) error {
	if len(g.path) == maxDepth {
		return fmt.Errorf("lists are nested more than %d deep, which is the limit", maxDepth)
	}
	g.path = append(g.path, key)
	if len(g.path) == 2 {
		g.node.begin(nil)
		g.current.set(nil, nil, nil)
	}
	if g.inGraph() {
		g.graphs++
	}
	if g.graphs > 1 {
		return errSecondGraph
	}
	return nil
}

func (g *gmlReader) inGraph() bool { return len(g.path) == 1 && g.path[0] == "graph" }

// within reports whether the open lists are the graph and one with this key.
func (g *gmlReader) within(key string) bool {
	return len(g.path) == 2 && g.path[0] == "graph" && g.path[1] == key
}

// setValue takes the value of a key, which is given in lower case and as it was written.
func (g *gmlReader) setValue(key, written string) {
	switch {
	case g.inGraph() && key == "directed":
		g.saysDirection = true
		g.report.Directed = string(g.appendID(nil)) == "1"
	case g.within("node") && key == "id":
		g.node.id = g.appendID(g.node.id[:0])
	case g.within("node"):
		g.node.add(written, unescapeXML(g.token))
	case !g.within("edge"):
	case key == "source":
		g.current.source = g.appendID(g.current.source[:0])
	case key == "target":
		g.current.target = g.appendID(g.current.target[:0])
	case g.isWeight(key, !g.quoted && key != "id" && g.report.FirstEdge == nil):
		g.current.weight = append(g.current.weight[:0], g.token...)
	}
}

// appendID appends the token as an id. One without quotes is an integer, so 01 and +1 are 1.
func (g *gmlReader) appendID(id []byte) []byte {
	if g.quoted {
		return append(id, unescapeXML(g.token)...)
	}
	if n, err := strconv.ParseInt(string(g.token), 10, 64); err == nil {
		return strconv.AppendInt(id, n, 10)
	}
	return append(id, g.token...)
}

func (g *gmlReader) closeList() error {
	if len(g.path) == 0 {
		return errors.New("a ] closes no list")
	}
	isNode := g.within("node")
	isEdge := g.within("edge")
	g.path = g.path[:len(g.path)-1]
	switch {
	case isNode && len(g.node.id) == 0:
		return errors.New("a node has no id")
	case isNode:
		return g.closeNode()
	case isEdge:
		return g.closeEdge()
	}
	return nil
}

func (g *gmlReader) closeNode() error {
	if err := g.sink.Node(g.node.id); err != nil {
		return err
	}
	return g.describeNode(&g.node, "label", "name")
}

func (g *gmlReader) closeEdge() error {
	e := &g.current
	weight, err := g.weigh(e)
	if err != nil {
		return err
	}
	if g.saysDirection || g.reversed == nil {
		return g.link(e.source, e.target, weight, !g.report.Directed)
	}
	if err := g.edge(e.source, e.target, weight); err != nil || bytes.Equal(e.source, e.target) {
		return err
	}
	return g.reversed.add(e.target, e.source, weight)
}
