package export

// This file writes GraphML.

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

const (
	graphMLHead = `<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
`
	// The key name has the id, since igraph knows a node by it. Gephi shows the key label.
	nodeKeys = `<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="community" for="node" attr.name="community" attr.type="int"><default>-1</default></key>
<key id="membership" for="node" attr.name="membership" attr.type="double"><default>0</default></key>
<key id="communities" for="node" attr.name="communities" attr.type="string"/>
`
	graphMLEnd = "</graph>\n</graphml>\n"
)

// outsideXML reports whether XML 1.0 has no way to write c, not even as a reference.
func outsideXML(c rune) bool {
	return c < ' ' && c != '\t' && c != '\n' && c != '\r' || c == 0xfffe || c == 0xffff
}

// writeGraphML writes the graph, with each node's name and properties, its strongest community, its weight there, and
// all of its cover. Errors stick to w, so only the last write of each element is checked.
func writeGraphML(s *Source, w *bufio.Writer, r *Report) error {
	if s.Summary {
		return writeSummaryGraph(s, w)
	}
	idBytes := int64(0)
	err := s.scan(false, func(n *node) error {
		idBytes += int64(len(n.ID))
		if strings.ContainsFunc(n.ID, outsideXML) {
			return unwritable(n.ID, "GraphML", "a control character")
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.writeKeys(w)
	if err := s.scan(true, func(n *node) error { return s.writeNode(w, n) }); err != nil {
		return err
	}
	if err := s.writeEdges(w, idBytes/max(1, r.Nodes)); err != nil {
		return err
	}
	_, err = fmt.Fprint(w, graphMLEnd)
	return err
}

func propertyKey(column int) string { return "p" + strconv.Itoa(column) }

// writeKeys declares the data, and opens the graph.
func (s *Source) writeKeys(w *bufio.Writer) {
	const textKey = `<key id="%s" for="node" attr.name="%s" attr.type="string"/>` + "\n"
	fmt.Fprint(w, graphMLHead, nodeKeys)
	if s.Names.HasNames() {
		fmt.Fprintf(w, textKey, "label", "label")
	}
	for column, property := range s.Names.Columns() {
		fmt.Fprintf(w, textKey, propertyKey(column), escaped(s.freeName(property, "id", "name", "label", "community", "membership", "communities")))
	}
	if s.Graph.Weighted {
		fmt.Fprintln(w, `<key id="weight" for="edge" attr.name="weight" attr.type="double"/>`)
	}
	direction := "undirected"
	if s.Graph.Directed {
		direction = "directed"
	}
	fmt.Fprintf(w, "<graph edgedefault=%q>\n", direction)
}

// appendEscaped appends text for XML, with U+FFFD for each character that XML cannot hold.
func appendEscaped(b, text []byte) []byte {
	out := bytes.NewBuffer(b)
	_ = xml.EscapeText(out, text) // a buffer takes everything
	return out.Bytes()
}

func escaped(text string) string { return string(appendEscaped(nil, []byte(text))) }

func appendWeight(b []byte, weight float32) []byte {
	return strconv.AppendFloat(b, float64(weight), 'g', -1, 32)
}

// write writes some pieces of text. An error sticks to w, and the last piece meets it.
func write(w *bufio.Writer, pieces ...string) (err error) {
	for _, piece := range pieces {
		_, err = w.WriteString(piece)
	}
	return err
}

func writeData(w *bufio.Writer, key, text string) {
	if text != "" {
		_ = write(w, `<data key="`, key, `">`, escaped(text), "</data>")
	}
}

func (s *Source) writeNode(w *bufio.Writer, n *node) error {
	id := escaped(n.ID)
	_ = write(w, `<node id="`, id, `"><data key="name">`, id, "</data>")
	if shares := s.shares(n); len(shares) > 0 {
		strongest := strconv.Itoa(int(shares[0].Community))
		_ = write(w, `<data key="community">`, strongest, `</data><data key="membership">`, string(appendWeight(nil, shares[0].Weight)),
			`</data><data key="communities">`, strongest)
		for slot := 1; slot < len(shares); slot++ {
			if n.row.InCover(slot) {
				_ = write(w, " ", strconv.Itoa(int(shares[slot].Community)))
			}
		}
		_ = write(w, "</data>")
	}
	writeData(w, "label", n.Name)
	for column, property := range s.Names.Columns() {
		writeData(w, propertyKey(column), n.Properties[property])
	}
	return write(w, "</node>\n")
}

// writeEdges writes each edge between two chosen nodes once. The ids have about idBytes each.
func (s *Source) writeEdges(w *bufio.Writer, idBytes int64) error {
	const spare = 2 // escaping lengthens ids, and those of hubs may be longer than the mean; unused room is never touched
	var line []byte
	return s.eachEdge(appendEscaped, spare*idBytes, func(source, target []byte, weight float32) error {
		line = append(append(line[:0], `<edge source="`...), source...)
		line = append(append(line, `" target="`...), target...)
		line = append(line, `">`...)
		if s.Graph.Weighted {
			line = appendWeight(append(line, `<data key="weight">`...), weight)
			line = append(line, "</data>"...)
		}
		line = append(line, "</edge>\n"...)
		_, err := w.Write(line)
		return err
	})
}
