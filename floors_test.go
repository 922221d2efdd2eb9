package kithdb

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos/fitting"
	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/storage"
)

// The counts are igraph's.
var realGraphs = map[string]struct {
	file                    string
	nodes, edges, triangles int64
}{
	"karate": {"karate.edges", 34, 78, 45}, "dolphins": {"dolphins.edges", 62, 159, 95}, "risk": {"risk.csv", 42, 83, 40},
	"lesmis": {"lesmis.gml", 77, 254, 467}, "polbooks": {"polbooks.gml", 105, 441, 560}, "adjnoun": {"adjnoun.gml", 112, 425, 284},
	"football": {"football.gml", 115, 613, 810}, "polblogs": {"polblogs.gml", 1490, 16715, 101043},
	"email-Eu-core": {"email-Eu-core.txt", 1005, 16064, 105461}, "lfr-1000": {"lfr-1000.txt", 1000, 29871, 172598},
	"cora": {"cora.cites", 2708, 5278, 1630}, "citeseer": {"citeseer.cites", 3327, 4552, 1167},
	"facebook": {"facebook_combined.txt.gz", 4039, 88234, 1612010}, "amazon-sub": {"amazon-sub.txt", 16716, 48739, 54466},
	"youtube-sub": {"youtube-sub.txt", 39841, 224235, 475766}, "ca-AstroPh": {"ca-AstroPh.csv", 17903, 196972, 1350014},
	"brightkite": {"loc-brightkite_edges.txt.gz", 58228, 214078, 494728}, "slashdot": {"soc-Slashdot0902.txt.gz", 82168, 504230, 602592},
	"com-dblp": {"com-dblp.ungraph.txt.gz", 317080, 1049866, 2224385}, "cnr-2000": {"cnr-2000.txt.zst", 325557, 2738969, 20977629},
}

func tenBlocks(nodes int) generate.Blocks {
	return generate.Blocks{Nodes: nodes, K: 10, Within: 0.75, Between: 0.25}
}

func symmetric(k int, rate func(a, b int) float64) (m [][]float64) {
	for a := range k {
		m = append(m, make([]float64, k))
		for b := range k {
			m[a][b] = rate(min(a, b), max(a, b)) / 1000
		}
	}
	return m
}

var plantedGraphs = map[string]generate.Graph{
	"A": generate.Overlap{Nodes: 5000, K: 50, Degree: 20, Noise: 0.3},
	"B": generate.Overlap{Nodes: 5000, K: 100, Degree: 20, Noise: 0.2, Shared: 0.3, Memberships: 2},
	"C": generate.Overlap{Nodes: 5000, K: 100, Degree: 40, Noise: 0.1, Shared: 0.5, Memberships: 3},
	"D": generate.Overlap{Nodes: 5000, K: 10, Degree: 12, Noise: 0.4},
	// Large enough for the short cuts of a large graph.
	"large B": generate.Overlap{Nodes: 20_000, K: 400, Degree: 20, Noise: 0.2, Shared: 0.3, Memberships: 2},
	"large A": generate.Overlap{Nodes: 20_000, K: 10, Degree: 20, Noise: 0.3},

	"200": tenBlocks(200), "400": tenBlocks(400), "800": tenBlocks(800), "1600": tenBlocks(1600), "3200": tenBlocks(3200),

	"assortative": generate.Blocks{Nodes: 5000, K: 50, Within: 0.12, Between: 0.001},
	"tripartite":  generate.Blocks{Nodes: 3000, K: 3, Within: 0.0005, Between: 0.008},
	"bipartite pairs": generate.Blocks{Nodes: 4000, K: 8, Matrix: symmetric(8, func(a, b int) float64 {
		return map[bool]float64{true: 20, false: 0.5}[a%2 == 0 && b == a+1]
	})},
	"core": generate.Blocks{Nodes: 2000, K: 2, Matrix: [][]float64{{0.016, 0.006}, {0.006, 0.001}}},
	"mixed": generate.Blocks{Nodes: 3000, K: 6, Matrix: symmetric(6, func(a, b int) float64 {
		if rate, ok := map[int]float64{0: 32, 11: 32, 22: 0, 23: 32, 33: 0, 44: 48, 45: 20, 55: 0}[10*a+b]; ok {
			return rate
		}
		return 4
	})},
	"cycle": generate.Blocks{Nodes: 2000, K: 4, Directed: true, Matrix: [][]float64{
		{.002, .012, .002, .002}, {.002, .002, .012, .002}, {.002, .002, .002, .012}, {.012, .002, .002, .002},
	}},
	"direction": generate.Blocks{Nodes: 2000, K: 2, Directed: true, Matrix: [][]float64{{0.006, 0.010}, {0.002, 0.006}}},
	// Mean degree 8, at twice the threshold of detection.
	"faint":        generate.Blocks{Nodes: 10_000, K: 2, Within: 12e-4, Between: 4e-4},
	"faint across": generate.Blocks{Nodes: 10_000, K: 2, Within: 4e-4, Between: 12e-4},
}

func graphNamed(t *testing.T, name string) (db *DB, truth string) {
	if g, ok := plantedGraphs[name]; ok {
		blocks, _ := g.(generate.Blocks)
		return planted(t, g, IngestOptions{Directed: blocks.Directed})
	}
	var o IngestOptions
	name, words := strings.CutSuffix(name, " with words")
	if words {
		o.Attributes = Shared(t, "data/"+name+".words.tsv")
	}
	return ingested(t, Shared(t, "data/"+realGraphs[name].file), o), Shared(t, "data") + "/" + name + ".truth"
}

