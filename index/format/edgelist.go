package format

// This file reads a table as edges, and chooses its columns.

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
)

// An edgeList reads a table with one edge a row: SNAP, KONECT, CSV, TSV and Parquet.
type edgeList struct {
	*reading
	table *table
	ends
	weight     int    // the column, or −1
	weightKey  []byte // of the weight in that column, if it holds networkx's dictionaries
	weights    weightParser
	signs      string // "signed" or "dynamic", if KONECT says that the third column is so
	numbered   bool   // the ids are whole numbers, so that a word for a missing value is not one of them
	widest     int
	first      heldRow
	collisions *collisionWatch
	pairs      []int64
}

func readEdgeList(r *reading) error { return r.readTable(&edgeList{reading: r}, false) }

func (e *edgeList) knows(names []string) bool {
	if len(names) < 2 || len(names) > mostNames {
		return false
	}
	return namesOption(names, e.Source, e.Target, e.Weight) || slices.ContainsFunc(namedPairs(names), namedPair.namesEnds) ||
		findName(names[2:], "weight") >= 0
}

// namesOption reports whether one of the names is the value of an option that names a column.
func namesOption(names []string, values ...string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		return value != "" && value != noWeights && !isWhole(value) && findName(names, value) >= 0
	})
}

func (e *edgeList) begin(t *table) (err error) {
	e.table = t
	isKONECT, err := e.readDeclaration()
	if err != nil {
		return err
	}
	if t.header == nil && e.Header == DetectHeader {
		e.first, err = holdFirstRow(t)
		if err != nil {
			return err
		}
	}
	if err := e.chooseWeight(); err != nil {
		return err
	}
	if err := e.chooseEnds(isKONECT); err != nil {
		return err
	}
	if !e.Bipartite && !e.OneKind && namesTwoKinds(t.name(e.source), t.name(e.target)) {
		e.collisions = &collisionWatch{t, e.ends, map[uint64]bool{}}
	}
	e.widest = max(2, len(t.header))
	for i := range t.header {
		e.noteIgnored(i)
	}
	t.ids = []int{e.source, e.target}
	t.wanted = []int{e.source, e.target}
	if e.weight >= 0 {
		t.wanted = append(t.wanted, e.weight)
	}
	if t.text != nil && e.ends == (ends{0, 1}) && e.weight < 0 && !e.Bipartite && e.collisions == nil {
		t.text.shortcut = e.takeIntegerPairs
	}
	return nil
}

// readDeclaration heeds what SNAP and KONECT say about a graph in its first comment.
func (e *edgeList) readDeclaration() (isKONECT bool, err error) {
	if len(e.table.comments) == 0 {
		return false, nil
	}
	words := strings.Fields(strings.ToLower(strings.TrimLeft(e.table.comments[0], "#% ")))
	structure := cell(words, 0)
	e.report.Directed = structure == "asym" || structure == "directed"
	if structure == "bip" && !e.Bipartite && !e.OneKind {
		return false, option.Errorf("the file declares two kinds of node, so a source and a target with the same id are different nodes; %w", errKinds)
	}
	isKONECT = structure == "sym" || structure == "asym" || structure == "bip"
	if values := strings.TrimPrefix(cell(words, 1), "multi"); isKONECT && (values == "signed" || values == "dynamic") {
		e.signs = values
	}
	return isKONECT, nil
}

// chooseWeight finds the column of weights: the one that the options name, one named weight, KONECT's signs, or
// networkx's dictionaries if each has the key.
func (e *edgeList) chooseWeight() (err error) {
	const third = 2
	t := e.table
	key := []byte("'" + e.weightName() + "':")
	hasKey := func(row []string) bool {
		return isDictionary([]byte(cell(row, third))) && strings.Contains(row[third], string(key))
	}
	switch {
	case e.Weight == noWeights && findName(t.header, noWeights) < 0:
		e.weight = -1
	case len(t.sample) > 0 && all(t.sample, hasKey):
		e.weight = third
		e.weightKey = key
	case e.Weight != "":
		e.weight, err = t.find(option.Weight, e.Weight)
	case e.signs != "" && t.width() > third:
		e.weight = third
	default:
		e.weight = findName(t.header, "weight")
	}
	if e.weight < 0 && e.Weight == "" && e.Negative != "" && t.width() > third {
		return t.refuse("no column is known to hold weights", option.Errorf("name the one that %v is about with %v", option.Negative, option.Weight))
	}
	e.weights.commaIsDecimal = t.separator() == ';'
	e.report.Weighted = e.weight >= 0
	if e.report.Weighted {
		e.describe("weights in column %d", e.weight+1)
	}
	return err
}

// chooseEnds takes the ends from the options, and otherwise from the evidence.
func (e *edgeList) chooseEnds(isKONECT bool) (err error) {
	t := e.table
	found, doubt := t.findEnds(e.weight)
	if isKONECT {
		found, doubt = ends{0, 1}, nil
	}
	e.ends = found
	isAsked := e.Source != "" || e.Target != ""
	if doubt != nil && !isAsked {
		return doubt
	}
	if e.Source != "" {
		e.source, err = t.find(option.Source, e.Source)
		if err != nil {
			return err
		}
	}
	if e.Target != "" {
		e.target, err = t.find(option.Target, e.Target)
		if err != nil {
			return err
		}
	}
	if e.source == e.target || e.weight == e.source || e.weight == e.target {
		return t.refuse(fmt.Sprintf("one column is used twice (source %d, target %d, weight %d)", e.source+1, e.target+1, e.weight+1),
			option.Errorf("set %v, %v and %v", option.Source, option.Target, option.Weight))
	}
	// Options that only repeat the evidence say that every value in those columns is an id.
	insists := isAsked && doubt == nil && e.ends == found
	e.numbered = !insists && t.column(e.source).kind == wholes && t.column(e.target).kind == wholes
	return nil
}

