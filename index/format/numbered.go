package format

import (
	"fmt"
	"strconv"
)

// This file has what Matrix Market, Pajek and METIS share: nodes that are numbered from 1 to a declared count.

// numberBytes holds any uint64 in decimal.
const numberBytes = 20

// declaredCount reads a number of nodes from a header.
func declaredCount(field []byte) (uint64, error) {
	n, err := strconv.ParseUint(string(field), 10, 64)
	if err != nil && !isNumber(string(field)) {
		return 0, fmt.Errorf("expected a number of nodes, and found %.40q", field)
	}
	if err != nil || n > maxNodes {
		return 0, fmt.Errorf("the header declares %.40s nodes, and the limit is %d", field, uint64(maxNodes))
	}
	return n, nil
}

// declare makes the nodes from 1 to n. Readers call it last, so that a bad file is refused before this work.
func (r *reading) declare(prefix string, n uint64) error {
	id := append(make([]byte, 0, len(prefix)+numberBytes), prefix...)
	for i := range n {
		if err := r.sink.Node(strconv.AppendUint(id, i+1, 10)); err != nil {
			return err
		}
	}
	return nil
}

// A nodeNumber holds the id of a numbered node.
type nodeNumber [numberBytes]byte

func (buf *nodeNumber) spell(n uint64) []byte { return strconv.AppendUint(buf[:0], n, 10) }

// parse checks a field against the declared count, and spells it as declare does.
func (buf *nodeNumber) parse(field []byte, count uint64) ([]byte, error) {
	n, err := strconv.ParseUint(string(field), 10, 64)
	if err != nil || n < 1 || n > count {
		return nil, fmt.Errorf("%.40q is not a node: they are numbered from 1 to %d", field, count)
	}
	return buf.spell(n), nil
}

// value returns a field as a weight, or 1 if the options ignore weights.
func (r *reading) value(field []byte) (float64, error) {
	if r.Weight == noWeights {
		return 1, nil
	}
	r.report.Weighted = true
	return parseWeight(field)
}

// linkCell passes a cell of a dense matrix, counted from 1, unless it is zero.
func (r *reading) linkCell(row, column uint64, field []byte, symmetric bool) error {
	if value, err := parseWeight(field); err != nil || value == 0 {
		return err
	}
	weight, err := r.value(field)
	if err != nil {
		return err
	}
	return r.link(new(nodeNumber).spell(row), new(nodeNumber).spell(column), weight, symmetric)
}
