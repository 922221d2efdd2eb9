package kithdb

// These tests hold the paths, the blend and the recommendations to brute force and to links that were left out.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/index/paths"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// A pair is two whole ids.
type pair [2]int

func storeOf(t *testing.T, links []pair, o IngestOptions) *DB {
	var edges []Edge
	for _, l := range links {
		edges = append(edges, Edge{From: strconv.Itoa(l[0]), To: strconv.Itoa(l[1])})
	}
	return storeOfEdges(t, edges, o)
}

// teams returns the links of cliques of five, each drawn from a stretch of a ring, with a hub in one of twenty.
// Common neighbours say much more about such a graph than communities do.
func teams(nodes int) (links []pair) {
	random := rand.New(rand.NewPCG(1, 2))
	seen := map[pair]bool{}
	for team := range nodes / 2 {
		members := []int{0}[:map[bool]int{true: 1}[team%20 == 0]]
		for first := random.IntN(nodes); len(members) < 5; {
			members = append(members, (first+random.IntN(80))%nodes)
		}
		for _, a := range members {
			for _, b := range members {
				if a < b && !seen[pair{a, b}] {
					seen[pair{a, b}] = true
					links = append(links, pair{a, b})
				}
			}
		}
	}
	return links
}

// neighbours returns the graph of a fit by position.
func neighbours(t *testing.T, fit *Fit, d Direction) [][]uint32 {
	lists := make([][]uint32, fit.Info().Nodes)
	for a := range lists {
		Check(t, fit.Graph().Links(int64(a), d, func(b int64, _ float64) bool {
			lists[a] = append(lists[a], uint32(b))
			return true
		}))
	}
	return lists
}

// listPaths goes along every path of two and of three steps from a to b.
func listPaths(both, out [][]uint32, a, b uint32) paths.Counts {
	c := paths.Counts{Forward: slices.Contains(out[a], b), Back: slices.Contains(out[b], a)}
	through := func(x uint32) float64 {
		if x == a || x == b || len(both[x]) > paths.HubDegree {
			return 0
		}
		return 1 / float64(len(both[x]))
	}
	for _, x := range both[a] {
		for _, y := range both[x] {
			if y == b {
				c.Two += through(x)
			}
			if _, onward := slices.BinarySearch(both[b], y); onward {
				c.Three += through(x) * through(y)
			}
		}
	}
	return c
}

func near(a, b, tolerance float64) bool {
	return math.Abs(a-b) <= tolerance*max(math.Abs(a), math.Abs(b))
}

func TestPathsEqualTheirListing(t *testing.T) {
	t.Parallel()
	links := teams(300)
	for i, l := range links[:200] { // some both ways
		links = append(links, pair{l[1], l[0] + i%2})
	}
	for leaf := range paths.HubDegree + 1 {
		links = append(links, pair{1, 200 + leaf})
	}
	for _, directed := range []bool{false, true} {
		fit := fitted(t, storeOf(t, links, IngestOptions{Directed: directed}), FitOptions{})
		both, out := neighbours(t, fit, Both), neighbours(t, fit, Out)
		counter := paths.NewCounter(fit.graph, fit.stored)
		for _, a := range []uint32{0, 1, 17, 150, 250, 400} {
			walk := Must(counter.From(ctx, a))
			Check(t, counter.Extend(ctx, walk))
			for b := range uint32(320) {
				if a == b {
					continue
				}
				got := Must(counter.Between(ctx, []paths.Pair{{A: a, B: b}, {A: b, B: a}}))
				got[1].Forward, got[1].Back = got[1].Back, got[1].Forward
				want := listPaths(both, out, a, b)
				if !near(got[0].Two, want.Two, 1e-4) || !near(got[0].Three, want.Three, 1e-4) || got[0].Forward != want.Forward || got[0].Back != want.Back {
					t.Fatalf("%d to %d: %+v, and a listing finds %+v", a, b, got[0], want)
				}
				if got[1] != got[0] || walk.To(b) != got[0] {
					t.Fatalf("%d to %d: %+v, but %+v from the other end and %+v on a walk", a, b, got[0], got[1], walk.To(b))
				}
			}
		}
	}
}

