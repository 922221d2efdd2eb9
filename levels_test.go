package kithdb

// These tests hold every answer on every level to what follows by brute force from the links, the shares of level 0
// and the parents.

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"gonum.org/v1/gonum/stat"

	"github.com/kithdb/kithdb/index/membership"
	. "github.com/kithdb/kithdb/internal/testkit"
)

const (
	nestedGroups = 24
	groupSize    = 15
	nestedNodes  = nestedGroups * groupSize
)

// nested returns groups that lie in regions of three, which lie in two halves. Every fifth node is in two or three
// groups. Beside them lie four triangles and a node without links.
func nested(weighted bool) (edges []Edge) {
	random := rand.New(rand.NewPCG(11, 12))
	link := func(a, b int) {
		e := Edge{From: strconv.Itoa(a), To: strconv.Itoa(b)}
		if random.IntN(2) == 0 {
			e.From, e.To = e.To, e.From
		}
		if weighted {
			e.Weight = float64(1 + random.IntN(4))
		}
		edges = append(edges, e)
	}
	groups := make([][]int, nestedNodes)
	for node := range groups {
		second := random.IntN(nestedGroups)
		groups[node] = []int{node / groupSize, second, second ^ 1}[:[]int{2, 1, 1, 1, 1, 3, 1, 1, 1, 1}[node%10]]
	}
	for a := range nestedNodes {
		for b := range a {
			chance := 0.0005
			switch {
			case slices.ContainsFunc(groups[a], func(g int) bool { return slices.Contains(groups[b], g) }):
				chance = 0.7
			case groups[a][0]/3 == groups[b][0]/3:
				chance = 0.1
			case groups[a][0]/12 == groups[b][0]/12:
				chance = 0.015
			}
			if random.Float64() < chance {
				link(a, b)
			}
		}
	}
	for i := range 12 {
		link(1000+i, 1000+i/3*3+(i+1)%3)
	}
	return append(edges, Edge{From: "2000"})
}

func storeOfEdges(t *testing.T, edges []Edge, o IngestOptions) *DB {
	db := newDB(t)
	Must(db.IngestEdges(ctx, func(yield func(Edge, error) bool) {
		for _, e := range edges {
			if !yield(e, nil) {
				return
			}
		}
	}, o))
	return db
}

// A levelOracle is one level, worked out from level 0.
type levelOracle struct {
	ids       []string
	links     []Edge // without directions, and each pair once
	shares    map[string]map[int]float64
	members   map[string]map[int]bool
	strongest map[string]int
}

func finestOracle(t *testing.T, fit *Fit) *levelOracle {
	return oracleOf(t, fit, collect(t, fit.Graph().IDs("")))
}

func oracleOf(t *testing.T, fit *Fit, ids []string) *levelOracle {
	o := &levelOracle{ids: ids, shares: map[string]map[int]float64{}, members: map[string]map[int]bool{}}
	for _, id := range o.ids {
		for _, n := range collect(t, fit.Graph().Neighbors(id, Both)) {
			if id < n.ID {
				o.links = append(o.links, Edge{From: id, To: n.ID, Weight: n.Weight})
			}
		}
		o.shares[id], o.members[id] = map[int]float64{}, map[int]bool{}
		for _, m := range Must(Must(fit.Level(0)).Node(id)).Memberships {
			o.shares[id][m.Community] = m.Weight
			o.members[id][m.Community] = m.Member
		}
	}
	return o
}

// lift turns the oracle into that of the next level.
func (o *levelOracle) lift(below *Fit) {
	for _, id := range o.ids {
		shares, members := map[int]float64{}, map[int]bool{}
		for k, share := range o.shares[id] {
			parent := *Must(below.Community(k)).Parent
			shares[parent] += share
			members[parent] = members[parent] || o.members[id][k]
		}
		o.shares[id], o.members[id] = shares, members
	}
}

// isMember is for a node whose strongest community has been checked.
func (o *levelOracle) isMember(id string, k int) bool {
	strongest, ok := o.strongest[id]
	return o.members[id][k] || ok && strongest == k
}

