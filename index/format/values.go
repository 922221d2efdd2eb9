package format

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kithdb/kithdb/internal/ident"
)

// This file has the evidence that a table's values give.

// A kind is what the values of a column are.
type kind int

const (
	empty kind = iota // or missing
	wholes
	fractions
	dates // or times
	booleans
	lists // several numbers in one field, or anything in brackets
	words // any other text, or a mix
)

func (k kind) String() string {
	return [...]string{"nothing", "whole numbers", "fractions", "dates or times", "truth values", "lists", "text"}[k]
}

var (
	dateOrTime = lazyRegexp(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d?[- ][A-Z][a-z]{2}[- ]\d{2,4}|\d\d?:\d\d)([T :].*)?$`)
	numberList = lazyRegexp(`^\d+([ ,;]+\d+)+$`)
)

func kindOf(value string) kind {
	switch {
	case isWhole(value):
		return wholes
	case value == "" || isMissing(value):
		return empty
	case isNumber(value):
		return fractions
	case strings.EqualFold(value, "true") || strings.EqualFold(value, "false"):
		return booleans
	case value[0] == '[' && value[len(value)-1] == ']' && isNumberList(value[1:len(value)-1]) || isDictionary([]byte(value)):
		return lists
	case value[0] < '0' || value[0] > '9':
		return words
	case dateOrTime().MatchString(value):
		return dates
	case isNumberList(value):
		return lists
	}
	return words
}

func isWhole(value string) bool { return ident.Whole([]byte(value)) }

func isNumberList(value string) bool { return isWhole(value) || numberList().MatchString(value) }

// isNumber accepts a decimal comma too.
func isNumber(value string) bool {
	if !strings.ContainsAny(value, "0123456789") || strings.Trim(value, "0123456789.,+-eE") != "" {
		return false
	}
	_, err := parseWeight([]byte(strings.Replace(value, ",", ".", 1)))
	return err == nil
}

// isMissing reports whether value is how R, pandas, a spreadsheet or a database writes a missing one.
func isMissing(value string) bool {
	switch value {
	case "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "inf", "Inf", "NULL", "null", "None", `\N`, "-", "?":
		return true
	}
	return slices.Contains(sheetErrors, value)
}

var sheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"}

// isName reports whether value could name a column.
func isName(value string) bool {
	return kindOf(value) == words && strings.ContainsFunc(value, unicode.IsLetter)
}

func hasDigit(value string) bool { return strings.ContainsAny(value, "0123456789") }

func startsWithWholes(row []string) bool { return len(row) >= 2 && isWhole(row[0]) && isWhole(row[1]) }

// A column is what a sample shows of one.
type column struct {
	kind   kind
	values []string        // those that are not empty, in order, with 3.0 spelt 3
	set    map[string]bool // of the values
}

func newColumn(rows [][]string, i int) *column {
	c := &column{set: map[string]bool{}}
	for _, row := range rows {
		value := cell(row, i)
		if value == "" {
			continue
		}
		c.kind = mix(c.kind, kindOf(value))
		value = string(ident.Respell([]byte(value)))
		c.values = append(c.values, value)
		c.set[value] = true
	}
	return c
}

// mix returns the kind of a column that holds values of two kinds.
func mix(a, b kind) kind {
	low, high := min(a, b), max(a, b)
	if low == high || low == empty || low <= fractions && (high == fractions || high == lists) {
		return high
	}
	return words
}

// mayHoldIDs reports whether the values are of a kind that names nodes.
func (c *column) mayHoldIDs() bool { return c.kind == wholes || c.kind == words }

func (c *column) distinct() int { return len(c.set) }

// isKey reports whether no value comes twice.
func (c *column) isKey() bool { return len(c.set) == len(c.values) }

// isSorted reports whether the values are integers that never fall.
func (c *column) isSorted() bool {
	var numbers []int64
	for _, value := range c.values {
		n, ok := ident.Integer([]byte(value))
		if !ok {
			return false
		}
		numbers = append(numbers, n)
	}
	return slices.IsSorted(numbers)
}

// countsFrom reports whether the values are first, first + 1, and so on.
func countsFrom(first int, values []string) bool {
	for i, value := range values {
		if value != strconv.Itoa(first+i) {
			return false
		}
	}
	return len(values) > 0
}

// shared returns how many different values are in both columns.
func (c *column) shared(other *column) (n int) {
	for value := range c.set {
		if other.set[value] {
			n++
		}
	}
	return n
}
