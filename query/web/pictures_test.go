package web

// These tests hold the answers that the pictures are drawn from to what a listing of everything gives.

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// The planted graph has regions of towns of people. Its ids are six digits long.
const (
	regions    = 3
	townsEach  = 5
	peopleEach = 44
	people     = regions * townsEach * peopleEach
	firstID    = 425_500
)

func storeOf(t *testing.T, edges string) *kithdb.DB {
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{}))
	t.Cleanup(func() { Check(t, db.Close()) })
	Must(db.IngestReader(t.Context(), "edges", strings.NewReader(edges), kithdb.IngestOptions{Source: "1", Target: "2"}))
	return db
}

func towns() string {
	random := rand.New(rand.NewPCG(1, 2))
	var edges strings.Builder
	for a := range people {
		for b := range a {
			chance := 0.001
			switch {
			case a/peopleEach == b/peopleEach:
				chance = 0.4
			case a/peopleEach/townsEach == b/peopleEach/townsEach:
				chance = 0.04
			}
			if random.Float64() < chance {
				fmt.Fprintf(&edges, "%d\t%d\n", firstID+a, firstID+b)
			}
		}
	}
	return edges.String()
}

func fitted(t *testing.T, db *kithdb.DB, o kithdb.FitOptions) *kithdb.Fit {
	fit := Must(db.Fit(t.Context(), o))
	t.Cleanup(func() { Check(t, fit.Close()) })
	return fit
}

func all[T any](items iter.Seq2[T, error]) (list []T) {
	for item, err := range items {
		list = append(list, Must(item, err))
	}
	return list
}

func answerOf[T any](t *testing.T, format string, args ...any) T {
	t.Helper()
	answer, status := fetch[T](fmt.Sprintf(format, args...))
	if status != 200 {
		t.Fatalf("%s gives %d", fmt.Sprintf(format, args...), status)
	}
	return answer
}

func largestFirst(list []kithdb.Community) []kithdb.Community {
	return slices.SortedStableFunc(slices.Values(list), func(a, b kithdb.Community) int { return b.Size - a.Size })
}

// descendants lists the communities of a lower level that lie within c, by number.
func descendants(fit *kithdb.Fit, level int, c kithdb.Community, lower int) []kithdb.Community {
	return slices.DeleteFunc(all(Must(fit.Level(lower)).Communities()), func(d kithdb.Community) bool {
		for on := lower + 1; on <= level; on++ {
			d = Must(Must(fit.Level(on)).Community(*d.Parent))
		}
		return d.Community != c.Community
	})
}