func TestSampledPathsAreUnbiasedAndEqualFromBothEnds(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Blocks{Nodes: 400, K: 2, Within: 0.5, Between: 0.05}, IngestOptions{})
	fit := fitted(t, db, FitOptions{})
	var pairs, reversed []paths.Pair
	for b := range uint32(399) {
		pairs = append(pairs, paths.Pair{A: b, B: b + 1})
		reversed = append(reversed, paths.Pair{A: b + 1, B: b})
	}
	counter := paths.NewCounter(fit.graph, fit.stored)
	exact := Must(counter.Between(ctx, pairs))
	counter.Exact = false
	sampled := Must(counter.Between(ctx, pairs))
	if slices.Equal(sampled, exact) || !slices.Equal(sampled, Must(counter.Between(ctx, reversed))) {
		t.Error("nothing was sampled, or the two ends differ")
	}
	counter.Source = func(nodes []uint32, take func(uint32, []uint32)) error {
		for _, node := range slices.Backward(nodes) {
			take(node, Must(paths.NewCounter(fit.graph, fit.stored).Neighbours(node)))
		}
		return nil
	}
	if !slices.Equal(sampled, Must(counter.Between(ctx, pairs))) {
		t.Error("lists from a source give other counts")
	}
	var two, three float64
	for i, c := range sampled {
		two += c.Two / exact[i].Two / float64(len(pairs))
		three += c.Three / exact[i].Three / float64(len(pairs))
	}
	if !near(two, 1, 0.01) || !near(three, 1, 0.02) {
		t.Errorf("the estimates are %.3f and %.3f of the counts", two, three)
	}
}

// leaveOut returns nine tenths of some links, and the neighbours that each node has lost.
func leaveOut(links []pair) (kept []pair, lost map[int][]int) {
	lost = map[int][]int{}
	random := rand.New(rand.NewPCG(3, 4))
	for _, l := range links {
		if random.IntN(10) > 0 {
			kept = append(kept, l)
			continue
		}
		lost[l[0]] = append(lost[l[0]], l[1])
		lost[l[1]] = append(lost[l[1]], l[0])
	}
	return kept, lost
}

// recall returns the mean share of the lost links that come back among ten, for the first ids that lost any.
func recall(fit *Fit, lost map[int][]int) float64 {
	var sum, count float64
	for id := range 400 {
		if _, err := fit.Node(strconv.Itoa(id)); err != nil || len(lost[id]) == 0 {
			continue
		}
		count++
		for _, r := range Must(fit.Recommend(ctx, strconv.Itoa(id), 10)) {
			if slices.Contains(lost[id], Must(strconv.Atoi(r.ID))) {
				sum += 1 / float64(len(lost[id]))
			}
		}
	}
	return sum / count
}

func TestTheBlendFollowsWhatExplainsTheGraph(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	var blocks []pair // in which paths add nothing to the communities
	for a := range 1500 {
		for b := range a {
			if random.Float64() < map[bool]float64{true: 0.3, false: 0.004}[a/30 == b/30] {
				blocks = append(blocks, pair{a, b})
			}
		}
	}
	for _, c := range []struct {
		name, model string
		links       []pair
		gain        float64
	}{{"teams", "amp", teams(1500), 1.3}, {"teams", "vem", teams(1500), 1.3}, {"blocks", "amp", blocks, 0.93}} {
		kept, lost := leaveOut(c.links)
		fit := fitted(t, storeOf(t, kept, IngestOptions{}), FitOptions{Model: c.model})
		blended := recall(fit, lost)
		fit.stored.Blend = nil
		if alone := recall(fit, lost); blended < c.gain*alone {
			t.Errorf("%s, %s: recall is %.3f, and %.3f from the model alone", c.name, c.model, blended, alone)
		}
	}
}

