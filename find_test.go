package kithdb

// These tests hold the search by text to a scan of all nodes, and what a community is about to a count of its members.

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func idsOf(nodes []Description) (ids []string) {
	for _, node := range nodes {
		ids = append(ids, node.ID)
	}
	return ids
}

// star returns a store in which the ids are linked to the first.
func star(t *testing.T, ids ...string) *DB {
	var edges []Edge
	for _, id := range ids {
		edges = append(edges, Edge{From: ids[0], To: id})
	}
	db := newDB(t)
	Must(db.IngestEdges(ctx, listOf(edges...), IngestOptions{}))
	return db
}

// findByScan is Find for text in lower-case ASCII with single spaces.
func findByScan(all []Description, text string) []string {
	groups := make([][]string, 5)
	for _, d := range all {
		texts := []string{strings.ToLower(d.ID), strings.ToLower(d.Name)}
		at := slices.IndexFunc([]func(string) bool{
			func(string) bool { return d.ID == text },
			func(s string) bool { return s == text },
			func(s string) bool { return strings.HasPrefix(s, text) },
			func(s string) bool { return strings.Contains(s, " "+text) },
			func(s string) bool { return strings.Contains(s, text) },
		}, func(holds func(string) bool) bool { return slices.ContainsFunc(texts, holds) })
		if at >= 0 {
			groups[at] = append(groups[at], d.ID)
		}
	}
	return slices.Concat(groups...)
}

func TestFindAgreesWithAScan(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	word := func() string {
		letters := make([]byte, 1+r.IntN(7))
		for i := range letters {
			letters[i] = "abcdeABq1"[r.IntN(9)]
		}
		return string(letters)
	}
	var ids []string
	var rows []Description
	for i := range 3000 {
		ids = append(ids, []string{strconv.Itoa(r.IntN(50_000) - 1000), word()}[i%2])
		rows = append(rows, Description{ID: ids[i], Name: []string{"", word(), word() + " " + word()}[i%3]})
	}
	db := star(t, ids...)
	for stage, change := range []func(){
		func() {},
		func() { Must(db.AnnotateNodes(ctx, listOf(rows...), AnnotateOptions{})) },
		func() {
			Must(db.IngestEdges(ctx, listOf(Edge{From: "1111111", To: "AbAb q"}), IngestOptions{Append: true}))
		},
	} {
		change()
		g := newestGraph(t, db)
		var all []Description
		for _, id := range collect(t, g.IDs("")) {
			all = append(all, Must(g.Describe(id)))
		}
		texts := []string{"-", "z", "111", "abab q"}
		for range Depth(60, 400) {
			texts = append(texts, strings.ToLower(word()), strings.ToLower(word()[:1]+" "+word()), strconv.Itoa(r.IntN(1<<r.IntN(16))-5))
		}
		for _, d := range all[len(all)-200:] { // pieces that some name does hold
			from := r.IntN(3)
			if piece := strings.TrimSpace(d.Name[min(from, len(d.Name)):min(from+3+r.IntN(9), len(d.Name))]); piece != "" {
				texts = append(texts, strings.ToLower(piece))
			}
		}
		for _, text := range texts {
			want := findByScan(all, text)
			limit := 1 + r.IntN(1<<r.IntN(10))
			if got := idsOf(Must(g.Find(ctx, text, limit))); !slices.Equal(got, want[:min(limit, len(want))]) {
				t.Fatalf("stage %d: %q with a limit of %d gives %q, want %q", stage, text, limit, got, want)
			}
			want = slices.DeleteFunc(idsOf(all), func(id string) bool { return !strings.HasPrefix(id, text) })
			if got := collect(t, g.WithPrefix(text)); !slices.Equal(got, want) {
				t.Fatalf("the prefix %q gives %q, want %q", text, got, want)
			}
		}
	}
}

func TestAPrefixReachesTheEndsOfTheIntegers(t *testing.T) {
	t.Parallel()
	ids := []string{"-9223372036854775808", "-9", "0", "9", "9223372036854775807", "09", "9223372036854775808"}
	g := newestGraph(t, star(t, ids...))
	for _, prefix := range []string{"", "-", "-9", "-0", "0", "9", "92233720368547758"} {
		want := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, prefix) })
		if got := collect(t, g.WithPrefix(prefix)); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", prefix, got, want)
		}
	}
}

