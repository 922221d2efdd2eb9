package kithdb

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

var overlapping = generate.Overlap{Nodes: 2500, K: 25, Degree: 14, Noise: 0.15, Shared: 0.3, Memberships: 2}

func dot(a, b Node) (sum float64) {
	for _, x := range a.Memberships {
		for _, y := range b.Memberships {
			if x.Community == y.Community {
				sum += x.Weight * y.Weight
			}
		}
	}
	return sum
}

// checkRanking compares a ranking's scores with the best of a scan over all nodes.
func checkRanking(t *testing.T, what string, got []Scored, nodes []Node, score func(Node) float64) {
	t.Helper()
	byID := map[string]float64{}
	best := []float64{}
	for _, n := range nodes {
		byID[n.ID] = score(n)
		if byID[n.ID] > 0 {
			best = append(best, byID[n.ID])
		}
	}
	slices.SortFunc(best, func(a, b float64) int { return cmp.Compare(b, a) })
	if len(got) != min(10, len(best)) {
		t.Fatalf("%s: %d results of %d", what, len(got), len(best))
	}
	for i, s := range got {
		if math.Abs(s.Score/best[i]-1) > 1e-4 || math.Abs(s.Score/byID[s.ID]-1) > 1e-4 {
			t.Fatalf("%s: place %d is %+v, and a scan finds %v", what, i, s, best[i])
		}
	}
}

func allNodes(t *testing.T, fit *Fit) (nodes []Node) {
	for _, id := range collect(t, fit.Graph().IDs("")) {
		nodes = append(nodes, Must(fit.Node(id)))
	}
	return nodes
}

// checkRankingsByShares checks the rankings that depend on the level.
func checkRankingsByShares(t *testing.T, fit *Fit, sample int) {
	nodes := allNodes(t, fit)
	checkRanking(t, "bridges", Must(fit.Bridges(10)), nodes, func(n Node) float64 {
		k := float64(fit.Info().K)
		return float64(n.Degree*min(1, len(n.Memberships)-1)) * (1 - math.Sqrt((k*dot(n, n)-1)/(k-1)))
	})
	for i := range sample {
		own := nodes[i*len(nodes)/sample]
		checkRanking(t, "similar to "+own.ID, Must(fit.Similar(ctx, own.ID, 10)), nodes, func(n Node) float64 {
			return map[bool]float64{true: dot(own, n) / math.Sqrt(dot(own, own)*dot(n, n))}[n.ID != own.ID]
		})
	}
}

func checkRankings(t *testing.T, fit *Fit, sample int) {
	checkRankingsByShares(t, fit, sample)
	nodes := allNodes(t, fit)
	for i := range sample {
		own := nodes[i*len(nodes)/sample]
		linked := map[string]bool{}
		for _, n := range collect(t, fit.Graph().Neighbors(own.ID, Out)) {
			linked[n.ID] = true
		}
		var got []Scored
		for _, r := range Must(fit.Recommend(ctx, own.ID, 10)) {
			got = append(got, Scored{ID: r.ID, Score: r.Probability})
		}
		checkRanking(t, "recommended for "+own.ID, got, nodes, func(n Node) float64 {
			if n.ID == own.ID || linked[n.ID] {
				return 0
			}
			return Must(fit.Predict(own.ID, n.ID))
		})
	}
}

func TestRankingsEqualAScan(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, overlapping, IngestOptions{})
	directed, _ := planted(t, generate.Blocks{Nodes: 300, K: 3, Directed: true, Matrix: [][]float64{{0, .1, .02}, {.02, 0, .1}, {.1, .02, 0}}}, IngestOptions{Directed: true})
	for _, fit := range []*Fit{
		fitted(t, db, FitOptions{}), fitted(t, db, FitOptions{Model: "ammsb"}), fitted(t, db, FitOptions{Published: true, Passes: 2}),
		fitted(t, db, FitOptions{Model: "vem", K: 6}), fitted(t, directed, FitOptions{Model: "vem", K: 3}),
	} {
		checkRankings(t, fit, Depth(5, 15))
	}
	t.Run("lastfm", func(t *testing.T) {
		Deep(t)
		checkRankings(t, fitted(t, ingested(t, Shared(t, "suite/lastfm.tsv.gz"), IngestOptions{}), FitOptions{}), 10)
	})
}

func TestProbabilitiesAddUpToTheLinks(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Blocks{Nodes: 200, K: 4, Within: 0.15, Between: 0.01}, IngestOptions{})
	for _, o := range []FitOptions{{}, {Model: "ammsb"}, {Model: "vem"}, {Model: "cem", Link: "bernoulli"}, {Model: "mmsb"}, {Model: "vem", Published: true}} {
		o.K = 4
		fit := fitted(t, db, o)
		sum := 0.0
		ids := collect(t, fit.Graph().IDs(""))
		for i, a := range ids {
			for _, b := range ids[:i] {
				sum += Must(fit.Predict(a, b))
			}
		}
		if share := sum / float64(fit.Info().Edges); share < 0.85 || share > 1.15 {
			t.Errorf("%s expects %.2f of the links", o.name(), share)
		}
	}
}

