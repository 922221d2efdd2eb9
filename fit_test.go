package kithdb

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/algos/model"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func nmi(fit *Fit, truth string) float64 {
	return *Must(fit.Score(ctx, truth, ScoreOptions{})).NMI
}

func TestHeldOutLinksCannotChangeTheFit(t *testing.T) {
	t.Parallel()
	edges, _ := files(t, generate.Blocks{Nodes: 300, K: 3, Within: 0.2, Between: 0.02}, generate.InOrder)
	db := ingested(t, edges, IngestOptions{})
	complete, _ := files(t, generate.Blocks{Nodes: 300, K: 1, Within: 1}, generate.InOrder)
	all := ingested(t, complete, IngestOptions{})
	hidden, _, err := model.NewLinks(engine.New(Space(t, 1<<30, 1), 1, nil), Must(read(all, all.openGraph)), 0.1, false).HeldOut()
	Check(t, err)
	text := Must(os.ReadFile(edges))
	for _, p := range hidden[:len(hidden)/2] { // half of the pairs that are hidden become links
		text = fmt.Appendf(text, "%d\t%d\n", p.A, p.B)
	}
	other := ingested(t, writeFile(t, "more", text), IngestOptions{})
	for _, o := range []FitOptions{{}, {Model: "ahdpr"}, {Model: "vem"}, {Model: "ammsb", Published: true, Passes: 5}, {Model: "cem", Published: true}} {
		o.Holdout = 0.1
		o.K = 3
		a, b := fitted(t, db, o), fitted(t, other, o)
		a.stored.Blend, b.stored.Blend = nil, nil // which reads the whole graph
		if exported(t, a, "csv") != exported(t, b, "csv") || Must(a.Predict("1", "2")) != Must(b.Predict("1", "2")) {
			t.Errorf("%s has seen the held-out links", o.name())
		}
		if a.Info().Heldout.AUC < 0.7 || b.Info().Heldout.AUC > 0.6 {
			t.Errorf("%s: AUC is %v on real links and %v on mostly random ones", o.name(), a.Info().Heldout.AUC, b.Info().Heldout.AUC)
		}
	}
	fitted(t, db, FitOptions{Holdout: 0.1, Seed: 2})
	fitted(t, db, FitOptions{})
	var groups, ranks []int
	for _, c := range Must(db.Compare()) {
		groups = append(groups, c.Group)
		ranks = append(ranks, c.Rank)
	}
	slices.Sort(ranks[:5])
	if !slices.Equal(groups, []int{1, 1, 1, 1, 1, 2, 0}) || !slices.Equal(ranks, []int{1, 2, 3, 4, 5, 0, 0}) {
		t.Errorf("compare gives groups %v and ranks %v", groups, ranks)
	}
}

func TestAWarmStartKeepsTheNumbers(t *testing.T) {
	t.Parallel()
	edges, truth := files(t, generate.Overlap{Nodes: 3300, K: 12, Degree: 20, Noise: 0.2}, generate.Scattered(1))
	var old, added bytes.Buffer
	for line := range strings.Lines(string(Must(os.ReadFile(edges)))) {
		isNew := strings.Contains(line, "7\t") || strings.HasSuffix(line, "7\n")
		map[bool]*bytes.Buffer{false: &old, true: &added}[isNew].WriteString(line)
	}
	for _, name := range Cases(1, "amp", "vem", "ptm") {
		db := ingested(t, writeFile(t, "old", old.Bytes()), IngestOptions{})
		before := fitted(t, db, FitOptions{Model: name, K: 12})
		answers := exported(t, before, "graphml")
		Must(db.IngestFile(ctx, writeFile(t, "added", added.Bytes()), IngestOptions{Append: true}))
		if again := Must(db.OpenFit("")); !again.Info().Older || exported(t, again, "graphml") != answers {
			t.Errorf("%s: the earlier fit has changed, or does not say that its graph is older", name)
		}
		warm := fitted(t, db, FitOptions{From: name + "-1"})
		cold := fitted(t, db, FitOptions{Model: name, K: 12})
		checkAnswers(t, warm)
		ids := collect(t, before.Graph().IDs(""))
		kept := 0
		for _, id := range ids {
			if Must(before.Node(id)).Memberships[0].Community == Must(warm.Node(id)).Memberships[0].Community {
				kept++
			}
		}
		if a, b := nmi(warm, truth), nmi(cold, truth); kept < len(ids)*98/100 || a < b-0.02 {
			t.Errorf("%s: %d of %d nodes keep their number, and NMI is %.3f against %.3f", name, kept, len(ids), a, b)
		}
		Check(t, db.Drop(name+"-1"))
		if len(Must(db.store.Manifest()).OfKind("graph")) != 1 {
			t.Errorf("%s: a graph that nothing uses is still there", name)
		}
	}
}

