package web

// This file reads the parameters of a request, and pages its answer.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

const (
	usualLimit    = 100  // items of a page
	mostLimit     = 1000 // which bounds the memory of an answer
	usualRanked   = 10   // as the command gives
	itemsPerCheck = 256  // for cancellation, while a list is skipped up to its offset
)

// A request is one question, with what it reads already open.
type request struct {
	ctx    context.Context
	db     *kithdb.DB
	fit    *kithdb.Fit
	graph  *query.Graph
	http   *http.Request
	values url.Values
}

func badRequest(format string, args ...any) error {
	return &statusError{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// text returns a parameter. The query wins over the path, which in a browser cannot hold an id such as "..".
func (q *request) text(name string) string {
	if q.values.Has(name) {
		return q.values.Get(name)
	}
	return q.http.PathValue(name)
}

// id returns the id of the node that a parameter gives by its id or its name.
func (q *request) id(name string) (string, error) {
	node, err := q.graph.Describe(q.text(name))
	return node.ID, err
}

func (q *request) number(name string, usual, least, most int) (int, error) {
	if q.text(name) == "" {
		return usual, nil
	}
	n, err := strconv.Atoi(q.text(name))
	if err != nil || n < least || n > most {
		return 0, badRequest("%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

func (q *request) community() (int, error) { return q.number("community", 0, 0, math.MaxInt) }

// parents returns the community that within names, if it names one.
func (q *request) parents() ([]int, error) {
	if q.text("within") == "" {
		return nil, nil
	}
	parent, err := q.number("within", 0, 0, math.MaxInt)
	return []int{parent}, err
}

// chooseLevel turns the fit to the level that is asked for.
func (q *request) chooseLevel() error {
	if q.text("level") == "" {
		return nil
	}
	level, err := strconv.Atoi(q.text("level"))
	if err != nil {
		return badRequest("level must be a whole number; api/levels lists them")
	}
	q.fit, err = q.fit.Level(level)
	return err
}

// A Page is a stretch of a list.
type Page[T any] struct {
	Items []T  `json:"items"`
	Next  *int `json:"next"` // the offset of the next page, or null after the last
}

// span returns the offset and the limit of a page.
func (q *request) span() (offset, limit int, err error) {
	limit, err = q.number("limit", usualLimit, 1, mostLimit)
	if err != nil {
		return 0, 0, err
	}
	offset, err = q.number("offset", 0, 0, math.MaxUint32)
	return offset, limit, err
}

// pageOf returns the stretch of a list that offset and limit ask for.
func pageOf[T any](q *request, items iter.Seq2[T, error]) (Page[T], error) {
	page := Page[T]{Items: []T{}}
	offset, limit, err := q.span()
	if err != nil {
		return page, err
	}
	at := 0
	for item, err := range items {
		if err == nil && at%itemsPerCheck == 0 {
			err = q.ctx.Err()
		}
		if err != nil {
			return page, err
		}
		if len(page.Items) == limit {
			page.Next = &at
			break
		}
		if at >= offset {
			page.Items = append(page.Items, item)
		}
		at++
	}
	return page, nil
}

// ranked returns the one page of a ranking.
func ranked[T any](q *request, rank func(limit int) ([]T, error)) (Page[T], error) {
	limit, err := q.number("limit", usualRanked, 1, query.MaxRanked)
	if err != nil {
		return Page[T]{}, err
	}
	items, err := rank(limit)
	return Page[T]{Items: items}, err
}
