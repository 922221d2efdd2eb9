package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"
)

// A gmlScanner splits GML into keys, values and brackets.
type gmlScanner struct {
	in     *bufio.Reader
	line   int64
	token  []byte
	quoted bool
	last   byte
}

func (s *gmlScanner) read() (byte, error) {
	c, err := s.in.ReadByte()
	if c == '\r' || c == '\n' && s.last != '\r' {
		s.line++
	}
	s.last = c
	return c, err
}

func (s *gmlScanner) is(bracket string) bool { return !s.quoted && string(s.token) == bracket }

// next reads a token, or returns io.EOF.
func (s *gmlScanner) next() error {
	c, err := s.read()
	for comment := false; err == nil && (c <= ' ' || c == '#' || comment); c, err = s.read() {
		comment = (comment || c == '#') && c != '\n' && c != '\r'
	}
	if err != nil {
		return err
	}
	if s.token, s.quoted = s.token[:0], c == '"'; !s.quoted {
		if s.token = append(s.token, c); c == '[' || c == ']' {
			return nil
		}
	}
	for len(s.token) <= maxLine {
		ahead, err := s.in.Peek(1)
		if errors.Is(err, io.EOF) && s.quoted {
			return errors.New("the file is truncated: it ends inside a string")
		} else if errors.Is(err, io.EOF) || err == nil && !s.quoted && (ahead[0] <= ' ' || strings.IndexByte(`[]"`, ahead[0]) >= 0) {
			return nil
		} else if err != nil {
			return err
		}
		if c, _ = s.read(); c == '"' { // the byte is in the buffer
			return nil
		}
		s.token = append(s.token, c)
	}
	return fmt.Errorf("a value is longer than the limit of %d bytes", maxLine)
}

// A gmlReader reads the nodes and edges of a GML graph. A node is named by its id.
type gmlReader struct {
	*reading
	gmlScanner
	path                       []string // the keys of the open lists
	graphs                     int
	id, source, target, weight []byte
}

func readGML(r *reading) error {
	if err := r.oneKind(); err != nil {
		return err
	}
	g := &gmlReader{reading: r, gmlScanner: gmlScanner{in: bufio.NewReader(r.in.Reader), line: 1}}
	for {
		switch err := g.readPair(); {
		case errors.Is(err, io.EOF) && len(g.path) > 0:
			return atLine(g.line, errors.New("the file is truncated: it ends before its last ]"))
		case errors.Is(err, io.EOF) && g.graphs == 0:
			return errors.New("there is no graph [ … ] in it; if this is an edge list, give --format edges")
		case errors.Is(err, io.EOF):
			return r.requireWeights()
		case err != nil:
			return atLine(g.line, err)
		}
	}
}

// readPair reads a key with its value or opening bracket, or a closing bracket.
func (g *gmlReader) readPair() error {
	if err := g.next(); err != nil {
		return err
	} else if g.is("]") {
		return g.closeList()
	} else if g.is("[") || g.quoted {
		return errors.New("expected a key")
	}
	key := strings.ToLower(string(g.token))
	if err := g.next(); err != nil {
		return err
	}
	switch {
	case g.is("]"):
		return fmt.Errorf("the key %.40q has no value", key)
	case !g.is("["):
		g.setValue(key)
	case len(g.path) == maxDepth:
		return fmt.Errorf("lists are nested more than %d deep, which is the limit", maxDepth)
	default:
		if g.path = append(g.path, key[:min(len(key), 16)]); len(g.path) == 2 {
			g.id, g.source, g.target, g.weight = g.id[:0], g.source[:0], g.target[:0], g.weight[:0]
		} else if g.within() {
			if g.graphs++; g.graphs > 1 {
				return errors.New("the file holds a second graph; save each in a file of its own")
			}
		}
	}
	return nil
}

// within reports whether the open lists are the graph and then these.
func (g *gmlReader) within(keys ...string) bool {
	return len(g.path) == 1+len(keys) && g.path[0] == "graph" && (len(keys) == 0 || g.path[1] == keys[0])
}

func (g *gmlReader) setValue(key string) {
	var to *[]byte
	switch edge := g.within("edge"); {
	case key == "directed" && g.within():
		g.report.Directed = string(g.token) == "1"
	case key == "id" && g.within("node"):
		to = &g.id
	case key == "label" && g.within("node") && g.report.Notes == nil && !bytes.Equal(g.token, g.id):
		g.note("nodes are named by their id, and their labels are ignored")
	case key == "source" && edge:
		to = &g.source
	case key == "target" && edge:
		to = &g.target
	case edge && strings.EqualFold(key, g.weightKey()):
		to = &g.weight
	case edge && !g.quoted && key != "id" && g.Weight == "" && g.report.FirstEdge == nil:
		g.note("the edge attribute %.40q is ignored; --weight %.40[1]s would use it as weights", key)
	}
	if to != nil && g.quoted && bytes.IndexByte(g.token, '&') >= 0 {
		*to = append((*to)[:0], html.UnescapeString(string(g.token))...)
	} else if to != nil {
		*to = append((*to)[:0], g.token...)
	}
}

func (g *gmlReader) closeList() error {
	if len(g.path) == 0 {
		return errors.New("a ] closes no list")
	}
	node, edge := g.within("node"), g.within("edge")
	g.path = g.path[:len(g.path)-1]
	switch {
	case node && len(g.id) == 0:
		return errors.New("a node has no id")
	case node:
		return g.sink.Node(g.id)
	case edge:
		return g.attributedEdge(g.source, g.target, g.weight, !g.report.Directed)
	}
	return nil
}

// attributedEdge passes an edge of GML or GraphML, where an edge without a weight weighs 1.
func (r *reading) attributedEdge(source, target, weight []byte, undirected bool) (err error) {
	if len(source) == 0 || len(target) == 0 {
		return errors.New("an edge needs a source and a target")
	}
	w := 1.0
	if len(weight) > 0 {
		if w, err = parseWeight(weight); err != nil {
			return err
		}
		r.report.Weighted = true
	}
	return r.link(source, target, w, undirected)
}

// requireWeights refuses a --weight that no edge had.
func (r *reading) requireWeights() error {
	if r.Weight != "" && r.Weight != "none" && !r.report.Weighted {
		return fmt.Errorf("--weight %s names no attribute of the edges", r.Weight)
	}
	return nil
}
