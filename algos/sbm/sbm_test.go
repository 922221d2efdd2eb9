package sbm

import (
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	. "github.com/kithdb/kithdb/internal/testkit"
)

type matrix [][]float64

func newMatrix(n int) matrix {
	a := make(matrix, n)
	for i := range a {
		a[i] = make([]float64, n)
	}
	return a
}

func (a matrix) list(i int, directed bool) (l engine.List) {
	for side := range map[bool]int{false: 1, true: 2}[directed] {
		for j := range a {
			if y := []float64{a[i][j], a[j][i]}[side]; y > 0 {
				l.To = append(l.To, uint32(j))
				l.Weight = append(l.Weight, float32(y))
			}
		}
		if side == 0 && directed {
			l.Tag = []uint32{uint32(len(l.To))}
		}
	}
	return l
}

// labelled returns a counted fit with block = node mod k.
func labelled(t *testing.T, a matrix, law law, directed bool, k int) *fit {
	e := engine.New(Space(t, 1<<30, 2), 1, nil)
	g := newGraph(model.Arcs{Directed: directed}, "")
	g.law = law
	g.Graph = Must(e.Load(uint32(len(a)), 2*len(a), func() engine.Reader {
		return func(node uint32, w *engine.GraphWriter) error { return w.Append(new(a.list(int(node), directed))) }
	}))
	f := Must(newFit(e, g, VEM))
	f.relabel(func(node uint32, _ uint16) uint16 { return uint16(int(node) % k) })
	Check(t, f.count(k))
	return f
}

// variant gives each law with and without directions, for seeds 0 to 5.
func variant(seed uint64) (_ law, directed bool) { return law(seed % 3), seed >= 3 }

func randomMatrix(r *rand.Rand, nodes int, law law, directed bool) matrix {
	a := newMatrix(nodes)
	for i := range a {
		for j := range a {
			if i != j && r.Float64() < 0.1+0.2*float64(i%5*(j%5)%3)/2 {
				a[i][j] = 1
				if law != bernoulli {
					a[i][j] += float64(r.IntN(3))
				}
			}
			if j < i && !directed {
				a[i][j] = a[j][i]
			}
		}
	}
	return a
}

// graph-tool gives the same three lengths, once the terms that no partition changes are removed.
func TestDescriptionLengthOfFootball(t *testing.T) {
	a := newMatrix(115)
	text := Must(os.ReadFile(Shared(t, "data/football.gml")))
	for _, m := range regexp.MustCompile(`source (\d+)\s+target (\d+)`).FindAllStringSubmatch(string(text), -1) {
		i, j := Must(strconv.Atoi(m[1])), Must(strconv.Atoi(m[2]))
		a[i][j], a[j][i] = 1, 1
	}
	for law, want := range map[law]float64{bernoulli: 2245.4744, poisson: 2280.4204, degreeCorrected: 3974.2129} {
		if got := labelled(t, a, law, false, 5).length(); math.Abs(got-want) > 1e-4 {
			t.Errorf("law %d: L = %.4f, want %.4f", law, got, want)
		}
	}
}

func TestAMergeCostsWhatItsPriceSays(t *testing.T) {
	for seed := range uint64(6) {
		law, directed := variant(seed)
		f := labelled(t, randomMatrix(rand.New(rand.NewPCG(seed, 1)), 60, law, directed), law, directed, 5)
		m := f.newMerger()
		want := f.length() + m.price(1, 3) + m.global(4) - m.global(5)
		f.relabel(func(_ uint32, label uint16) uint16 { return []uint16{0, 1, 2, 1, 4}[label] })
		Check(t, f.count(5))
		if math.Abs(f.length()-want) > 1e-6 {
			t.Errorf("seed %d: L = %v after the merge, and the price said %v", seed, f.length(), want)
		}
	}
}