func TestSharedMembersAreInBoth(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, overlapping, IngestOptions{})
	fit := fitted(t, db, FitOptions{})
	found := 0
	for other := 1; other < 10; other++ {
		second := collect(t, fit.Members(other))
		want := slices.DeleteFunc(collect(t, fit.Members(0)), func(a Member) bool {
			return !slices.ContainsFunc(second, func(b Member) bool { return a.ID == b.ID })
		})
		found += len(want)
		if !slices.EqualFunc(collect(t, fit.Members(0, other)), want, func(a, b Member) bool { return a.ID == b.ID }) {
			t.Errorf("communities 0 and %d share %v", other, want)
		}
	}
	if found == 0 {
		t.Error("no community overlaps")
	}
}

var awkwardIDs = []string{"a,b", `say "hi"`, "<b>&amp;</b>", "=1+1", "-7", "@home", " padded ", "007", "林", "tab\there", "two\nlines", "bell\a"}

func ringOf(t *testing.T, ids []string) *Fit {
	db := newDB(t)
	Must(db.IngestEdges(ctx, func(yield func(Edge, error) bool) {
		for i, id := range ids {
			yield(Edge{From: id, To: ids[(i+1)%len(ids)]}, nil)
		}
		yield(Edge{From: "alone"}, nil)
	}, IngestOptions{}))
	return fitted(t, db, FitOptions{K: 1})
}

func TestIDsSurviveAnExportOrAreRefused(t *testing.T) {
	t.Parallel()
	fit := ringOf(t, awkwardIDs)
	type row struct {
		ID        string `parquet:"id"`
		Community *int64 `parquet:"community"`
	}
	table := exported(t, fit, "parquet")
	records := Must(csv.NewReader(strings.NewReader(exported(t, fit, "csv"))).ReadAll())
	rows := Must(parquet.Read[row](strings.NewReader(table), int64(len(table))))
	for i, id := range collect(t, fit.Graph().IDs("")) {
		if guard := map[bool]string{true: "'"}[id == "=1+1" || id == "@home"]; rows[i].ID != id || records[i+1][0] != guard+id {
			t.Errorf("%q became %q in Parquet and %q in CSV", id, rows[i].ID, records[i+1][0])
		} else if (rows[i].Community == nil) != (id == "alone") || (records[i+1][1] == "") != (id == "alone") {
			t.Errorf("%q has the wrong community", id)
		}
	}
	for _, format := range []string{"cmty", "graphml"} {
		path := filepath.Join(t.TempDir(), "out."+format)
		if _, err := fit.ExportFile(ctx, path, ExportOptions{}); !errors.Is(err, ErrUnwritable) || len(Must(os.ReadDir(filepath.Dir(path)))) > 0 {
			t.Errorf("%s: got %v, or a file", format, err)
		}
	}
	fit = ringOf(t, awkwardIDs[:len(awkwardIDs)-1])
	again := ingested(t, writeFile(t, "out", []byte(exported(t, fit, "graphml"))), IngestOptions{})
	if Must(read(again, again.currentGraph)).Digest != fit.graph.Entry.Digest {
		t.Error("the GraphML export is another graph")
	}
	path := writeFile(t, "mine.csv", []byte("mine"))
	if _, err := fit.ExportFile(ctx, path, ExportOptions{}); !errors.Is(err, fs.ErrExist) || string(Must(os.ReadFile(path))) != "mine" {
		t.Errorf("got %v, or the file was replaced", err)
	}
}

func TestDuckDBJoinsTheParquetExportToTheEdges(t *testing.T) {
	t.Parallel()
	duckdb := Program(t, "duckdb")
	edges, _ := files(t, generate.Blocks{Nodes: 300, K: 3, Within: 0.2, Between: 0.01}, generate.InOrder)
	fit := fitted(t, ingested(t, edges, IngestOptions{}), FitOptions{Threshold: 1})
	path := filepath.Join(t.TempDir(), "fit.parquet")
	inside := int64(0)
	Must(fit.ExportFile(ctx, path, ExportOptions{Primary: true}))
	for _, c := range collect(t, fit.Communities()) {
		inside += c.Links
	}
	table := fmt.Sprintf("read_csv('%s', header=false, all_varchar=true, names=['source', 'target'])", edges)
	query := fmt.Sprintf(`copy (select source::uint64 as source, target::int32 as target from %s) to '%s.edges' (format parquet);
		select count(*) from %[1]s e join '%[2]s' a on a.id = e.source join '%[2]s' b on b.id = e.target where a.community = b.community`, table, path)
	if got := bytes.TrimSpace(Must(exec.Command(duckdb, "-csv", "-noheader", "-c", query).Output())); string(got) != fmt.Sprint(inside) {
		t.Errorf("DuckDB counts %s links inside communities, and kithdb %d", got, inside)
	}
	if again := ingested(t, path+".edges", IngestOptions{}); Must(read(again, again.currentGraph)).Digest != fit.graph.Entry.Digest {
		t.Error("DuckDB's Parquet of the edges is another graph")
	}
}
