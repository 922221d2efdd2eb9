package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// TestMain lets the test binary be a rank, which leaves its process id where the test can find it.
func TestMain(m *testing.M) {
	if dir := os.Getenv("KITHDB_RANK_PIDS"); dir != "" {
		Must(0, os.WriteFile(filepath.Join(dir, "rank"+os.Getenv("PMI_RANK")+os.Getenv("OMPI_COMM_WORLD_RANK")), fmt.Append(nil, os.Getpid()), 0o666))
		main()
	}
	m.Run()
}

func mpiexec(t *testing.T, pids string, args ...string) *exec.Cmd {
	job := MPIExec(t, args...)
	job.Env = append(job.Env, "KITHDB_RANK_PIDS="+pids)
	return job
}

func fitOn(t *testing.T, ranks int, pids string, args ...string) *exec.Cmd {
	return mpiexec(t, pids, append([]string{"-n", strconv.Itoa(ranks), os.Args[0], "fit", "--threads", "1"}, args...)...)
}

func store(t *testing.T, nodes int) *kithdb.DB {
	var edges bytes.Buffer
	Must(generate.WriteEdges(t.Context(), &edges, generate.Overlap{Nodes: nodes, K: nodes / 100, Degree: 14, Noise: 0.2, Shared: 0.2, Memberships: 2}, generate.InOrder))
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{}))
	t.Cleanup(func() { Check(t, db.Close()) })
	Must(db.IngestReader(t.Context(), "edges", &edges, kithdb.IngestOptions{}))
	return db
}

func exported(t *testing.T, fit *kithdb.Fit) string {
	var out strings.Builder
	Must(fit.Export(t.Context(), &out, kithdb.ExportOptions{Format: "jsonl"}))
	return out.String()
}

func TestRanksGiveTheBytesOfOneProcess(t *testing.T) {
	db := store(t, 300)
	// More ranks than cores spin in each collective, so one model stands for all there.
	counts := map[string][]int{"amp": {2, 1, 3}, "ahdpr": {2}, "ptm": {2}, "vem": {2}}
	for _, model := range Cases(1, "amp", "ahdpr", "ptm", "vem") {
		want := exported(t, Must(db.Fit(t.Context(), kithdb.FitOptions{Model: model, K: 3})))
		for i, ranks := range Cases(1, counts[model]...) {
			out, err := fitOn(t, ranks, t.TempDir(), db.Dir(), "--model", model, "-k", "3").CombinedOutput()
			if err != nil || exported(t, Must(db.OpenFit(fmt.Sprintf("%s-%d", model, i+2)))) != want || bytes.Count(out, []byte("Fit ")) != 1 {
				t.Errorf("%s on %d ranks: %v\n%s", model, ranks, err, out)
			}
		}
	}
}

func TestAKilledRankLosesNothing(t *testing.T) {
	Deep(t)
	db := store(t, 60_000)
	pids := t.TempDir()
	want := exported(t, Must(db.Fit(t.Context(), kithdb.FitOptions{})))
	job := fitOn(t, 2, pids, db.Dir(), "--checkpoint-every", "1ms")
	Check(t, job.Start())
	for end := time.Now().Add(time.Minute); Must(db.Info()).Checkpoints == 0 && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
	}
	Check(t, syscall.Kill(Must(strconv.Atoi(string(Must(os.ReadFile(filepath.Join(pids, "rank1")))))), syscall.SIGKILL))
	if job.Wait() == nil {
		t.Fatal("the job outlived its rank")
	}
	Must(db.Check(t.Context(), nil))
	if out, err := fitOn(t, 3, pids, db.Dir()).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if fit := Must(db.OpenFit("amp-2")); !fit.Info().Resumed || exported(t, fit) != want {
		t.Errorf("resumed is %v, or the bytes differ", fit.Info().Resumed)
	}
}

func TestAFailureEndsTheJobWithOneMessage(t *testing.T) {
	one := store(t, 300).Dir()
	other := store(t, 400).Dir()
	split := func(second ...string) *exec.Cmd {
		return mpiexec(t, t.TempDir(), append([]string{"-n", "1", os.Args[0], "fit", one, ":", "-n", "2", os.Args[0], "fit"}, second...)...)
	}
	lacking := fitOn(t, 3, t.TempDir(), one)
	lacking.Env = append(lacking.Env, "KITHDB_MPI_LIBRARY=libnothing.so")
	for want, job := range map[string]*exec.Cmd{
		"different stores": split(other), "rank 1: no store at": split(one + "/nothing"), "no MPI library": lacking,
		"unknown model": fitOn(t, 3, t.TempDir(), one, "--model", "leiden"),
	} {
		out, err := job.CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !exit.Exited() || bytes.Count(out, []byte("kithdb-mpi:")) != 1 || !bytes.Contains(out, []byte(want)) {
			t.Errorf("want %q once; got %v\n%s", want, err, out)
		}
	}
}

func TestRanksThatRoundDifferentlyAreRefused(t *testing.T) {
	if !cpu.X86.HasFMA {
		t.Skip("only amd64 can do with and without FMA")
	}
	fit := []string{os.Args[0], "fit", store(t, 300).Dir()}
	out, err := mpiexec(t, t.TempDir(), slices.Concat([]string{"-n", "1"}, fit, []string{":", "-n", "1", "env", "GODEBUG=cpu.fma=off"}, fit)...).CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("rank 1 on amd64 without FMA")) {
		t.Errorf("got %v\n%s", err, out)
	}
}

func TestBothCommandsHaveOneProfile(t *testing.T) {
	if !bytes.Equal(Must(os.ReadFile("default.pgo")), Must(os.ReadFile("../kithdb/default.pgo"))) {
		t.Error("default.pgo differs from that of kithdb; make profile records both")
	}
}
