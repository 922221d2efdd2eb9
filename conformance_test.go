package kithdb

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/algos/model"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// forms lists every model in every form, so a new model joins the suite by being in the list of models.
func forms() []FitOptions {
	all := []FitOptions{
		{Model: "vem", Link: "bernoulli"},
		{Model: "vem", Link: "poisson"},
		{Model: "ammsb", Published: true, Sampler: "node", Passes: 8},
		{Model: "ammsb", Published: true, Sampler: "pair", Passes: 5},
	}
	for _, m := range Models() {
		all = append(all, FitOptions{Model: m.Name, Published: true, Passes: 6})
		if m.HasSparse() {
			all = append(all, FitOptions{Model: m.Name})
		}
	}
	return all
}

// leadsFamily picks one sparse form of each family of models.
func leadsFamily(o FitOptions) bool { return slices.Contains([]string{"amp", "ptm", "vem"}, o.name()) }

// checkAnswers requires that all the ways of asking agree with each other and with the graph, on every level.
func checkAnswers(t *testing.T, fit *Fit) {
	t.Helper()
	for level := range fit.Info().Levels {
		checkLevel(t, Must(fit.Level(level)), collect(t, fit.Graph().IDs("")))
	}
	if trace := Must(fit.Trace()); len(trace) != fit.Info().Passes || len(trace) == 0 {
		t.Errorf("%d passes, and a trace of %d", fit.Info().Passes, len(trace))
	}
}

// isConnected reports whether some nodes are connected through the links among them.
func isConnected(ids []string, neighbours map[string][]Neighbor) bool {
	unreached := map[string]bool{}
	for _, id := range ids[1:] {
		unreached[id] = true
	}
	for queue := []string{ids[0]}; len(queue) > 0; queue = queue[1:] {
		for _, n := range neighbours[queue[0]] {
			if unreached[n.ID] {
				delete(unreached, n.ID)
				queue = append(queue, n.ID)
			}
		}
	}
	return len(unreached) == 0
}

// checkLevel is checkAnswers for one level. The ids must include all that have links.
func checkLevel(t *testing.T, fit *Fit, ids []string) {
	t.Helper()
	info := fit.Info()
	holdsTogether := !info.Published && slices.Contains([]string{"amp", "ammsb", "ahdpr", "ptm", "mmtm"}, info.Model)
	members, neighbours := map[int][]string{}, map[string][]Neighbor{}
	for _, id := range ids {
		node := Must(fit.Node(id))
		sum := 0.0
		neighbours[id] = collect(t, fit.Graph().Neighbors(id, Both))
		for i, m := range node.Memberships {
			sum += m.Weight
			if !(m.Weight > 0) || i > 0 && m.Weight > node.Memberships[i-1].Weight || i == 0 && !m.Member {
				t.Fatalf("node %s has %+v", id, node.Memberships)
			}
			if m.Member {
				members[m.Community] = append(members[m.Community], id)
			}
		}
		if node.Degree != len(neighbours[id]) || math.Abs(sum-1) > 1e-6 && (node.Degree > 0 || sum != 0) {
			t.Fatalf("node %s has degree %d and weights that sum to %v", id, node.Degree, sum)
		}
	}
	communities := collect(t, fit.Communities())
	groups := slices.DeleteFunc(slices.Clone(communities), func(c Community) bool { return c.Remainder })
	if len(groups) != info.K || len(members) != len(communities) {
		t.Fatalf("K is %d, but %d are listed and %d have members", info.K, len(groups), len(members))
	}
	for i, c := range communities {
		var listed []string
		ends, isMember := int64(0), map[string]bool{}
		for _, id := range members[c.Community] {
			isMember[id] = true
		}
		for _, m := range collect(t, fit.Members(c.Community)) {
			listed = append(listed, m.ID)
			for _, n := range neighbours[m.ID] {
				if isMember[n.ID] {
					ends++
				}
			}
		}
		if !slices.Equal(listed, members[c.Community]) || c.Size != len(listed) || 2*c.Links != ends || !slices.Contains(listed, c.Leaders[0]) {
			t.Fatalf("community %+v lists %d members with %d link ends", c, len(listed), ends)
		}
		if c.Remainder {
			continue
		}
		if i > 0 && c.Size > communities[i-1].Size && info.From == "" {
			t.Fatalf("community %d is larger than the one before", i)
		}
		if holdsTogether && (c.Size < 2 || !isConnected(listed, neighbours)) {
			t.Fatalf("%s: community %d of level %d is in pieces, or alone", info.Model, c.Community, info.Level)
		}
	}
}

// cancelledAt returns a context that is cancelled at its nth check after the store has a checkpoint.
func cancelledAt(db *DB, n int) context.Context { return &countdown{Context: ctx, db: db, left: n} }

type countdown struct {
	context.Context
	sync.Mutex
	db   *DB
	left int
}

