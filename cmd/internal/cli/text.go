package cli

// This file words single values, and makes users' text safe to print.

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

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
