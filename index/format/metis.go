package format

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

// A metisReader reads a METIS graph: a line of counts, then one line of neighbours for each node.
type metisReader struct {
	*reading
	sized        bool
	nodes, edges uint64
	lead         int // fields before the neighbours: the node's size and weights
	weighted     bool
	node, arcs   uint64
	inLine       bool   // the node's line comes in pieces, and is not yet over
	field        int    // in that line
	from, to     []byte // to waits for its weight
	a, b         nodeNumber
}

func readMETIS(r *reading) error {
	if err := r.refuseBipartite(); err != nil {
		return err
	}
	m := &metisReader{reading: r}
	lines := newLineReader(r.in.Reader)
	lines.cutAt = " \t"
	if err := lines.each(func(line []byte) error { return m.readLine(line, lines.cut) }); err != nil {
		return err
	}
	// Some writers count each edge at both ends.
	if m.arcs != 2*m.edges && (m.arcs != m.edges || m.node < m.nodes) {
		return orEdgeList(fmt.Errorf("the file is truncated or its counts are wrong: it declares %d edges, each listed at both ends, and lists %d ends",
			m.edges, m.arcs))
	}
	return r.declare("", m.nodes)
}

func (m *metisReader) readLine(line []byte, goesOn bool) error {
	switch {
	case m.inLine:
	case isComment(line):
		return nil
	case !m.sized:
		return m.readCounts(bytes.Fields(line))
	default:
		m.node++
		m.field = 0
		m.from = m.a.spell(m.node)
	}
	for field := range bytes.FieldsSeq(line) {
		if err := m.readField(field); err != nil {
			return err
		}
	}
	m.inLine = goesOn
	if !goesOn && m.to != nil {
		return errors.New("the last neighbour has no weight")
	}
	return nil
}

func (m *metisReader) readCounts(fields [][]byte) (err error) {
	if len(fields) == 0 {
		return nil
	}
	m.sized = true
	m.nodes, err = declaredCount(fields[0])
	if err != nil {
		return err
	}
	const countBits = 60        // so that twice the edges cannot overflow
	counts := []uint64{0, 0, 1} // edges; three digits for sizes, node weights and edge weights; weights a node
	for i := 1; i < len(fields) && i <= len(counts) && err == nil; i++ {
		counts[i-1], err = strconv.ParseUint(string(fields[i]), 10, countBits)
	}
	if err != nil || len(fields) < 2 || len(fields) > 1+len(counts) {
		return orEdgeList(errors.New("expected the numbers of nodes and edges"))
	}
	m.edges = counts[0]
	m.weighted = counts[1]%10 == 1
	m.lead = int(counts[1]/100%2 + counts[1]/10%2*counts[2])
	return nil
}

func (m *metisReader) readField(field []byte) (err error) {
	m.field++
	weight := 1.0
	switch {
	case m.node > m.nodes:
		return orEdgeList(fmt.Errorf("there are more lines than the %d declared nodes", m.nodes))
	case m.field <= m.lead:
		return nil
	case m.to != nil:
		weight, err = m.value(field)
		if err != nil {
			return err
		}
	default:
		m.to, err = m.b.parse(field, m.nodes)
		if err != nil {
			return orEdgeList(err)
		}
		if m.weighted {
			return nil
		}
	}
	to := m.to
	m.to = nil
	m.arcs++
	return m.edge(m.from, to, weight)
}