func TestTheTreeLeadsToEveryCommunityOnce(t *testing.T) {
	db := storeOf(t, towns()+"1\t2\n2\t3\n1\t3\n") // a component that is the same on every level
	fit := fitted(t, db, kithdb.FitOptions{})
	api := mounted(t, db) + "/api/"
	var finest []string
	var descend func(tree Tree, level int)
	descend = func(tree Tree, level int) {
		if tree.Parts == nil {
			members := all(Must(fit.Level(level)).Members(tree.Path[0].Community))
			finest = append(finest, fmt.Sprint(len(members), members[0].ID))
			return
		}
		for i, part := range tree.Parts.Items {
			below := answerOf[Tree](t, "%scommunities/%d/tree?level=%d", api, part.Community, tree.Parts.Level)
			above := below.Path[len(below.Path)-len(tree.Path):]
			if !reflect.DeepEqual(below.Path[0], part) || !reflect.DeepEqual(above, tree.Path) {
				t.Errorf("part %d of %+v has the tree %+v", i, tree, below)
			}
			if inner := tree.Inner[i]; inner != nil && !reflect.DeepEqual(inner.Items, largestFirst(descendants(fit, tree.Parts.Level, part, inner.Level))) {
				t.Errorf("%+v holds %+v", part, inner)
			}
			if tree.Inner[i] == nil && below.Parts != nil {
				t.Errorf("%+v holds nothing", part)
			}
			descend(below, tree.Parts.Level)
		}
	}
	descend(answerOf[Tree](t, "%stree", api), fit.Info().Levels)
	var want []string
	for _, c := range all(Must(fit.Level(0)).Communities()) {
		want = append(want, fmt.Sprint(c.Size, all(Must(fit.Level(0)).Members(c.Community))[0].ID))
	}
	if fit.Info().Levels < 2 || !slices.Equal(slices.Sorted(slices.Values(finest)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%d levels lead to %v, want %v", fit.Info().Levels, finest, want)
	}
}

// cliques returns the edges of so many separate cliques of one size. Their ids start at first.
func cliques(first, count, size int) string {
	var edges strings.Builder
	for a := range count * size {
		for b := a - a%size; b < a; b++ {
			fmt.Fprintf(&edges, "%d\t%d\n", first+a, first+b)
		}
	}
	return edges.String()
}

// warmStarted adds a fit, made from an earlier one, whose numbers do not follow the sizes and of which some are empty.
func warmStarted(t *testing.T) (*kithdb.DB, *kithdb.Fit) {
	db := storeOf(t, cliques(0, 30, 6)+cliques(1000, 2, 4))
	earlier := fitted(t, db, kithdb.FitOptions{}).Info().Name
	Must(db.IngestReader(t.Context(), "more", strings.NewReader(cliques(0, 3, 12)+cliques(1004, 1, 25)), kithdb.IngestOptions{Append: true}))
	fit := Must(fitted(t, db, kithdb.FitOptions{From: earlier}).Level(0))
	listed := all(fit.Communities())
	if len(listed) == fit.Info().Numbers || listed[0].Size == largestFirst(listed)[0].Size {
		t.Fatalf("the fit has %d numbers for %+v", fit.Info().Numbers, listed)
	}
	return db, fit
}

func TestListsAreFullAndInOrderAfterAWarmStart(t *testing.T) {
	db, fit := warmStarted(t)
	api := mounted(t, db) + "/api/"
	byNumber := all(fit.Communities())
	for path, want := range map[string][]kithdb.Community{"communities": byNumber, "largest": largestFirst(byNumber)} {
		var got []kithdb.Community
		for next := new(0); next != nil; {
			page := answerOf[Stretch](t, "%s%s?level=0&limit=4&offset=%d", api, path, *next)
			got = append(got, page.Items...)
			next = page.Next
			rest := 0
			for _, c := range want[len(got):] {
				rest += c.Size
			}
			if next != nil && len(page.Items) != 4 || path == "largest" && (page.Total != len(want) || page.Rest != rest) {
				t.Errorf("%s has the page %+v", path, page)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s lists %+v", path, got)
		}
	}
}

// tiesOf counts the links between the strongest communities of their ends, and the members that communities share.
func tiesOf(fit *kithdb.Fit) tiesByPair {
	counted := tiesByPair{}
	for _, id := range all(fit.Graph().IDs("")) {
		shares := Must(fit.Node(id)).Memberships
		for _, neighbor := range all(fit.Graph().Neighbors(id, kithdb.Both)) {
			counted.add(shares[0].Community, Must(fit.Node(neighbor.ID)).Memberships[0].Community, 0, 1)
		}
		for _, a := range shares {
			for _, b := range shares {
				if a.Member && b.Member {
					counted.add(a.Community, b.Community, 1, 0)
				}
			}
		}
	}
	return counted
}

type tiesByPair map[[2]int]Tie

func (p tiesByPair) add(a, b int, shared, links float64) {
	if was := p[[2]int{a, b}]; a < b {
		p[[2]int{a, b}] = Tie{a, b, was.Shared + shared, was.Links + links}
	}
}

func TestTheMapHasTheTrueCountsOnEveryLevel(t *testing.T) {
	db := storeOf(t, towns())
	fit := fitted(t, db, kithdb.FitOptions{})
	api := mounted(t, db) + "/api/"
	for level := range fit.Info().Levels {
		want := tiesOf(Must(fit.Level(level)))
		for _, path := range []string{"map", "communities/1/map"} {
			m := answerOf[Map](t, "%s%s?level=%d", api, path, level)
			for _, tie := range m.Ties {
				if tie != want[[2]int{tie.A, tie.B}] {
					t.Errorf("level %d: %s has %+v, want %+v", level, path, tie, want[[2]int{tie.A, tie.B}])
				}
			}
			if len(m.Ties) == 0 || path == "map" && len(m.Ties) != len(want) {
				t.Errorf("level %d: %s has %d of %d ties", level, path, len(m.Ties), len(want))
			}
		}
	}
}

func firstFormat(t *testing.T) *kithdb.DB {
	dir := t.TempDir()
	Check(t, os.CopyFS(dir, os.DirFS(Root()+"/testdata/format-1/store")))
	db := Must(kithdb.Open(dir, kithdb.Options{}))
	t.Cleanup(func() { Check(t, db.Close()) })
	return db
}

func TestTheMapOfAFirstFormatFitEstimatesItsLinks(t *testing.T) {
	db := firstFormat(t)
	fit := Must(db.OpenFit("amp-1"))
	defer fit.Close()
	m := answerOf[Map](t, "%s/api/map?fit=amp-1", mounted(t, db))
	var got, want float64
	for _, tie := range m.Ties {
		got += tie.Links
	}
	for _, tie := range tiesOf(fit) {
		want += tie.Links
	}
	if m.Counted || !(math.Abs(got/want-1) < 0.25) {
		t.Errorf("the map has %v of %v links", got, want)
	}
}

func TestASampleSpreadsOverAllMembers(t *testing.T) {
	fit := fitted(t, storeOf(t, towns()), kithdb.FitOptions{})
	top := Must(fit.Level(fit.Info().Levels - 1))
	var members []string
	for _, member := range all(top.Members(0)) {
		members = append(members, member.ID)
	}
	var places []int
	for _, node := range Must(top.Sample(0, 40)) {
		places = append(places, slices.Index(members, node.ID))
	}
	if len(places) < 30 || len(places) > 40 || slices.Min(places) < 0 || slices.Max(places) < len(members)*9/10 || len(Must(top.Sample(0, people))) != len(members) {
		t.Errorf("the sample has the places %v of %d", places, len(members))
	}
}

func TestTheCoreHasTheBestLinkedMembersWithAllTheirLinks(t *testing.T) {
	db := storeOf(t, towns())
	fit := fitted(t, db, kithdb.FitOptions{})
	top := Must(fit.Level(fit.Info().Levels - 1))
	members := all(top.Members(0))
	standing := func(m kithdb.Member) float64 { return m.Weight * float64(Must(top.Node(m.ID)).Degree) }
	slices.SortStableFunc(members, func(a, b kithdb.Member) int { return cmp.Compare(standing(b), standing(a)) })
	core := answerOf[Neighborhood](t, "%s/api/communities/0/core?level=%d", mounted(t, db), top.Info().Level)
	var links [][2]int
	for i, node := range core.Nodes {
		if node.ID != members[i].ID {
			t.Errorf("node %d is %s, want %s", i, node.ID, members[i].ID)
		}
		for _, neighbor := range all(fit.Graph().Neighbors(node.ID, kithdb.Both)) {
			if j := slices.IndexFunc(core.Nodes, func(n kithdb.Node) bool { return n.ID == neighbor.ID }); j > i {
				links = append(links, [2]int{i, j})
			}
		}
	}
	slices.SortFunc(links, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	if len(core.Nodes) != drawnNodes || !slices.Equal(core.Links, links) {
		t.Errorf("%d nodes have the links %v, want %v", len(core.Nodes), core.Links, links)
	}
}

func TestTheMatrixCoversEveryBlock(t *testing.T) {
	db := storeOf(t, cliques(0, 71, 12))
	fit := fitted(t, db, kithdb.FitOptions{Model: "cem", K: 71})
	api := mounted(t, db) + "/api/"
	for _, c := range []struct{ row, column, side, step int }{{0, 0, 71, 2}, {0, 0, 1000, 2}, {3, 60, 16, 1}, {1, 4, 65, 2}} {
		var want []kithdb.Block
		for _, b := range all(fit.Blocks()) {
			if b.From < c.row || b.From >= c.row+c.side || b.To < c.column || b.To >= c.column+c.side {
				continue
			}
			b.From -= (b.From - c.row) % c.step
			b.To -= (b.To - c.column) % c.step
			if at := slices.IndexFunc(want, func(w kithdb.Block) bool { return w.From == b.From && w.To == b.To }); at >= 0 {
				want[at].Rate = max(want[at].Rate, b.Rate)
				want[at].Links += b.Links
			} else {
				want = append(want, b)
			}
		}
		got := answerOf[Matrix](t, "%smatrix?row=%d&column=%d&side=%d", api, c.row, c.column, c.side)
		if got.Step != c.step || !slices.Equal(got.Cells, want) {
			t.Errorf("%+v gives %d cells at a step of %d, want %d", c, len(got.Cells), got.Step, len(want))
		}
	}
}

func TestFirstKeepsTheCornerOfTheBlockMatrix(t *testing.T) {
	db := storeOf(t, cliques(0, 4, 12))
	fit := fitted(t, db, kithdb.FitOptions{Model: "cem", K: 4})
	want := slices.DeleteFunc(all(fit.Blocks()), func(b kithdb.Block) bool { return b.From >= 2 || b.To >= 2 })
	got := answerOf[Page[kithdb.Block]](t, "%s/api/blocks?first=2", mounted(t, db))
	if len(want) != 4 || !slices.Equal(got.Items, want) {
		t.Errorf("got %v, want %v", got.Items, want)
	}
}
