package export

// This file writes GraphML.

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"

	"github.com/kithdb/kithdb/index/membership"
)

const graphMLHead = `<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="community" for="node" attr.name="community" attr.type="int"><default>-1</default></key>
<key id="membership" for="node" attr.name="membership" attr.type="double"><default>0</default></key>
<key id="communities" for="node" attr.name="communities" attr.type="string"/>
`

// outsideXML reports whether XML 1.0 has no way to write c, not even as a reference.
func outsideXML(c rune) bool {
	return c < ' ' && c != '\t' && c != '\n' && c != '\r' || c == 0xfffe || c == 0xffff
}

// writeGraphML writes the graph, with each node's strongest community, its weight there, and all of its cover.
// Errors stick to w, so only the last write of each element is checked.
func writeGraphML(s *Source, w *bufio.Writer, _ *Report) error {
	err := s.Each(func(id []byte, _ *membership.Row) error {
		if bytes.ContainsFunc(id, outsideXML) {
			return unwritable(id, "GraphML", "a control character")
		}
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Fprint(w, graphMLHead)
	if s.Graph.Weighted {
		fmt.Fprintln(w, `<key id="weight" for="edge" attr.name="weight" attr.type="double"/>`)
	}
	direction := "undirected"
	if s.Graph.Directed {
		direction = "directed"
	}
	fmt.Fprintf(w, "<graph edgedefault=%q>\n", direction)
	if err := s.Each(func(id []byte, row *membership.Row) error { return writeNode(w, escaped(id), row) }); err != nil {
		return err
	}
	sources := s.Graph.ScanIDs()
	err = s.Graph.EachEdge(func(from, to uint32, weight float32) error {
		source, err := sources.ID(from)
		if err != nil {
			return err
		}
		target, err := s.Graph.ID(to)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, `<edge source="%s" target="%s">`, escaped(source), escaped([]byte(target)))
		if s.Graph.Weighted {
			fmt.Fprintf(w, `<data key="weight">%v</data>`, weight)
		}
		if _, err := fmt.Fprintln(w, "</edge>"); err != nil {
			return err
		}
		return s.Space.Err()
	})
	if err == nil {
		_, err = fmt.Fprint(w, "</graph>\n</graphml>\n")
	}
	return err
}

func escaped(id []byte) []byte {
	var text bytes.Buffer
	_ = xml.EscapeText(&text, id) // a buffer takes everything
	return text.Bytes()
}

func writeNode(w *bufio.Writer, id []byte, row *membership.Row) error {
	fmt.Fprintf(w, `<node id="%s"><data key="name">%[1]s</data>`, id)
	if row.Len > 0 {
		fmt.Fprintf(w, `<data key="community">%d</data><data key="membership">%v</data><data key="communities">%[1]d`,
			row.Slots[0].Community, row.Slots[0].Weight)
		for slot := 1; slot < row.Len; slot++ {
			if row.InCover(slot) {
				fmt.Fprintf(w, " %d", row.Slots[slot].Community)
			}
		}
		fmt.Fprint(w, "</data>")
	}
	_, err := fmt.Fprintln(w, "</node>")
	return err
}