// checkNodes also notes each node's strongest community, which rounding may choose among equal shares.
func (o *levelOracle) checkNodes(t *testing.T, fit *Fit) {
	info := fit.Info()
	o.strongest = map[string]int{}
	for _, id := range o.ids {
		n := Must(fit.Node(id))
		if len(n.Memberships) != len(o.shares[id]) || len(n.Path) != info.Levels*min(1, len(n.Memberships)) {
			t.Fatalf("%+v, and the children have %v", n, o.shares[id])
		}
		for slot, m := range n.Memberships {
			if slot == 0 {
				o.strongest[id] = m.Community
			}
			if !near(m.Weight, o.shares[id][m.Community], 1e-5) || m.Member != o.isMember(id, m.Community) || m.Weight > n.Memberships[0].Weight {
				t.Fatalf("%+v, and the children have %v and %v", n, o.shares[id], o.members[id])
			}
			if n.Path[info.Level] != o.strongest[id] || m.Remainder != Must(fit.Community(m.Community)).Remainder {
				t.Fatalf("%+v has the wrong path or remainder", n)
			}
		}
	}
}

// modularity is Σ_ab (A_ab/2m − d_a d_b/4m²) over the pairs with one label. A node without a label is alone.
func modularity[L comparable](links []Edge, labels map[string]L) (q float64) {
	degrees := map[string]float64{}
	total := 0.0
	for _, l := range links {
		degrees[l.From] += l.Weight
		degrees[l.To] += l.Weight
		total += 2 * l.Weight
	}
	together := func(a, b string) bool {
		first, ok := labels[a]
		second, also := labels[b]
		return a == b || ok && also && first == second
	}
	for _, l := range links {
		if together(l.From, l.To) {
			q += 2 * l.Weight / total
		}
	}
	for a, first := range degrees {
		for b, second := range degrees {
			if together(a, b) {
				q -= first * second / (total * total)
			}
		}
	}
	return q
}

func (o *levelOracle) membersOf(k int) []string {
	return slices.DeleteFunc(slices.Clone(o.ids), func(id string) bool { return !o.isMember(id, k) })
}

// cut returns the links inside a community, and its conductance.
func (o *levelOracle) cut(k int) (inside int64, conductance float64) {
	var weights [3]float64 // by the number of ends in the community
	for _, l := range o.links {
		ends := 0
		for _, id := range []string{l.From, l.To} {
			if o.isMember(id, k) {
				ends++
			}
		}
		weights[ends] += l.Weight
		inside += int64(ends / 2)
	}
	if weights[1] == 0 {
		return inside, 0
	}
	return inside, weights[1] / (weights[1] + 2*min(weights[0], weights[2]))
}

func (o *levelOracle) between(k int) (counts []LinkCount) {
	links := map[int]int64{}
	for _, l := range o.links {
		a, ok := o.strongest[l.From]
		b, also := o.strongest[l.To]
		if ok && also && a != b && (a == k || b == k) {
			links[a+b-k]++
		}
	}
	for _, other := range slices.Sorted(maps.Keys(links)) {
		counts = append(counts, LinkCount{From: k, To: other, Links: links[other]})
	}
	return counts
}

func (o *levelOracle) checkCommunity(t *testing.T, fit *Fit, c Community) {
	k := c.Community
	want := o.membersOf(k)
	if got := collect(t, fit.Members(k)); !slices.EqualFunc(got, want, func(m Member, id string) bool { return m.ID == id && near(m.Weight, o.shares[id][k], 1e-5) }) {
		t.Fatalf("community %d has the members %v, not %v", k, got, want)
	}
	primary := len(slices.DeleteFunc(slices.Clone(want), func(id string) bool { return o.strongest[id] != k }))
	inside, conductance := o.cut(k)
	if c.Size != len(want) || c.Primary != primary || c.Links != inside || !near(*c.Conductance, conductance, 1e-4) {
		t.Errorf("%+v with conductance %v; want size %d, primary %d, links %d, conductance %v", c, *c.Conductance, len(want), primary, inside, conductance)
	}
	if got := collect(t, fit.Between(k)); !slices.Equal(got, o.between(k)) {
		t.Errorf("community %d has the links %v, not %v", k, got, o.between(k))
	}
	lead := func(id string) float64 { return o.shares[id][k] * float64(Must(fit.Node(id)).Degree) }
	if fit.Info().Revised { // it has chosen among the earlier leaders and the nodes that changed
		want = slices.DeleteFunc(want, func(id string) bool { return !slices.Contains(c.Leaders, id) })
	}
	slices.SortStableFunc(want, func(a, b string) int { return cmp.Compare(lead(b), lead(a)) })
	if len(want) == 0 || !slices.EqualFunc(c.Leaders, want[:min(5, len(want))], func(a, b string) bool { return o.isMember(a, k) && near(lead(a), lead(b), 1e-5) }) {
		t.Errorf("community %d has the leaders %v, not the first of %v", k, c.Leaders, want)
	}
}

