package web

// This file has the answers that only pass on what the library says.

import (
	"math"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query"
)

// info describes the store by its last name alone, since a client is told no path on the server.
func info(q *request) (kithdb.Info, error) {
	info, err := q.db.Info()
	info.Store = info.Store[strings.LastIndex(strings.TrimRight(info.Store, "/"), "/")+1:]
	for i, fit := range info.Fits {
		info.Fits[i].Notes = option.RewordNotes(fit.Notes, asParameter)
	}
	return info, err
}

func compareFits(q *request) (Page[kithdb.Comparison], error) {
	fits, err := q.db.Compare()
	for i, fit := range fits {
		fits[i].Notes = option.RewordNotes(fit.Notes, asParameter)
	}
	return Page[kithdb.Comparison]{Items: fits}, err
}

// A Prediction is the probability of one link.
type Prediction struct {
	From        string  `json:"from"`
	To          string  `json:"to"`
	Probability float64 `json:"probability"`
}

func predict(q *request) (p Prediction, err error) {
	if q.text("from") == "" || q.text("to") == "" {
		return p, badRequest("give the two nodes as from and to")
	}
	p.Probability, err = q.fit.Predict(q.text("from"), q.text("to"))
	if err != nil {
		return p, err
	}
	p.From, err = q.id("from")
	if err == nil {
		p.To, err = q.id("to")
	}
	return p, err
}

func ids(q *request) (Page[string], error) {
	return pageOf(q, q.graph.WithPrefix(q.text("prefix")))
}

func neighbors(q *request) (Page[kithdb.Neighbor], error) {
	direction, ok := query.ParseDirection(q.text("direction"))
	if !ok {
		return Page[kithdb.Neighbor]{}, badRequest("direction must be both, out or in")
	}
	return pageOf(q, q.graph.Neighbors(q.text("id"), direction))
}

func communities(q *request) (Page[kithdb.Community], error) {
	page := Page[kithdb.Community]{Items: []kithdb.Community{}}
	parents, err := q.parents()
	if err != nil {
		return page, err
	}
	if len(parents) > 0 {
		return pageOf(q, q.fit.Within(parents[0]))
	}
	offset, limit, err := q.span()
	if err != nil {
		return page, err
	}
	// The offset is a community's number, so that a late page is as quick as the first.
	for k, end := offset, q.fit.Info().Numbers; k < end; k++ {
		c, err := q.fit.Community(k)
		switch {
		case err != nil:
			return page, err
		case c.Size == 0:
		case len(page.Items) == limit:
			page.Next = &k
			return page, nil
		default:
			page.Items = append(page.Items, c)
		}
	}
	return page, nil
}

func community(q *request) (kithdb.Community, error) {
	k, err := q.community()
	if err != nil {
		return kithdb.Community{}, err
	}
	return q.fit.Community(k)
}

func between(q *request) (Page[kithdb.LinkCount], error) {
	k, err := q.community()
	if err != nil {
		return Page[kithdb.LinkCount]{}, err
	}
	return pageOf(q, q.fit.Between(k))
}

func members(q *request) (page Page[kithdb.Member], err error) {
	k, err := q.community()
	if err != nil {
		return page, err
	}
	switch other, err := q.number("with", k, 0, math.MaxInt); {
	case err != nil:
		return page, err
	case other != k:
		return pageOf(q, q.fit.Members(k, other))
	}
	return pageOf(q, q.fit.Members(k))
}

func blocks(q *request) (Page[kithdb.Block], error) {
	first, err := q.number("first", math.MaxInt, 1, math.MaxInt)
	if err != nil {
		return Page[kithdb.Block]{}, err
	}
	return pageOf(q, func(yield func(kithdb.Block, error) bool) {
		for b, err := range q.fit.Blocks() { // with an error b is zero, which passes both tests
			if b.From >= first || b.To < first && !yield(b, err) {
				return
			}
		}
	})
}
