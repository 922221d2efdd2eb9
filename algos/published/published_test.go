package published

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/internal/vec"
)

func each(dst []float64, f func(i int) float64) {
	for i := range dst {
		dst[i] = f(i)
	}
}

// exact returns vectors of three communities in float64, with no floor.
func exact() *vectors[float64] {
	const k = 3
	sum := func(n int, f func(int) float64) float64 {
		terms := make([]float64, n)
		each(terms, f)
		return total(terms)
	}
	return newVectors(&vec.Kernels[float64]{
		AddRows: func(d, table []float64, rows []uint32, scales []float64) {
			each(d, func(i int) float64 {
				return d[i] + sum(len(rows), func(r int) float64 { return scales[r] * table[int(rows[r])*len(d)+i] })
			})
		},
		Max:      slices.Max[[]float64],
		Dot:      func(x, y []float64) float64 { return sum(len(x), func(i int) float64 { return x[i] * y[i] }) },
		Distance: func(x, y []float64) float64 { return sum(len(x), func(i int) float64 { return math.Abs(x[i] - y[i]) }) },
		Mul:      func(d, x, y []float64) { each(d, func(i int) float64 { return x[i] * y[i] }) },
		MulAdd: func(d []float64, s float64, x, y []float64) {
			each(d, func(i int) float64 { return d[i] + s*x[i]*y[i] })
		},
		Mix: func(d []float64, s float64, x []float64, t float64, y []float64) {
			each(d, func(i int) float64 { return s*x[i] + t*y[i] })
		},
		Scale:      func(d []float64, s, floor float64) { each(d, func(i int) float64 { return max(floor, s*d[i]) }) },
		Exp:        func(d []float64, shift float64) { each(d, func(i int) float64 { return math.Exp(d[i] + shift) }) },
		ExpDigamma: func(d, x []float64) { each(d, func(i int) float64 { return math.Exp(special.Digamma(x[i])) }) },
	}, k, 0)
}

func graphOf(nodes int, linked func(a, b int) bool) *graph {
	g := &graph{starts: []int{0}}
	for a := range nodes {
		for b := range nodes {
			if a != b && linked(min(a, b), max(a, b)) {
				g.to = append(g.to, uint32(b))
			}
		}
		g.starts = append(g.starts, len(g.to))
	}
	return g
}

func planted() *graph {
	return graphOf(30, func(a, b int) bool {
		return keyed.Unit(keyed.Mix(uint64(a*100+b))) < map[bool]float64{true: 0.6, false: 0.1}[a/10 == b/10]
	})
}

func karate(t *testing.T) *graph {
	lines := strings.Split(string(Must(os.ReadFile(Shared(t, "data/karate.edges")))), "\n")
	return graphOf(34, func(a, b int) bool { return slices.Contains(lines, fmt.Sprintf("%d\t%d", a, b)) })
}

func thirds(node int) uint32 { return uint32(node % 3) }

func (g *graph) eachPair(visit visitor) {
	for i := range g.nodes() {
		once := func(i, j, y int, scale float64) {
			if j < i {
				visit(i, j, y, scale)
			}
		}
		g.eachLink(i, 1, once)
		g.eachNonLink(i, 0, 1, 1, once)
	}
}

// fullBatch returns the bound of a-MMSB or aHDPR at the start and after each of ten steps on all pairs.
func fullBatch(g *graph, sticks bool) []float64 {
	m := Must(newAssortative(nil, exact(), g))
	m.isStructured = true
	if sticks {
		m.useSticks()
	}
	m.seed(thirds, 0)
	bounds := []float64{m.bound()}
	for range 10 {
		m.beginStep()
		g.eachPair(m.visit)
		m.endStep(1, 1)
		if sticks {
			m.solveSticks()
		}
		bounds = append(bounds, m.bound())
	}
	return bounds
}

func allMotifs(g *graph) (all []motif) {
	for c := range g.nodes() {
		for _, a := range g.of(c) {
			for _, b := range g.of(c) {
				closed := g.linked(int(a), int(b))
				if a < b && (!closed || c < int(a)) {
					all = append(all, motif{[3]uint32{uint32(c), a, b}, uint32(flat.Count(closed))})
				}
			}
		}
	}
	return all
}

