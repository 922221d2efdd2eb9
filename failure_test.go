package kithdb

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/internal/disk"
	. "github.com/kithdb/kithdb/internal/testkit"
)

var kills = flag.Int("kills", 15, "how many times TestAKillLosesNothing kills a writer")

// A change is something that writes to a store. Made twice, it leaves the same store as made once.
type change func(db *DB, edges string) error

var changes = map[string]change{
	"ingest": func(db *DB, edges string) error {
		_, err := db.IngestFile(ctx, edges, IngestOptions{Append: true})
		return err
	},
	"annotate": func(db *DB, edges string) error {
		_, err := db.Annotate(ctx, edges, AnnotateOptions{Display: "2", Node: "1"})
		return err
	},
	"drop": func(db *DB, _ string) error {
		if err := db.Drop("spare"); !errors.Is(err, ErrFitNotFound) {
			return err
		}
		return nil
	},
	"play": play,
	"amp":  fitChange("amp"), "ptm": fitChange("ptm"), "vem": fitChange("vem"),
}

func fitChange(model string) change {
	return func(db *DB, _ string) error {
		_, err := db.Fit(ctx, FitOptions{Model: model, K: 4, Passes: 3, Name: "new", Replace: true, CheckpointEvery: 1})
		return err
	}
}

// A scene is a store with two fits, and more edges for it.
type scene struct{ dir, edges, kept string }

func newScene(t *testing.T) scene {
	db, _ := planted(t, generate.Overlap{Nodes: 400, K: 4, Degree: 10, Noise: 0.1}, IngestOptions{})
	more, _ := files(t, generate.Overlap{Nodes: 450, K: 4, Degree: 2, Seed: 9}, generate.Scattered(1))
	fitted(t, db, FitOptions{Name: "spare", Seed: 2})
	return scene{db.Dir(), more, exported(t, fitted(t, db, FitOptions{Name: "kept"}), "graphml")}
}

// withoutNames makes a fit export only what no change may touch.
func withoutNames(fit *Fit) *Fit {
	fit.names = nil
	return fit
}

// state lists what is published, and requires that the kept fit reads whole and that every byte checks.
func (s scene) state(t *testing.T, dir string) (digests []string) {
	t.Helper()
	db := Must(open(dir, 1<<30, 1))
	defer db.Close()
	if _, err := db.Check(ctx, nil); err != nil || exported(t, withoutNames(Must(db.OpenFit("kept"))), "graphml") != s.kept {
		t.Fatalf("the earlier fit has changed, or the store is damaged: %v", err)
	}
	for _, e := range Must(db.store.Manifest()).Artefacts {
		digests = append(digests, e.Name+e.Digest)
	}
	slices.Sort(digests)
	return digests
}

// apply makes a change with a small budget, and calls before at each step that touches the disk.
func apply(name, dir, edges string, before func(step int64) error) (steps int64, err error) {
	var count atomic.Int64
	defer disk.Inject(func(string) error { return before(count.Add(1)) })()
	db := Must(open(dir, 2<<20, 2))
	defer db.Close()
	err = changes[name](db, edges)
	return count.Load(), err
}

func unhindered(int64) error { return nil }

// finish makes the change again, and requires the store of an unbroken run with nothing left over.
func (s scene) finish(t *testing.T, name, dir string, want []string) {
	t.Helper()
	s.state(t, dir)
	Must(apply(name, dir, s.edges, unhindered))
	if got := s.state(t, dir); !slices.Equal(got, want) || len(Must(os.ReadDir(filepath.Join(dir, "artefacts")))) != len(want) {
		t.Fatalf("%s: the store holds %v, want %v", name, got, want)
	}
}

// nextStep takes six of a change's steps at the quick depth. Otherwise it takes each of the last, which store and publish,
// and a sample of the writes to scratch files before them.
func nextStep(step, steps int64) int64 {
	const last = 40
	return step + Depth(1+steps/6, max(1, min(steps/20, steps-last-step)))
}

func TestAFullDiskAtAnyStepLosesNothing(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"ingest", "annotate", "drop", "amp", "ptm"} {
		dir := copyStore(t, s.dir)
		steps := Must(apply(name, dir, s.edges, unhindered))
		want := s.state(t, dir)
		for fail := int64(0); fail < steps; fail = nextStep(fail, steps) {
			dir := copyStore(t, s.dir)
			_, err := apply(name, dir, s.edges, func(step int64) error { return map[bool]error{true: syscall.ENOSPC}[step == fail+1] })
			if !errors.Is(err, syscall.ENOSPC) && (name != "drop" || err != nil) { // a drop makes its own room
				t.Fatalf("%s, step %d of %d: got %v", name, fail+1, steps, err)
			}
			s.finish(t, name, dir, want)
		}
	}
}

