package format

import (
	"slices"
	"strconv"
	"strings"
)

// This file knows the two ways of writing a graph as a table that are not one edge a row.

// isMatrix reports whether the rows are labelled like the columns, or are zeros and ones, or form a square of numbers
// that is symmetric or has a zero diagonal.
func (t *table) isMatrix() bool {
	rows := t.sample
	if len(rows) < leastRows {
		return false
	}
	if t.header != nil && isLabelledMatrix(t.header, rows) || t.header == nil && isLabelledMatrix(rows[0], rows[1:]) {
		return true
	}
	width := len(rows[0])
	const widestList = 4 // KONECT's: two ends, a weight and a time
	if slices.ContainsFunc(namedPairs(t.header), namedPair.namesEnds) || !all(rows, func(row []string) bool { return len(row) == width }) {
		return false
	}
	if width > widestList && all(rows, func(row []string) bool { return all(row[1:], isBit) }) {
		return true
	}
	if width != len(rows) {
		return false
	}
	bits := true
	hollow := true
	symmetric := width > widestList
	for i, row := range rows {
		for j, field := range row {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return false
			}
			bits = bits && isBit(field)
			hollow = hollow && (i != j || v == 0)
			symmetric = symmetric && field == rows[j][i]
		}
	}
	return bits || hollow || symmetric
}

func isBit(field string) bool {
	v, err := strconv.ParseFloat(field, 64)
	return err == nil && (v == 0 || v == 1)
}

func isLabelledMatrix(top []string, rows [][]string) bool {
	// R gives the column of labels no name.
	for _, labels := range [][]string{top[1:], top} {
		fits := len(labels) >= leastRows && len(rows) <= len(labels)
		for i := 0; fits && i < len(rows); i++ {
			fits = rows[i][0] == labels[i] && all(rows[i][1:], func(v string) bool { return kindOf(v) <= fractions })
		}
		if fits && widest(rows) > leastRows {
			return true
		}
	}
	return false
}

// isAdjacencyList reports whether rows without a header differ in length, and not because some lack a weight or a time.
func (t *table) isAdjacencyList() bool {
	lengths := map[int]bool{}
	var further []string // the fields after the second
	for _, row := range t.sample {
		if len(row) > 1 {
			lengths[len(row)] = true
			further = append(further, row[2:]...)
		}
	}
	if t.header != nil || len(lengths) < 2 {
		return false
	}
	isID := func(field string) bool { return t.column(0).set[field] || t.column(1).set[field] }
	if t.column(0).kind == wholes && t.column(1).kind == wholes {
		const optionalFields = 1 // a weight, which some rows may lack
		return all(further, isWhole) && (len(lengths) > 1+optionalFields || t.column(0).isKey() && len(t.sample) >= leastRows && all(further, isID))
	}
	// Among text, spaces inside an id look like separators, and what follows the ids is not numbers alone.
	if t.separator() == spaces {
		return slices.ContainsFunc(t.sample, func(row []string) bool { return kindOf(cell(row, 2)) == words })
	}
	return slices.ContainsFunc(further, func(field string) bool { return strings.TrimSpace(field) != "" && !isNumber(field) && isID(field) })
}
