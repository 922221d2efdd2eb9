package export

// This file writes the formats that have one record a line: cmty and JSON lines.

import (
	"bufio"
	"encoding/json"
	"strings"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/query"
)

// writeCommunities writes the cover as SNAP does: one community a line, with tabs between its members.
// The ids travel to their communities through a sort, because looking each up would read the dictionary at random.
func writeCommunities(s *Source, w *bufio.Writer, _ *Report) error {
	const usualID = 16 // bytes; a guess, which only sizes the buffer
	// The scan reads the ancestors of communities at random, and their cache grows only while half of the budget is free.
	mail, err := extsort.NewMailbox(s.Space, s.Fit.Memberships, usualID*s.Fit.Memberships, s.Space.Room()/4)
	if err != nil {
		return err
	}
	defer mail.Close()
	err = s.scan(false, func(n *node) (err error) {
		if n.row.Len > 0 && strings.ContainsAny(n.ID, "\t\r\n") {
			return unwritable(n.ID, "cmty", "a tab or a line end")
		}
		for slot, e := range s.shares(n) {
			if err == nil && n.row.InCover(slot) && (s.Community == nil || *s.Community == int(e.Community)) {
				err = mail.Send(e.Community, []byte(n.ID))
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

// writeJSONLines writes one object for each node, as the node command does.
func writeJSONLines(s *Source, w *bufio.Writer, _ *Report) error {
	if s.Summary {
		return writeSummaryLines(s, w)
	}
	lines := newLineEncoder(w)
	return s.scan(true, func(n *node) error {
		line := query.NodeOf(s.Fit, n.Description, &n.row, &n.path)
		line.Memberships = line.Memberships[:len(s.shares(n))]
		return lines.Encode(&line)
	})
}

func newLineEncoder(w *bufio.Writer) *json.Encoder {
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	return lines
}
