package export

// This file writes a table as CSV, in which no text of a user runs as a formula.

import (
	"bufio"
	"encoding/csv"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var number = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// guarded returns text with a leading apostrophe if a spreadsheet would run it.
func guarded(text string) string {
	rest := strings.TrimLeft(text, " \n")
	if rest != "" && strings.IndexByte("=+-@\t\r", rest[0]) >= 0 && !number.MatchString(rest) {
		return "'" + text
	}
	return text
}

func writeCSV(s *Source, w *bufio.Writer, r *Report) error {
	t := s.table()
	rows := csv.NewWriter(w)
	record := make([]string, len(t.columns))
	for i, c := range t.columns {
		record[i] = guarded(c.name)
	}
	if err := rows.Write(record); err != nil {
		return err
	}
	var last string // id
	err := t.rows(func(cells []cell) error {
		for i, c := range cells {
			record[i] = c.format(t.columns[i].kind)
			switch {
			case c.text == "" || len(record[i]) == len(c.text) || cells[0].text == last: // a node counts once
			case i == 0:
				r.Guarded++
			default:
				r.GuardedValues++
			}
		}
		last = cells[0].text
		return rows.Write(record)
	})
	rows.Flush()
	return errors.Join(err, rows.Error())
}

func (c cell) format(k kind) string {
	switch {
	case !c.filled:
		return ""
	case k == integer:
		return strconv.FormatInt(int64(c.number), 10)
	case k == fraction:
		return strconv.FormatFloat(c.number, 'g', -1, 32)
	case k == boolean:
		return strconv.FormatBool(c.number != 0)
	}
	return guarded(c.text)
}
