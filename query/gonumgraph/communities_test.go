package gonumgraph

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestGonumFindsTheModularityOfEveryLevel(t *testing.T) {
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{}))
	defer db.Close()
	Must(db.IngestFile(t.Context(), Root()+"/examples/sample.txt", kithdb.IngestOptions{}))
	fit := Must(db.Fit(t.Context(), kithdb.FitOptions{}))
	g := simple.NewUndirectedGraph() // Q looks at every pair
	graph.Copy(g, New(Must(db.OpenGraph())))
	for _, l := range Must(fit.Levels()) {
		if q := community.Q(g, Must(Communities(Must(fit.Level(l.Level)))), 1); math.Abs(q-*l.Modularity) > 1e-6 {
			t.Errorf("level %d has modularity %v, and gonum finds %v", l.Level, *l.Modularity, q)
		}
	}
}

func TestLaterLinksLeaveTheCommunitiesOfAFitAlone(t *testing.T) {
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{}))
	defer db.Close()
	Must(db.IngestFile(t.Context(), Root()+"/examples/sample.txt", kithdb.IngestOptions{}))
	Must(db.Apply(t.Context(), kithdb.Batch{Add: []kithdb.Edge{{From: "alone"}}}))
	fit := Must(db.Fit(t.Context(), kithdb.FitOptions{}))
	want := Must(Communities(fit))
	Must(db.Apply(t.Context(), kithdb.Batch{Add: []kithdb.Edge{{From: "alone", To: "42"}}}))
	if !Must(fit.Node("alone")).Provisional {
		t.Fatal("the node has no provisional answer")
	}
	if !reflect.DeepEqual(Must(Communities(fit)), want) {
		t.Error("a link that came after the fit changed its communities")
	}
}
