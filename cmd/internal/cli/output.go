package cli

// This file prints results, as tables or JSON, and makes users' text safe to print.

import (
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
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

// text makes user text safe for a terminal and a table, by quoting it if it holds a control character, or one that
// would turn the rest of the line round.
func text(s string) string {
	if strings.ContainsFunc(s, func(c rune) bool { return unicode.IsControl(c) || c > '\u200f' && unicode.Is(unicode.Bidi_Control, c) }) {
		return strconv.Quote(s)
	}
	return s
}

func texts(ids []string) string {
	shown := make([]string, len(ids))
	for i, id := range ids {
		shown[i] = text(id)
	}
	return strings.Join(shown, ", ")
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./:@%+,-]+$`)

// quoted makes a word that can be pasted into a shell.
func quoted(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(text(s), "'", `'\''`) + "'"
}

// count writes a number with its noun, such as "1,204 nodes".
func count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', 3, 64) }

func significant(v float64) string { return strconv.FormatFloat(v, 'g', 4, 64) }

// precise writes a score, whose fourth decimal can tell two fits apart.
func precise(v float64) string { return strconv.FormatFloat(v, 'f', 4, 64) }

// optional writes a value that may be missing.
func optional[T any](v *T, write func(T) string) string {
	if v == nil {
		return "-"
	}
	return write(*v)
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// notef tells the user something that is no result, on standard error.
func (a *app) notef(format string, args ...any) {
	a.progress.clear()
	fmt.Fprintf(os.Stderr, "note: "+format+"\n", args...)
}

// when returns the text if the condition holds, and otherwise "".
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func seconds(s float64) time.Duration {
	d := time.Duration(s * float64(time.Second))
	if d > 10*time.Second {
		return d.Round(time.Second)
	}
	return d.Round(time.Millisecond)
}
