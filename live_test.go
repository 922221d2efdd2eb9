package kithdb

// These tests use a store as a service does.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/kithdb/kithdb/internal/disk"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// clique returns the links among the ids prefix0 to prefix(n−1).
func clique(prefix string, n int) (edges []Edge) {
	for i := range n {
		for j := range i {
			edges = append(edges, Edge{From: fmt.Sprint(prefix, i), To: fmt.Sprint(prefix, j)})
		}
	}
	return edges
}

func linksOf(id string, to ...string) (edges []Edge) {
	for _, other := range to {
		edges = append(edges, Edge{From: id, To: other})
	}
	return edges
}

func refreshLive(t *testing.T, db *DB) {
	t.Helper()
	o := FitOptions{Name: "live", Replace: true}
	if len(Must(db.Fits())) > 0 {
		o.From = "live"
	}
	Check(t, fitted(t, db, o).Close())
}

func TestAFollowerAnswersFromTheNewestFit(t *testing.T) {
	t.Parallel()
	writer := newDB(t)
	follower := openAt(t, writer.Dir(), 1<<30, 1).Follow("live")
	defer follower.Close()
	Must(writer.Apply(ctx, Batch{Add: slices.Concat(clique("a", 8), clique("b", 8))}))
	if _, err := follower.Node("a0"); !errors.Is(err, ErrFitNotFound) {
		t.Errorf("without a fit: %v", err)
	}
	refreshLive(t, writer)
	Check(t, follower.Use(func(fit *Fit) error {
		Check(t, fit.Close())
		Must(writer.Apply(ctx, Batch{Add: linksOf("new", "a0", "a1", "a2")}))
		if !Must(follower.Info()).Older || !Must(follower.Node("new")).Provisional {
			t.Error("the change does not show")
		}
		refreshLive(t, writer)
		if node := Must(follower.Node("new")); node.Provisional || Must(fit.Node("a0")).Degree != 7 || Must(follower.Node("a0")).Degree != 8 {
			t.Errorf("the new fit does not show, or the one in use has changed: %+v", node)
		}
		return nil
	}))
	Check(t, writer.Drop("live"))
	if _, err := follower.Node("a0"); !errors.Is(err, ErrFitNotFound) || leftovers(writer) > 0 {
		t.Errorf("after a drop: %v, with %d leftovers", err, leftovers(writer))
	}
}

func TestANewNodeAnswersFromItsNeighbours(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	Must(db.Apply(ctx, Batch{Add: slices.Concat(clique("a", 8), clique("b", 8), []Edge{{From: "declared"}})}))
	fit := Must(fitted(t, db, FitOptions{}).Level(0))
	a := Must(fit.Node("a0")).Path[0]
	b := Must(fit.Node("b0")).Path[0]
	Must(db.Apply(ctx, Batch{Add: slices.Concat(linksOf("new", "a0", "a1", "a2", "b0", "newer"), linksOf("declared", "b1"))}))
	for id, want := range map[string][]Membership{
		"new":      {{Community: a, Weight: 0.75, Member: true}, {Community: b, Weight: 0.25}},
		"declared": {{Community: b, Weight: 1, Member: true}},
		"newer":    {},
	} {
		if node := Must(fit.Node(id)); !node.Provisional || !slices.Equal(node.Memberships, want) {
			t.Errorf("%s: got %+v, want %v", id, node, want)
		}
	}
	if _, err := fit.Node("nobody"); !errors.Is(err, ErrNodeNotFound) || Must(fit.Node("a0")).Provisional {
		t.Errorf("an unknown id gives %v", err)
	}
	Check(t, addEdges(db, IngestOptions{Replace: true}, linksOf("new", "a0")...))
	if _, err := fit.Node("new"); !errors.Is(err, ErrNodeNotFound) {
		t.Errorf("a node of another graph gives %v", err)
	}
}

