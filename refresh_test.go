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
	community []int // by node
	region    []int // by community
	links     [][2]int
	linked    map[[2]int]bool
}

func (s *society) anyone(like func(node int) bool) int {
	for {
		if node := s.IntN(len(s.community)); like(node) {
			return node
		}
	}
}

func (s *society) link(b *Batch, from int) { s.reach(b, from, s.Float64()) }

// inRegion is a reach that leaves the community and stays in the region.
const inRegion = 0.8

// reach links a node within its community, its region or the whole graph, as x rises from 0 to 1.
func (s *society) reach(b *Batch, from int, x float64) {
	own := s.community[from]
	to := s.anyone(func(node int) bool {
		return x > 0.92 || s.community[node] == own || x > 0.7 && s.region[s.community[node]] == s.region[own]
	})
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

func TestManyRefreshesKeepUpWithAColdFit(t *testing.T) {
	t.Parallel()
	const communities, size, degree = 48, 40, 16
	batches := Depth(15, 200)
	s := &society{Rand: rand.New(rand.NewPCG(1, 1)), linked: map[[2]int]bool{}}
	for node := range communities * size {
		s.community = append(s.community, node/size)
	}
	for community := range 2 * communities {
		s.region = append(s.region, community%communities/8)
	}
	db := newDB(t)
	var first Batch
	for i := range len(s.community) * degree / 2 {
		s.link(&first, i%len(s.community))
	}
	Must(db.Apply(ctx, first))
	fitted(t, db, FitOptions{Name: "live"})

	before := slices.Clone(s.community)
	for node, community := range before {
		switch {
		case community%16 == 0 && node%2 == 0: // a split
			s.community[node] += communities
		case community%16 == 3: // a merge
			s.community[node]--
		}
	}
	unsettled := func(pair [2]int) bool {
		a, b := pair[0], pair[1]
		return b < len(before) && before[a] == before[b] && (s.community[a] != s.community[b] || before[a]%16/2 == 1)
	}
	var warm *Fit
	for batch := range batches {
		b := s.step(len(first.Add)*3/10/batches, unsettled)
		for range 2*size*(batch+1)/batches - 2*size*batch/batches { // two births
			s.community = append(s.community, communities+1+len(s.community)%2*8)
			for range min(degree/2, (len(s.community)-len(before))/2) {
				s.link(&b, len(s.community)-1)
			}
			for range 2 { // as many as the others of its region would have given it
				s.reach(&b, len(s.community)-1, inRegion)
			}
		}
		Must(db.Apply(ctx, b))
		if warm != nil {
			Check(t, warm.Close())
		}
		warm = refreshed(t, db)
	}
	checkAnswers(t, warm)
	cold := fitted(t, db, FitOptions{})
	for name, of := range map[string]func(int) int{"communities": func(c int) int { return c }, "regions": func(c int) int { return s.region[c] }} {
		best := func(fit *Fit) (ari float64) {
			for _, scores := range Must(fit.ScoreLevels(ctx, s.truth(t, of), ScoreOptions{})) {
				ari = max(ari, *scores.ARI)
			}
			return ari
		}
		if a, b := best(warm), best(cold); a < b-0.02 || b < 0.9 {
			t.Errorf("the %s have an ARI of %.3f, and %.3f in a cold fit", name, a, b)
		}
	}
}
