package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// A pajekSection is what the rows below a line that starts with * are.
type pajekSection struct {
	links      bool
	undirected bool
	list       bool // a row has a node and all its neighbours
	matrix     bool
	labels     bool // a row has a node and its label
	property   bool // a row has a value for the next node
}

// pajekSections are those of a network. Infomap adds links and bipartite.
var pajekSections = map[string]pajekSection{
	"network":   {},
	"vertices":  {labels: true},
	"partition": {property: true},
	"vector":    {property: true},
	"arcs":      {links: true},
	"links":     {links: true},
	"edges":     {links: true, undirected: true},
	"bipartite": {links: true, undirected: true},
	"arcslist":  {links: true, list: true},
	"edgeslist": {links: true, list: true, undirected: true},
	"matrix":    {matrix: true},
}

// A pajekReader reads a Pajek network, whose ids are the numbers of its nodes.
type pajekReader struct {
	*reading
	section   pajekSection
	begun     bool
	isAside   bool // the section is a partition, a vector or the like, which has vertices of its own
	nodes     uint64
	firstMode uint64 // the number of nodes of the first kind, in a two-mode network
	cell      uint64 // the next cell of a matrix, or the last node of a property
	split     splitter
	a, b      nodeNumber
	property  string // the name of a partition or a vector
	node      nodeElement
}

func readPajek(r *reading) error {
	if err := r.refuseBipartite(); err != nil {
		return err
	}
	p := &pajekReader{reading: r, split: splitter{sep: spaces}}
	if err := newLineReader(r.in.Reader).each(p.readLine); err != nil {
		return err
	}
	if err := p.endSection(); err != nil {
		return err
	}
	if err := r.checkDisplay(); err != nil {
		return err
	}
	return r.declare("", p.nodes)
}

func (p *pajekReader) readLine(line []byte) error {
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0 || isComment(line):
		return nil
	case line[0] == '*':
		return p.beginSection(bytes.Fields(line))
	case !p.begun:
		return errors.New("expected *Vertices")
	case p.section.labels:
		return p.readLabel(line)
	case p.section.property:
		p.cell++
		return p.describeValue(p.a.spell(p.cell), p.property, line)
	case !p.section.links && !p.section.matrix:
		return nil
	}
	fields, err := p.split.split(line)
	switch {
	case err != nil || len(fields) == 0:
		return err
	case p.section.matrix:
		return p.readCells(fields)
	}
	return p.readLinks(fields)
}

func (p *pajekReader) beginSection(fields [][]byte) (err error) {
	if err := p.endSection(); err != nil {
		return err
	}
	name := strings.ToLower(string(fields[0][1:]))
	section, known := pajekSections[name]
	p.begun = true
	p.cell = 0
	if name != "vertices" {
		p.isAside = !known || section.property
	}
	if name != "vertices" || !p.isAside {
		p.section = section
	}
	switch {
	case !known:
		p.note("the section *%.30s is ignored", name)
		return nil
	case section.property:
		p.property = cmp.Or(string(bytes.Trim(bytes.Join(fields[1:], []byte(" ")), `"`)), name)
		return nil
	case name != "vertices" || p.isAside:
		return nil
	case p.nodes > 0:
		return errors.New("the file holds a second network; save each in a file of its own")
	case len(fields) < 2:
		return errors.New("*Vertices needs the number of nodes")
	}
	p.nodes, err = declaredCount(fields[1])
	if err == nil && len(fields) > 2 && isWhole(string(fields[2])) {
		p.firstMode, err = declaredCount(fields[2])
	}
	if p.firstMode >= p.nodes {
		p.firstMode = 0
	}
	return err
}

// readLabel reads a row of the vertices. What follows the label only draws the node.
func (p *pajekReader) readLabel(line []byte) error {
	fields, _ := p.split.split(line) // a quote that stays open costs only the label
	if len(fields) < 2 {
		return nil
	}
	if id, err := p.a.parse(fields[0], p.nodes); err == nil {
		return p.describeValue(id, "label", fields[1])
	}
	return nil
}

func (p *pajekReader) describeValue(id []byte, column string, value []byte) error {
	p.node.begin(id)
	p.node.add(column, value)
	return p.describeNode(&p.node, "label")
}

// matrixSize returns the rows and columns. In a two-mode network they are the nodes of the first and the second kind.
func (p *pajekReader) matrixSize() (rows, columns uint64) {
	if p.firstMode > 0 {
		return p.firstMode, p.nodes - p.firstMode
	}
	return p.nodes, p.nodes
}

func (p *pajekReader) endSection() error {
	if rows, columns := p.matrixSize(); p.section.matrix && p.cell != rows*columns {
		return fmt.Errorf("the matrix has %d values and should have %d", p.cell, rows*columns)
	}
	return nil
}

func (p *pajekReader) readLinks(fields [][]byte) error {
	p.report.Directed = p.report.Directed || !p.section.undirected
	from, err := p.a.parse(fields[0], p.nodes)
	if err != nil {
		return err
	}
	targets := fields[1:]
	weight := 1.0
	if !p.section.list {
		if len(fields) < 2 {
			return errors.New("the row has one field, and an edge needs two")
		}
		targets = fields[1:2]
		if len(fields) > 2 && isNumber(string(fields[2])) { // or else colours and labels follow at once
			weight, err = p.value(fields[2])
			if err != nil {
				return err
			}
		}
	}
	for _, target := range targets {
		to, err := p.b.parse(target, p.nodes)
		if err != nil {
			return err
		}
		if err := p.link(from, to, weight, p.section.undirected); err != nil {
			return err
		}
	}
	return nil
}

func (p *pajekReader) readCells(fields [][]byte) error {
	rows, columns := p.matrixSize()
	for _, field := range fields {
		cell := p.cell
		p.cell++
		if p.cell > rows*columns {
			return p.endSection()
		}
		if err := p.linkCell(cell/columns+1, p.firstMode+cell%columns+1, field, p.firstMode > 0); err != nil {
			return err
		}
	}
	return nil
}
