package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A pajekReader reads a Pajek network, whose nodes are named by their numbers.
type pajekReader struct {
	*reading
	section string
	nodes   uint64
	cell    uint64 // the next cell of a matrix
	a, b    nodeNumber
}

var pajekSections = []string{"network", "vertices", "arcs", "edges", "arcslist", "edgeslist", "matrix"}

func readPajek(r *reading) error {
	if err := r.oneKind(); err != nil {
		return err
	}
	p, split := &pajekReader{reading: r}, splitter{sep: spaces}
	err := newLineReader(r.in.Reader).each(func(line []byte) error {
		if line = bytes.TrimSpace(line); len(line) == 0 || isComment(line) {
			return nil
		} else if line[0] == '*' {
			return p.begin(bytes.Fields(line))
		} else if p.section == "vertices" || p.section == "network" || p.section == "other" {
			return nil
		}
		fields, err := split.split(line)
		if err != nil || len(fields) == 0 {
			return err
		}
		return p.readRow(fields)
	})
	if err == nil {
		err = p.endSection()
	}
	if err != nil {
		return err
	}
	return r.declare("", p.nodes)
}

func (p *pajekReader) endSection() error {
	if p.section == "matrix" && p.cell != p.nodes*p.nodes {
		return fmt.Errorf("the matrix has %d values and should have %d", p.cell, p.nodes*p.nodes)
	}
	return nil
}

func (p *pajekReader) begin(fields [][]byte) (err error) {
	if err := p.endSection(); err != nil {
		return err
	}
	name := strings.ToLower(string(fields[0][1:]))
	switch {
	case name == "vertices" && p.section == "other": // of a partition or vector, in a project file
		return nil
	case !slices.Contains(pajekSections, name):
		p.note("the section *%.30s is ignored", name)
		name = "other"
	case name == "vertices" && p.nodes > 0:
		return errors.New("the file holds a second network; save each in a file of its own")
	case name == "vertices" && len(fields) < 2:
		return errors.New("*Vertices needs the number of nodes")
	case name == "vertices":
		p.nodes, err = declaredCount(fields[1])
	}
	p.section, p.cell = name, 0
	return err
}

func (p *pajekReader) readRow(fields [][]byte) error {
	switch p.section {
	case "":
		return errors.New("expected *Vertices")
	case "matrix":
		return p.readCells(fields)
	}
	undirected := strings.HasPrefix(p.section, "edges")
	p.report.Directed = p.report.Directed || !undirected
	targets, weight := fields[1:], 1.0
	from, err := p.a.parse(fields[0], p.nodes)
	if err == nil && !strings.HasSuffix(p.section, "list") {
		if len(fields) < 2 {
			return errors.New("the row has one field, and an edge needs two")
		}
		if targets = fields[1:2]; len(fields) > 2 && isNumber(string(fields[2])) { // or else colours and labels follow at once
			weight, err = p.valueAt(fields, 2)
		}
	}
	for i := 0; err == nil && i < len(targets); i++ {
		var to []byte
		if to, err = p.b.parse(targets[i], p.nodes); err == nil {
			err = p.link(from, to, weight, undirected)
		}
	}
	return err
}

func (p *pajekReader) readCells(fields [][]byte) error {
	for i, field := range fields {
		if p.cell++; p.cell > p.nodes*p.nodes {
			return p.endSection()
		}
		value, err := parseWeight(field)
		if err == nil && value != 0 {
			if value, err = p.valueAt(fields, i); err == nil {
				err = p.edge(fmt.Append(p.a[:0], (p.cell-1)/p.nodes+1), fmt.Append(p.b[:0], (p.cell-1)%p.nodes+1), value)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
