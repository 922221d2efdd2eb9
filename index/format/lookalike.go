package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// This file knows the tables whose first two columns would read as edges without an error, and give a wrong graph.
// Each is refused unless the user has named a column.

// refuseLookalike checks the sample of a table whose columns have no known names. The header may be nil.
func refuseLookalike(header []string, rows [][]string) error {
	const otherwise = "; if its first two columns are edges after all, give --source 1 --target 2"
	switch {
	case len(rows) < 3:
	case isMatrix(header, rows):
		return errors.New("this looks like an adjacency matrix; save it as one edge a row, or in Matrix Market format" + otherwise)
	case header == nil && isAdjacencyList(rows):
		return errors.New("this looks like an adjacency list, with a node and all its neighbours in each row; save it as one edge a row" + otherwise)
	case isTriples(rows):
		return errors.New("column 2 looks like the kind of each link, and column 3 like its other end; give --source 1 --target 3" + otherwise)
	}
	return refuseRowKey(header, rows)
}

// isMatrix reports whether the rows are labelled like the columns, or form a square of zeros and ones or of numbers
// with a zero diagonal.
func isMatrix(header []string, rows [][]string) bool {
	top, body := header, rows
	if top == nil {
		top, body = rows[0], rows[1:]
	}
	labelled, bits, hollow := len(top) > 2, true, true
	for i, row := range body {
		at := i + 1 - (len(row) - len(top)) // R gives the column of labels no name
		labelled = labelled && len(row) > 3 && at >= 0 && at < len(top) && row[0] == top[at] && all(row[1:], isNumber)
	}
	width := len(rows[0])
	if labelled || width != len(rows) && (len(rows) < sampleRows/10 || width < len(rows)) {
		return labelled
	}
	for i, row := range rows {
		for j, field := range row {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil || len(row) != width {
				return false
			}
			bits, hollow = bits && (v == 0 || v == 1), hollow && (i != j || v == 0)
		}
	}
	return bits || hollow
}

// isAdjacencyList reports whether the rows hold only whole numbers, in three or more lengths.
func isAdjacencyList(rows [][]string) bool {
	lengths := map[int]bool{}
	for _, row := range rows {
		if !all(row, isWhole) {
			return false
		} else if len(row) > 1 {
			lengths[len(row)] = true
		}
	}
	return len(lengths) > 2
}

func distinct(rows [][]string, column int) map[string]bool {
	values := map[string]bool{}
	for _, row := range rows {
		if column < len(row) {
			values[row[column]] = true
		}
	}
	return values
}

// isTriples reports whether a few words stand between two columns that share ids, as in SIF and knowledge graphs.
func isTriples(rows [][]string) bool {
	first, second, third := distinct(rows, 0), distinct(rows, 1), distinct(rows, 2)
	return len(second) < len(third) &&
		all(rows, func(row []string) bool { return len(row) > 2 && !isNumber(row[1]) && !first[row[1]] }) &&
		slices.ContainsFunc(rows, func(row []string) bool { return first[row[2]] })
}

var keyWords = []string{"id", "index", "idx", "key", "no", "row", "rowid", "edge", "edgeid", "linkid"}

// refuseRowKey refuses a first column that may number the rows, as in a dump of a database, or may be a node.
func refuseRowKey(header []string, rows [][]string) error {
	if len(header) < 3 || !slices.Contains(keyWords, plain(header[0])) || plain(header[2]) == "weight" || len(distinct(rows, 0)) < len(rows) {
		return nil
	}
	return fmt.Errorf("the column %.40q may number the rows or name a node; give --source 2 --target 3 for edges from %.40q to %.40q, "+
		"or --source 1 --target 2", header[0], header[1], header[2])
}

// isMissing reports whether field is how R, pandas, a spreadsheet or a database writes a missing value.
func isMissing(field string) bool {
	switch field {
	case "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "inf", "Inf", "NULL", "null", "None", `\N`, "-", "?", "#N/A", "#REF!", "#VALUE!", "#DIV/0!":
		return true
	}
	return false
}

// hasNumberedEnds reports whether the ids are whole numbers, so that a word for a missing value is not one of them.
func hasNumberedEnds(rows [][]string, c columns) bool {
	ends := func(is func(string) bool) func([]string) bool {
		return func(row []string) bool {
			return len(row) > max(c.source, c.target) && is(row[c.source]) && is(row[c.target])
		}
	}
	return slices.ContainsFunc(rows, ends(isWhole)) && all(rows, ends(func(id string) bool { return isWhole(id) || isMissing(id) }))
}
