package kithdb

// This file holds every sparse model to the bytes of a lone process, on ranks that are goroutines.

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// sparseForms lists what runs on ranks, or at the quick depth one model of each family.
func sparseForms() []FitOptions {
	return slices.DeleteFunc(forms(), func(o FitOptions) bool { return o.Published || testing.Short() && !leadsFamily(o) })
}

// A cluster is a store, or a copy of it, for each rank.
type cluster []*DB

// newCluster gives the even ranks the tight budget, and each rank another number of threads.
func newCluster(t *testing.T, dirs ...string) (c cluster) {
	for rank, dir := range dirs {
		c = append(c, openAt(t, dir, []int64{tightBudget, 1 << 30}[rank%2], 1+rank%3))
	}
	return c
}

// fit makes one fit, and returns the first rank's result. If there is a wrap, each rank's calls go through it.
func (c cluster) fit(o FitOptions, wrap func(Ranks) Ranks) (*Fit, error) {
	fits := make([]*Fit, len(c))
	err := OnRanks(len(c), func(r *Rank) (err error) {
		rank, _ := r.Place()
		o := o
		o.Ranks = r
		if wrap != nil {
			o.Ranks = wrap(r)
		}
		fits[rank], err = c[rank].Fit(ctx, o)
		return err
	})
	return fits[0], err
}

// requireSame compares all that is stored of a fit, with its levels, on the first so many ranks.
func (c cluster) requireSame(t *testing.T, want *Fit, o FitOptions, sizes ...int) {
	t.Helper()
	for _, size := range sizes {
		if got, err := c[:size].fit(o, nil); err != nil || digest(got) != digest(want) {
			t.Errorf("%s: the bytes differ on %d ranks (%v)", o.name(), size, err)
		}
	}
}

// clubsInTowns has more than one level.
var clubsInTowns = generate.Nested{
	Overlap: generate.Overlap{Nodes: 900, K: 12, Degree: 20, Noise: 0.03, Shared: 0.1, Memberships: 2}, Parents: 3, Near: 0.2,
}

func TestRanksChangeNoByte(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, clubsInTowns, IngestOptions{})
	c := newCluster(t, db.Dir(), db.Dir(), copyStore(t, db.Dir()), db.Dir(), db.Dir())
	for _, o := range sparseForms() {
		want := fitted(t, db, o)
		if !want.Info().Blocks && want.Info().Levels < 2 {
			t.Errorf("%s has no levels to compare", o.name())
		}
		c.requireSame(t, want, o, Depth([]int{3}, []int{2, 5})...)
	}
	for _, o := range Cases(1, []FitOptions{{K: 2, Holdout: 0.1}, {Model: "ptm", K: 5, RandomStart: true}, {Model: "vem", K: 6, Holdout: 0.1}}...) {
		c.requireSame(t, fitted(t, db, o), o, 2)
	}
}

func TestRanksWithSpilledRowsChangeNoByte(t *testing.T) {
	Deep(t)
	t.Parallel()
	db, _ := planted(t, tooLarge, IngestOptions{})
	mixed := newCluster(t, db.Dir(), db.Dir(), db.Dir())
	var tight cluster
	for range 2 {
		tight = append(tight, openAt(t, db.Dir(), tightBudget, 1))
	}
	for _, o := range slices.DeleteFunc(sparseForms(), func(o FitOptions) bool { return o.Link != "" }) {
		o.Passes = 2
		switch Must(o.options().Resolve(false)).Family {
		case algos.Triangles:
			o.K = 12
			o.Delta = 5
		case algos.Blocks:
			o.K = 2
			o.RandomStart = true
		default:
			o.Holdout = 0.05
		}
		requireSpilledRows(t, o)
		want := fitted(t, db, o)
		mixed.requireSame(t, want, o, 3)
		if o.Model == "amp" {
			tight.requireSame(t, want, o, 2)
		}
	}
}

var errKilled = errors.New("the rank was killed")

// A mortal rank dies in place of one of its collectives.
type mortal struct {
	Ranks
	left int
}

func (m *mortal) dies() bool {
	m.left--
	return m.left < 0
}

func (m *mortal) AllGather(mine []byte) ([][]byte, error) {
	if m.dies() {
		return nil, errKilled
	}
	return m.Ranks.AllGather(mine)
}

func (m *mortal) AllToAll(to [][]byte) ([][]byte, error) {
	if m.dies() {
		return nil, errKilled
	}
	return m.Ranks.AllToAll(to)
}

func (m *mortal) AllSum(cells []int64) error {
	if m.dies() {
		return errKilled
	}
	return m.Ranks.AllSum(cells)
}

// fitKilling makes a fit in which one rank lives for so many collectives.
func (c cluster) fitKilling(o FitOptions, victim, life int) (*Fit, error) {
	o.CheckpointEvery = 1
	return c.fit(o, func(r Ranks) Ranks {
		if rank, _ := r.Place(); rank == victim {
			return &mortal{r, life}
		}
		return r
	})
}

// Each job has another number of ranks than the one before it, and loses another rank, a little later.
func TestAFitResumesOnOtherRanksAfterAKill(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, clubsInTowns, IngestOptions{})
	c := newCluster(t, slices.Repeat([]string{db.Dir()}, 5)...)
	for _, o := range Cases(1, sparseForms()...) {
		want := digest(fitted(t, db, o))
		var got *Fit
		err := errKilled
		for job, life := 0, 1; errors.Is(err, errKilled); job, life = job+1, life+1+life/2 {
			size := []int{2, 5, 3}[job%3]
			got, err = c[:size].fitKilling(o, job/3%size, life)
		}
		if err != nil || digest(got) != want || !got.Info().Resumed {
			t.Errorf("%s: the fit did not resume to the same bytes (%v)", o.name(), err)
		}
	}
}

func TestALoneProcessAndRanksResumeEachOther(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, clubsInTowns, IngestOptions{})
	c := newCluster(t, db.Dir(), db.Dir(), db.Dir())
	want := digest(fitted(t, db, FitOptions{}))
	_, _ = db.Fit(cancelledAt(db, 50), FitOptions{CheckpointEvery: 1})
	if got, err := c.fit(FitOptions{}, nil); err != nil || digest(got) != want || !got.Info().Resumed {
		t.Errorf("resumed on ranks, the bytes differ (%v)", err)
	}
	for life := 1; db.store.Checkpoints() == 0; life += 1 + life/2 {
		if _, err := c.fitKilling(FitOptions{}, 1, life); !errors.Is(err, errKilled) {
			t.Fatalf("the job ended with %v before it saved a checkpoint", err)
		}
	}
	if got := fitted(t, db, FitOptions{}); digest(got) != want || !got.Info().Resumed {
		t.Error("resumed alone, the bytes differ")
	}
}

func TestRanksRefuseDifferentStores(t *testing.T) {
	t.Parallel()
	store := func(edges string) string {
		return ingested(t, writeFile(t, "edges", []byte(edges)), IngestOptions{}).Dir()
	}
	if _, err := newCluster(t, store("1 2"), store("1 3")).fit(FitOptions{}, nil); err == nil || !strings.Contains(err.Error(), "different stores") {
		t.Errorf("got %v", err)
	}
}