func (o *levelOracle) checkCommunities(t *testing.T, fit *Fit) {
	info := fit.Info()
	want := Level{Level: info.Level}
	all := collect(t, fit.Communities())
	children := map[int][]Community{}
	for _, c := range all {
		o.checkCommunity(t, fit, c)
		want.Memberships += int64(c.Size)
		if !c.Remainder {
			want.K++
			want.Largest = max(want.Largest, c.Size)
		}
		if (c.Parent == nil) != (info.Level == info.Levels-1) {
			t.Fatalf("%+v on level %d of %d", c, info.Level, info.Levels)
		}
		if c.Parent != nil {
			children[*c.Parent] = append(children[*c.Parent], c)
		}
	}
	for parent, want := range children {
		if got := collect(t, fit.Within(parent)); !reflect.DeepEqual(got, want) {
			t.Errorf("within %d lie %v, not %v", parent, got, want)
		}
	}
	got := Must(fit.Levels())[info.Level]
	if q := modularity(o.links, o.strongest); got.K != want.K || info.K != want.K || got.Largest != want.Largest || got.Memberships != want.Memberships ||
		math.Abs(*got.Modularity-q) > 1e-5 || *info.Modularity != *got.Modularity {
		t.Errorf("the level is %+v with modularity %v; want %+v and %v", got, *got.Modularity, want, q)
	}
	rank := func(c Community) int { return map[bool]int{false: -c.Size}[c.Remainder] }
	slices.SortStableFunc(all, func(a, b Community) int { return rank(a) - rank(b) })
	if got := collect(t, fit.Largest(3)); !reflect.DeepEqual(got, all[:min(3, len(all))]) {
		t.Errorf("the largest are %v", got)
	}
}

func (o *levelOracle) checkExports(t *testing.T, fit *Fit) {
	var cover strings.Builder
	for _, c := range collect(t, fit.Communities()) {
		fmt.Fprintln(&cover, strings.Join(o.membersOf(c.Community), "\t"))
	}
	if exported(t, fit, "cmty") != cover.String() {
		t.Error("the cmty export is not the cover")
	}
	var lines bytes.Buffer
	want := [][]string{{"id", "community", "weight"}}
	graphml := exported(t, fit, "graphml")
	for _, id := range o.ids {
		n := Must(fit.Node(id))
		Check(t, json.NewEncoder(&lines).Encode(n))
		for _, m := range n.Memberships {
			want = append(want, []string{id, strconv.Itoa(m.Community), fmt.Sprint(m.Weight)})
		}
		if len(n.Memberships) == 0 {
			want = append(want, []string{id, "", ""})
			continue
		}
		_, graphml, _ = strings.Cut(graphml, fmt.Sprintf("<node id=%q>", id))
		if node, _, _ := strings.Cut(graphml, "</node>"); !strings.Contains(node, fmt.Sprintf(`"community">%d<`, o.strongest[id])) {
			t.Fatalf("GraphML has %s for %+v", node, n)
		}
	}
	if exported(t, fit, "jsonl") != lines.String() {
		t.Error("the jsonl export is not the nodes")
	}
	if got := Must(csv.NewReader(strings.NewReader(exported(t, fit, "csv"))).ReadAll()); !reflect.DeepEqual(got, want) {
		t.Error("the csv export is not the shares")
	}
	type row struct {
		ID        string `parquet:"id"`
		Community int64  `parquet:"community,optional"`
	}
	table := exported(t, fit, "parquet")
	if !slices.EqualFunc(Must(parquet.Read[row](strings.NewReader(table), int64(len(table)))), want[1:], func(r row, record []string) bool {
		return r.ID == record[0] && fmt.Sprint(r.Community) == cmp.Or(record[1], "0")
	}) {
		t.Error("the parquet export is not the shares")
	}
}

