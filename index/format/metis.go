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
	field        int    // in the node's line, which may come in pieces
	from, to     []byte // to waits for its weight
	a, b         nodeNumber
}

const notMETIS = "; if this is an edge list, give --format edges"

func readMETIS(r *reading) error {
	if err := r.oneKind(); err != nil {
		return err
	}
	m, lines := &metisReader{reading: r}, newLineReader(r.in.Reader)
	lines.cutAt = " \t"
	begun := false
	err := lines.each(func(line []byte) (err error) {
		switch {
		case !begun && isComment(line):
			return nil
		case !m.sized:
			return m.readCounts(bytes.Fields(line))
		case !begun:
			m.node, m.field = m.node+1, 0
			m.from = strconv.AppendUint(m.a[:0], m.node, 10)
		}
		for field := range bytes.FieldsSeq(line) {
			if err := m.readField(field); err != nil {
				return err
			}
		}
		if begun = lines.cut; !begun && m.to != nil {
			return errors.New("the last neighbour has no weight")
		}
		return nil
	})
	if err != nil {
		return err
	} else if m.arcs != 2*m.edges && (m.arcs != m.edges || m.node < m.nodes) {
		return fmt.Errorf("the file is truncated or its counts are wrong: it declares %d edges, each listed at both ends, and lists %d ends%s",
			m.edges, m.arcs, notMETIS)
	}
	return r.declare("", m.nodes)
}

func (m *metisReader) readCounts(fields [][]byte) (err error) {
	if len(fields) == 0 {
		return nil
	}
	m.sized = true
	if m.nodes, err = declaredCount(fields[0]); err != nil {
		return err
	}
	counts := []uint64{0, 0, 1} // edges; three digits for sizes, node weights and edge weights; weights a node
	for i := 1; i < len(fields) && i <= len(counts) && err == nil; i++ {
		counts[i-1], err = strconv.ParseUint(string(fields[i]), 10, 60)
	}
	if err != nil || len(fields) < 2 || len(fields) > 4 {
		return errors.New("expected the numbers of nodes and edges" + notMETIS)
	}
	m.edges, m.weighted = counts[0], counts[1]%10 == 1
	m.lead = int(counts[1]/100%2 + counts[1]/10%2*counts[2])
	return nil
}

func (m *metisReader) readField(field []byte) (err error) {
	weight := 1.0
	switch m.field++; {
	case m.node > m.nodes:
		return fmt.Errorf("there are more lines than the %d declared nodes%s", m.nodes, notMETIS)
	case m.field <= m.lead:
		return nil
	case m.to != nil:
		weight, err = m.valueAt([][]byte{field}, 0)
	default:
		if m.to, err = m.b.parse(field, m.nodes); err != nil {
			return fmt.Errorf("%w%s", err, notMETIS)
		} else if m.weighted {
			return nil
		}
	}
	if err != nil {
		return err
	}
	to := m.to
	m.to, m.arcs = nil, m.arcs+1
	return m.edge(m.from, to, weight)
}
