package mpi

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestTheStandardABIWorks(t *testing.T) {
	file := filepath.Join(filepath.Dir(Program(t, "mpiexec")), "..", "lib", "libmpi_abi.so.1")
	if _, err := os.Stat(file); err != nil {
		Skip(t, "an MPI with libmpi_abi, such as MPICH 5")
	}
	play(t, "exchange", "ended with 0: <nil>", "KITHDB_MPI_LIBRARY="+file)
}

// mock compiles a library that has every function, and aborts if one is called that needs a handle.
func mock(t *testing.T, more string) string {
	source := `#include <stdlib.h>
		#include <string.h>
		int MPI_Get_library_version(char *text, int *n) { *n = strlen(strcpy(text, "MPICH-like \t 9.1\nand more")); return 0; }
	` + more
	for name := range strings.FieldsSeq("Init_thread Comm_rank Comm_size Ialltoall Ialltoallv Iallgatherv Iallreduce Test Finalize") {
		source += "\nint MPI_" + name + "(void) { abort(); }"
	}
	file := filepath.Join(t.TempDir(), "libmock.so")
	compiler := exec.Command(Program(t, "cc"), "-shared", "-fPIC", "-o", file, "-xc", "-")
	compiler.Stdin = strings.NewReader(source)
	if out, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return file
}

func TestAnUnknownLibraryIsRefusedByName(t *testing.T) {
	const unknown = "libmock.so (MPICH-like 9.1) has a binary interface that kithdb does not know"
	const laterABI = "int MPIR_Dup_fn, MPI_UNWEIGHTED; int MPI_Abi_get_version(int *major, int *minor) { *major = 2; return 0; }"
	for source, want := range map[string]string{"": unknown, laterABI: unknown, "int ompi_mpi_comm_world;": "it lacks ompi_mpi_byte"} {
		rank := exec.Command(os.Args[0])
		rank.Env = []string{"KITHDB_PART=exchange", "KITHDB_MPI_LIBRARY=" + mock(t, source)}
		if out, err := rank.CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("want %q; got %v\n%s", want, err, out)
		}
	}
}

func TestARankThatJoinsNoJobStops(t *testing.T) {
	const runs = "ended with 0"
	for variables, want := range map[string]string{
		"SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4": "SLURM_STEP_NUM_TASKS is 4, but libmpi",
		"SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1": runs,
		"SLURM_NTASKS=4 SLURM_PROCID=0":         runs, // a batch script
	} {
		rank := Isolated(t, os.Args[0])
		rank.Env = append(rank.Env, strings.Fields("KITHDB_PART=exchange "+variables)...)
		if out, _ := rank.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("with %s, want %q; got\n%s", variables, want, out)
		}
	}
	job := MPIExec(t, "-n", "1", "env", "KITHDB_PART=exchange", "SLURM_STEP_NUM_TASKS=4", os.Args[0])
	if out, _ := job.CombinedOutput(); !strings.Contains(string(out), runs) {
		t.Errorf("mpiexec -n 1 within a step of four daemons gave\n%s", out)
	}
}