func TestAWarmStartFindsANewComponent(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Blocks{Nodes: 200, K: 2, Within: 0.2, Between: 0.01}, IngestOptions{})
	fitted(t, db, FitOptions{})
	Must(db.IngestReader(ctx, "new", strings.NewReader("a b\nb c\nc a\nc d\nd a\nd b"), IngestOptions{Append: true}))
	if got := collect(t, fitted(t, db, FitOptions{From: "amp-1"}).Members(2)); len(got) != 4 {
		t.Errorf("the third community is %v", got)
	}
}

// weighted writes a graph of four blocks of 50, in which weight gives each pair's weight, or 0.
func weighted(t *testing.T, weight func(r *rand.Rand, within bool) float64) (db *DB, truth string) {
	r := rand.New(rand.NewPCG(1, 1))
	text := []byte("source,target,weight\n")
	for a := range 200 {
		for b := range a {
			text = fmt.Appendf(text, "%d,%d,%v\n", a, b, weight(r, a/50 == b/50))
		}
	}
	_, truth = files(t, generate.Blocks{Nodes: 200, K: 4}, generate.InOrder)
	return ingested(t, writeFile(t, "edges", text), IngestOptions{}), truth
}

func poisson(r *rand.Rand, mean float64) (n float64) {
	for left := mean - r.ExpFloat64(); left > 0; left -= r.ExpFloat64() {
		n++
	}
	return n
}

func TestWeightsInAnyUnitGiveTheRightK(t *testing.T) {
	t.Parallel()
	sparse := func(size func(*rand.Rand) float64) func(*rand.Rand, bool) float64 {
		return func(r *rand.Rand, within bool) float64 {
			return size(r) * math.Floor(r.Float64()+map[bool]float64{true: 0.4, false: 0.02}[within])
		}
	}
	for name, weight := range map[string]func(*rand.Rand, bool) float64{
		"counts on every pair": func(r *rand.Rand, within bool) float64 {
			return poisson(r, map[bool]float64{true: 7, false: 5}[within])
		},
		"1 + Poisson": sparse(func(r *rand.Rand) float64 { return 1 + poisson(r, 5) }),
		"thousands":   sparse(func(r *rand.Rand) float64 { return math.Ceil(5000 * r.ExpFloat64()) }),
		"millionths":  sparse(func(r *rand.Rand) float64 { return 1e-6 * (1 + r.Float64()) }),
	} {
		db, truth := weighted(t, weight)
		for _, link := range []string{"poisson", "dc"} {
			if fit := fitted(t, db, FitOptions{Model: "vem", Link: link}); fit.Info().K != 4 || nmi(fit, truth) < 0.98 {
				t.Errorf("%s, %s: %d blocks, and NMI %.3f", name, link, fit.Info().K, nmi(fit, truth))
			}
		}
	}
}

