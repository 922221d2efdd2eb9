package export

// This file writes GraphML.

import (
	"bufio"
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
func writeGraphML(s *Source, w *bufio.Writer, _ *Report) error {
	if s.Summary {
		return writeSummaryGraph(s, w)
	}
	err := s.scan(false, func(n *node) error {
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
	if err := s.writeEdges(w); err != nil {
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

// escaped returns text for XML, with U+FFFD for each character that XML cannot hold.
func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a builder takes everything
	return out.String()
}

func writeData(w *bufio.Writer, key, text string) {
	if text != "" {
		fmt.Fprintf(w, `<data key="%s">%s</data>`, key, escaped(text))
	}
}

func (s *Source) writeNode(w *bufio.Writer, n *node) error {
	fmt.Fprintf(w, `<node id="%s"><data key="name">%[1]s</data>`, escaped(n.ID))
	if shares := s.shares(n); len(shares) > 0 {
		fmt.Fprintf(w, `<data key="community">%d</data><data key="membership">%v</data><data key="communities">%[1]d`,
			shares[0].Community, shares[0].Weight)
		for slot := 1; slot < len(shares); slot++ {
			if n.row.InCover(slot) {
				fmt.Fprintf(w, " %d", shares[slot].Community)
			}
		}
		fmt.Fprint(w, "</data>")
	}
	writeData(w, "label", n.Name)
	for column, property := range s.Names.Columns() {
		writeData(w, propertyKey(column), n.Properties[property])
	}
	_, err := fmt.Fprintln(w, "</node>")
	return err
}

// writeEdges writes each edge between two chosen nodes once.
func (s *Source) writeEdges(w *bufio.Writer) error {
	return s.eachEdge(func(source, target []byte, weight float32) error {
		fmt.Fprintf(w, `<edge source="%s" target="%s">`, escaped(string(source)), escaped(string(target)))
		if s.Graph.Weighted {
			fmt.Fprintf(w, `<data key="weight">%v</data>`, weight)
		}
		_, err := fmt.Fprintln(w, "</edge>")
		return err
	})
}
