package format

// This file reads the true communities that a fit is scored against.

import (
	"errors"
	"slices"
	"strconv"

	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
)

// A Truth says how to read true communities.
type Truth struct {
	Layout string // one of TruthLayouts, or empty to tell from the evidence
	Label  string // names or counts the column of labels
	// IsNode reports whether the graph has a node. It is asked about a sample of the file.
	IsNode func(id string) bool
}

// ReadTruth passes each member of each true community, numbering the communities from 0 as they come.
func ReadTruth(s *work.Space, in Input, o Options, truth Truth, each func(id []byte, community uint32) error) error {
	if truth.Layout == truthCommunities && o.Header == DetectHeader {
		o.Header = NoHeader
	}
	r := &truthTable{nodeTable: nodeTable{asked: o.Node, isNode: truth.IsNode}, Truth: truth, space: s, each: each}
	r.detectsHeader = o.Header == DetectHeader
	r.numbers = map[string]uint32{}
	return readNodeTable(s, in, o, true, r)
}

// A truthTable reads the communities in a table.
type truthTable struct {
	nodeTable
	Truth
	space         *work.Space
	each          func(id []byte, community uint32) error
	detectsHeader bool
	table         *table
	label         int  // the column, or −1 for all after the node's
	labelsCount   bool // they are numbers, so that NA is none and 1.0 is 1
	numbers       map[string]uint32
	communities   uint32
	community     uint32 // of the line being read
	firstLine     int64
	rows          int64
}

func (r *truthTable) knows(names []string) bool {
	return r.nodeTable.knows(names) || namesOption(names, r.Label)
}

func (r *truthTable) begin(t *table) (err error) {
	r.table = t
	if r.detectsHeader {
		r.settleHeader(t)
	}
	if len(t.sample) == 0 {
		return errors.New("the truth names no node")
	}
	if r.Layout == "" {
		r.Layout, err = r.findLayout(t)
		if err != nil {
			return err
		}
	}
	switch r.Layout {
	case truthLabels:
		if err := r.findNode(t); err != nil {
			return err
		}
		t.ids = []int{r.node}
	case truthFromZero, truthFromOne:
		r.node = -1
	default:
		return nil
	}
	if err := r.findLabel(t); err != nil {
		return err
	}
	labels := t.column(1)
	if r.label >= 0 {
		labels = t.column(r.label)
		t.wanted = append([]int{r.label}, t.ids...)
	}
	r.labelsCount = labels.kind <= fractions || labels.kind == lists
	return nil
}

// findLabel chooses the column that was asked for, or the only one that can hold the labels.
func (r *truthTable) findLabel(t *table) (err error) {
	if r.Label != "" {
		r.label, err = t.find(option.Label, r.Label)
		if err == nil && (r.label == r.node || r.label >= t.width()) {
			return t.refuse("that is no column of labels", option.Errorf("set %v and %v", option.Node, option.Label))
		}
		return err
	}
	others := r.otherColumns(t, t.width())
	named := slices.DeleteFunc(slices.Clone(others), func(i int) bool { return !labelWords.has(t.name(i)) })
	isTable := t.width() > 2 && all(t.sample, func(row []string) bool { return len(row) == t.width() })
	switch {
	case t.header == nil && r.node == 0 && !isTable:
		r.label = -1
	case len(others) == 1 || t.header == nil && r.node == 0:
		r.label = others[0]
	case len(named) == 1:
		r.label = named[0]
	default:
		return t.refuse("nothing shows which column holds the communities", option.Errorf("name it with %v", option.Label))
	}
	return nil
}

func (r *truthTable) row(fields [][]byte) (err error) {
	r.rows++
	switch {
	case r.Layout == truthLabels:
		return r.labelledNode(fields)
	case r.Layout == truthFromZero || r.Layout == truthFromOne:
		return r.labelledPosition(fields)
	case r.table.continued:
	case r.Layout == truthNamed:
		r.community, err = r.number(fields[0])
		fields = fields[1:]
	default:
		r.community = r.communities
		r.communities++
	}
	if err != nil {
		return err
	}
	return eachListed(fields, func(id []byte) error { return r.each(id, r.community) })
}

func (r *truthTable) labelledNode(fields [][]byte) error {
	id, err := r.id(fields)
	if err != nil {
		return err
	}
	if r.table.header != nil {
		if err := checkWidth(fields, len(r.table.header)); err != nil {
			return err
		}
	}
	return r.labelNode(id, fields)
}

// labelledPosition reads the label of the node whose number is the row's. An empty line is a node without a label.
func (r *truthTable) labelledPosition(fields [][]byte) error {
	position := r.rows - 1
	if x := r.table.text; x != nil {
		if r.rows == 1 {
			r.firstLine = r.table.line
		}
		position = r.table.line - r.firstLine - x.comments
	}
	if position < r.rows-1 {
		return errors.New("labels by position have to be in one file")
	}
	if r.Layout == truthFromOne {
		position++
	}
	return r.labelNode(strconv.AppendInt(nil, position, 10), fields)
}

// labelNode passes a node with each label in its row.
func (r *truthTable) labelNode(id []byte, fields [][]byte) error {
	labels := fields[1:]
	if r.label >= 0 {
		labels = fields[min(r.label, len(fields)):min(r.label+1, len(fields))]
	}
	return eachListed(labels, func(label []byte) error {
		if r.labelsCount {
			if isMissing(string(label)) {
				return nil
			}
			label = ident.Respell(label)
		}
		community, err := r.number(label)
		if err != nil {
			return err
		}
		return r.each(id, community)
	})
}

// number returns the community that has this label or name.
func (r *truthTable) number(label []byte) (uint32, error) {
	number, ok := r.numbers[string(label)]
	if ok {
		return number, nil
	}
	const overhead = 80 // of an entry in a map that has just doubled
	if err := r.space.Take(int64(overhead+len(label)), "the labels of the truth"); err != nil {
		return 0, err
	}
	number = uint32(len(r.numbers))
	r.numbers[string(label)] = number
	return number, nil
}

func (r *truthTable) end() error { return nil }
