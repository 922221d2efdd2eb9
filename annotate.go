package kithdb

// This file has the calls that give nodes their names and properties.

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/storage"
)

// AnnotateOptions say how to read a table about nodes. Everything about its layout is decided from its content unless
// it is set here; docs/names.md has the rules.
type AnnotateOptions struct {
	// Node and Display name the columns of ids and of names, or count them from 1. Display "none" takes no names.
	Node, Display string
	// Side is left or right: the kind of node in a bipartite graph that ids without a prefix stand for.
	Side    string
	Replace bool // discard the stored names and properties, which are otherwise added to

	Encoding, Separator, Member string
	Header                      Header
	Progress                    func(Progress)
}

// An AnnotateReport says how many Nodes were described and how many rows were Unknown: see [names.Counts].
type AnnotateReport struct {
	names.Counts
	NamesInfo             // of all that the store has now
	File      *FileReport `json:"file,omitempty"` // the table, if there was one
}

// Annotate attaches names and properties to the nodes of the store's graph, from a table with one row a node or from a
// GML, GraphML, GEXF or Pajek file. A value takes the place of the stored one, and an empty cell leaves that as it is.
// Nothing is rebuilt: every fit shows them once it is opened again.
func (db *DB) Annotate(ctx context.Context, path string, o AnnotateOptions) (AnnotateReport, error) {
	return db.annotate(ctx, o, func(a *annotation) error { return a.readTable(path) })
}

// AnnotateNodes is like Annotate for a host's own descriptions. An error from the iterator ends it.
func (db *DB) AnnotateNodes(ctx context.Context, nodes iter.Seq2[Description, error], o AnnotateOptions) (AnnotateReport, error) {
	return db.annotate(ctx, o, func(a *annotation) error {
		for node, err := range nodes {
			if err == nil {
				err = addDescription(a.rows, node)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func addDescription(rows *names.Rows, node Description) error {
	row := format.NodeRow{ID: []byte(node.ID), Name: []byte(node.Name)}
	valid := utf8.ValidString(node.Name)
	for _, property := range slices.Sorted(maps.Keys(node.Properties)) {
		if value := node.Properties[property]; value != "" {
			row.Properties = append(row.Properties, format.Property{Column: property, Value: []byte(value)})
			valid = valid && utf8.ValidString(value)
		}
	}
	if !valid {
		return fmt.Errorf("%w: the name or a property of node %.40q is not UTF-8 text", ErrInput, node.ID)
	}
	err := rows.Add(&row)
	if failure := buildFailure(err); failure != nil || err == nil {
		return failure
	}
	return fmt.Errorf("%w: node %.40q: %w", ErrInput, node.ID, err)
}

func (db *DB) annotate(ctx context.Context, o AnnotateOptions, feed func(*annotation) error) (AnnotateReport, error) {
	if err := o.validate(); err != nil {
		return AnnotateReport{}, err
	}
	w, err := db.store.Write(ctx, "annotate", false)
	if err != nil {
		return AnnotateReport{}, err
	}
	defer w.Close()
	g, err := db.openGraph(w.Manifest())
	if err != nil {
		return AnnotateReport{}, err
	}
	defer g.Close()
	space := db.space(ctx, w.ScratchDir(), o.Progress)
	defer space.Close()
	a := &annotation{AnnotateOptions: o, db: db, space: space, rows: names.NewRows(space), graph: g}
	if err := feed(a); err != nil {
		return AnnotateReport{}, err
	}
	entry, report, err := a.store(w)
	if err != nil {
		return AnnotateReport{}, err
	}
	if report.Nodes == 0 && report.Unknown > 0 {
		return AnnotateReport{}, noneKnown(g, &report)
	}
	return report, w.Publish(func(m *storage.Manifest) { putNames(m, entry) })
}

func (o *AnnotateOptions) format() format.Options {
	return format.Options{Node: o.Node, Display: o.Display, Encoding: o.Encoding, Separator: o.Separator, Member: o.Member, Header: o.Header}
}

func (o *AnnotateOptions) validate() error {
	if err := checkLayout(o.format()); err != nil {
		return err
	}
	if o.Side != "" && o.Side != "left" && o.Side != "right" {
		return option.Refusef("%v: choose left or right", option.Side.Is(o.Side))
	}
	return nil
}

// noneKnown refuses rows of which none is about a node.
func noneKnown(g *index.Graph, report *AnnotateReport) error {
	example, err := g.ID(0)
	if err != nil {
		return err
	}
	doubt := fmt.Errorf("no row is about a node: the rows have ids such as %.40q, and the graph such as %.40q", report.UnknownID, example)
	if report.File == nil {
		return fmt.Errorf("%w: %w", ErrInput, doubt)
	}
	return &format.Error{File: report.File.File, Err: option.Errorf("%w; if another column has those, name it with %v", doubt, option.Node)}
}