func fullBatchPTM(g *graph) (bounds []float64) {
	m := Must(newParsimonious(nil, exact(), g.nodes(), allMotifs(g)))
	m.seed(thirds, 0)
	for range 11 {
		m.beginStep(false)
		lnZ := 0.0
		for _, x := range m.motifs {
			lnZ += math.Log(m.visit(x))
		}
		bounds = append(bounds, m.bound(lnZ))
		m.endStep(1, 1, 1)
	}
	return bounds
}

func revisits(g *graph, a sbm.Algorithm) (objectives []float64) {
	m := Must(newBlockModel(nil, g, 3))
	for node := range g.nodes() {
		m.place(node, (node/10+node%4/3)%3)
	}
	for i := range 5 * g.nodes() {
		m.maximise(0)
		objectives = append(objectives, m.objective())
		m.visit(i%g.nodes(), a, nil)
	}
	return objectives
}

func mixedBounds(g *graph) (bounds []float64) {
	first := Must(newBlockModel(nil, g, 3))
	for node := range g.nodes() {
		first.place(node, node/10)
	}
	m := Must(newMixedMembership(nil, exact(), first))
	for range 30 {
		bounds = append(bounds, m.iterate(func() bool { return false }))
	}
	return bounds
}

// testAMP returns AMP with random rows, popularities and strengths.
func testAMP(g *graph) *popular[float64] {
	r := rand.New(rand.NewPCG(1, 1))
	m := Must(newPopular(nil, Must(newAssortative(nil, exact(), g))))
	for node := range g.nodes() {
		m.t[node] = r.NormFloat64()
		m.expect(m.row(m.a, node), []float64{3 * r.Float64(), 3 * r.Float64(), 1, 0, 0, 0, 0, 0})
	}
	copy(m.mu, []float64{0.5, 2, 3.5})
	m.setStrengths()
	return m
}

// pairTerm is ln Z + y (t_i + t_j) + c (H − 1) − ln(1 + RH).
func pairTerm(m *popular[float64], i, j, y, rounds int) float64 {
	b := m.pair(i, j, y, rounds, m.vector(), m.vector())
	return math.Log(b.z) + float64(y)*(m.t[i]+m.t[j]) + b.c*(b.h-1) - math.Log1p(b.r*b.h)
}

func TestBoundsNeverFall(t *testing.T) {
	g := planted()
	series := map[string][]float64{
		"a-MMSB": fullBatch(g, false), "aHDPR": fullBatch(g, true), "PTM": fullBatchPTM(g),
		"cem": revisits(g, sbm.CEM), "vem": revisits(g, sbm.VEM), "mmsb": mixedBounds(g),
	}
	for rounds := 1; rounds < 8; rounds++ {
		series["AMP link"] = append(series["AMP link"], pairTerm(testAMP(g), 1, 2, 1, rounds))
		series["AMP non-link"] = append(series["AMP non-link"], pairTerm(testAMP(g), 3, 4, 0, rounds))
	}
	for name, bounds := range series {
		for i := 1; i < len(bounds); i++ {
			if !(bounds[i] >= bounds[i-1]-1e-9) {
				t.Errorf("%s falls from %v to %v at step %d", name, bounds[i-1], bounds[i], i)
			}
		}
		if bounds[len(bounds)-1] <= bounds[0] {
			t.Errorf("%s never rises", name)
		}
	}
}

func TestBoundsOnKarate(t *testing.T) {
	g := karate(t)
	ammsb, ptm := fullBatch(g, false), fullBatchPTM(g)
	for _, c := range []struct{ got, want, within float64 }{
		{ammsb[0], -449.4445, 1e-4},
		{ammsb[10], -345.3225, 1e-4},
		{fullBatch(g, true)[10], -347.2866, 1e-4},
		{ptm[0], -731.601, 1e-3},
		{ptm[10], -653.164, 1e-3},
	} {
		if math.Abs(c.got-c.want) > c.within {
			t.Errorf("got %.4f, want %.4f", c.got, c.want)
		}
	}
}

