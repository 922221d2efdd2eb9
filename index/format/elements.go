package format

import (
	"bytes"
	"errors"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
)

// This file has what GML, GraphML and GEXF share: one graph of nodes and edges that carry named values.

// An edgeElement is an edge whose values are being read.
type edgeElement struct {
	source, target, weight []byte
	undirected             bool
}

// set starts an edge with copies of its parts.
func (e *edgeElement) set(source, target, weight []byte) {
	e.source = append(e.source[:0], source...)
	e.target = append(e.target[:0], target...)
	e.weight = append(e.weight[:0], weight...)
}

// weigh returns the weight of an edge. One that gives none weighs 1.
func (r *reading) weigh(e *edgeElement) (float64, error) {
	if len(e.source) == 0 || len(e.target) == 0 {
		return 0, errors.New("an edge needs a source and a target")
	}
	weight := bytes.TrimSpace(e.weight)
	if len(weight) == 0 {
		return 1, nil
	}
	r.report.Weighted = true
	return parseWeight(weight)
}

func (r *reading) linkElement(e *edgeElement) error {
	weight, err := r.weigh(e)
	if err != nil {
		return err
	}
	r.report.Directed = r.report.Directed || !e.undirected
	return r.link(e.source, e.target, weight, e.undirected)
}

// isWeight reports whether an attribute of the edges holds the weights. It notes a numeric one that does not.
func (r *reading) isWeight(name string, isNumeric bool) bool {
	if name != "" && strings.EqualFold(name, r.weightName()) {
		return true
	}
	if isNumeric && r.Weight == "" {
		r.note("the edge attribute %.40q is ignored; %v would use it as weights", name, option.Weight.Is(name))
	}
	return false
}

func isNumericType(name []byte) bool {
	switch string(name) {
	case "int", "integer", "long", "float", "double":
		return true
	}
	return false
}

// mostWeightKeys bounds the attributes that are named like the weight. networkx declares one for each type of number.
const mostWeightKeys = 16

var errSecondGraph = errors.New("the file holds a second graph; save each in a file of its own")

// endElements refuses a file without a graph, and a weight in the options that no edge had.
func (r *reading) endElements(graphs int) error {
	if graphs == 0 {
		return orEdgeList(errors.New("there is no graph in it"))
	}
	if r.Weight != "" && r.Weight != noWeights && !r.report.Weighted {
		return option.Errorf("%v names no attribute of the edges", option.Weight.Is(r.Weight))
	}
	return r.checkDisplay()
}