// The mean of the neighbours' rows would put it among the films.
func TestANewViewerJoinsTheBlockOfViewers(t *testing.T) {
	t.Parallel()
	for _, directed := range []bool{false, true} {
		var edges []Edge
		for i := range 40 {
			for j := range 20 {
				if (i+j)%2 == 0 && (i*j)%7 != 1 {
					edges = append(edges, Edge{From: fmt.Sprint("viewer", i), To: fmt.Sprint("film", j)})
				}
			}
		}
		db := newDB(t)
		Check(t, addEdges(db, IngestOptions{Directed: directed}, edges...))
		fit := Must(fitted(t, db, FitOptions{Model: "vem", K: 4}).Level(0))
		Must(db.Apply(ctx, Batch{Add: linksOf("new", "film1", "film3", "film5")}))
		got := Must(fit.Node("new")).Memberships[0]
		amongFilms := got.Community == Must(fit.Node("film1")).Path[0] // with directions, one block can hold both kinds
		if got.Community != Must(fit.Node("viewer1")).Path[0] || amongFilms && !directed || got.Weight < 0.9 {
			t.Errorf("directed %v: got %+v", directed, got)
		}
	}
}

func holds(t *testing.T, dir, text string) (found bool) {
	Check(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		found = found || err == nil && !d.IsDir() && bytes.Contains(Must(os.ReadFile(path)), []byte(text))
		return err
	}))
	return found
}

// The steps are those of docs/live.md. One node came with the ingest, and one with a change.
func TestTheDocumentedStepsEraseANode(t *testing.T) {
	t.Parallel()
	secrets := []string{"Quintessa", "Xanthippe", "Quintessa's name", "a rare disease"}
	db := newDB(t)
	attributes := textFile(t, "id,diagnosis\nQuintessa,a rare disease\na0,none\n")
	Check(t, addEdges(db, IngestOptions{Attributes: attributes}, slices.Concat(clique("a", 8), linksOf("Quintessa", "a0", "a1"))...))
	Must(db.Apply(ctx, Batch{ID: "Xanthippe joins", Add: linksOf("Xanthippe", "a2", "a3")}))
	Must(db.Annotate(ctx, textFile(t, "id,name\nQuintessa,Quintessa's name\na0,Ann\n"), AnnotateOptions{}))
	refreshLive(t, db)
	Check(t, fitted(t, db, FitOptions{Model: "ptm", Name: "old"}).Close())
	Must(db.Apply(ctx, Batch{RemoveNodes: secrets[:2]}))
	Must(db.Compact(ctx, nil))
	for _, secret := range secrets {
		if !holds(t, db.Dir(), secret) {
			t.Errorf("the older fits have lost %q, or the test cannot see it", secret)
		}
	}
	refreshLive(t, db)
	Check(t, db.Drop("old"))
	Must(db.Compact(ctx, nil))
	for _, secret := range secrets {
		if holds(t, db.Dir(), secret) {
			t.Errorf("%q is still on the disk", secret)
		}
	}
	if node := Must(Must(db.OpenFit("live")).Node("a0")); node.Name != "Ann" || node.Degree != 7 {
		t.Errorf("another node is now %+v", node)
	}
}

func TestChangesKeepTheStoreSmallAndItsFitCurrent(t *testing.T) {
	t.Parallel()
	h := newHistory(t, 2, 3000)
	compactions := 0
	for round := range Depth(22, 100) {
		before := Must(h.db.Info())
		h.apply(h.now.batch(h.r, 1000, h.ids))
		if round%20 == 9 {
			refreshLive(t, h.db)
		}
		info := Must(h.db.Info())
		if info.ChangeBytes > max(32<<10, info.GraphBytes/3) || len(currentLineage(Must(h.db.store.Manifest()))) > 8 {
			t.Fatalf("round %d: %+v", round, info)
		}
		if info.ChangeBytes < before.ChangeBytes/2 {
			compactions++
		}
	}
	h.check()
	if compactions == 0 {
		t.Error("the store never compacted")
	}
}

func TestAFitMovesToTheBaseThatItsSnapshotBecomes(t *testing.T) {
	t.Parallel()
	h := newHistory(t, 2, 4500)
	for Must(h.db.Info()).ChangeBytes < max(40<<10, Must(h.db.Info()).GraphBytes/8) {
		h.apply(h.now.batch(h.r, 2000, h.ids))
	}
	h.fitted = h.now.clone()
	fit := fitted(t, h.db, FitOptions{Name: "live", Passes: 1, Progress: once(func() { h.apply(h.now.batch(h.r, 100, h.ids)) })})
	m := Must(h.db.store.Manifest())
	if len(fit.graph.Lineage) != 1 || len(m.Artefacts) != 3 || m.Artefacts[1].Parent != fit.graph.Entry.Dir {
		t.Errorf("the store has %+v", m.Artefacts)
	}
	h.check()
}

