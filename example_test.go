package kithdb_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"time"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query/gonumgraph"
	"github.com/kithdb/kithdb/query/web"
)

var ctx = context.Background()

func tempDir() string {
	dir, err := os.MkdirTemp("", "kithdb")
	if err != nil {
		panic(err)
	}
	return dir
}

// sample returns a store with a fit of the sample graph, and the function that removes it.
func sample() (*kithdb.DB, *kithdb.Fit, func()) {
	dir := tempDir()
	db, err := kithdb.Open(dir, kithdb.Options{})
	if err != nil {
		panic(err)
	}
	_, fit, err := db.Discover(ctx, "examples/sample.txt", kithdb.IngestOptions{}, kithdb.FitOptions{})
	if err != nil {
		panic(err)
	}
	return db, fit, func() {
		_ = db.Close()
		_ = os.RemoveAll(dir)
	}
}

func Example() {
	dir := tempDir()
	defer os.RemoveAll(dir)

	db, err := kithdb.Open(dir, kithdb.Options{Memory: 256 << 20})
	if err != nil {
		panic(err)
	}
	defer db.Close()
	if _, err := db.IngestFile(ctx, "examples/sample.txt", kithdb.IngestOptions{}); err != nil {
		panic(err)
	}
	fit, err := db.Fit(ctx, kithdb.FitOptions{})
	if err != nil {
		panic(err)
	}
	node, err := fit.Node("42")
	if err != nil {
		panic(err)
	}
	fmt.Println(fit.Info().K, "communities; node 42 is mostly in", node.Memberships[0].Community)
	// Output: 12 communities; node 42 is mostly in 10
}

func ExampleDB_IngestEdges() {
	db, _, remove := sample()
	defer remove()

	edges := func(yield func(kithdb.Edge, error) bool) {
		for _, friend := range []string{"42", "43", "44"} {
			if !yield(kithdb.Edge{From: "newcomer", To: friend}, nil) {
				return
			}
		}
	}
	if _, err := db.IngestEdges(ctx, edges, kithdb.IngestOptions{Append: true}); err != nil {
		panic(err)
	}
	fit, err := db.Fit(ctx, kithdb.FitOptions{From: "amp-1"})
	if err != nil {
		panic(err)
	}
	fmt.Println(fit.Info().Name, "covers", fit.Info().Covered, "nodes")
	// Output: amp-2 covers 601 nodes
}

func Example_host() {
	db, first, remove := sample()
	defer remove()
	_ = first.Close()

	// One goroutine refreshes the fit.
	ticks := time.NewTicker(10 * time.Second)
	defer ticks.Stop()
	stopped, stop := context.WithCancel(ctx)
	var refresher sync.WaitGroup
	defer refresher.Wait()
	defer stop()
	refresher.Go(func() {
		for stopped.Err() == nil {
			select {
			case <-stopped.Done():
			case <-ticks.C:
				fit, err := db.Fit(stopped, kithdb.FitOptions{From: "amp-1", Name: "amp-1", Replace: true})
				if err != nil {
					log.Print(err) // the last fit goes on answering
					continue
				}
				_ = fit.Close()
			}
		}
	})

	// Any goroutine applies changes. A batch that is sent twice counts once.
	batch := kithdb.Batch{
		ID:     "event-1017",
		Add:    []kithdb.Edge{{From: "newcomer", To: "42"}, {From: "newcomer", To: "43"}},
		Remove: []kithdb.Edge{{From: "42", To: "43"}},
	}
	for range 2 {
		report, err := db.Apply(ctx, batch)
		if err != nil {
			panic(err)
		}
		fmt.Println(report.Added, "added; repeated:", report.Repeated)
	}

	// Any goroutine asks the newest fit, and has nothing to close after a request.
	newest := db.Follow("amp-1")
	defer newest.Close()
	node, err := newest.Node("newcomer")
	if err != nil {
		panic(err)
	}
	fmt.Println(node.Degree, "links; provisional:", node.Provisional)
	// Output:
	// 2 added; repeated: false
	// 0 added; repeated: true
	// 2 links; provisional: true
}

func ExampleFit_members() {
	_, fit, remove := sample()
	defer remove()

	both := 0
	for _, err := range fit.Members(0, 1) {
		if err != nil {
			panic(err)
		}
		both++
	}
	_, err := fit.Node("nobody")
	fmt.Println(both, errors.Is(err, kithdb.ErrNodeNotFound))
	// Output: 3 true
}

func ExampleDB_AnnotateNodes() {
	db, _, remove := sample()
	defer remove()

	described := func(yield func(kithdb.Description, error) bool) {
		yield(kithdb.Description{ID: "42", Name: "Zoë", Properties: map[string]string{"team": "red"}}, nil)
	}
	if _, err := db.AnnotateNodes(ctx, described, kithdb.AnnotateOptions{}); err != nil {
		panic(err)
	}
	fit, err := db.OpenFit("")
	if err != nil {
		panic(err)
	}
	defer fit.Close()
	found, err := fit.Find(ctx, "zoe", 10)
	if err != nil {
		panic(err)
	}
	fmt.Println(found[0].ID, found[0].Properties["team"])
	// Output: 42 red
}

func Example_handler() {
	db, _, remove := sample()
	defer remove()

	mux := http.NewServeMux()
	mux.Handle("/graph/", http.StripPrefix("/graph", web.Handler(db)))

	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/graph/api/nodes/42", nil))
	fmt.Println(answer.Code)
	// Output: 200
}

func Example_gonum() {
	db, _, remove := sample()
	defer remove()

	stored, err := db.OpenGraph()
	if err != nil {
		panic(err)
	}
	defer stored.Close()
	g := gonumgraph.New(stored)
	components := topo.ConnectedComponents(g.(graph.Undirected))
	fmt.Println(len(components), g.Err())
	// Output: 1 <nil>
}
