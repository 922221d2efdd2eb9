package kithdb

// These tests hold the default fit to the graphs with one label a node, which make bench-quality prints.

import (
	"encoding/csv"
	"os"
	"strconv"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// A suiteGraph is one row of the rivals' figures.
type suiteGraph struct {
	name               string
	groups             int
	leiden, modularity float64
}

func suite(t *testing.T, kind string) (graphs []suiteGraph) {
	file := Must(os.Open(Shared(t, "suite/rivals.tsv")))
	defer file.Close()
	rows := csv.NewReader(file)
	rows.Comma = '\t'
	for _, row := range Must(rows.ReadAll()) {
		if row[1] == kind {
			graphs = append(graphs, suiteGraph{row[0], Must(strconv.Atoi(row[4])), Must(strconv.ParseFloat(row[5], 64)), Must(strconv.ParseFloat(row[8], 64))})
		}
	}
	return graphs
}

// An outcome is the ARI of a fit's default level and of its best, and its highest modularity.
type outcome struct {
	FitInfo
	ari, bestARI, bestModularity float64
}

func (g suiteGraph) load(t *testing.T) (fit func(FitOptions) outcome) {
	db := ingested(t, Shared(t, "suite/"+g.name+".tsv.gz"), IngestOptions{})
	return func(o FitOptions) outcome {
		fit := fitted(t, db, o)
		out := outcome{FitInfo: fit.Info()}
		if out.Weak {
			t.Errorf("%s is called weak", g.name)
		}
		for level, s := range Must(fit.ScoreLevels(ctx, Shared(t, "suite/"+g.name+".labels.gz"), ScoreOptions{})) {
			out.bestARI = max(out.bestARI, *s.ARI)
			out.bestModularity = max(out.bestModularity, *s.Modularity)
			if level == out.Level {
				out.ari = *s.ARI
			}
		}
		return out
	}
}

func TestTheRealGraphsOfTheSuite(t *testing.T) {
	Deep(t)
	t.Parallel()
	graphs := suite(t, "real")
	var plain, best, told float64
	for _, g := range graphs {
		fit := g.load(t)
		out := fit(FitOptions{})
		if out.ari < g.leiden-0.05 || g.name == "primary-school" && out.ari < 0.93 {
			t.Errorf("%s: ARI is %.3f, and Leiden's %.3f", g.name, out.ari, g.leiden)
		}
		// Only clear groups leave a level of the highest modularity room beside those that the model finds.
		if g.modularity > 0.75 && out.bestModularity < 0.99*g.modularity {
			t.Errorf("%s: modularity reaches %.3f, and Leiden's %.3f", g.name, out.bestModularity, g.modularity)
		}
		plain += out.ari / float64(len(graphs))
		best += out.bestARI / float64(len(graphs))
		told += fit(FitOptions{K: g.groups}).ari / float64(len(graphs))
	}
	if plain < 0.56 || best < 0.59 || told < 0.58 {
		t.Errorf("the mean ARI is %.4f by default, %.4f on the best level and %.4f with K", plain, best, told)
	}
}

// reachable is the best ARI that any method is known to reach, from the suite's README.
var reachable = map[string]float64{
	"clouds-knn": 1, "lfr-small-0.6": 1, "lfr-small-0.75": 0.74, "lfr-large-0.5": 0.91,
	"blocks-two": 0.70, "blocks-degree-4": 0.91, "blocks-degree-10": 0.97, "blocks-power-law": 0.65,
	"weight-outlier": 1, "weight-noise": 1, "weight-only": 0.97, "weight-complete": 1,
}

func TestThePlantedGraphsOfTheSuite(t *testing.T) {
	Deep(t)
	t.Parallel()
	for _, g := range suite(t, "planted") {
		fit := g.load(t)
		for _, o := range []FitOptions{{Seed: 1}, {Seed: 2, K: g.groups}, {Seed: 3}} {
			out := fit(o)
			if out.ari < reachable[g.name]-0.03 || reachable[g.name] == 1 && out.K != g.groups {
				t.Errorf("%s, seed %d: %d groups with an ARI of %.3f", g.name, o.Seed, out.K, out.ari)
			}
		}
	}
}

func TestSomeLevelReachesLeidenOnTheLargeGraphs(t *testing.T) {
	Deep(t)
	t.Parallel()
	db, truth := graphNamed(t, "amazon-sub")
	onmi, modularity := 0.0, 0.0
	for _, s := range Must(fitted(t, db, FitOptions{}).ScoreLevels(ctx, truth, ScoreOptions{})) {
		onmi = max(onmi, s.ONMI)
	}
	db, _ = graphNamed(t, "com-dblp")
	fit := fitted(t, db, FitOptions{})
	for level := range fit.Info().Levels {
		modularity = max(modularity, *Must(fit.Level(level)).Info().Modularity)
	}
	if onmi < 0.76 || modularity < 0.99*0.83 {
		t.Errorf("amazon-sub reaches an overlapping NMI of %.4f, and com-dblp a modularity of %.4f", onmi, modularity)
	}
}

// Modularity would join unrelated ones among so many small groups. At the lower degrees no pair of small pieces shows
// that it belongs together, and yet the groups have enough triangles to pass for clustered.
func TestManySmallSparseGroupsAreTheDefaultLevel(t *testing.T) {
	t.Parallel()
	const nodes = 72_000
	for _, c := range []struct{ size, degree, across, least float64 }{{100, 4, 0.05, 0.9}, {30, 4, 0.2, 0.7}, {60, 6, 0.3, 0.7}, {30, 8, 0.5, 0.75}} {
		within, between := c.degree*(1-c.across)/c.size, c.degree*c.across/nodes
		db, truth := planted(t, generate.Blocks{Nodes: nodes, K: nodes / int(c.size), Within: within, Between: between}, IngestOptions{})
		fit := fitted(t, db, FitOptions{})
		if ari := *Must(fit.Score(ctx, truth, ScoreOptions{})).ARI; ari < c.least {
			t.Errorf("%+v: the default is level %d, with an ARI of %.3f", c, fit.Info().Level, ari)
		}
	}
}

// A node of these has far more links than label propagation looks at, and most of them leave its block.
func TestDenseBlocksAreAllFound(t *testing.T) {
	t.Parallel()
	for _, g := range []generate.Blocks{
		{Nodes: 1600, K: 10, Within: 0.75, Between: 0.25},
		{Nodes: 5000, K: 20, Within: 0.2, Between: 0.04},
		{Nodes: 6000, K: 60, Within: 0.25, Between: 0.03},
	} {
		db, truth := planted(t, g, IngestOptions{})
		for seed := range uint64(3) {
			fit := fitted(t, db, FitOptions{Seed: 1 + seed, K: g.K * int(seed%2)})
			if ari := *Must(fit.Score(ctx, truth, ScoreOptions{})).ARI; ari < 0.99 {
				t.Errorf("%+v, seed %d: %d communities, with an ARI of %.3f", g, 1+seed, fit.Info().K, ari)
			}
		}
	}
}

// Slashdot has a loose core, which the cost of naming would make one community of most nodes. Leiden reaches 0.36.
func TestALooseCoreIsNotOneCommunity(t *testing.T) {
	Deep(t)
	t.Parallel()
	db, _ := graphNamed(t, "slashdot")
	for seed := range uint64(3) {
		info := fitted(t, db, FitOptions{Seed: 1 + seed}).Info()
		if largest := info.Hierarchy[0].Largest; *info.Modularity < 0.27 || largest > 82168/3 || info.Weak {
			t.Errorf("seed %d: the modularity is %.3f, and the largest community has %d nodes", 1+seed, *info.Modularity, largest)
		}
	}
}