// Pruning goes from nine communities to fewer than one vector's lanes.
func TestPruningRemovesEmptyCommunitiesAndKeepsTheOthers(t *testing.T) {
	g := planted()
	m := Must(newAssortative(nil, fast(vec.Lanes+1), g))
	m.useSticks()
	m.seed(func(node int) uint32 { return uint32(node / 10) }, 0)
	for range 30 {
		m.beginStep()
		g.eachPair(m.visit)
		m.endStep(1, 1)
		m.solveSticks()
		m.prune(func() bool { return false })
	}
	strongest := func(node int) int { return argmax(m.widen(nil, m.posterior(m.vector(), node))) }
	if m.k >= vec.Lanes || strongest(0) == strongest(10) || strongest(10) == strongest(20) || strongest(0) == strongest(20) {
		t.Errorf("%d communities are left, and the three blocks are in %d, %d and %d", m.k, strongest(0), strongest(10), strongest(20))
	}
}

func TestSamplersAreUnbiased(t *testing.T) {
	g := planted()
	sum := 0.0
	add := func(i, j, y int, scale float64) { sum += scale * float64(1+5*y) * (1 + math.Sin(float64(i*j))) }
	g.eachPair(add)
	want := sum
	sum = 0
	for outcome := range g.nodes() * 2 * residues {
		g.sampleNode(outcome/(2*residues), outcome%(2*residues), add)
	}
	if got := sum / float64(g.nodes()*2*residues); math.Abs(got/want-1) > 1e-13 {
		t.Errorf("the node sampler gives %v, want %v", got, want)
	}
	sum = 0
	draws := keyed.Stream(1)
	for range 200_000 {
		g.samplePairs(&draws, add)
	}
	if got := sum / 200_000; math.Abs(got/want-1) > 0.01 {
		t.Errorf("the pair sampler gives %v, want %v", got, want)
	}
}

func TestThePairUpdateEqualsTheSumOverBothDraws(t *testing.T) {
	g := planted()
	m := Must(newAssortative(nil, exact(), g))
	m.seed(thirds, 0)
	m.beginStep()
	g.eachPair(func(i, j, y int, _ float64) {
		ai, _ := m.touch(i)
		aj, _ := m.touch(j)
		f := func(k, l int) float64 {
			return map[bool]float64{true: m.pairs[y].f[k], false: m.pairs[y].fEpsilon}[k == l]
		}
		phiI, phiJ, both, want := m.vector(), m.vector(), m.vector(), m.vector()
		all := 0.0
		z := m.structured(ai, aj, y, phiI, phiJ, both)
		for kl := range 9 {
			want[kl/3] += ai[kl/3] * aj[kl%3] * f(kl/3, kl%3) / z
			all += ai[kl/3] * aj[kl%3] * f(kl/3, kl%3)
		}
		if math.Abs(all/z-1) > 1e-13 || m.Distance(phiI, want) > 1e-13 {
			t.Fatalf("pair %d, %d: φ = %v, want %v", i, j, phiI, want)
		}
		m.meanField(ai, aj, y, phiI, phiJ, both)
		bound := 0.0
		for kl := range 9 {
			if q := phiI[kl/3] * phiJ[kl%3]; q > 0 {
				bound += q * math.Log(ai[kl/3]*aj[kl%3]*f(kl/3, kl%3)/q)
			}
		}
		if bound > math.Log(z)+1e-12 {
			t.Fatalf("pair %d, %d: the mean-field bound %v is above ln Z = %v", i, j, bound, math.Log(z))
		}
	})
}

func TestThePTMUpdateEqualsTheSumOverThreeRoles(t *testing.T) {
	g := planted()
	m := Must(newParsimonious(nil, exact(), g.nodes(), allMotifs(g)))
	m.seed(nil, 7)
	for _, x := range m.motifs[:200] {
		m.beginStep(false)
		z := m.visit(x)
		terms := &m.terms[x.closed]
		m.collect(int(x.closed))
		want, masses := make([]float64, len(m.target)), make([]float64, len(m.masses))
		for i := range 27 {
			roles := [3]int{i / 9, i / 3 % 3, i % 3}
			class, role := 3, 0
			switch c, p, q := roles[0], roles[1], roles[2]; {
			case c == p && c == q:
				class, role = 0, c
			case c == p || c == q:
				class, role = 1, c
			case p == q:
				class, role = 2, p
			}
			mass := terms.none / z
			if class < 3 {
				mass = terms.weights[class][role] / z
			}
			for member, node := range x.nodes {
				mass *= m.row(m.a, int(node))[roles[member]]
			}
			for member, node := range x.nodes {
				m.row(want, int(node))[roles[member]] += mass
			}
			masses[ptmCellsOf[x.closed][class]*3+role] += mass
		}
		if m.Distance(m.target, want) > 1e-13 || m.Distance(m.masses, masses) > 1e-13 {
			t.Fatalf("motif %v: the targets are off by %v and the masses by %v", x, m.Distance(m.target, want), m.Distance(m.masses, masses))
		}
	}
}