// Each of 40 kinds of node has two blocks, and links only with the next kind. The two blocks of a kind share no link, so
// only the two-step walk can pair them.
func TestMergesAmongManyBlocksJoinThoseThatLinkAlike(t *testing.T) {
	const kinds, nodes = 40, 800
	for _, directed := range []bool{false, true} {
		r := rand.New(rand.NewPCG(1, 3))
		a := newMatrix(nodes)
		for i := range a {
			for j := range a {
				if (i+1)%kinds == j%kinds && r.IntN(2) == 0 {
					a[i][j] = 1
					a[j][i] = map[bool]float64{false: 1}[directed]
				}
			}
		}
		for block, to := range Must(labelled(t, a, degreeCorrected, directed, 2*kinds).planMerges(0)) {
			if int(to) != block%kinds {
				t.Fatalf("directed %v: block %d joins %d, want %d", directed, block, to, block%kinds)
			}
		}
	}
}

func TestAStanceKeepsItsBlocksAndShare(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 4))
	for range 1000 {
		first, second, odds := r.Uint32N(2*MostBlocks), r.Uint32N(2*MostBlocks), r.Float32()*r.Float32()
		s := between(first, second, odds)
		if s >= engine.Mixed || !s.placed() || s.first() != first || s.share() < 1 && s.second() != second ||
			math.Abs(float64(s.share()-1/(1+odds))) > 0.501/whole {
			t.Fatalf("%d and %d at odds of %v give %d and %d with a share of %v", first, second, odds, s.first(), s.second(), s.share())
		}
	}
}

// fullScore sums the log-likelihood of node i in block k over every other node and its blocks. The Poisson links
// count the node's pair with itself too, as their block totals do.
func fullScore(f *fit, a matrix, rows []row, i, k int) float64 {
	r := f.rates()
	score := math.Log(f.stats.sizes[k] + 0.5)
	for side := range f.sides {
		for j := range a {
			rows[j].stance.each(func(block uint32, share float32) {
				y := a[i][j]
				omega := r.of(k, int(block)) + r.floor
				if side == 1 {
					y = a[j][i]
					omega = r.of(int(block), k) + r.floor
				}
				if f.law != bernoulli {
					score += float64(share) * (y*math.Log(omega) - float64(rows[i].theta[side]*rows[j].theta[f.sides-1-side])*omega)
				} else if j != i {
					score += float64(share) * (y*math.Log(omega) + (1-y)*math.Log1p(-omega))
				}
			})
		}
	}
	return score
}

func TestTheSparseScoreEqualsTheSumOverAllNodes(t *testing.T) {
	const k = 5
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 2))
		law, directed := variant(seed)
		a := randomMatrix(r, 60, law, directed)
		f := labelled(t, a, law, directed, k)
		Check(t, f.setRows(func(node uint32) (mixture, error) {
			return truncate([]chance{{node % k, 2}, {(node + 1 + r.Uint32N(k-1)) % k, r.Float32()}}), nil
		}))
		var rows []row
		Check(t, f.rows.Each(func(_ uint32, r *row) error {
			rows = append(rows, *r)
			return nil
		}))
		Check(t, f.withFinisher(func(m *em) error {
			Must(m.once(tallying, 1))
			m.mode = updating
			m.maximise(&m.t)
			m.EndWave()
			u := m.newUpdater()
			for i := range a {
				list := a.list(i, directed)
				var stances []uint32
				for _, j := range list.To {
					stances = append(stances, rows[j].summary())
				}
				u.gather(&list, stances)
				u.score(&list, &rows[i].place)
				var gaps []float64
				for block := range k {
					gaps = append(gaps, fullScore(f, a, rows, i, block)-float64(u.scores[block]))
				}
				if slices.Max(gaps)-slices.Min(gaps) > 2e-4 {
					t.Fatalf("seed %d, node %d: the scores differ by more than a constant: %v", seed, i, gaps)
				}
			}
			return nil
		}))
	}
}
