package web

// This file has the block matrix at the size of a picture.

import (
	"math"

	"github.com/kithdb/kithdb"
)

// drawnSide is the most cells along a side. At 64 each can still be told apart on a phone.
const drawnSide = 64

// A Matrix is a square of the block matrix, less what lies beyond its edges.
type Matrix struct {
	Step int `json:"step"` // the blocks that are merged along each side of a cell
	// Cells come row by row, and are named by their first blocks. Each has the highest of the merged rates, and the
	// sum of the links.
	Cells []kithdb.Block `json:"cells"`
}

func matrix(q *request) (m Matrix, err error) {
	blocks := q.fit.Info().Numbers
	row, err := q.number("row", 0, 0, blocks-1)
	if err != nil {
		return m, err
	}
	column, err := q.number("column", 0, 0, blocks-1)
	if err != nil {
		return m, err
	}
	side, err := q.number("side", blocks, 1, math.MaxInt32)
	if err != nil {
		return m, err
	}
	m.Step = (min(side, blocks) + drawnSide - 1) / drawnSide
	across := (min(side, blocks-column) + m.Step - 1) / m.Step
	for b, err := range q.fit.Blocks() {
		if err != nil {
			return m, err
		}
		if b.From >= row+side {
			break
		}
		if b.From < row || b.To < column || b.To >= column+side {
			continue
		}
		at := (b.From-row)/m.Step*across + (b.To-column)/m.Step
		if at == len(m.Cells) {
			m.Cells = append(m.Cells, kithdb.Block{From: b.From, To: b.To})
		}
		m.Cells[at].Rate = max(m.Cells[at].Rate, b.Rate)
		m.Cells[at].Links += b.Links
	}
	return m, nil
}
