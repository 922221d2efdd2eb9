package kithdb

// These tests are about what a fit finds: the verdict on noise, faint groups, weights, and the ceiling on K.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos/engine/enginetest"
	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// sparseBlocks stores lists in which node i is in group i mod k. Weight may be nil.
func sparseBlocks(t *testing.T, lists [][]uint32, k int, weight func(within bool) float64) (db *DB, truth string) {
	edges, labels := []byte("source,target\n"), []byte("node,label\n")
	if weight != nil {
		edges = []byte("source,target,weight\n")
	}
	for a, list := range lists {
		if len(list) > 0 {
			labels = fmt.Appendf(labels, "%d,g%d\n", a, a%k)
		}
		for _, b := range list {
			switch {
			case int(b) < a:
			case weight == nil:
				edges = fmt.Appendf(edges, "%d,%d\n", a, b)
			default:
				edges = fmt.Appendf(edges, "%d,%d,%v\n", a, b, weight(a%k == int(b)%k))
			}
		}
	}
	return ingested(t, writeFile(t, "edges.csv", edges), IngestOptions{}), writeFile(t, "labels.csv", labels)
}

func ari(fit *Fit, truth string) float64 { return *Must(fit.Score(ctx, truth, ScoreOptions{})).ARI }

func hasNote(fit *Fit, words string) bool {
	return slices.ContainsFunc(fit.Info().Notes, func(note string) bool { return strings.Contains(note, words) })
}

func TestRandomGraphsAreCalledWeak(t *testing.T) {
	t.Parallel()
	for _, degree := range Depth([]float64{3, 10}, []float64{2, 3, 5, 10, 30, 50}) {
		for _, hubs := range []bool{false, true} {
			db, _ := sparseBlocks(t, enginetest.SparseBlocks(1, 3000, 1, degree, 0, hubs), 1, nil)
			if fit := fitted(t, db, FitOptions{}); !fit.Info().Weak || !hasNote(fit, "weak") {
				t.Errorf("degree %v, hubs %v: %d communities and no warning", degree, hubs, fit.Info().K)
			}
		}
	}
	dense, _ := planted(t, generate.Blocks{Nodes: 760, K: 1, Within: 0.5}, IngestOptions{}) // large, and full of triangles
	if info := fitted(t, dense, FitOptions{}).Info(); !info.Weak {
		t.Errorf("a dense graph has %d communities and no warning", info.K)
	}
	db, _ := planted(t, generate.Blocks{Nodes: 500, K: 1, Within: 0.03}, IngestOptions{})
	if fit := fitted(t, db, FitOptions{Model: "vem"}); fit.Info().K != 1 || !hasNote(fit, "`K`") {
		t.Errorf("vem finds %d blocks, and says %v", fit.Info().K, fit.Info().Notes)
	}
}

func TestPlainCutsAreReportedWhateverChanceGives(t *testing.T) {
	t.Parallel()
	var stars []Edge
	for leaf := range 500 {
		hub := leaf / 50
		stars = append(stars, Edge{From: fmt.Sprint("hub", hub), To: fmt.Sprint(leaf)}, Edge{From: fmt.Sprint("hub", hub), To: fmt.Sprint("hub", (hub+1)%10)})
	}
	if k := fitted(t, storeOfEdges(t, stars, IngestOptions{}), FitOptions{}).Info().K; k != 10 {
		t.Errorf("ten stars in a ring give %d communities", k)
	}
	toy := slices.Concat(cliqueEdges("a", 4), cliqueEdges("b", 4), []Edge{{From: "a0", To: "b0"}})
	if info := fitted(t, storeOfEdges(t, toy, IngestOptions{}), FitOptions{}).Info(); info.K != 2 || info.Weak {
		t.Errorf("two small cliques give %d communities, and weak is %v", info.K, info.Weak)
	}
}

func TestAGridHasStructure(t *testing.T) {
	t.Parallel()
	const side = 60
	var edges []byte
	for row := range side {
		for column := range side - 1 {
			edges = fmt.Appendf(edges, "%d %d\n%d %d\n", row*side+column, row*side+column+1, column*side+row, (column+1)*side+row)
		}
	}
	info := fitted(t, ingested(t, writeFile(t, "grid", edges), IngestOptions{}), FitOptions{Holdout: 0.1}).Info()
	if info.Weak || info.Heldout.AUC < 0.8 {
		t.Errorf("weak is %v, and AUC %.3f", info.Weak, info.Heldout.AUC)
	}
}

