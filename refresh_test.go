package kithdb

// These tests are about fits that start from an earlier one, as the graph changes.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

var sparseModels = []string{"amp", "ammsb", "ahdpr", "ptm", "mmtm", "vem", "cem", "saem"}

func refreshed(t *testing.T, db *DB) *Fit {
	return fitted(t, db, FitOptions{From: "live", Name: "live", Replace: true})
}

func TestARefreshWithoutAChangeMovesNoNode(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Overlap{Nodes: 1500, K: 20, Degree: 9, Noise: 0.3, Shared: 0.3, Memberships: 2}, IngestOptions{})
	for _, model := range Depth([]string{"amp", "ptm", "vem"}, sparseModels) {
		paths := func(fit *Fit) (all [][]int) {
			for _, id := range collect(t, fit.Graph().IDs("")) {
				all = append(all, Must(fit.Node(id)).Path)
			}
			return all
		}
		before := paths(fitted(t, db, FitOptions{Model: model, K: 20, Name: "live", Replace: true}))
		for range 2 {
			if !slices.EqualFunc(paths(refreshed(t, db)), before, slices.Equal) {
				t.Errorf("%s: a node has moved", model)
			}
		}
	}
}

// Without a compaction the changes are read from the layers, and after one from both graphs whole.
func TestARefreshIsTheSameAfterACompaction(t *testing.T) {
	t.Parallel()
	for _, rich := range []bool{false, true} { // with weights and directions
		db := storeOfEdges(t, nested(rich), IngestOptions{Directed: rich})
		fit := fitted(t, db, FitOptions{Name: "live"})
		r := rand.New(rand.NewPCG(3, 3))
		for range 8 {
			b := randomBatch(t, r, fit, rich)
			b.Add = slices.DeleteFunc(b.Add, func(e Edge) bool { return e.From == "1" || e.To == "1" })
			b.RemoveNodes = []string{"1"}
			Must(db.Apply(ctx, b))
		}
		compacted := openAt(t, copyStore(t, db.Dir()), 1<<30, 2)
		Must(compacted.Compact(ctx, nil))
		if a, b := refreshed(t, db), refreshed(t, compacted); a.Info().Revised || digest(a) != digest(b) {
			t.Errorf("the bytes differ, or one is a revision; weights and directions: %v", rich)
		}
	}
}

func cliqueEdges(prefix string, size int) (edges []Edge) {
	for a := range size {
		for b := range a {
			edges = append(edges, Edge{From: prefix + strconv.Itoa(a), To: prefix + strconv.Itoa(b)})
		}
	}
	return edges
}

const cliqueSize = 12

// between returns one in so many of the edges between two cliques.
func between(a, b string, every int) (edges []Edge) {
	const size = cliqueSize
	for i := 0; i < size*size; i += every {
		edges = append(edges, Edge{From: a + strconv.Itoa(i/size), To: b + strconv.Itoa(i%size)})
	}
	return edges
}

func TestCommunitiesAreBornSplitMergeAndEnd(t *testing.T) {
	t.Parallel()
	const size = cliqueSize
	for i, model := range append([]string{"amp"}, Depth([]string{"amp", "vem"}, sparseModels)...) {
		db := newDB(t)
		if i == 0 {
			db = padded(t, cliqueEdges("f", 2), IngestOptions{})
		}
		var first Batch
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			first.Add = append(first.Add, cliqueEdges(name, size)...)
		}
		first.Add = slices.Concat(first.Add, between("a", "b", 1), between("e", "f", 50))
		Must(db.Apply(ctx, first))
		fit := Must(fitted(t, db, FitOptions{Model: model, Name: "live"}).Level(0))
		of := func(id string) int { return Must(fit.Node(id)).Path[0] }
		kept, joined, ended := of("f1"), of("a1"), of("e1")

		change := Batch{Remove: between("a", "b", 1)[2:], Add: between("c", "d", 1)}
		for i := range size {
			change.RemoveNodes = append(change.RemoveNodes, "e"+strconv.Itoa(i))
		}
		for _, name := range []string{"p", "q", "r", "s", "t", "u"} {
			change.Add = append(change.Add, cliqueEdges(name, size)...)
			change.Add = append(change.Add, Edge{From: name + "0", To: "f0"})
		}
		Must(db.Apply(ctx, change))
		fit = Must(refreshed(t, db).Level(0))
		checkRevision(t, fit)
		if fit.Info().Revised != (i == 0) {
			t.Errorf("%s: revised is %v", model, fit.Info().Revised)
		}
		numbers := map[int]bool{}
		for _, id := range []string{"a5", "b5", "c5", "f5", "p5", "q5", "r5", "s5", "t5", "u5"} {
			numbers[of(id)] = true
		}
		if len(numbers) != 10 || fit.Info().K != 10 || of("c5") != of("d5") || of("f1") != kept || !numbers[joined] || numbers[ended] {
			t.Errorf("%s: K is %d, with the numbers %v", model, fit.Info().K, slices.Sorted(maps.Keys(numbers)))
		}
	}
}