func TestCountsOfTheRealGraphs(t *testing.T) {
	t.Parallel()
	Shared(t, "data")
	for name, want := range realGraphs {
		if testing.Short() && want.edges > 100_000 {
			continue
		}
		db, _ := graphNamed(t, name)
		if info, count := Must(db.Info()), Must(db.CountMotifs(ctx, nil)); info.Nodes != want.nodes || info.Edges != want.edges || count.Closed != want.triangles {
			t.Errorf("%s has %d nodes, %d edges and %d triangles", name, info.Nodes, info.Edges, count.Closed)
		}
	}
}

// repair fits from the truth with 30% of the nodes moved at random, which shows that a model works where a good
// start would hide it.
func repair(t *testing.T, db *DB, truth string, o FitOptions) *Fit {
	g, r := Must(read(db, db.openGraph)), rand.New(rand.NewPCG(o.Seed, 1))
	job := &fitting.Job{Options: *o.options(), Name: fmt.Sprint("repaired", o.Seed), Store: db.store, Graph: g, Labels: make([]uint32, g.Nodes), CheckpointEvery: 1 << 60}
	for k, line := range strings.Split(strings.TrimSpace(string(Must(os.ReadFile(truth)))), "\n") {
		for id := range strings.FieldsSeq(line) {
			job.Labels[Must(g.Number(id))] = uint32(k+(1+r.IntN(o.K-1))*int(r.Float64()+0.3)) % uint32(o.K)
		}
	}
	job.Writer = Must(db.store.Write(t.Context(), "test", false))
	defer job.Writer.Close()
	job.Space = db.space(ctx, job.Writer.ScratchDir(), nil)
	defer job.Space.Close()
	entry := Must(job.Run(Must(job.Resolve(false))))
	Check(t, job.Writer.Publish(func(m *storage.Manifest) { m.Artefacts = append(m.Artefacts, entry) }))
	return Must(db.OpenFit(job.Name))
}

// isQuick picks the floors that make test holds: those of the sparse forms on the smallest graphs.
func isQuick(graph, options string) bool {
	g, isReal := realGraphs[graph]
	return (isReal && g.edges < 200 || graph == "A" || graph == "200") && !strings.Contains(options, "published") && !strings.Contains(options, "seeds=8")
}

// The file has a line for each graph and set of models: the least mean scores over some seeds.
// They are those of level 0, or with k of the level that was asked for.
func TestQualityFloors(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(string(Must(os.ReadFile("testdata/floors.txt")))) {
		if line[0] == '#' || line[0] == '\n' {
			continue
		}
		f := strings.Split(line, "|")
		name, floors := strings.TrimSpace(f[0]), strings.Fields(f[3])
		for _, model := range strings.Fields(f[1]) {
			t.Run(strings.Join(strings.Fields(name+" "+model+f[2]), " "), func(t *testing.T) {
				if !isQuick(name, f[2]) {
					Deep(t)
				}
				t.Parallel()
				means := meanScores(t, name, model, strings.Fields(f[2]))
				for _, floor := range floors {
					measure, bound, _ := strings.Cut(floor, "=")
					var least, most float64
					if n, _ := fmt.Sscanf(bound, "%f:%f", &least, &most); means[measure] < least-1e-9 || n == 2 && means[measure] > most+1e-9 {
						t.Errorf("%s is %.4f, want %s", measure, means[measure], bound)
					}
					t.Logf("%s %.4f", measure, means[measure])
				}
			})
		}
	}
}

func meanScores(t *testing.T, name, model string, words []string) map[string]float64 {
	db, truth := graphNamed(t, name)
	o, scoring := FitOptions{Model: model}, ScoreOptions{Restrict: name == "com-dblp" || name == "facebook"}
	seeds, repairing := 1, false
	for _, word := range words {
		key, value, _ := strings.Cut(word+"=true", "=")
		Must(fmt.Sscan(strings.TrimSuffix(value, "=true"), map[string]any{
			"k": &o.K, "link": &o.Link, "sampler": &o.Sampler, "holdout": &o.Holdout, "published": &o.Published,
			"random": &o.RandomStart, "primary": &scoring.Primary, "seeds": &seeds, "repair": &repairing,
		}[key]))
	}
	means := map[string]float64{}
	add := func(measure string, v float64) { means[measure] += v / float64(seeds) }
	for o.Seed = 1; o.Seed <= uint64(seeds); o.Seed++ {
		var fit *Fit
		if repairing {
			fit = repair(t, db, truth, o)
		} else {
			fit = fitted(t, db, o)
		}
		if o.K == 0 {
			fit = Must(fit.Level(0))
		}
		add("k", float64(fit.Info().K))
		if o.Holdout > 0 {
			add("auc", fit.Info().Heldout.AUC)
			continue
		}
		s := Must(fit.Score(ctx, truth, scoring))
		add("f1", s.F1)
		add("onmi", s.ONMI)
		if s.NMI != nil {
			add("nmi", *s.NMI)
			add("rand", *s.Rand)
		}
	}
	return means
}
