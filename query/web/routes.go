package web

// This file lists the paths of the API, with the answer to each.

import (
	"iter"
	"math"
	"reflect"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/option"
)

// A source is what a route has opened for it.
type source int

const (
	theStore source = iota
	aGraph          // the newest, or that of the fit that is named
	aFit
	aLevel // of a fit
)

// A route is one path of the API. The OpenAPI description is made from the same list that serves it.
type route struct {
	path, summary string
	reads         source
	parameters    []string
	result        reflect.Type
	answer        func(*request) (any, error)
}

func get[T any](path, summary string, reads source, parameters string, answer func(*request) (T, error)) route {
	return route{"/api/" + path, summary, reads, strings.Fields(parameters), reflect.TypeFor[T](), func(q *request) (any, error) { return answer(q) }}
}

// A Prediction is the probability of one link.
type Prediction struct {
	From        string  `json:"from"`
	To          string  `json:"to"`
	Probability float64 `json:"probability"`
}

var routes = []route{
	get("info", "The store: its graph, motif indexes and fits", theStore, "", info),
	get("fits", "The fits side by side, oldest first", theStore, "", func(q *request) (Page[kithdb.Comparison], error) {
		fits, err := q.db.Compare()
		for i, fit := range fits {
			fits[i].Notes = option.RewordNotes(fit.Notes, asParameter)
		}
		return Page[kithdb.Comparison]{Items: fits}, err
	}),
	get("health", "Whether the store can be read. It does not wait behind other requests.", theStore, "", health),
	get("diff", "How two fits differ, with the largest events", theStore, "a b level level_b limit", diff),
	get("diff/moved", "The nodes that moved between two fits", theStore, "a b level level_b offset limit", moves),
	get("levels", "A fit's levels, from the finest up", aFit, "", func(q *request) (Page[kithdb.Level], error) {
		levels, err := q.fit.Levels()
		return Page[kithdb.Level]{Items: levels}, err
	}),
	get("trace", "A fit's objective after each pass", aFit, "", func(q *request) (Page[kithdb.Pass], error) {
		passes, err := q.fit.Trace()
		return Page[kithdb.Pass]{Items: passes}, err
	}),
	get("nodes", "The ids that start with a prefix, in order", aGraph, "prefix offset limit", ids),
	get("find", "The nodes whose name or id holds a text, the closest first", aGraph, "text limit", func(q *request) (Page[kithdb.Description], error) {
		return ranked(q, func(limit int) ([]kithdb.Description, error) { return q.graph.Find(q.ctx, q.text("text"), limit) })
	}),
	get("nodes/{id}", "A node's memberships, strongest first, and its path through the levels", aLevel, "id", func(q *request) (kithdb.Node, error) { return q.fit.Node(q.text("id")) }),
	get("nodes/{id}/neighbors", "A node's neighbours", aGraph, "id direction offset limit", neighbors),
	get("nodes/{id}/neighborhood", "A sample of a node's neighbours, with their memberships and links", aLevel, "id", neighborhood),
	get("nodes/{id}/similar", "The nodes with the most similar memberships", aLevel, "id limit", func(q *request) (Page[kithdb.Scored], error) {
		return ranked(q, func(limit int) ([]kithdb.Scored, error) { return q.fit.Similar(q.ctx, q.text("id"), limit) })
	}),
	get("nodes/{id}/recommend", "A node's likeliest missing links", aFit, "id limit", func(q *request) (Page[kithdb.Recommendation], error) {
		return ranked(q, func(limit int) ([]kithdb.Recommendation, error) { return q.fit.Recommend(q.ctx, q.text("id"), limit) })
	}),
	get("predict", "The probability of a link", aFit, "from to", predict),
	get("bridges", "The nodes that span communities most", aLevel, "limit", func(q *request) (Page[kithdb.Scored], error) { return ranked(q, q.fit.Bridges) }),
	get("communities", "The communities that have members, by number", aLevel, "within offset limit", communities),
	get("largest", "The communities by size, largest first", aLevel, "within offset limit", largest),
	get("tree", "The communities of one level by size, with the largest inside each", aFit, "top offset limit", wholeTree),
	get("communities/{community}", "One community", aLevel, "", func(q *request) (kithdb.Community, error) {
		k, err := q.community()
		if err != nil {
			return kithdb.Community{}, err
		}
		return q.fit.Community(k)
	}),
	get("communities/{community}/members", "A community's members", aLevel, "with offset limit", members),
	get("communities/{community}/links", "A community's links to each other one, counted exactly", aLevel, "offset limit", between),
	get("communities/{community}/tree", "The communities above one, and two steps of those inside it", aLevel, "offset limit", subtree),
	get("communities/{community}/core", "A community's best-linked members, from a sample, with their links", aLevel, "", core),
	get("communities/{community}/map", "A community and those that it touches most", aLevel, "", localMap),
	get("map", "The largest communities with their overlaps and links", aLevel, "", wholeMap),
	get("blocks", "The cells of the block matrix, row by row", aLevel, "first offset limit", blocks),
	get("matrix", "A square of the block matrix, with blocks merged where it has over 64", aLevel, "row column side", matrix),
}

func info(q *request) (kithdb.Info, error) {
	info, err := q.db.Info()
	info.Store = info.Store[strings.LastIndex(strings.TrimRight(info.Store, "/"), "/")+1:]
	for i, fit := range info.Fits {
		info.Fits[i].Notes = option.RewordNotes(fit.Notes, asParameter)
	}
	return info, err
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

// where keeps the items that pass a test, and with until ends at the first that does not.
func where[T any](items iter.Seq2[T, error], until bool, test func(T) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for item, err := range items {
			if err != nil || test(item) {
				if !yield(item, err) {
					return
				}
			} else if until {
				return
			}
		}
	}
}

func ids(q *request) (Page[string], error) {
	return pageOf(q, q.graph.WithPrefix(q.text("prefix")))
}

func neighbors(q *request) (Page[kithdb.Neighbor], error) {
	direction, ok := map[string]kithdb.Direction{"": kithdb.Both, "both": kithdb.Both, "out": kithdb.Out, "in": kithdb.In}[q.text("direction")]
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
	rows := where(q.fit.Blocks(), true, func(b kithdb.Block) bool { return b.From < first })
	return pageOf(q, where(rows, false, func(b kithdb.Block) bool { return b.To < first }))
}