func TestLikelyPairsAreLinkedAsOftenAsPredicted(t *testing.T) {
	t.Parallel()
	fit := fitted(t, storeOf(t, teams(1500), IngestOptions{}), FitOptions{})
	lists := neighbours(t, fit, Both)
	var expected, linked [3]float64 // by thirds of the probability
	for a := range int64(600) {
		for b := a + 1; b < a+60; b++ {
			ids := [2]string{Must(fit.Graph().IDAt(a)), Must(fit.Graph().IDAt(b))}
			p := Must(fit.Predict(ids[0], ids[1]))
			if back := Must(fit.Predict(ids[1], ids[0])); !near(p, back, 1e-9) {
				t.Fatalf("%v: %v, and %v the other way", ids, p, back)
			}
			expected[int(3*p)] += p
			if slices.Contains(lists[a], uint32(b)) {
				linked[int(3*p)]++
			}
		}
	}
	for third := range expected {
		if math.Abs(expected[third]-linked[third]) > 0.1*(linked[0]+linked[1]+linked[2]) {
			t.Errorf("by thirds of the probability, %.0f links are expected and %.0f are there", expected, linked)
		}
	}
}

func TestALargeGraphsRecommendationsAreItsPredictions(t *testing.T) {
	Deep(t)
	t.Parallel()
	const nodes = 90_000
	links := teams(nodes)
	for node := 2; node < nodes; node++ {
		if node%10 > 0 {
			links = append(links, pair{1, node})
		}
	}
	kept, lost := leaveOut(links)
	fit := fitted(t, storeOf(t, kept, IngestOptions{}), FitOptions{})
	if paths.NewCounter(fit.graph, fit.stored).Exact {
		t.Fatal("the graph is small")
	}
	for _, id := range []string{"0", "1", "501"} {
		known := collect(t, fit.Graph().Neighbors(id, Both))
		got := Must(fit.Recommend(ctx, id, 20))
		for i, r := range got {
			if r.Probability != Must(fit.Predict(id, r.ID)) || !near(r.Probability, Must(fit.Predict(r.ID, id)), 1e-9) || i > 0 && r.Probability > got[i-1].Probability {
				t.Errorf("for %s, place %d is %+v, and Predict gives %v", id, i, r, Must(fit.Predict(id, r.ID)))
			}
			if r.ID == id || slices.ContainsFunc(known, func(n Neighbor) bool { return n.ID == r.ID }) {
				t.Errorf("%s has a link to %s already", id, r.ID)
			}
		}
		if len(got) != 20 {
			t.Errorf("%s has %d recommendations", id, len(got))
		}
	}
	if got := recall(fit, lost); got < 0.8 {
		t.Errorf("recall is %.3f", got)
	}
}

// tastes returns 600 users and 120 items in six groups, as the two columns of a bipartite graph.
func tastes() (links []pair) {
	random := rand.New(rand.NewPCG(7, 8))
	for user := range 600 {
		for item := range 120 {
			if random.Float64() < map[bool]float64{true: 0.3, false: 0.01}[user%6 == item%6] {
				links = append(links, pair{user, item})
			}
		}
	}
	return links
}

// expectedShare returns the sum of the model's probabilities over the pairs across, as a share of the links.
func expectedShare(t *testing.T, fit *Fit) (share float64) {
	fit.stored.Blend = nil
	for _, id := range collect(t, fit.Graph().IDs("right:")) {
		for _, user := range collect(t, fit.Graph().IDs(""))[:fit.Info().FirstRight] {
			share += Must(fit.Predict(user, id)) / float64(fit.Info().Edges)
		}
	}
	return share
}