func (c *countdown) Err() error {
	c.Lock()
	defer c.Unlock()
	if c.db != nil && c.db.store.Checkpoints() == 0 {
		return nil
	}
	c.db = nil
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

// resumed makes a fit that is cancelled again and again, a little later each time.
func resumed(t *testing.T, db *DB, o FitOptions) *Fit {
	o.CheckpointEvery = 1
	for patience := 0; ; patience += 1 + patience/2 {
		fit, err := db.Fit(cancelledAt(db, patience), o)
		if !errors.Is(err, context.Canceled) {
			Check(t, err)
			return fit
		}
	}
}

func TestEveryModelConforms(t *testing.T) {
	t.Parallel()
	edges, truth := files(t, generate.Blocks{Nodes: 240, K: 4, Within: 0.3, Between: 0.01}, generate.Scattered(1))
	lines := bytes.SplitAfter(append(Must(os.ReadFile(edges)), "alone\talone\n"...), []byte("\n"))
	db := ingested(t, writeFile(t, "edges", bytes.Join(lines, nil)), IngestOptions{})
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	var reversed bytes.Buffer
	for _, line := range lines {
		if ends := strings.Fields(string(line)); len(ends) == 2 {
			reversed.WriteString(ends[1] + " " + ends[0] + "\n")
		}
	}
	other := openAt(t, t.TempDir(), 6<<20, 5)
	Must(other.IngestReader(ctx, "shuffled", &reversed, IngestOptions{}))
	for _, o := range forms() {
		t.Run(o.name(), func(t *testing.T) {
			o.K = 4
			fit := fitted(t, db, o)
			checkAnswers(t, fit)
			if nmi := *Must(fit.Score(ctx, truth, ScoreOptions{})).NMI; nmi < 0.95 {
				t.Errorf("NMI is %.3f", nmi)
			}
			if again := resumed(t, other, o); digest(again) != digest(fit) || !again.Info().Resumed {
				t.Errorf("with other rows and budget, and resumed (%v), the bytes differ", again.Info().Resumed)
			}
			o.Seed = 2
			o.RandomStart = true
			o.Passes = 2
			checkAnswers(t, fitted(t, db, o))
		})
	}
}

func TestEveryModelCopesWithOddGraphs(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"one link": "a b", "pairs": "1 2\n3 4\n5 6\n7 7", "path": "a b\nb c", "star": "0 1\n0 2\n0 3\n0 4\n0 5",
		"clique": "1 2\n1 3\n1 4\n2 3\n2 4\n3 4", "wild weights": "from,to,weight\n1,2,1e-30\n2,3,1e29\n3,1,1\n3,4,7",
	} {
		for _, directed := range Depth([]bool{name == "star"}, []bool{false, true}) {
			db := ingested(t, writeFile(t, "edges", []byte(text)), IngestOptions{Directed: directed})
			for i, o := range forms() {
				counts := []int{0, 1, int(Must(db.Info()).Nodes)}
				turn := (i + len(name)) % len(counts) // the quick depth gives each model each count on some graphs
				for _, o.K = range Depth(counts[turn:turn+1], counts) {
					fit, err := db.Fit(ctx, o)
					if errors.Is(err, ErrUnsuitable) && (name == "one link" || name == "pairs") && strings.Contains(err.Error(), `Model: "amp"`) {
						continue
					}
					if err != nil {
						t.Fatalf("%s, %s, K = %d: %v", name, o.name(), o.K, err)
					}
					checkAnswers(t, fit)
					Check(t, errors.Join(fit.Close(), db.Drop(fit.Info().Name)))
				}
			}
		}
	}
}

// tightBudget sends the ids, the sorts, the lists, the coarse graphs, the motifs and the rows of 72,000 nodes to disk.
const tightBudget = 4 << 20

var tooLarge = generate.Overlap{Nodes: 72_000, K: 12, Degree: 8, Noise: 0.05, Shared: 0.1, Memberships: 2}

func requireSpilledRows(t *testing.T, o FitOptions) {
	rowBytes := Must(o.options().Resolve(false)).Footprint(model.Size{K: 2}, false).RowBytes
	if int64(rowBytes*tooLarge.Nodes) <= engine.RoomForRows(tightBudget) {
		t.Fatalf("the rows of %s would fit", o.name())
	}
}

func TestASmallBudgetChangesNoByte(t *testing.T) {
	t.Parallel()
	edges, truth := files(t, tooLarge, generate.Scattered(2))
	roomy, tight := ingested(t, edges, IngestOptions{}), openAt(t, t.TempDir(), tightBudget, 3)
	Must(tight.IngestFile(ctx, edges, IngestOptions{}))
	for _, o := range Cases(1, []FitOptions{
		{Holdout: 0.05, Passes: Depth(3, 0)}, {Model: "ptm", K: 12, Delta: 5, Passes: 2}, {Model: "saem", K: 2, RandomStart: true, Passes: 4},
	}...) {
		want := fitted(t, roomy, o)
		o.CheckpointEvery = 1
		got := fitted(t, tight, o)
		requireSpilledRows(t, o)
		if digest(got) != digest(want) || exported(t, got, "cmty") != exported(t, want, "cmty") {
			t.Errorf("%s: the bytes differ", o.name())
		}
		if a, b := Must(got.Score(ctx, truth, ScoreOptions{})), Must(want.Score(ctx, truth, ScoreOptions{})); !reflect.DeepEqual(a, b) {
			t.Errorf("%s: the scores are %+v and %+v", o.name(), a, b)
		}
	}
}