// A society is a graph of communities in regions, which draws every new link from its present truth.
type society struct {
	*rand.Rand
	community []int   // by node
	region    []int   // by community
	members   [][]int // by community
	dwellers  [][]int // by region
	links     [][2]int
	linked    map[[2]int]bool
}

// newSociety has eight communities in a region, and as many spare numbers for later ones.
func newSociety(communities, size, degree int) (*society, []Edge) {
	s := &society{Rand: rand.New(rand.NewPCG(1, 1)), linked: map[[2]int]bool{}}
	for community := range 2 * communities {
		s.region = append(s.region, community%communities/8)
	}
	first := make([]int, communities*size)
	for node := range first {
		first[node] = node / size
	}
	s.settle(first)
	var b Batch
	for i := range len(first) * degree / 2 {
		s.link(&b, i%len(first))
	}
	return s, b.Add
}

// settle gives the nodes their communities.
func (s *society) settle(community []int) {
	s.community = nil
	s.members = make([][]int, len(s.region))
	s.dwellers = make([][]int, len(s.region))
	for _, k := range community {
		s.admit(k)
	}
}

func (s *society) admit(community int) (node int) {
	node = len(s.community)
	s.community = append(s.community, community)
	s.members[community] = append(s.members[community], node)
	s.dwellers[s.region[community]] = append(s.dwellers[s.region[community]], node)
	return node
}

func (s *society) anyOf(nodes []int) int { return nodes[s.IntN(len(nodes))] }

func (s *society) link(b *Batch, from int) { s.reach(b, from, s.Float64()) }

// inRegion is a reach that leaves the community and stays in the region.
const inRegion = 0.8

// reach links a node within its community, its region or the whole graph, as x rises from 0 to 1.
func (s *society) reach(b *Batch, from int, x float64) {
	to := s.IntN(len(s.community))
	if own := s.community[from]; x <= 0.7 {
		to = s.anyOf(s.members[own])
	} else if x <= 0.92 {
		to = s.anyOf(s.dwellers[s.region[own]])
	}
	if pair := [2]int{min(from, to), max(from, to)}; from != to && !s.linked[pair] {
		s.linked[pair] = true
		s.links = append(s.links, pair)
		b.Add = append(b.Add, Edge{From: strconv.Itoa(from), To: strconv.Itoa(to)})
	}
}

// replace removes a link that is older than the batch, and gives one of its ends a new one.
func (s *society) replace(b *Batch, at int) {
	pair := s.links[at]
	s.links[at] = s.links[len(s.links)-len(b.Add)-1]
	s.links = slices.Delete(s.links, len(s.links)-len(b.Add)-1, len(s.links)-len(b.Add))
	delete(s.linked, pair)
	b.Remove = append(b.Remove, Edge{From: strconv.Itoa(pair[0]), To: strconv.Itoa(pair[1])})
	s.link(b, pair[s.IntN(2)])
}

// step replaces so many links, above all those that the truth has outgrown.
func (s *society) step(links int, unsettled func(pair [2]int) bool) (b Batch) {
	for range links {
		at := s.IntN(len(s.links) - len(b.Add))
		for try := 0; try < 6 && !unsettled(s.links[at]); try++ {
			at = s.IntN(len(s.links) - len(b.Add))
		}
		s.replace(&b, at)
	}
	return b
}

func (s *society) truth(t *testing.T, of func(community int) int) string {
	text := []byte("node,label\n")
	for node, community := range s.community {
		text = fmt.Appendf(text, "%d,g%d\n", node, of(community))
	}
	return writeFile(t, "truth.csv", text)
}

// An upheaval replaces 30% of a society's links, while a sixteenth of its communities split, as many pairs merge, and
// some are born.
type upheaval struct {
	communities, batches int
	unlinked             int // nodes beside the society, which make each batch small enough for a revision
}

func TestManyRefreshesKeepUpWithAColdFit(t *testing.T) {
	t.Parallel()
	for name, u := range Depth(map[string]upheaval{"in passes": {48, 15, 0}}, map[string]upheaval{
		"in passes":     {48, 200, 0},
		"in revisions":  {48, 200, 50_000},
		"with turnover": {480, 10, 0},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u.check(t)
		})
	}
}