func TestOneKindIsNeverLinkedToItself(t *testing.T) {
	t.Parallel()
	db := storeOf(t, tastes(), IngestOptions{Bipartite: true})
	for _, o := range []FitOptions{{}, {Model: "ammsb"}, {Model: "vem"}, {Model: "vem", K: 6}, {Published: true, Passes: 2}} {
		o.Holdout = 0.1
		fit := fitted(t, db, o)
		for id, kind := range map[string]string{"left:3": "right:", "right:3": "left:"} {
			got := Must(fit.Recommend(ctx, id, 1000))
			all := map[string]int{"right:": 120, "left:": int(fit.Info().Nodes) - 120}[kind]
			if len(got) != all-Must(fit.Node(id)).Degree || slices.ContainsFunc(got, func(r Recommendation) bool { return !strings.HasPrefix(r.ID, kind) }) {
				t.Errorf("%s: %d recommendations for %s, or some of its own kind", o.name(), len(got), id)
			}
		}
		if p := Must(fit.Predict("left:0", "left:6")) + Must(fit.Predict("right:0", "right:6")); p != 0 {
			t.Errorf("%s gives %v to a link that cannot exist", o.name(), p)
		}
		if share := expectedShare(t, fit); !o.Published && !near(share, 0.9, 0.2) { // a tenth was held out
			t.Errorf("%s expects %.2f of the links", o.name(), share)
		}
		// The planted groups give an AUC of 0.86 on pairs across. Pairs of one kind would lift that of vem to 0.96.
		if auc := fit.Info().Heldout.AUC; !o.Published && !near(auc, 0.86, 0.04) {
			t.Errorf("%s: the held-out AUC is %.3f", o.name(), auc)
		}
	}
}

func TestALinkIsLikelierInReturn(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(9, 10))
	var links []pair
	for range 3000 {
		l := pair{random.IntN(500), random.IntN(500)}
		links = append(links, l)
		if random.IntN(4) > 0 {
			links = append(links, pair{l[1], l[0]})
		}
	}
	fit := fitted(t, storeOf(t, append(links, pair{500, 0}, pair{500, 1}), IngestOptions{Directed: true}), FitOptions{Model: "vem"})
	const returned = 6.0 / 7 // of the links
	if p := Must(fit.Predict("0", "500")); math.Abs(p-returned) > 0.15 {
		t.Errorf("a link in return has the probability %.3f", p)
	}
}

func TestSimilarBreaksTiesBySharedNeighbours(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Blocks{Nodes: 300, K: 3, Within: 0.2, Between: 0.01}, IngestOptions{})
	for _, model := range []string{"vem", "amp"} {
		fit := fitted(t, db, FitOptions{Model: model})
		lists := neighbours(t, fit, Both)
		ids := collect(t, fit.Graph().IDs(""))
		for a, id := range ids[:10] {
			own := Must(fit.Node(id))
			type entry struct {
				id   string
				keys []float64
			}
			var all []entry
			for b, other := range ids {
				n := Must(fit.Node(other))
				apart := slices.DeleteFunc(slices.Clone(lists[b]), func(x uint32) bool { return slices.Contains(lists[a], x) })
				if a != b {
					all = append(all, entry{other, []float64{-dot(own, n) / math.Sqrt(dot(own, own)*dot(n, n)), float64(len(apart) - len(lists[b]))}})
				}
			}
			slices.SortStableFunc(all, func(x, y entry) int { return slices.Compare(x.keys, y.keys) })
			got := Must(fit.Similar(ctx, id, 10))
			if !slices.EqualFunc(got, all[:10], func(s Scored, e entry) bool { return s.ID == e.id }) {
				t.Fatalf("%s: like %s are %v, and a scan finds %v", model, id, got, all[:10])
			}
		}
	}
}

func TestTheBlendIsTheSameOnAnyBudgetAndOutlastsASmallChange(t *testing.T) {
	t.Parallel()
	links := teams(1500)
	db := storeOf(t, links, IngestOptions{})
	first := fitted(t, db, FitOptions{}).Info()
	tight := fitted(t, openAt(t, copyStore(t, db.Dir()), 4<<20, 1), FitOptions{}).Info()
	if *tight.Blend != *first.Blend {
		t.Errorf("the blend is %+v, and %+v on a small budget", first.Blend, tight.Blend)
	}
	for _, added := range []int{10, len(links) / 2} {
		var text []byte
		for i := range added {
			text = fmt.Appendf(text, "%d %d\n", i%1500, 1500+i/3)
		}
		Must(db.IngestFile(ctx, writeFile(t, "more.txt", text), IngestOptions{Append: true}))
		if kept := *fitted(t, db, FitOptions{From: first.Name}).Info().Blend == *first.Blend; kept != (added == 10) {
			t.Errorf("after %d more links, the blend was kept: %v", added, kept)
		}
	}
}
