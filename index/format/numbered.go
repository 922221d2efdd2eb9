package format

import (
	"fmt"
	"strconv"
)

// This file has what Matrix Market, Pajek and METIS share: nodes that are numbered from 1 to a declared count.

// declaredCount reads a number of nodes from a header.
func declaredCount(field []byte) (uint64, error) {
	n, err := strconv.ParseUint(string(field), 10, 64)
	if err != nil && !isNumber(string(field)) {
		return 0, fmt.Errorf("expected a number of nodes, and found %.40q", field)
	} else if err != nil || n > maxNodes {
		return 0, fmt.Errorf("the header declares %.40s nodes, and the limit is %d", field, uint64(maxNodes))
	}
	return n, nil
}

// declare makes the nodes from 1 to n. Readers call it last, so that a bad file is refused before this work.
func (r *reading) declare(prefix string, n uint64) error {
	id := append(make([]byte, 0, len(prefix)+20), prefix...)
	for i := range n {
		if err := r.sink.Node(strconv.AppendUint(id, i+1, 10)); err != nil {
			return err
		}
	}
	return nil
}

// A nodeNumber checks a field against the declared count, and spells it as declare does.
type nodeNumber [20]byte

func (buf *nodeNumber) parse(field []byte, count uint64) ([]byte, error) {
	n, err := strconv.ParseUint(string(field), 10, 64)
	if err != nil || n < 1 || n > count {
		return nil, fmt.Errorf("%.40q is not a node: they are numbered from 1 to %d", field, count)
	}
	return strconv.AppendUint(buf[:0], n, 10), nil
}

// valueAt returns fields[i] as a weight, or 1 if it is absent or the options ignore weights.
func (r *reading) valueAt(fields [][]byte, i int) (float64, error) {
	if i >= len(fields) || r.Weight == "none" {
		return 1, nil
	}
	r.report.Weighted = true
	w, err := parseWeight(fields[i])
	if err == nil && w < 0 {
		err = fmt.Errorf("the weight %v is negative; --weight none reads the file without its values", w)
	}
	return w, err
}