func (e *edgeList) noteIgnored(i int) {
	if i == e.source || i == e.target || i == e.weight || len(e.report.Notes) == mostNotes {
		return
	}
	name := strconv.Itoa(i + 1)
	if written := e.table.name(i); written != "" {
		name = strconv.Quote(written)
	}
	if e.table.column(i).kind <= fractions {
		e.note("column %s is ignored; %v would use it as weights", name, option.Weight.Is(e.table.optionValue(i)))
	} else {
		e.note("column %s is ignored", name)
	}
}

// takeIntegerPairs passes the rows ahead that are two plain integers.
func (e *edgeList) takeIntegerPairs(lines *lineReader) error {
	for e.first == nil || e.first.skip(0) {
		e.pairs = lines.integerPairs(e.pairs[:0], e.table.text.split.sep)
		if len(e.pairs) == 0 {
			break
		}
		if e.first != nil {
			e.first.skip(len(e.pairs) / 2)
		}
		if err := e.sink.Pairs(e.pairs); err != nil {
			return err
		}
	}
	return nil
}

func (e *edgeList) row(fields [][]byte) (err error) {
	if len(fields) > e.widest {
		if err := e.widen(len(fields)); err != nil {
			return err
		}
	}
	if len(fields) <= max(e.source, e.target) || len(fields[e.source]) == 0 || len(fields[e.target]) == 0 {
		return e.missingEnd(fields)
	}
	from := fields[e.source]
	to := fields[e.target]
	if e.numbered && (from[0]-'0' > 9 || to[0]-'0' > 9) && (isMissing(string(from)) || isMissing(string(to))) {
		return option.Errorf("the edge from %.40q to %.40q has a missing value for an end; remove such rows or, if that is an id, %w",
			from, to, e.advice())
	}
	weight := 1.0
	if e.weight >= 0 {
		weight, err = e.weightIn(fields)
		if err != nil {
			return err
		}
	}
	if e.first != nil {
		e.first.see(from, to)
	}
	if e.collisions != nil {
		if err := e.collisions.see(from, to); err != nil {
			return err
		}
	}
	return e.edge(from, to, weight)
}

// widen deals with a row that has more fields than any before. Under a header, that shows a separator inside a
// value, unless the separator is one that values do not hold or the fields beyond the ids do not matter.
func (e *edgeList) widen(fields int) error {
	sep := e.table.separator()
	isUsual := all(e.table.sample, func(row []string) bool { return len(row) >= fields })
	if e.table.header != nil && sep != '\t' && (sep != spaces || e.weight >= 0 || !e.numbered && !isUsual) {
		return fmt.Errorf("the row has %d fields and the header has %d; quote any id or number that holds the separator",
			fields, len(e.table.header))
	}
	for ; e.widest < fields; e.widest++ {
		e.noteIgnored(e.widest)
	}
	return nil
}

func (e *edgeList) missingEnd(fields [][]byte) error {
	switch {
	case len(fields) == 1:
		return option.Errorf("the row has one field, %.40q, and an edge needs two: the target is missing (the separator is %q; %v changes it, "+
			"and %v reads a node with its neighbours)", fields[0], e.table.separator(), option.Separator, option.Format.Is("adjlist"))
	case e.source >= len(fields) || len(fields[e.source]) == 0:
		return fmt.Errorf("the source field, column %d, is empty", e.source+1)
	}
	return fmt.Errorf("the target field, column %d, is empty", e.target+1)
}

func (e *edgeList) weightIn(fields [][]byte) (float64, error) {
	var text []byte
	if e.weight < len(fields) {
		text = fields[e.weight]
	}
	if e.weightKey != nil {
		text = dictionaryValue(text, e.weightKey)
	}
	weight, err := e.weights.parse(text, e.table.line)
	if weight < 0 && e.signs == "dynamic" && e.Negative == "" {
		return 0, errRemoval
	}
	return weight, err
}

var errRemoval = option.Errorf("the file is dynamic, and this row removes an edge again; write out the edges of one moment, "+
	"or give %v for every edge that was ever added", option.Negative.Is(DropNegative))

// dictionaryValue returns what follows key in a Python dictionary, without the np.float64( ) that NumPy puts around it.
func dictionaryValue(dictionary, key []byte) []byte {
	_, value, _ := bytes.Cut(dictionary, key)
	if end := bytes.IndexAny(value, ",})"); end >= 0 {
		value = value[:end]
	}
	return bytes.Trim(value[bytes.IndexByte(value, '(')+1:], " '")
}

// restore adds a first row that was held back, and has turned out to be an edge.
func (e *edgeList) restore(row []string) error {
	fields := make([][]byte, len(row))
	for i, field := range row {
		fields[i] = []byte(field)
	}
	e.first = nil
	e.report.FirstEdge = nil
	return e.row(fields)
}

func (e *edgeList) end() error {
	if x := e.table.text; x != nil && x.comments > 0 {
		e.note("lines among the rows that start with # or %% were skipped as comments (%d); an id that starts so needs quotes", x.comments)
	}
	if e.first != nil {
		if err := e.first.settle(e); err != nil {
			return err
		}
	}
	return e.weights.finish()
}