func TestAFailedFirstIngestLeavesNoStore(t *testing.T) {
	edges := writeFile(t, "edges", []byte("1 2\n2 3"))
	for fail := int64(1); ; fail++ {
		dir := filepath.Join(t.TempDir(), "new")
		if _, err := apply("ingest", dir, edges, func(step int64) error { return map[bool]error{true: syscall.ENOSPC}[step == fail] }); err == nil {
			break
		}
		if _, err := os.Stat(dir); err == nil { // only the last sync can fail after the graph is published
			if info, err := openAt(t, dir, 1<<30, 1).Info(); err != nil || info.Edges != 2 {
				t.Fatalf("step %d left a half-built store: %v", fail, err)
			}
		}
	}
}

// TestMain lets the test binary be the child that is killed, a moment after a given step.
func TestMain(m *testing.M) {
	if args := strings.Split(os.Getenv("KITHDB_VICTIM"), "\n"); len(args) == 5 {
		die := func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) }
		Must(apply(args[0], args[1], args[2], func(step int64) error {
			if strconv.FormatInt(step, 10) == args[3] {
				time.AfterFunc(Must(time.ParseDuration(args[4])), die)
			}
			return nil
		}))
		die()
	}
	m.Run()
}

// kill makes a change in a child process, which dies a moment after the given step.
func kill(t *testing.T, r *rand.Rand, name, dir, edges string, step int64) {
	t.Helper()
	child := exec.Command(os.Args[0])
	delay := time.Duration(r.IntN(300)) * time.Microsecond
	child.Env = append(os.Environ(), "KITHDB_VICTIM="+strings.Join([]string{name, dir, edges, strconv.FormatInt(step, 10), delay.String()}, "\n"))
	if out, err := child.CombinedOutput(); err == nil || len(out) > 0 {
		t.Fatalf("%s: the child was not killed: %v %s", name, err, out)
	}
}

func TestAKillLosesNothing(t *testing.T) {
	s := newScene(t)
	r := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"ingest", "drop", "amp", "ptm", "vem"} {
		dir := copyStore(t, s.dir)
		steps := Must(apply(name, dir, s.edges, unhindered))
		want := s.state(t, dir)
		for range *kills / len(changes) {
			dir := copyStore(t, s.dir)
			kill(t, r, name, dir, s.edges, 1+r.Int64N(steps))
			s.finish(t, name, dir, want)
		}
	}
}

func TestDamageIsAnErrorOrTheRightAnswer(t *testing.T) {
	s := newScene(t)
	harms := map[string]func(path string, data []byte) error{
		"missing":   func(path string, _ []byte) error { return os.Remove(path) },
		"empty":     func(path string, _ []byte) error { return os.Truncate(path, 0) },
		"truncated": func(path string, data []byte) error { return os.Truncate(path, int64(len(data)-3)) },
		"flipped": func(path string, data []byte) error {
			data[len(data)/2] ^= 4
			return os.WriteFile(path, data, 0)
		},
	}
	Check(t, fs.WalkDir(os.DirFS(s.dir), ".", func(name string, d fs.DirEntry, err error) error {
		for harm, do := range harms {
			if err != nil || d.IsDir() || name == "kithdb.lock" {
				break
			}
			dir := copyStore(t, s.dir)
			Check(t, do(filepath.Join(dir, name), Must(os.ReadFile(filepath.Join(dir, name)))))
			db, err := open(dir, 1<<30, 1)
			if err == nil {
				var out bytes.Buffer
				fit, failed := db.OpenFit("kept")
				if failed == nil {
					_, failed = fit.Export(ctx, &out, ExportOptions{Format: "graphml"})
				}
				if !errors.Is(failed, ErrDamaged) && out.String() != s.kept {
					t.Errorf("%s %s: a wrong answer, with error %v", name, harm, failed)
				}
				_, err = db.Check(ctx, nil)
				Check(t, db.Close())
			}
			if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), filepath.Base(filepath.Dir(filepath.Join(dir, name)))) {
				t.Errorf("%s %s: check says %v", name, harm, err)
			}
		}
		return err
	}))
}

func TestReadersAnswerWhileAWriterWorks(t *testing.T) {
	s := newScene(t)
	writer := openAt(t, s.dir, 1<<30, 1)
	reader := openAt(t, s.dir, 1<<30, 1)
	spare := Must(reader.OpenFit("spare"))
	reports := 0
	want := exported(t, spare, "csv")
	meanwhile := func(Progress) {
		reports++
		if exported(t, Must(reader.OpenFit("kept")), "graphml") != s.kept {
			t.Error("a reader was disturbed")
		}
	}
	Must(writer.IngestFile(ctx, s.edges, IngestOptions{Append: true, Progress: meanwhile}))
	fitted(t, writer, FitOptions{Progress: meanwhile})
	Check(t, writer.Drop("spare"))
	if reports < 2 || exported(t, spare, "csv") != want {
		t.Errorf("after %d reports, a dropped fit that is still open answers differently", reports)
	}
}
