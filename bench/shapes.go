package main

// This file makes graphs of the shapes that users have. Each writes a file with about the given number of edges.

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/spatial/kdtree"
)

type shape struct {
	name  string
	flags string // of the ingest
	write func(file string, edges int)
}

var (
	hubs       = &shape{"hubs", "", writeHubs}
	citations  = &shape{"citations", "--directed", drawn(drawCitations)}
	neighbours = &shape{"nearest neighbours", "", drawn(drawNeighbours)}
	roads      = &shape{"roads", "", drawn(drawRoads)}
	ratings    = &shape{"two kinds of node", "--bipartite", drawn(drawRatings)}
	pages      = &shape{"long text ids", "", drawn(drawPages)}
	shapes     = []*shape{hubs, citations, neighbours, roads, ratings, pages}
)

// meanDegree is the number of edges for each node, in the shapes that leave it open.
const meanDegree = 10

func writeHubs(file string, edges int) {
	nodes := edges / meanDegree
	kith("generate social --least 6.5 --scatter --nodes", strconv.Itoa(nodes), "--hub", strconv.Itoa(nodes/4),
		"-o", file, "--truth", file+".truth", "--names", file+".names")
}

func drawn(draw func(w *bufio.Writer, r *rand.Rand, edges int)) func(string, int) {
	return func(file string, edges int) {
		writeFile(file, func(w *bufio.Writer) { draw(w, rand.New(rand.NewPCG(1, 1)), edges) })
	}
}

// drawCitations is Price's model within fields: a paper cites earlier ones in proportion to their citations plus one.
func drawCitations(w *bufio.Writer, r *rand.Rand, edges int) {
	const papersInField, across = 500, 0.15
	papers := edges / meanDegree
	urns := make([][]int, papers/papersInField+1) // a field's papers, each once more than it was cited
	for paper := range papers {
		field := paper % len(urns)
		for range min(meanDegree, len(urns[field])) {
			urn := &urns[field]
			if r.Float64() < across {
				urn = &urns[r.IntN(len(urns))]
			}
			cited := (*urn)[r.IntN(len(*urn))]
			*urn = append(*urn, cited)
			fmt.Fprintln(w, paper, cited)
		}
		urns[field] = append(urns[field], paper)
	}
}

// drawNeighbours links each point of some Gaussian clouds in space to its nearest, with a weight that falls with distance.
func drawNeighbours(w *bufio.Writer, r *rand.Rand, edges int) {
	const pointsInCloud, gap, nearest = 1000, 8, 16 // most neighbours are mutual, and make one edge
	points := make(kdtree.Points, edges/meanDegree)
	number := map[*float64]int{}
	for i := range points {
		points[i] = kdtree.Point{float64(i/pointsInCloud*gap) + r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
		number[&points[i][0]] = i
	}
	tree := kdtree.New(append(kdtree.Points{}, points...), false)
	fmt.Fprintln(w, "source,target,weight")
	for i, point := range points {
		found := kdtree.NewNKeeper(nearest + 1)
		tree.NearestSet(found, point)
		for _, other := range found.Heap[1:] { // the first is the point itself
			fmt.Fprintf(w, "%d,%d,%.4f\n", i, number[&other.Comparable.(kdtree.Point)[0]], 1/(1+other.Dist))
		}
	}
}

// drawRoads is a square grid that lacks some streets.
func drawRoads(w *bufio.Writer, r *rand.Rand, edges int) {
	const kept = 0.75
	side := int(math.Sqrt(float64(edges) / 2 / kept))
	for at := range side * side {
		if at%side+1 < side && r.Float64() < kept {
			fmt.Fprintln(w, at, at+1)
		}
		if at/side+1 < side && r.Float64() < kept {
			fmt.Fprintln(w, at, at+side)
		}
	}
}

// popular draws a member of a group, or now and then of any group. Within a group, popularity follows Zipf's law.
func popular(r *rand.Rand, group, groups, size int) (int, int) {
	const across = 0.2
	if r.Float64() < across {
		group = r.IntN(groups)
	}
	return group, int(math.Pow(float64(size), r.Float64()))
}

// drawRatings gives each user a taste, which is a group of items.
func drawRatings(w *bufio.Writer, r *rand.Rand, edges int) {
	const usersWithTaste, itemsOfTaste = 1000, 200
	users := edges / meanDegree
	tastes := users/usersWithTaste + 1
	fmt.Fprintln(w, "user,item")
	for edge := range edges {
		user := edge / meanDegree
		taste, item := popular(r, user%tastes, tastes, itemsOfTaste)
		fmt.Fprintf(w, "%d,%d\n", user, taste*itemsOfTaste+item)
	}
}

// drawPages is a crawl, whose ids are addresses.
func drawPages(w *bufio.Writer, r *rand.Rand, edges int) {
	const pagesOfSite, address = 200, "https://www.site-%d.example/articles/2024/page-%d.html"
	sites := edges/meanDegree/pagesOfSite + 1
	for edge := range edges {
		page := edge / meanDegree
		site, linked := popular(r, page/pagesOfSite, sites, pagesOfSite)
		fmt.Fprintf(w, address+"\t"+address+"\n", page/pagesOfSite, page%pagesOfSite, site, linked)
	}
}