func TestFindForgivesCaseAccentsAndSpaces(t *testing.T) {
	t.Parallel()
	typed := map[string]string{
		"São  Paulo": " sao paulo\t", "Zu\u0308rich": "ZÜRICH", "Łódź": "lodz", "Straße": "STRASSE", "İstanbul": "istanbul", "Tromsø": "tromso",
		"O’Hare": "o'hare", "ΑΘΉΝΑΣ": "αθηνας", "中国好声音": "好声", "Ｔｏｋｙｏ": "tokyo", "New\u00a0York": "w y", "soft\u00adly": "softly", "Ёлка": "елка",
	}
	ids := []string{"hub"}
	var rows []Description
	for name := range typed {
		ids = append(ids, name, fmt.Sprint(len(ids)))
		rows = append(rows, Description{ID: ids[len(ids)-1], Name: name})
	}
	db := star(t, ids...)
	unnamed := newestGraph(t, db)
	Must(db.AnnotateNodes(ctx, listOf(rows...), AnnotateOptions{}))
	named := newestGraph(t, db)
	for name, text := range typed {
		if got := Must(unnamed.Find(ctx, text, 9)); len(got) != 1 || got[0].ID != name {
			t.Errorf("among the ids %q finds %v", text, got)
		}
		if got := Must(named.Find(ctx, text, 9)); len(got) != 2 || got[0].Name != name || got[1].ID != name {
			t.Errorf("%q finds %v", text, got)
		}
	}
	if got := Must(named.Find(ctx, " \x02\u0301", 9)); len(got) > 0 {
		t.Errorf("a text without letters finds %v", got)
	}
}

