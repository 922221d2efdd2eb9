package names

// This file collects what the input says about nodes, and brings it into the order of a graph's nodes.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"unicode/utf8"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
)

// maxText is the most bytes that are kept of a name or a value. It is the limit of an id too.
const maxText = ident.MaxLen

// attributeProperty is the property of the attributes that came as pairs, without a column.
const attributeProperty = "attribute"

// Counts say what became of the rows.
type Counts struct {
	Nodes   int64 `json:"nodes"`   // that a row was about
	Unknown int64 `json:"unknown"` // rows whose id the graph lacks, which are ignored
	// UnknownID is one of those ids.
	UnknownID string `json:"unknown_id,omitempty"`
	Repeated  int64  `json:"repeated"` // rows about a node that their table had already
	Cut       int64  `json:"cut"`      // names and values that were longer than an id may be
}

// Rows collects rows about nodes, from one table after another and in any order of ids.
//
// A row is held as the number of its table, its name and its fields. Table 0 is the graph's attributes.
type Rows struct {
	// Side is the prefix of the ids in a bipartite graph, for those that come without one.
	Side string

	space   *work.Space
	spool   *spool
	table   uint64
	columns []string
	numbers map[string]int // of the columns
	counts  Counts
	body    []byte
}

// NewRows returns an empty collection, which lasts as long as s.
func NewRows(s *work.Space) *Rows {
	return &Rows{space: s, spool: newSpool(s), table: 1, numbers: map[string]int{}}
}

// Len returns the number of rows.
func (r *Rows) Len() int64 { return r.spool.count }

// NextTable says that the rows from now on take the place of earlier ones, wherever both have a value.
func (r *Rows) NextTable() { r.table++ }

// Add takes a copy of a row.
func (r *Rows) Add(row *format.NodeRow) error {
	r.body = appendText(binary.AppendUvarint(r.body[:0], r.table), r.cut(row.Name))
	for _, p := range row.Properties {
		if err := r.addField(p.Column, p.Value); err != nil {
			return err
		}
	}
	if err := r.spool.add(row.ID, r.body); err != nil {
		return &index.BuildError{Err: err}
	}
	return nil
}

func (r *Rows) addField(column string, value []byte) error {
	number, known := r.numbers[column]
	if !known {
		if err := format.CheckProperty(column, len(r.columns)); err != nil {
			return err
		}
		number = len(r.columns)
		r.numbers[column] = number
		r.columns = append(r.columns, column)
	}
	r.body = appendField(r.body, number, r.cut(value))
	return nil
}