func TestAttributesShapeTheBlocks(t *testing.T) {
	t.Parallel()
	edges, truth := files(t, generate.Blocks{Nodes: 300, K: 3, Within: 0.02, Between: 0.02}, generate.InOrder)
	r := rand.New(rand.NewPCG(1, 1))
	table := []byte("id;colour;size;shape\nnobody;red;;\n")
	pairs := []byte("node,attribute\nnobody,w1\n")
	for node := range 300 {
		table = fmt.Appendf(table, "%d;c%d;s%d;%s\n", node, node/100, node/100*2+r.IntN(2), []string{"", fmt.Sprint(node / 100)}[r.IntN(2)])
		for range 6 {
			pairs = fmt.Appendf(pairs, "%d.0,w%d\n", node, node/100*10+r.IntN(10))
		}
	}
	for _, text := range [][]byte{table, pairs} {
		db := ingested(t, edges, IngestOptions{})
		report := Must(db.IngestFiles(ctx, nil, IngestOptions{Append: true, Attributes: writeFile(t, "attributes", text)}))
		if fit := fitted(t, db, FitOptions{Model: "vem"}); report.UnknownAttributed != 1 || fit.Info().K != 3 || nmi(fit, truth) < 0.99 {
			t.Errorf("%d unknown ids, %d blocks, and NMI %.3f", report.UnknownAttributed, fit.Info().K, nmi(fit, truth))
		}
		if notes := fitted(t, db, FitOptions{}).Info().Notes; !strings.Contains(notes[0], "ignores the attributes") {
			t.Errorf("amp says %v", notes)
		}
	}
}

func TestARefusedBudgetNamesOneThatWouldDo(t *testing.T) {
	t.Parallel()
	var pairs []byte
	for i := range 400_000 {
		pairs = fmt.Appendf(pairs, "%d %d\n", 2*i, 2*i+1)
	}
	dense, _ := files(t, generate.Overlap{Nodes: 30_000, K: 100, Degree: 6}, generate.InOrder)
	for _, edges := range Cases(1, dense, writeFile(t, "pairs", pairs)) {
		var o FitOptions
		if edges == dense {
			o = FitOptions{Model: "ammsb", Published: true, K: 100, Passes: 1}
		}
		db := openAt(t, t.TempDir(), MinMemory-44<<20, 2)
		Must(db.IngestFile(ctx, edges, IngestOptions{}))
		_, err := db.Fit(ctx, o)
		refusal, ok := errors.AsType[*BudgetError](err)
		if !ok || refusal.Need > Must(db.Estimate(o)).Memory || o.Published != strings.Contains(err.Error(), "sparse form") {
			t.Fatalf("got %v", err)
		}
		enough := Must(Open(db.Dir(), Options{Memory: refusal.Need}))
		fitted(t, enough, o)
		Check(t, enough.Close())
	}
}

func TestNodesWithoutLinksDoNotEndAFitEarly(t *testing.T) {
	t.Parallel()
	edges, truth := files(t, generate.Overlap{Nodes: 2000, K: 40, Degree: 20, Noise: 0.2, Shared: 0.3, Memberships: 2}, generate.InOrder)
	text := Must(os.ReadFile(edges))
	for id := 2000; id < 100_000; id++ {
		text = fmt.Appendf(text, "%d\t%d\n", id, id)
	}
	plain := ingested(t, edges, IngestOptions{})
	padded := ingested(t, writeFile(t, "padded", text), IngestOptions{})
	for _, model := range []string{"amp", "ptm"} {
		a := fitted(t, plain, FitOptions{Model: model})
		b := fitted(t, padded, FitOptions{Model: model})
		want := Must(a.Score(ctx, truth, ScoreOptions{})).F1
		got := Must(b.Score(ctx, truth, ScoreOptions{})).F1
		if b.Info().Passes < a.Info().Passes-2 || got < want-0.02 {
			t.Errorf("%s: F1 %.3f after %d passes, and %.3f after %d without them", model, got, b.Info().Passes, want, a.Info().Passes)
		}
	}
}