func TestAMPGradientsEqualCentralDifferences(t *testing.T) {
	const h = 1e-5
	m := testAMP(planted())
	for node := range m.t {
		m.t[node] = m.t[node]/4 - 6 // where two rounds reach the pair's optimum
	}
	for y := range 2 {
		slope := func(x *float64) float64 {
			var ends [2]float64
			for i, change := range []float64{h, -2 * h} {
				*x += change
				m.setStrengths()
				ends[i] = pairTerm(m, 1, 2, y, 50)
			}
			*x += h
			return (ends[0] - ends[1]) / (2 * h)
		}
		want := []float64{slope(&m.t[1]), slope(&m.mu[0]), slope(&m.mu[1]), slope(&m.mu[2])}
		var own nodeTarget
		m.setStrengths()
		m.visit(1, 2, y, 1, &own)
		for i, got := range append([]float64{own.slope}, m.slope[:3]...) {
			if math.Abs(got-want[i]) > 1e-7 || math.Abs(got/want[i]-1) > 1e-3 {
				t.Errorf("y = %d: gradient %d is %v, want %v", y, i, got, want[i])
			}
		}
	}
}

// On a triangle with a tail the joint can be enumerated. Its formula here shares nothing with the sampler's counts.
func TestMMTMSamplesItsJoint(t *testing.T) {
	Deep(t)
	all := allMotifs(graphOf(4, func(a, b int) bool { return b < 3 || a == 2 }))
	agree := func(roles [][3]uint8) (v [3]float64) {
		for i, same := range []bool{roles[0][0] == roles[0][1], roles[0][2] == roles[1][0], roles[1][1] == roles[2][1]} {
			v[i] = float64(flat.Count(same))
		}
		return v
	}
	var want, got [3]float64
	mass := 0.0
	for code := range 19683 {
		roles := make([][3]uint8, 3)
		p := 1.0
		seen := map[string]float64{}
		draw := func(urn, ball string, balls float64) { // from a Pólya urn that starts with ½ of each ball
			p *= (seen[urn+ball] + 0.5) / (seen[urn] + balls/2)
			seen[urn+ball]++
			seen[urn]++
		}
		for i, x := range all {
			for member, node := range x.nodes {
				roles[i][member] = uint8(code % 3)
				code /= 3
				draw(fmt.Sprint("node", node), fmt.Sprint(":", roles[i][member]), 3)
			}
			class := slices.Sorted(slices.Values(roles[i][:]))
			cell := "closed"
			if x.closed == 0 {
				cell = fmt.Sprint(roles[i][0])
				p /= float64(strings.Count(string(class), string(roles[i][:1])))
			}
			draw(fmt.Sprint(string(class)), cell, float64(1+len(slices.Compact(slices.Clone(class)))))
		}
		mass += p
		for i, v := range agree(roles) {
			want[i] += p * v
		}
	}
	const passes = 8_000_000 // successive passes are alike, so the error is about 0.001 at a million
	m := Must(newCollapsed(nil, 3, 4, all))
	draws := keyed.Stream(1)
	m.alpha, m.lambda = 0.5, 0.5
	m.seed(nil, 2)
	for range passes {
		for i := range all {
			m.redraw(i, &draws)
		}
		for i, v := range agree(m.roles) {
			got[i] += v / passes
		}
	}
	for i := range got {
		if math.Abs(got[i]-want[i]/mass) > 0.001 {
			t.Errorf("roles %d agree with chance %.4f, want %.4f", i, got[i], want[i]/mass)
		}
	}
}