func TestAFailedCompactionIsOnlyANote(t *testing.T) {
	h := newHistory(t, 2, 90)
	b := Batch{Remove: linksOf("1", "2")}
	for range smallRows - 1 {
		b.Add = append(b.Add, h.now.edge(h.r, 3000))
	}
	renames := 0
	restore := disk.Inject(func(op string) error {
		if op == "rename" {
			renames++
		}
		return map[bool]error{true: syscall.ENOSPC}[renames > 1]
	})
	report, err := h.db.Apply(ctx, b)
	restore()
	h.now.apply(b)
	h.check()
	if err != nil || len(report.Notes) != 1 {
		t.Errorf("got %v and %v", err, report.Notes)
	}
}

func TestReadersAndBackupsSeeWholeBatchesUnderLoad(t *testing.T) {
	t.Parallel()
	const writers, size = 2, 300
	batches := Depth(12, 80)
	db := newDB(t)
	Must(db.Apply(ctx, Batch{Add: clique("a", 25)})) // which has size edges, as each batch does
	refreshLive(t, db)
	var writing, reading sync.WaitGroup
	var done atomic.Bool
	for writer := range writers {
		own := openAt(t, db.Dir(), 1<<30, 1)
		writing.Go(func() {
			for i := range batches {
				Must(own.Apply(ctx, Batch{ID: fmt.Sprint(writer, "/", i), Add: clique(fmt.Sprint(writer, "/", i, "/"), 25)}))
			}
		})
	}
	follower := db.Follow("live")
	defer follower.Close()
	for _, read := range []func() int64{
		func() int64 { return Must(db.Compact(ctx, nil)).Edges },
		func() int64 { return int64(Must(follower.Node("a0")).Degree-24) + Must(follower.Info()).Edges },
		func() int64 {
			refreshLive(t, db)
			return 0
		},
		func() int64 {
			backup := Must(open(Must(db.Backup(ctx, filepath.Join(t.TempDir(), "backup"), nil)).Store, 1<<30, 1))
			defer backup.Close()
			Must(backup.Check(ctx, nil))
			return Must(backup.CountMotifs(ctx, nil)).Closed * size / 2300 // the triangles of one clique
		},
	} {
		reading.Go(func() {
			for !done.Load() {
				if edges := read(); edges%size != 0 {
					t.Errorf("a reader saw %d edges", edges)
				}
			}
		})
	}
	writing.Wait()
	done.Store(true)
	reading.Wait()
	if got := Must(db.CountMotifs(ctx, nil)); got.Closed != int64(1+writers*batches)*2300 || got.Open != 0 {
		t.Errorf("the graph has %+v", got)
	}
}

func TestAStoreOfFormat1TakesChanges(t *testing.T) {
	t.Parallel()
	db := openAt(t, copyStore(t, "testdata/format-1/store"), 1<<30, 1)
	g := Must(db.OpenGraph())
	h := &history{T: t, r: rand.New(rand.NewPCG(1, 1)), db: db, now: newMirror(g.Info().Directed, g.Info().Weighted), ids: 90}
	for _, id := range collect(t, g.IDs("")) {
		h.now.nodes[id] = ""
		for _, n := range collect(t, g.Neighbors(id, Out)) {
			h.now.edges[h.now.key(Edge{From: id, To: n.ID})] = n.Weight
		}
	}
	Check(t, g.Close())
	first := h.now.ids()[0]
	h.apply(Batch{RemoveNodes: []string{first}, Remove: linksOf(h.now.sortedEdges()[9][0], h.now.sortedEdges()[9][1]), Add: clique("new", 5)})
	h.check()
	fit := fitted(t, db, FitOptions{From: "vem-1"})
	checkAnswers(t, fit)
	Check(t, fit.Close())
	Must(db.Compact(ctx, nil))
	h.check()
	if asInFormat1(t, Must(db.OpenFit("vem-1"))) != string(Must(os.ReadFile("testdata/format-1/vem-1.jsonl"))) {
		t.Error("an older fit reads differently")
	}
}

