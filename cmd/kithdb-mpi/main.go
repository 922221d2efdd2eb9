// Command kithdb-mpi makes one fit on several processes or machines: mpiexec -n P kithdb-mpi fit STORE.
package main

import (
	"os"
	"runtime"

	"github.com/kithdb/kithdb/cmd/internal/cli"
	"github.com/kithdb/kithdb/internal/mpi"
)

// MPI is called from the main thread alone.
func init() { runtime.LockOSThread() }

func main() {
	os.Exit(cli.MainOnRanks(os.Args[1:], func() (cli.Cluster, error) { return mpi.Init() }, mpi.FirstOnMachine()))
}
