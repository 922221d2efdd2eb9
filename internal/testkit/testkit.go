// Package testkit has what the tests of several packages share.
package testkit

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
)

// Skip skips a test for lack of something outside the repository, and notes that in the file that KITHDB_SKIPS names.
// In CI, where nothing may be skipped, it fails the test.
func Skip(t testing.TB, lacking string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", lacking)
	}
	skip(t, lacking)
}

func skip(t testing.TB, lacking string) {
	t.Helper()
	if f, err := os.OpenFile(os.Getenv("KITHDB_SKIPS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(f, lacking)
		Check(t, f.Close())
	}
	t.Skipf("it needs %s", lacking)
}

// Deep skips a slow test under -short, which make test gives unless DEPTH is empty.
func Deep(t testing.TB) {
	t.Helper()
	if testing.Short() {
		skip(t, "time (make test DEPTH= runs them)")
	}
}

// Depth returns how far a test should go: quick under -short, and otherwise full.
func Depth[T any](quick, full T) T {
	if testing.Short() {
		return quick
	}
	return full
}

// Cases returns all the cases of a test, or under -short the first few.
func Cases[T any](few int, all ...T) []T { return all[:Depth(few, len(all))] }

// Root returns the root of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns the path of a public test file, in the folder that KITHDB_SHARED names or else in ../shared.
func Shared(t testing.TB, name string) string {
	t.Helper()
	folder := cmp.Or(os.Getenv("KITHDB_SHARED"), filepath.Join(Root(), "..", "shared"))
	if _, err := os.Stat(folder); err != nil {
		Skip(t, "the public files (see docs/development.md)")
	}
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil {
		Skip(t, "the public file "+name)
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, "the program "+name)
	}
	return path
}

// Check ends the test at an error.
func Check(t interface {
	Helper()
	Fatal(...any)
}, err error,
) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns v, and panics at an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Space returns a job with a budget of so many bytes, which ends with the test.
func Space(t testing.TB, budget int64, threads int) *work.Space {
	s := work.NewSpace(t.Context(), memory.NewBudget(budget), threads, t.TempDir())
	t.Cleanup(s.Close)
	return s
}