// checkBlocks requires that the cells of a level are the sums of those below.
func checkBlocks(t *testing.T, below, fit *Fit) {
	links := map[[2]int]float64{}
	for _, b := range collect(t, below.Blocks()) {
		cell := [2]int{*Must(below.Community(b.From)).Parent, *Must(below.Community(b.To)).Parent}
		if fit.Info().Directed || b.From <= b.To || cell[0] != cell[1] {
			links[cell] += b.Links
		}
	}
	cells := collect(t, fit.Blocks())
	for _, b := range cells {
		if !near(b.Links, links[[2]int{b.From, b.To}], 1e-5) || len(cells) != len(links) {
			t.Errorf("%+v, and its children have %v links", b, links[[2]int{b.From, b.To}])
		}
	}
}

func checkEveryLevel(t *testing.T, whole *Fit) {
	o := finestOracle(t, whole)
	for level := range whole.Info().Levels {
		fit := Must(whole.Level(level))
		if level > 0 {
			below := Must(whole.Level(level - 1))
			o.lift(below)
			if whole.Info().Blocks {
				checkBlocks(t, below, fit)
			}
		}
		o.checkNodes(t, fit)
		o.checkCommunities(t, fit)
		o.checkExports(t, fit)
		checkRankingsByShares(t, fit, 3)
	}
	if _, err := whole.Level(whole.Info().Levels); !errors.Is(err, ErrLevelNotFound) {
		t.Errorf("a level past the top gives %v", err)
	}
}

func TestEveryLevelFollowsFromTheFinest(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		weighted, directed bool
		FitOptions
	}{
		"amp":                  {},
		"weights, directions":  {true, true, FitOptions{Threshold: 0.05}},
		"a remainder":          {FitOptions: FitOptions{K: 4, Model: "ammsb"}},
		"held-out links":       {FitOptions: FitOptions{Holdout: 0.5, Model: "ahdpr"}},
		"triangles":            {FitOptions: FitOptions{Model: "ptm", Passes: 2}},
		"blocks":               {FitOptions: FitOptions{Model: "vem", K: 16}},
		"blocks of directions": {true, true, FitOptions{Model: "vem", K: 16}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fit := fitted(t, storeOfEdges(t, nested(c.weighted), IngestOptions{Directed: c.directed}), c.FitOptions)
			info := fit.Info()
			if info.Levels < 3 || (info.Hierarchy[info.Level].Remainder != nil) != (name == "a remainder") {
				t.Errorf("the levels are %+v", info.Hierarchy)
			}
			checkEveryLevel(t, fit)
		})
	}
}

func TestAFitFromAnotherKeepsTheNumbersOfEveryLevel(t *testing.T) {
	t.Parallel()
	db := storeOfEdges(t, nested(false), IngestOptions{})
	first := fitted(t, db, FitOptions{})
	var text []byte
	for i := range 200 { // which makes the last group the largest
		text = fmt.Appendf(text, "%d %d\n", 500+i/8, nestedNodes-1-i%groupSize)
	}
	Must(db.IngestFile(ctx, writeFile(t, "more.txt", text), IngestOptions{Append: true}))
	second := fitted(t, db, FitOptions{From: first.Info().Name})
	checkEveryLevel(t, second)
	same := 0
	for node := range nestedNodes {
		if slices.Equal(Must(first.Node(strconv.Itoa(node))).Path, Must(second.Node(strconv.Itoa(node))).Path) {
			same++
		}
	}
	if same < nestedNodes*8/10 {
		t.Errorf("only %d nodes keep their path", same)
	}
}

func TestAPathLeavesTheLineageWhereSharesAddUp(t *testing.T) {
	row := membership.Row{Len: 3, Cover: 1, Slots: [membership.Slots]membership.Entry{{Community: 0, Weight: 0.4}, {Community: 1, Weight: 0.3}, {Community: 2, Weight: 0.3}}}
	of := membership.Lineages{{0, 0, 5}, {1, 1, 5}, {2, 1, 5}}
	if got := row.Path(&of, 3); got != (membership.Lineage{0, 1, 5}) {
		t.Errorf("the path is %v", got)
	}
}