// cut shortens text to the limit, between two characters.
func (r *Rows) cut(text []byte) []byte {
	if len(text) <= maxText {
		return text
	}
	r.counts.Cut++
	end := maxText
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// sendAttributes sends the attributes of each node to it, as a row of table 0.
func (r *Rows) sendAttributes(g *index.Graph, byNode *extsort.Mailbox) error {
	attributes, err := g.AttributeNames()
	if err != nil || len(attributes) == 0 {
		return err
	}
	lists := g.AttributeLists()
	for node := range g.Nodes {
		list, _, err := lists.List(node)
		if err != nil {
			return err
		}
		r.body = append(r.body[:0], 0, 0) // table 0, and no name
		for _, number := range list {
			a := attributes[number]
			if a.Column == "" {
				a.Column = attributeProperty
			}
			// A fit may use more columns than can be shown.
			if _, known := r.numbers[a.Column]; known || format.CheckProperty(a.Column, len(r.columns)) == nil {
				_ = r.addField(a.Column, []byte(a.Value)) // the column was checked
			}
		}
		if err := byNode.Send(node, r.body); err != nil {
			return err
		}
	}
	return nil
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A join brings each row to the node with its id, by sorting both by a hash of the id. A message has the id, and then
// a row, or a zero and the node. In a bipartite graph the hash leaves out the prefix, so that an id without one meets both kinds.
type join struct {
	*Rows
	graph     *index.Graph
	bipartite bool
	byHash    *extsort.Mailbox
	hash      uint32
	met       []metNode // the nodes with that hash
}

type metNode struct {
	id   []byte
	node uint32
}

// sendTo sends each row to its node in g, and frees the rows.
func (r *Rows) sendTo(g *index.Graph, bipartite bool, byNode *extsort.Mailbox) error {
	if r.Len() == 0 {
		return nil
	}
	const usualNode = 24 // bytes; a guess, which only sizes the buffer
	byHash, err := extsort.NewMailbox(r.space, r.Len()+int64(g.Nodes), r.bytes()+usualNode*int64(g.Nodes), r.space.Room()/2)
	if err != nil {
		return err
	}
	j := &join{Rows: r, graph: g, bipartite: bipartite, byHash: byHash}
	if err := j.sendNodes(); err != nil {
		return err
	}
	if err := r.spool.drain(j.sendRow); err != nil {
		return err
	}
	return byHash.Drain(func(hash uint32, message []byte) error { return j.receive(hash, message, byNode) })
}

func (r *Rows) bytes() int64 { return r.spool.buffer.Len() + spoolBuffer }

func (j *join) withoutSide(id []byte) []byte {
	if !j.bipartite {
		return id
	}
	if bare, ok := bytes.CutPrefix(id, []byte(format.LeftPrefix)); ok {
		return bare
	}
	return bytes.TrimPrefix(id, []byte(format.RightPrefix))
}

func (j *join) send(id, rest []byte) error {
	j.body = append(appendText(j.body[:0], id), rest...)
	return j.byHash.Send(crc32.Checksum(j.withoutSide(id), castagnoli), j.body)
}

func (j *join) sendNodes() error {
	ids := j.graph.ScanIDs()
	rest := []byte{0}
	for node := range j.graph.Nodes {
		id, err := ids.ID(node)
		if err == nil && node%rowsPerReport == 0 {
			err = j.space.Report("matching ids", "nodes", int64(node), int64(j.graph.Nodes))
		}
		if err != nil {
			return err
		}
		rest = binary.AppendUvarint(rest[:1], uint64(node))
		if err := j.send(id, rest); err != nil {
			return err
		}
	}
	return nil
}

func (j *join) sendRow(id, row []byte) error {
	if _, plain := ident.Integer(id); j.graph.WholeIDs && !plain {
		id = ident.Respell(id)
	}
	if j.Side != "" && len(j.withoutSide(id)) == len(id) {
		id = append([]byte(j.Side), id...)
	}
	return j.send(id, row)
}

// receive takes the messages in order. Those of the nodes were sent first, and so come first.
func (j *join) receive(hash uint32, message []byte, byNode *extsort.Mailbox) error {
	if hash != j.hash {
		j.hash = hash
		j.met = j.met[:0]
	}
	r := wire.Reader{Data: message}
	id := takeText(&r)
	row := r.Data
	if r.Uvarint() == 0 {
		at := len(j.met)
		j.met = slices.Grow(j.met, 1)[:at+1] // it takes over the buffer of an earlier one
		j.met[at] = metNode{append(j.met[at].id[:0], id...), uint32(r.Uvarint())}
		return nil
	}
	var match *metNode
	for i, m := range j.met {
		switch {
		case !bytes.Equal(m.id, id) && !bytes.Equal(j.withoutSide(m.id), id):
		case match != nil:
			return fmt.Errorf("%w: %w", format.ErrInput, option.Errorf("both kinds of node have the id %.40q; say which the rows are about with %v or %v",
				id, option.Side.Is("left"), option.Side.Is("right")))
		default:
			match = &j.met[i]
		}
	}
	if match != nil {
		return byNode.Send(match.node, row)
	}
	j.counts.Unknown++
	if j.counts.UnknownID == "" {
		j.counts.UnknownID = string(id)
	}
	return nil
}
