package cli

// This file prints results, as tables or JSON, and notes beside them.

import (
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"strings"
	"text/tabwriter"
)

// printf writes to standard output. An error sticks to the buffer, and is reported when the command ends.
func (a *app) printf(format string, args ...any) {
	a.progress.clear()
	fmt.Fprintf(a.out, format, args...)
}

func (a *app) printJSON(v any) error {
	a.progress.clear()
	lines := json.NewEncoder(a.out)
	lines.SetEscapeHTML(false)
	return lines.Encode(v)
}

// show prints one result, as JSON or by calling text.
func (a *app) show(v any, text func()) error {
	if a.json {
		return a.printJSON(v)
	}
	text()
	return nil
}

// alignedRows bounds the rows that a table holds in order to align them.
const alignedRows = 2000

// list prints up to limit items, or all for 0: as JSON lines, or as a table with the cells that row gives.
// A long table is aligned a stretch at a time, so that it streams.
func list[T any](a *app, items iter.Seq2[T, error], limit int, header string, row func(T) []string) error {
	a.progress.clear()
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	n := 0
	for item, err := range items {
		switch {
		case err != nil:
		case a.json:
			err = a.printJSON(item)
		case n == 0:
			_, err = fmt.Fprintf(table, "%s\n%s\n", strings.ReplaceAll(header, " ", "\t"), strings.Join(row(item), "\t"))
		case n%alignedRows == 0:
			_ = table.Flush() // an error sticks to a.out
			fallthrough
		default:
			_, err = fmt.Fprintln(table, strings.Join(row(item), "\t"))
		}
		n++
		if err != nil || n == limit {
			return err
		}
	}
	return nil
}

// values makes an iterator of a slice, or of the error that came in its place.
func values[T any](items []T, err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

// notef tells the user something that is no result, on standard error.
func (a *app) notef(format string, args ...any) {
	a.progress.clear()
	fmt.Fprintf(os.Stderr, "note: "+format+"\n", args...)
}