func TestAGraphMayBecomeEmpty(t *testing.T) {
	t.Parallel()
	h := newHistory(t, 0, 30)
	Must(h.db.Annotate(ctx, textFile(t, "id,name\n1,Ann\n"), AnnotateOptions{}))
	for _, b := range []Batch{{RemoveNodes: h.now.ids()}, {Add: []Edge{{From: "alone"}}}} {
		h.apply(b)
		for range 2 {
			h.check()
			_, err := h.db.Fit(ctx, FitOptions{})
			if !errors.Is(err, ErrNoEdges) || Must(h.db.CountMotifs(ctx, nil)).Open+Must(h.db.IndexMotifs(ctx, MotifOptions{})).Open != 0 {
				t.Errorf("a fit gives %v", err)
			}
			Must(h.db.Compact(ctx, nil))
		}
	}
	h.apply(Batch{Add: clique("a", 5)})
	checkAnswers(t, fitted(t, h.db, FitOptions{}))
}

func TestABadBatchChangesNothing(t *testing.T) {
	t.Parallel()
	h := newHistory(t, 0, 30)
	good := Batch{ID: "one", RemoveNodes: []string{"1"}, Add: linksOf("new", "2")}
	for _, spoil := range []func(b *Batch){
		func(b *Batch) { b.Add = append(linksOf("x", "y"), Edge{From: "a", To: "b", Weight: 2}) },
		func(b *Batch) { b.Add = []Edge{{From: "a", To: "b", Weight: math.NaN()}} },
		func(b *Batch) { b.Add = linksOf("", "b") },
		func(b *Batch) { b.Add = linksOf("\xff", "b") },
		func(b *Batch) { b.Remove = []Edge{{From: "2"}} },
		func(b *Batch) { b.RemoveNodes = []string{""} },
	} {
		bad := good
		spoil(&bad)
		if _, err := h.db.Apply(ctx, bad); err == nil {
			t.Errorf("%+v is taken", bad)
		}
		h.check()
	}
	h.apply(good)
	h.check()
}

func TestChangesReadIDsAsAnIngestDoes(t *testing.T) {
	t.Parallel()
	db := ingested(t, textFile(t, "1,2\n2,3\n3,4\n"), IngestOptions{})
	Must(db.IngestFile(ctx, textFile(t, "source,target\n2.0,5.0\n"), IngestOptions{Append: true}))
	if r := Must(db.RemoveFiles(ctx, []string{textFile(t, "source,target\n3.0,2.0\n")}, RemoveOptions{})); r.Removed != 1 || neighborsOf(t, db, "2") != "[{1 1} {5 1}]" {
		t.Errorf("got %+v, and 2 has %s", r, neighborsOf(t, db, "2"))
	}
	for _, rows := range []string{"2,word", "2,1.23457E+17"} {
		if _, err := db.IngestFile(ctx, textFile(t, "source,target\n"+rows), IngestOptions{Append: true}); !errors.Is(err, ErrInput) {
			t.Errorf("%s gives %v", rows, err)
		}
	}
	db = ingested(t, textFile(t, "user,item\n1,1\n1,2\n2,1\n2,2\n"), IngestOptions{Bipartite: true})
	Must(db.RemoveFiles(ctx, []string{textFile(t, "user,item\n1,2\n")}, RemoveOptions{}))
	Must(db.Apply(ctx, Batch{Remove: linksOf("right:1", "left:2"), RemoveNodes: []string{"right:2"}, Add: linksOf("3", "1")}))
	if got := neighborsOf(t, db, "right:1"); got != "[{left:1 1} {left:3 1}]" || Must(db.Info()).Edges != 2 {
		t.Errorf("right:1 has %s", got)
	}
}

func TestASmallChangeNeedsNoneOfTheBudget(t *testing.T) {
	t.Parallel()
	h := newHistory(t, 1, 300)
	all := h.db.budget.Free()
	h.db.budget.TryTake(all, 0) // as a fit may
	defer h.db.budget.Give(all)
	h.apply(h.now.batch(h.r, 1000, 2*h.ids))
	Must(h.db.Compact(ctx, h.meanwhile()))
	h.check()
}