// rateOf is ε + the strengths of all communities in which two of level 0 meet.
func rateOf(fit *Fit, k, l int) float64 {
	rate := fit.stored.Background
	for level := range fit.stored.Levels {
		a, b := Must(fit.stored.AtLevel(level).Community(uint32(k))), Must(fit.stored.AtLevel(level).Community(uint32(l)))
		if k == l {
			rate += float64(a.Strength)
		}
		k, l = int(a.Parent), int(b.Parent)
	}
	return rate
}

func TestNodesThatMeetInAParentLinkAtItsRate(t *testing.T) {
	t.Parallel()
	db := storeOfEdges(t, nested(false), IngestOptions{})
	for _, model := range []string{"amp", "ammsb"} {
		fit := fitted(t, db, FitOptions{Model: model})
		fit.stored.Blend = nil
		fit = Must(fit.Level(0))
		predicted := map[float64][]float64{} // by the planted chance
		for a := 0; a < nestedNodes; a += 7 {
			for b := a + 1; b < nestedNodes; b += 3 {
				x, y := Must(fit.Node(strconv.Itoa(a))), Must(fit.Node(strconv.Itoa(b)))
				want := 0.0
				for _, k := range x.Memberships {
					for _, l := range y.Memberships {
						want += k.Weight * l.Weight * rateOf(fit, k.Community, l.Community)
					}
				}
				if model == "amp" {
					want *= *x.Popularity * *y.Popularity
					want /= 1 + want
				}
				got := Must(fit.Predict(x.ID, y.ID))
				if !near(got, min(want, 0.999), 1e-5) {
					t.Fatalf("%s: %+v and %+v link with %v, and the sum over their pairs of communities is %v", model, x, y, got, want)
				}
				switch {
				case a%5 == 0 || b%5 == 0 || a/groupSize == b/groupSize:
				case a/(3*groupSize) == b/(3*groupSize):
					predicted[0.1] = append(predicted[0.1], got)
				case a/(12*groupSize) == b/(12*groupSize):
					predicted[0.015] = append(predicted[0.015], got)
				}
			}
		}
		for chance, all := range predicted {
			if mean := stat.Mean(all, nil); !near(mean, chance, 0.5) {
				t.Errorf("%s: pairs that link with %v get %v", model, chance, mean)
			}
		}
	}
}

func TestEveryLevelIsScoredBesideTheTruthsModularity(t *testing.T) {
	t.Parallel()
	fit := fitted(t, storeOfEdges(t, nested(true), IngestOptions{Directed: true}), FitOptions{})
	regions := map[string]int{}
	text := []byte("node,label\n")
	for node := range nestedNodes - 20 {
		regions[strconv.Itoa(node)] = node / (3 * groupSize)
		text = fmt.Appendf(text, "%d,region %d\n", node, node/(3*groupSize))
	}
	truth := writeFile(t, "truth.csv", text)
	want := modularity(finestOracle(t, fit).links, regions)
	for level, got := range Must(fit.ScoreLevels(ctx, truth, ScoreOptions{})) {
		view := Must(fit.Level(level))
		if !reflect.DeepEqual(got, Must(view.Score(ctx, truth, ScoreOptions{}))) || got.K != view.Info().K || *got.Modularity != *view.Info().Modularity {
			t.Errorf("level %d scores %+v", level, got)
		}
		strongest := map[string]int{}
		for id := range regions {
			strongest[id] = Must(view.Node(id)).Memberships[0].Community
		}
		var agree, pairs float64
		for a := range regions {
			for b := range regions {
				if a < b {
					pairs++
					agree += map[bool]float64{true: 1}[(regions[a] == regions[b]) == (strongest[a] == strongest[b])]
				}
			}
		}
		if !near(*got.TruthModularity, want, 1e-6) || !near(*got.Rand, agree/pairs, 1e-9) {
			t.Errorf("level %d: Rand %v and the truth's modularity %v; want %v and %v", level, *got.Rand, *got.TruthModularity, agree/pairs, want)
		}
	}
}
