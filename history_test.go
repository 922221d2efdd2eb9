package kithdb

// These tests take stores through seeded histories, beside a graph in maps.

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// A history is a store with what it should hold.
type history struct {
	*testing.T
	r      *rand.Rand
	db     *DB
	now    *mirror
	fitted *mirror // the graph of the fit, or nil
	ids    int
	recent []Batch
}

func newHistory(t *testing.T, seed uint64, ids int) *history {
	h := &history{T: t, r: rand.New(rand.NewPCG(seed, 19)), now: newMirror(seed&1 != 0, seed&2 != 0), ids: ids}
	for range 3 * ids {
		h.now.apply(Batch{Add: []Edge{h.now.edge(h.r, ids*2/3)}})
	}
	for i, id := range h.now.ids() {
		if seed%3 == 0 {
			h.now.nodes[id] = fmt.Sprint("kind", i*i%(ids/4)) // some belong to one node alone
		}
	}
	h.db = h.now.ingest(t, newDB(t))
	return h
}

func (h *history) apply(b Batch) {
	h.Helper()
	got := Must(h.db.Apply(ctx, b))
	want := h.now.apply(b)
	if got.Added != want.Added || got.Removed != want.Removed || got.RemovedNodes != want.RemovedNodes ||
		got.Repeated != want.Repeated || got.Edges != int64(len(h.now.edges)) || got.Notes != nil {
		h.Fatalf("got %+v, want %+v", got, want)
	}
}

func (h *history) change() {
	b := h.now.batch(h.r, []int{1, 10, 10, h.ids}[h.r.IntN(4)], h.ids)
	if h.r.IntN(2) == 0 {
		b.ID = fmt.Sprint(h.r.Uint64())
		h.recent = append(h.recent, b)
	}
	h.apply(b)
}

func (h *history) retry() {
	if len(h.recent) > 0 {
		h.apply(h.recent[h.r.IntN(len(h.recent))])
	}
}

// meanwhile returns a Progress callback that makes a few changes at its first report, or none.
func (h *history) meanwhile() func(Progress) {
	changes := sync.OnceFunc(func() {
		for range h.r.IntN(2) * h.r.IntN(6) {
			h.change()
		}
	})
	return func(Progress) { changes() }
}

func (h *history) compact() {
	meanwhile := h.meanwhile()
	Must(h.db.Compact(ctx, func(p Progress) {
		if p.Stage == "compacting" { // the names are rewritten under the lock
			meanwhile(p)
		}
	}))
	if Must(h.db.Info()).ChangeBytes == 0 {
		h.checkBytes()
	}
}

func (h *history) checkBytes() {
	fresh := h.now.ingest(h.T, newDB(h.T))
	if Must(read(h.db, h.db.currentGraph)).Digest != Must(read(fresh, fresh.currentGraph)).Digest {
		h.Fatal("the compacted graph has other bytes than a fresh ingest")
	}
}

func (h *history) refresh() {
	o := FitOptions{Name: "live", Replace: true, Passes: 2, Progress: h.meanwhile()}
	if h.fitted != nil {
		o.From = "live"
	}
	h.fitted = h.now.clone()
	Check(h, fitted(h, h.db, o).Close())
}

// restore goes on from a backup, so that what was changed during it is lost.
func (h *history) restore() {
	then := h.now.clone()
	dir := filepath.Join(h.TempDir(), "backup")
	Must(h.db.Backup(ctx, dir, h.meanwhile()))
	h.check()
	h.now = then
	h.db = openAt(h, dir, 1<<30, 2)
}

func (h *history) reopen() {
	Check(h, h.db.Close())
	h.db = openAt(h, h.db.Dir(), []int64{4 << 20, 1 << 30}[h.r.IntN(2)], 1+h.r.IntN(2))
}

func (h *history) check() {
	h.Helper()
	if problem := h.now.differsFrom(h.db); problem != "" || leftovers(h.db) > 0 {
		h.Fatalf("the graph has %s, and the store %d leftovers", problem, leftovers(h.db))
	}
	if h.fitted == nil {
		return
	}
	fit := Must(h.db.OpenFit("live"))
	defer fit.Close()
	if problem := h.fitted.differs(fit.Graph()); problem != "" {
		h.Fatalf("the fit's graph has %s", problem)
	}
	if !fit.Info().Older && h.now.differs(fit.Graph()) != "" {
		h.Fatal("the fit does not say that its graph is older")
	}
}

func TestAnyHistoryGivesTheGraphInAMap(t *testing.T) {
	t.Parallel()
	for seed := range Depth[uint64](4, 12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, seed, []int{90, 600}[seed/4%2])
			steps := []func(){h.change, h.change, h.change, h.change, h.change, h.change, h.retry, h.compact, h.refresh, h.restore, h.reopen}
			for range Depth(35, 150) {
				steps[h.r.IntN(len(steps))]()
				h.check()
			}
		})
	}
}

func TestAColdFitDoesNotDependOnTheHistory(t *testing.T) {
	t.Parallel()
	for _, seed := range []uint64{0, 3} {
		h := newHistory(t, seed, 300)
		for range 4 {
			h.apply(h.now.batch(h.r, 100, h.ids))
		}
		h.apply(Batch{RemoveNodes: h.now.ids()[:40]})
		fresh := h.now.ingest(t, newDB(t))
		for _, o := range []FitOptions{{}, {Holdout: 0.1}, {Model: "ptm"}, {Model: "vem", K: 4}} {
			o.Passes = 3
			if digest(fitted(t, h.db, o)) != digest(fitted(t, fresh, o)) {
				t.Errorf("seed %d: %s differs from the fit of a fresh ingest", seed, o.name())
			}
		}
		if Must(h.db.Info()).ChangeBytes == 0 {
			t.Error("the fits were made on a compacted graph")
		}
	}
}

// The hub's list spans pages, in the base and in the layers, and the larger changes spill.
func TestAHubChangesWithinASmallBudget(t *testing.T) {
	t.Parallel()
	const leaves = 30_000
	for _, directed := range []bool{false, true} {
		h := &history{T: t, now: newMirror(directed, directed)}
		star := func(hub string, first, step int) (edges []Edge) {
			for i := first; i < leaves; i += step {
				edges = append(edges, Edge{From: hub, To: fmt.Sprint(i), Weight: map[bool]float64{true: 2}[directed]})
			}
			return edges
		}
		h.now.apply(Batch{Add: append(star("-1", 0, 2), star("hub", 0, 1)[:leaves*2/3]...)})
		h.db = h.now.ingest(t, openAt(t, filepath.Join(t.TempDir(), "store"), 12<<20, 2))
		h.db.folding.Lock() // so that the layers stay
		for _, b := range []Batch{
			{Remove: star("-1", 0, 6), Add: star("-1", 1, 2)},
			{Add: star("hub", 5, 1000), Remove: star("hub", 7, 999)},
			{RemoveNodes: []string{"hub", "8"}, Add: star("hub", 0, 3)},
		} {
			h.apply(b)
			h.check()
		}
		Must(h.db.Compact(ctx, nil))
		h.checkBytes()
	}
}
