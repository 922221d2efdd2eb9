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
	if f, err := os.OpenFile(os.Getenv("KITHDB_SKIPS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintf(f, "skipped %s: it needs %s\n", t.Name(), lacking)
		Check(t, f.Close())
	}
	t.Skipf("it needs %s", lacking)
}

// Root returns the root of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns the path of a public test file, in the folder that KITHDB_SHARED names or else in ../shared.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("KITHDB_SHARED"), filepath.Join(Root(), "..", "shared")), name)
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
