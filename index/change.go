package index

// This file collects the rows of a change. They need no graph yet, so no lock is held while a slow input is read.

import (
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/work"
)

// A Change is what to remove from a graph, and what to add to it after that. It lasts as long as its Space.
// It takes additions by the same calls as a Builder.
type Change struct {
	weighted     bool // the graph has weights
	added        rowLog
	removedEdges rowLog
	removedNodes rowLog
	files        []changeFile
	counts       Counts

	// What the added ids are like.
	hasText, hasFloat bool
	rounded           string
}

type changeFile struct {
	end       int64 // the rows that were added up to its end
	mayMirror bool
}

// NewChange starts a change to a graph with weights, or without.
func NewChange(s *work.Space, weighted bool) *Change {
	return &Change{weighted: weighted, added: rowLog{space: s}, removedEdges: rowLog{space: s}, removedNodes: rowLog{space: s}}
}

// Node declares a node.
func (c *Change) Node(id []byte) error { return c.add(id, id, 0) }

// Edge adds a row.
func (c *Change) Edge(from, to []byte, weight float64) error {
	if err := c.counts.addRow(weight); err != nil {
		return err
	}
	return c.add(from, to, float32(weight))
}

// Pairs adds rows of integer ids: from, to, from, to, and so on.
func (c *Change) Pairs(ids []int64) error {
	c.counts.Rows += int64(len(ids) / 2)
	return c.added.addPairs(ids)
}

func (c *Change) add(from, to []byte, weight float32) error {
	r, err := parseRow(from, to, weight)
	if err != nil {
		return err
	}
	for _, id := range r.ends {
		if id.text == nil || c.hasText {
			continue
		}
		switch spelling, _ := ident.Classify(id.text); spelling {
		case ident.Text:
			c.hasText = true
		case ident.Float:
			c.hasFloat = true
		case ident.Rounded:
			c.rounded = string(id.text)
		}
	}
	return c.added.add(r)
}

// EndFile is as for a Builder.
func (c *Change) EndFile(weighted bool) error { return c.endPart(weighted, true) }

// EndEdges is as for a Builder.
func (c *Change) EndEdges(weighted bool) error { return c.endPart(weighted, false) }

func (c *Change) endPart(weighted, mayMirror bool) error {
	isEmpty := c.added.rows == 0 || len(c.files) > 0 && c.files[len(c.files)-1].end == c.added.rows
	c.files = append(c.files, changeFile{c.added.rows, mayMirror})
	if isEmpty { // it has no weights to agree on
		return nil
	}
	return checkWeighted(c.weighted, weighted)
}

// RemoveEdge removes an edge, whatever its weight. Its nodes stay.
func (c *Change) RemoveEdge(from, to []byte) error { return c.removedEdges.addText(from, to) }

// RemovePairs is RemoveEdge for rows as Pairs takes them.
func (c *Change) RemovePairs(ids []int64) error { return c.removedEdges.addPairs(ids) }

// RemoveNode removes a node with its links and attributes.
func (c *Change) RemoveNode(id []byte) error { return c.removedNodes.addText(id, id) }

// Removes reports whether the change has anything to remove.
func (c *Change) Removes() bool { return c.removedEdges.rows+c.removedNodes.rows > 0 }

// RemovesNodes reports whether it has nodes to remove, whose links may be any number.
func (c *Change) RemovesNodes() bool { return c.removedNodes.rows > 0 }

// Size returns the rows of all kinds, and the bytes that they take.
func (c *Change) Size() (rows, bytes int64) {
	for _, l := range []*rowLog{&c.added, &c.removedEdges, &c.removedNodes} {
		rows += l.rows
		bytes += l.bytes
	}
	return rows, bytes
}

// eachAdded passes the added rows, and then the end, of each file.
func (c *Change) eachAdded(prepare func([]row) error, each func(file int, r *row) error, end func(changeFile) error) error {
	file := 0
	done := int64(0)
	endFiles := func() (err error) {
		for ; err == nil && file < len(c.files) && c.files[file].end == done; file++ {
			err = end(c.files[file])
		}
		return err
	}
	err := c.added.each(prepare, func(r *row) error {
		if err := endFiles(); err != nil {
			return err
		}
		done++
		return each(file, r)
	})
	if err != nil {
		return err
	}
	return endFiles()
}

// AddChange adds the rows of a change that removes nothing, and frees them. It follows AddGraph.
func (b *Builder) AddChange(c *Change) error {
	var from, to []byte
	err := c.eachAdded(func([]row) error { return nil }, func(_ int, r *row) error {
		if r.ends[0].text == nil && r.ends[1].text == nil && r.weight == 1 && !c.weighted {
			return b.Pairs([]int64{r.ends[0].integer, r.ends[1].integer})
		}
		from = r.ends[0].appendTo(from[:0])
		to = r.ends[1].appendTo(to[:0])
		return b.row(from, to, r.weight)
	}, func(f changeFile) error { return b.endPart(c.weighted, f.mayMirror) })
	b.counts = c.counts
	c.added.close()
	return err
}
