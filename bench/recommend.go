package main

// This file measures recommendations on links that the store never had, beside the usual heuristics.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

const (
	askers  = 1000 // which puts the standard error of a recall near 0.01, and of a difference well under that
	answers = 10
)

// A split is a graph with a tenth of its links left out of the store.
type split struct {
	store      string
	kept, lost map[string][]string // the neighbours of each id
	askers     []string            // random nodes that lost a link and kept one
}

func newSplit(file, flags string) *split {
	whole := fresh("whole")
	kith("ingest", whole, file, flags)
	db := must(kithdb.Open(whole, kithdb.Options{}))
	defer db.Close()
	g := must(db.OpenGraph())
	s := &split{store: fresh("split"), kept: map[string][]string{}, lost: map[string][]string{}}
	random := rand.New(rand.NewPCG(1, 1))
	var edges []byte
	for a, err := range g.IDs("") {
		for n, err := range g.Neighbors(must(a, err), kithdb.Both) {
			b := must(n, err).ID
			if b < a {
				continue
			}
			side := s.lost
			if random.IntN(10) > 0 {
				side = s.kept
				edges = fmt.Appendf(edges, "%s\t%s\n", strings.TrimPrefix(a, "left:"), strings.TrimPrefix(b, "right:"))
			}
			side[a] = append(side[a], b)
			side[b] = append(side[b], a)
		}
	}
	check(os.WriteFile(temp("split.txt"), edges, 0o666))
	kith("discover", temp("split.txt"), "--store", s.store, flags)
	s.askers = slices.DeleteFunc(slices.Sorted(maps.Keys(s.lost)), func(id string) bool { return len(s.kept[id]) == 0 })
	random.Shuffle(len(s.askers), func(i, j int) { s.askers[i], s.askers[j] = s.askers[j], s.askers[i] })
	return s
}

// recall returns the mean share of an asker's lost links that are among its answers. It asks ids with one prefix.
func (s *split) recall(prefix string, answer func(id string) []string) float64 {
	var sum, count float64
	for _, id := range s.askers {
		if !strings.HasPrefix(id, prefix) || count == askers {
			continue
		}
		count++
		for _, other := range answer(id) {
			if slices.Contains(s.lost[id], other) {
				sum += 1 / float64(len(s.lost[id]))
			}
		}
	}
	return sum / count
}

// best returns the ids with the highest scores that an asker has no link with.
func (s *split) best(id string, scores map[string]float64) []string {
	delete(scores, id)
	for _, known := range s.kept[id] {
		delete(scores, known)
	}
	ids := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return ids[:min(answers, len(ids))]
}

// allocation ranks by Σ 1/d over the common neighbours (Zhou, Lü and Zhang 2009).
func (s *split) allocation(id string) []string {
	scores := map[string]float64{}
	for _, x := range s.kept[id] {
		for _, b := range s.kept[x] {
			scores[b] += 1 / float64(len(s.kept[x]))
		}
	}
	return s.best(id, scores)
}

// cosine ranks each item by the sum of its cosines with the asker's items (Deshpande and Karypis 2004).
func (s *split) cosine(id string) []string {
	users := map[string]float64{}
	for _, item := range s.kept[id] {
		for _, user := range s.kept[item] {
			users[user] += 1 / math.Sqrt(float64(len(s.kept[item])))
		}
	}
	scores := map[string]float64{}
	for _, user := range slices.Sorted(maps.Keys(users)) {
		for _, item := range s.kept[user] {
			scores[item] += users[user] / math.Sqrt(float64(len(s.kept[item])))
		}
	}
	return s.best(id, scores)
}

// recalls returns those of a heuristic, of the fit's model without its blend, and of kithdb.
func (s *split) recalls(prefix string, heuristic func(id string) []string) []float64 {
	store := must(storage.Open(s.store, memory.NewBudget(1<<30)))
	manifest := must(store.Manifest())
	g := must(index.Open(store, manifest.OfKind(index.Kind)[0]))
	defer g.Close()
	fit := must(membership.Open(store, manifest.OfKind(membership.Kind)[0]))
	defer fit.Close()
	recommended := func(id string) (ids []string) {
		for _, r := range must(query.NewFit(query.NewGraph(g, nil), fit, false).Recommend(context.Background(), id, answers)) {
			ids = append(ids, r.ID)
		}
		return ids
	}
	blended := s.recall(prefix, recommended)
	fit.Blend = nil
	return []float64{s.recall(prefix, heuristic), s.recall(prefix, recommended), blended}
}

// hub returns the node with most links.
func (s *split) hub() string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(s.kept)), func(a, b string) int { return len(s.kept[a]) - len(s.kept[b]) })
}

// hubCost returns the cells of a table for what the command takes to answer for a node, within the least budget.
func hubCost(store, id string) string {
	degree := decode[kithdb.Node](kith("node", store, id)).Degree
	r := inTurn(func() result { return kith("recommend", store, id, "--memory 64MiB") })[0]
	return fmt.Sprintf("%d | %.0f | %.0f", degree, 1000*r.CPU, r.mebibytes())
}

func recommend() {
	t := newTable("recommend", 2, "Graph | Heuristic | Its recall | The model alone | kithdb | Largest degree | Its CPU, ms | Peak, MiB")
	const allocation = "resource allocation"
	row := func(name, file string) []float64 {
		s := newSplit(file, "")
		recalls := s.recalls("", s.allocation)
		t.row("%s | %s | %s | %s", name, allocation, cells(recalls), hubCost(s.store, s.hub()))
		return recalls
	}
	graphs := [][2]string{
		{"ca-AstroPh", data("ca-AstroPh.csv")},
		{"lastfm", suite("lastfm.tsv.gz")},
		{"facebook-pages", suite("facebook-pages.tsv.gz")},
		{"pubmed", suite("pubmed.tsv.gz")},
	}
	means := make([]float64, 3)
	for _, g := range graphs {
		for i, recall := range row(g[0], g[1]) {
			means[i] += recall / float64(len(graphs))
		}
	}
	t.row("**mean of these** | %s | %s | | |", allocation, cells(means))
	row("com-dblp", data(dblp))
	row("Slashdot", data("soc-Slashdot0902.txt.gz"))
	s := newSplit(data("marvel.txt.gz"), "--bipartite")
	for _, side := range [][2]string{{"comics for a hero", "left:"}, {"heroes for a comic", "right:"}} {
		t.row("marvel, %s | item-to-item cosine | %s | %s", side[0], cells(s.recalls(side[1], s.cosine)), hubCost(s.store, s.hub()))
	}
	t.row("1,000,000 planted nodes, and a hub | | | | | %s", hubCost(withHub(1_000_000), "hub"))
	t.done()
}

// withHub returns a fitted store of a planted graph, with one more node that links to a tenth of all.
func withHub(nodes int) string {
	var edges []byte
	for node := 0; node < nodes; node += 10 {
		edges = fmt.Appendf(edges, "hub\t%s\n", strconv.Itoa(node))
	}
	check(os.WriteFile(temp("hub.txt"), edges, 0o666))
	store := fresh("hub")
	kith("ingest", store, generated(nodes), temp("hub.txt"))
	kith("fit", store)
	return store
}