func TestANameStandsForItsNode(t *testing.T) {
	t.Parallel()
	db := star(t, "1", "2", "3", "4", "5", "6", "7", "package")
	annotated(t, db, "id,name\n1,Valjean\n2,1\n3,Finch\n4,Finch\n5,Rose\n6,rose\n7,Éponine", AnnotateOptions{})
	fit := fitted(t, db, FitOptions{})
	for text, want := range map[string]string{"1": "1", "Valjean": "1", "Rose": "5", "rose": "6", "eponine": "7"} {
		if got := Must(fit.Node(text)).ID; got != want {
			t.Errorf("%q stands for %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string][]string{"Finch": {"3", "4"}, "ROSE": {"5", "6"}, "Valj": nil, "": nil} {
		_, err := fit.Node(text)
		miss, _ := errors.AsType[*NodeError](err)
		if !errors.Is(err, ErrNodeNotFound) || errors.Is(err, ErrAmbiguous) != (want != nil) || !slices.Equal(idsOf(miss.Candidates), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	if _, err := fit.Predict("Valjean", "1"); !errors.Is(err, ErrUnanswerable) || Must(fit.Predict("Rose", "Éponine")) != Must(fit.Predict("5", "7")) {
		t.Errorf("a link from a node to its own name gives %v", err)
	}
	for _, text := range []string{"Valj", "Xaljean", "Vajlean", "Valejan", "Valjen", "Valjeann", "Vlajean"} {
		if got := idsOf(Must(fit.Graph().Suggest(ctx, text))); !slices.Equal(got, []string{"1"}) {
			t.Errorf("%q suggests %q", text, got)
		}
	}
	if near, far := Must(fit.Graph().Suggest(ctx, "pakage")), Must(fit.Graph().Suggest(ctx, "Valhalla")); len(near) != 1 || len(far) > 0 {
		t.Errorf("the suggestions are %v and %v", near, far)
	}
}

func TestEveryListOfNodesHasTheirNames(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Overlap{Nodes: 400, K: 4, Degree: 16, Shared: 0.3, Memberships: 2}, IngestOptions{})
	var rows []Description
	for _, id := range collect(t, fitted(t, db, FitOptions{}).Graph().IDs("")) {
		rows = append(rows, Description{ID: id, Name: "of " + id})
	}
	Must(db.AnnotateNodes(ctx, listOf(rows...), AnnotateOptions{}))
	fit := Must(db.OpenFit(""))
	c := Must(fit.Community(0))
	leader := c.LeaderNames[0]
	for _, list := range []any{
		collect(t, fit.Members(0)), collect(t, fit.Members(0, 1)), collect(t, fit.Graph().Neighbors(leader, Both)), Must(fit.Bridges(9)),
		Must(fit.Similar(ctx, leader, 9)), Must(fit.Recommend(ctx, leader, 9)),
		[]Member{{ID: c.Leaders[1], Name: c.LeaderNames[1]}},
	} {
		var nodes []Description
		Check(t, json.Unmarshal(Must(json.Marshal(list)), &nodes))
		if len(nodes) == 0 || slices.ContainsFunc(nodes, func(d Description) bool { return d.Name != "of "+d.ID }) {
			t.Errorf("a list of %T has %v", list, nodes)
		}
	}
}

// checkAbout requires that each trait has the share and lift of a count, and returns the traits of each community.
func checkAbout(t *testing.T, fit *Fit, rows []Description, tolerance float64) (about [][]Trait) {
	t.Helper()
	byID := map[string]Description{}
	for _, d := range rows {
		byID[d.ID] = d
	}
	share := func(nodes []Description, trait Trait) float64 {
		has := func(d Description) bool {
			return slices.Contains(strings.Split(d.Properties[trait.Property], "|"), trait.Value)
		}
		return 1 - float64(len(slices.DeleteFunc(slices.Clone(nodes), has)))/float64(len(nodes))
	}
	for _, c := range collect(t, fit.Communities()) {
		var members []Description
		for _, m := range collect(t, fit.Members(c.Community)) {
			if d, ok := byID[m.ID]; ok {
				members = append(members, d)
			}
		}
		for _, trait := range c.About {
			want := share(members, trait)
			if math.Abs(trait.Share-want) > tolerance || math.Abs(trait.Lift*share(rows, trait)-want) > tolerance || trait.Sampled != (c.Size > 10_000) {
				t.Errorf("community %d has %#v, and its share is %v", c.Community, trait, want)
			}
		}
		about = append(about, c.About)
	}
	return about
}

func TestACommunityIsAboutWhatSetsItApart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		graph     generate.Overlap
		tolerance float64
	}{
		{generate.Overlap{Nodes: 1200, K: 8, Degree: 20, Noise: 0.1}, 1e-9},
		{generate.Overlap{Nodes: 24_000, K: 2, Degree: 12, Noise: 0.01}, 0.04},
	} {
		edges, _ := files(t, c.graph, generate.InOrder)
		db := ingested(t, edges, IngestOptions{})
		g := newestGraph(t, db)
		fitted(t, db, FitOptions{K: c.graph.K})
		r := rand.New(rand.NewPCG(5, 6))
		var rows []Description
		for k, node := range c.graph.Truth() {
			if r.IntN(5) == 0 {
				k = r.IntN(c.graph.K)
			}
			id := fmt.Sprint(node)
			if _, err := g.Position(id); err == nil {
				rows = append(rows, Description{ID: id, Properties: map[string]string{"tags": fmt.Sprint("all|of", k), "own": id, "coin": fmt.Sprint(r.IntN(2))}})
			}
		}
		Must(db.AnnotateNodes(ctx, listOf(rows...), AnnotateOptions{}))
		fit := Must(db.OpenFit(""))
		for _, traits := range checkAbout(t, fit, rows, c.tolerance) {
			if len(traits) != 1 || !strings.HasPrefix(traits[0].Value, "of") || traits[0].Share < 0.7 {
				t.Errorf("a community is about %v", traits)
			}
		}
		Must(db.IngestEdges(ctx, listOf(Edge{From: "-1", To: "0"}), IngestOptions{Append: true}))
		Must(db.AnnotateNodes(ctx, listOf[Description](), AnnotateOptions{})) // which gives the names other numbers than the fit's
		rows = append(rows, Description{ID: "-1"})
		for level := range fit.Info().Levels {
			checkAbout(t, Must(Must(db.OpenFit("")).Level(level)), rows, c.tolerance)
		}
	}
}

func TestTheTraitsOfABipartiteGraphCountOneKindOfNode(t *testing.T) {
	t.Parallel()
	var edges []Edge
	var films []Description
	for film := range 20 {
		films = append(films, Description{ID: fmt.Sprint("right:", film), Properties: map[string]string{"genre": fmt.Sprint(film % 2)}})
		for viewer := film % 2; viewer < 400; viewer += 2 {
			edges = append(edges, Edge{From: fmt.Sprint(viewer), To: fmt.Sprint(film)})
		}
	}
	db := newDB(t)
	Must(db.IngestEdges(ctx, listOf(edges...), IngestOptions{Bipartite: true}))
	Must(db.AnnotateNodes(ctx, listOf(films...), AnnotateOptions{}))
	about := checkAbout(t, fitted(t, db, FitOptions{K: 2}), films, 1e-9)
	if len(about) != 2 || len(about[0]) != 1 || about[0][0].Share != 1 {
		t.Errorf("the communities are about %v", about)
	}
}
