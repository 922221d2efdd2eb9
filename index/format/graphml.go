package format

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A tokenLimit feeds the XML decoder, and fails if it takes more than maxLine bytes for one token.
type tokenLimit struct {
	*bufio.Reader
	taken int
}

func (t *tokenLimit) ReadByte() (byte, error) {
	if t.taken++; t.taken > maxLine {
		return 0, fmt.Errorf("a tag or text is longer than the limit of %d bytes", maxLine)
	}
	return t.Reader.ReadByte()
}

// A graphMLReader reads the nodes and edges of a GraphML file. A node is named by its id.
type graphMLReader struct {
	*reading
	depth, graphs  int
	weightKeys     []string // networkx declares one for integers and one for floats
	inWeightKey    bool
	standard       []byte // the weight of an edge that gives none
	inEdge         bool
	undirected     bool
	source, target string
	weight         []byte
	collecting     *[]byte // where text goes
}

func readGraphML(r *reading) error {
	if err := r.oneKind(); err != nil {
		return err
	}
	g, limit := &graphMLReader{reading: r}, &tokenLimit{Reader: bufio.NewReader(r.in.Reader)}
	decoder := xml.NewDecoder(limit)
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // decoded already
	for ; ; limit.taken = 0 {
		token, err := decoder.Token()
		switch t := token.(type) {
		case xml.StartElement:
			err = g.open(t)
		case xml.EndElement:
			err = g.close(t.Name.Local)
		case xml.CharData:
			if g.collecting != nil && len(*g.collecting) < maxLine {
				*g.collecting = append(*g.collecting, t...)
			}
		}
		if errors.Is(err, io.EOF) {
			return r.requireWeights()
		} else if err != nil {
			line, _ := decoder.InputPos()
			return atLine(int64(line), explainXML(err))
		}
	}
}

func explainXML(err error) error {
	switch syntax, ok := errors.AsType[*xml.SyntaxError](err); {
	case !ok:
		return err
	case strings.Contains(syntax.Msg, "EOF"):
		return errors.New("the file is truncated: it ends before its last closing tag")
	case strings.Contains(syntax.Msg, "UTF-8"):
		return errNotUTF8
	default:
		return fmt.Errorf("the XML is malformed: %s", syntax.Msg)
	}
}

func attribute(e xml.StartElement, name string) string {
	if i := slices.IndexFunc(e.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return e.Attr[i].Value
	}
	return ""
}

func (g *graphMLReader) open(e xml.StartElement) error {
	if g.depth++; g.depth > maxDepth {
		return fmt.Errorf("elements are nested more than %d deep, which is the limit", maxDepth)
	} else if e.Name.Space != "" && !strings.Contains(e.Name.Space, "graphml.graphdrawing.org") {
		return nil // an editor's own elements
	}
	switch e.Name.Local {
	case "key":
		g.declareKey(e)
	case "default":
		if g.inWeightKey {
			g.collecting = &g.standard
		}
	case "graph":
		if g.depth == 2 {
			if g.graphs++; g.graphs > 1 {
				return errors.New("the file holds a second graph; save each in a file of its own")
			}
			g.report.Directed = attribute(e, "edgedefault") == "directed"
		}
	case "node":
		return g.sink.Node([]byte(attribute(e, "id")))
	case "edge":
		directed := attribute(e, "directed")
		g.inEdge, g.undirected = true, directed == "false" || directed == "" && !g.report.Directed
		g.source, g.target, g.weight = attribute(e, "source"), attribute(e, "target"), g.weight[:0]
	case "data":
		if g.inEdge && slices.Contains(g.weightKeys, attribute(e, "key")) {
			g.collecting = &g.weight
		}
	case "hyperedge":
		return errors.New("a hyperedge is no link between two nodes; write it as edges")
	}
	return nil
}

func (g *graphMLReader) declareKey(e xml.StartElement) {
	name, scope := attribute(e, "attr.name"), attribute(e, "for")
	if name == "" {
		name = attribute(e, "id")
	}
	forEdges := scope == "edge" || scope == "all" || scope == ""
	if g.inWeightKey = forEdges && name != "" && strings.EqualFold(name, g.weightKey()) && len(g.weightKeys) < 16; g.inWeightKey {
		g.weightKeys = append(g.weightKeys, attribute(e, "id"))
	} else if scope == "edge" && slices.Contains([]string{"int", "long", "float", "double"}, attribute(e, "attr.type")) {
		g.note("the edge attribute %.40q is ignored; --weight %.40[1]s would use it as weights", name)
	}
}

func (g *graphMLReader) close(name string) error {
	if g.depth, g.collecting = g.depth-1, nil; name != "edge" || !g.inEdge {
		return nil
	}
	g.inEdge = false
	weight := bytes.TrimSpace(g.weight)
	if len(weight) == 0 {
		weight = bytes.TrimSpace(g.standard)
	}
	return g.attributedEdge([]byte(g.source), []byte(g.target), weight, g.undirected)
}