// Modularity finds next to nothing in these.
func TestFaintGroupsAreCountedAndFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		k                     int
		degree, inside, floor float64
		hubs                  bool
	}{{2, 10, 0.5, 0.66, false}, {5, 8, 0.52, 0.67, false}, {3, 6, 0.58, 0.49, true}} {
		db, truth := sparseBlocks(t, enginetest.SparseBlocks(1, 6000, c.k, c.degree, c.inside, c.hubs), c.k, nil)
		fit := fitted(t, db, FitOptions{})
		large := slices.DeleteFunc(collect(t, fit.Communities()), func(c Community) bool { return c.Size < 10 })
		if got := ari(fit, truth); got < c.floor || len(large) != c.k {
			t.Errorf("%+v: %d groups with an ARI of %.3f", c, len(large), got)
		}
	}
}

func TestWeightsCountForWhatTheyTell(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	outliers := 0
	for name, c := range map[string]struct {
		inside float64
		weight func(within bool) float64
		note   string
	}{
		"noise": {0.7, func(bool) float64 { return math.Exp(2 * r.NormFloat64()) }, "ignores"},
		"Zipf":  {0.7, func(bool) float64 { return math.Floor(math.Pow(1-r.Float64(), -2)) }, "ignores"},
		"outlier": {0.7, func(within bool) float64 {
			if !within && outliers == 0 {
				outliers++
				return 1e6
			}
			return 1
		}, "weights"},
		"distances": {0, func(within bool) float64 {
			return r.Float64() + map[bool]float64{false: 0.9}[within]
		}, "tell about the groups"},
		"weights alone": {0, func(within bool) float64 {
			return 1e-9 * (r.Float64() + map[bool]float64{true: 0.9}[within])
		}, "tell about the groups"},
	} {
		db, truth := sparseBlocks(t, enginetest.SparseBlocks(1, 1000, 4, 40, c.inside, false), 4, c.weight)
		for _, model := range Cases(1, "amp", "vem") {
			if fit := fitted(t, db, FitOptions{Model: model}); ari(fit, truth) < 0.97 || !hasNote(fit, c.note) {
				t.Errorf("%s, %s: an ARI of %.3f, and the notes %q", name, model, ari(fit, truth), fit.Info().Notes)
			}
		}
	}
}

func TestACeilingJoinsNoComponents(t *testing.T) {
	t.Parallel()
	var edges []byte
	clique := func(name string, size int) {
		for a := range size {
			for b := range a {
				edges = fmt.Appendf(edges, "%s%d %s%d\n", name, a, name, b)
			}
		}
	}
	for _, name := range []string{"a", "b", "c"} {
		clique(name, 12)
	}
	edges = append(edges, "a0 b0\nb1 c1\n"...)
	clique("d", 20)
	for _, name := range []string{"w", "x", "y", "z"} {
		clique(name, 3)
	}
	db := ingested(t, writeFile(t, "edges", edges), IngestOptions{})
	for k, want := range map[int][]int{4: {20, 12, 12, 12, 12}, 3: {24, 20, 12, 12}, 2: {36, 20, 12}} {
		fit := fitted(t, db, FitOptions{K: k})
		checkAnswers(t, fit)
		var sizes []int
		for _, c := range collect(t, fit.Communities()) {
			sizes = append(sizes, c.Size)
		}
		if leftOver := Must(fit.Node("w0")).Memberships[0]; fit.Info().K != k || !slices.Equal(sizes, want) || !leftOver.Remainder {
			t.Errorf("a ceiling of %d gives K = %d and the sizes %v", k, fit.Info().K, sizes)
		}
	}
}

func TestCommunitiesHoldTogether(t *testing.T) {
	t.Parallel()
	for _, file := range Depth([]string{"faults/fit-stray-member.txt"}, []string{"faults/fit-stray-member.txt", "data/citeseer.cites"}) {
		db := ingested(t, Shared(t, file), IngestOptions{})
		for _, model := range []string{"amp", "ammsb", "ptm"} {
			checkAnswers(t, fitted(t, db, FitOptions{Model: model}))
		}
	}
}
