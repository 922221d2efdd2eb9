package export

// This file writes the formats that have one record a line: cmty, CSV and JSON lines.

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/query"
)

// writeCommunities writes the cover as SNAP does: one community a line, with tabs between its members.
// The ids travel to their communities through a sort, because looking each up would read the dictionary at random.
func writeCommunities(s *Source, w *bufio.Writer, _ *Report) error {
	const usualID = 16 // bytes; a guess, which only sizes the buffer
	mail, err := extsort.NewMailbox(s.Space, s.Fit.Memberships, usualID*s.Fit.Memberships, s.Space.Room()/2)
	if err != nil {
		return err
	}
	err = s.Each(func(id []byte, row *membership.Row) (err error) {
		if row.Len > 0 && bytes.ContainsAny(id, "\t\r\n") {
			return unwritable(id, "cmty", "a tab or a line end")
		}
		for slot, e := range row.Entries() {
			if err == nil && row.InCover(slot) {
				err = mail.Send(e.Community, id)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	current := int64(-1)
	err = mail.Drain(func(community uint32, id []byte) error {
		field := w.AvailableBuffer()
		if current == int64(community) {
			field = append(field, '\t')
		} else if current >= 0 {
			field = append(field, '\n')
		}
		current = int64(community)
		_, err := w.Write(append(field, id...))
		return err
	})
	if err != nil || current < 0 {
		return err
	}
	return w.WriteByte('\n')
}

var number = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// isFormula reports whether a spreadsheet would run a cell with this text.
func isFormula(id []byte) bool {
	if id[0] == '\t' || id[0] == '\r' {
		return true
	}
	text := bytes.TrimLeft(id, " \n")
	return len(text) > 0 && bytes.IndexByte([]byte("=+-@"), text[0]) >= 0 && !number.Match(text)
}

// writeCSV writes one row for each membership, and one with empty cells for a node without any.
func writeCSV(s *Source, w *bufio.Writer, r *Report) error {
	rows := csv.NewWriter(w)
	record := []string{"id", "community", "weight"}
	err := rows.Write(record)
	if err != nil {
		return err
	}
	err = s.Each(func(id []byte, row *membership.Row) (err error) {
		record[0] = string(id)
		if isFormula(id) {
			record[0] = "'" + record[0]
			r.Guarded++
		}
		if row.Len == 0 {
			return rows.Write([]string{record[0], "", ""})
		}
		for _, e := range row.Entries() {
			record[1] = strconv.Itoa(int(e.Community))
			record[2] = strconv.FormatFloat(float64(e.Weight), 'g', -1, 32)
			err = rows.Write(record) // an error sticks
		}
		return err
	})
	rows.Flush()
	return errors.Join(err, rows.Error())
}

// writeJSONLines writes one object for each node, as the node command does.
func writeJSONLines(s *Source, w *bufio.Writer, _ *Report) error {
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	whole := *s
	whole.Primary = false // bridgeness needs the whole row
	var path membership.Lineage
	return whole.scan(&path, func(id []byte, row *membership.Row) error {
		node := query.NodeOf(s.Fit, string(id), row, &path)
		if s.Primary {
			node.Memberships = node.Memberships[:min(1, row.Len)]
		}
		return lines.Encode(&node)
	})
}
