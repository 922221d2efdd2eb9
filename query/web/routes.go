package web

// This file lists the paths of the API.

import (
	"reflect"
	"strings"

	"github.com/kithdb/kithdb"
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

var routes = []route{
	get("info", "The store: its graph, motif indexes and fits", theStore, "", info),
	get("fits", "The fits side by side, oldest first", theStore, "", compareFits),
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
	get("communities/{community}", "One community", aLevel, "", community),
	get("communities/{community}/members", "A community's members", aLevel, "with offset limit", members),
	get("communities/{community}/links", "A community's links to each other one, counted exactly", aLevel, "offset limit", between),
	get("communities/{community}/tree", "The communities above one, and two steps of those inside it", aLevel, "offset limit", subtree),
	get("communities/{community}/core", "A community's best-linked members, from a sample, with their links", aLevel, "", core),
	get("communities/{community}/map", "A community and those that it touches most", aLevel, "", localMap),
	get("map", "The largest communities with their overlaps and links", aLevel, "", wholeMap),
	get("blocks", "The cells of the block matrix, row by row", aLevel, "first offset limit", blocks),
	get("matrix", "A square of the block matrix, with blocks merged where it has over 64", aLevel, "row column side", matrix),
}