func (u upheaval) check(t *testing.T) {
	const size, degree = 40, 16
	s, first := newSociety(u.communities, size, degree)
	before := s.community
	var after []int
	for node, community := range before {
		switch {
		case community%16 == 0 && node%2 == 0: // a split
			community += u.communities
		case community%16 == 3: // a merge
			community--
		}
		after = append(after, community)
	}
	db := storeOfEdges(t, withUnlinked(first, u.unlinked), IngestOptions{})
	warm := fitted(t, db, FitOptions{Name: "live"})

	s.settle(after)
	unsettled := func(pair [2]int) bool {
		a, b := pair[0], pair[1]
		return b < len(before) && before[a] == before[b] && (after[a] != after[b] || before[a]%16/2 == 1)
	}
	births, revised := u.communities/24, 0
	for batch := range u.batches {
		b := s.step(len(first)*3/10/u.batches, unsettled)
		for len(s.community)-len(before) < births*size*(batch+1)/u.batches {
			community := u.communities + 1 + len(s.community)%births*8
			node := s.admit(community)
			for range min(degree/2, len(s.members[community])) {
				s.link(&b, node)
			}
			for range 2 { // as many as the others of its region would have given it
				s.reach(&b, node, inRegion)
			}
		}
		Must(db.Apply(ctx, b))
		Check(t, warm.Close())
		warm = refreshed(t, db)
		if warm.Info().Revised {
			revised++
		}
	}
	if u.unlinked > 0 && 2*revised < u.batches {
		t.Errorf("only %d of %d refreshes were revisions", revised, u.batches)
	}
	if u.communities < 100 {
		checkRevision(t, warm)
	}
	checkLevelsDiffer(t, warm)
	cold := fitted(t, db, FitOptions{})
	t.Logf("%d revisions; the levels have %v communities, and %v in a cold fit", revised, sizesOfLevels(warm), sizesOfLevels(cold))
	for name, of := range map[string]func(int) int{"communities": func(c int) int { return c }, "regions": func(c int) int { return s.region[c] }} {
		best := func(fit *Fit) (ari float64) {
			for _, scores := range Must(fit.ScoreLevels(ctx, s.truth(t, of), ScoreOptions{})) {
				ari = max(ari, *scores.ARI)
			}
			return ari
		}
		a, b := best(warm), best(cold)
		t.Logf("the %s have an ARI of %.3f, and %.3f in a cold fit", name, a, b)
		if a < b-0.02 || b < 0.9 {
			t.Errorf("that is too low for the %s", name)
		}
	}
}

func TestTurnoverReopensAFewCommunitiesAtATimeUnlessAllSplit(t *testing.T) {
	Deep(t)
	t.Parallel()
	const communities, size, degree = 240, 80, 20
	s, first := newSociety(communities, size, degree)
	db := storeOfEdges(t, first, IngestOptions{})
	fitted(t, db, FitOptions{Name: "live"})
	turns := make([]int, communities)
	for range 5 {
		Must(db.Apply(ctx, s.step(len(first)/20, func([2]int) bool { return true })))
		finest := refreshed(t, db).stored.AtLevel(0)
		reopened := 0
		for k := range turns {
			if Must(finest.Community(uint32(k))).Drift == 0 {
				reopened++
				turns[k]++
			}
		}
		if reopened > communities/3 {
			t.Errorf("%d of %d communities were reopened at once", reopened, communities)
		}
	}
	if slices.Contains(turns, 0) {
		t.Error("a community has never had its turn")
	}

	halves := slices.Clone(s.community)
	for node := range halves {
		halves[node] += node % 2 * communities
	}
	s.settle(halves)
	Must(db.Apply(ctx, s.step(len(first)/3, func(pair [2]int) bool { return pair[0]/size == pair[1]/size && pair[0]%2 != pair[1]%2 })))
	ari := func(fit *Fit) float64 {
		return *Must(Must(fit.Level(0)).Score(ctx, s.truth(t, func(c int) int { return c }), ScoreOptions{})).ARI
	}
	if warm, cold := ari(refreshed(t, db)), ari(fitted(t, db, FitOptions{})); warm < cold-0.02 || cold < 0.9 {
		t.Errorf("after every community has split, the ARI is %.3f, and %.3f in a cold fit", warm, cold)
	}
}

func TestARefreshGivesUpLevelsThatHaveWornOut(t *testing.T) {
	t.Parallel()
	const size = 20
	type shrinking struct{ communities, left, unlinked, wantK, wantLevel int }
	for _, c := range Cases(2, []shrinking{
		{48, 16, 0, 2, 1},      // two regions are left, and stay the default
		{48, 8, 0, 8, 0},       // one is, so its communities take over
		{24, 8, 150_000, 8, 0}, // likewise, by a change that a revision could make
	}...) {
		s, first := newSociety(c.communities, size, 16)
		db := storeOfEdges(t, withUnlinked(first, c.unlinked), IngestOptions{})
		before := sizesOfLevels(fitted(t, db, FitOptions{Name: "live"}))
		var b Batch
		for node := c.left * size; node < len(s.community); node++ {
			b.RemoveNodes = append(b.RemoveNodes, strconv.Itoa(node))
		}
		Must(db.Apply(ctx, b))
		warm := refreshed(t, db)
		checkRevision(t, warm)
		checkLevelsDiffer(t, warm)
		if info := warm.Info(); info.K != c.wantK || info.Level != c.wantLevel {
			t.Errorf("%+v: the levels %v became %v, with the default %d", c, before, sizesOfLevels(warm), info.Level)
		}
	}
}

func checkLevelsDiffer(t *testing.T, fit *Fit) {
	t.Helper()
	if k := sizesOfLevels(fit); slices.Contains(k, 1) || len(slices.Compact(slices.Clone(k))) < len(k) {
		t.Errorf("the levels have %v communities", k)
	}
}

func sizesOfLevels(fit *Fit) (k []int) {
	for _, l := range Must(fit.Levels()) {
		k = append(k, l.K)
	}
	return k
}
