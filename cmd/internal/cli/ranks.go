package cli

// This file is the command line of kithdb-mpi, which ends all ranks with one message.

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/memory"
)

// A Cluster is the processes of one job.
type Cluster interface {
	kithdb.Ranks
	// Finish says how this rank ended, and returns the status and the error of the first rank that failed, if any did.
	Finish(status int, err error) (int, error)
	// Exit leaves the job and ends the process.
	Exit(status int)
}

// MainOnRanks runs kithdb-mpi on the cluster that join enters, and returns its exit status.
// If it cannot enter, the ranks for which speaks is set say why.
func MainOnRanks(args []string, join func() (Cluster, error), speaks bool) int {
	a := newApp()
	var cluster Cluster
	rank := 0
	if len(args) > 0 && args[0] != "help" && args[0] != "completion" && !slices.ContainsFunc(args, asksForText) {
		var err error
		here := findSeat()
		cluster, err = join()
		if err == nil {
			a.share, err = here.share(cluster, memory.DefaultLimit(), runtime.GOMAXPROCS(0))
		}
		if err != nil {
			if speaks {
				fmt.Fprintf(os.Stderr, "kithdb-mpi: on %s: %v\n", here.machine, err)
			}
			return exitFailure
		}
		rank, _ = cluster.Place()
	}
	root := a.root("kithdb-mpi", "Make one fit on several processes or machines")
	root.Example = "  mpiexec -n 8 kithdb-mpi fit web.kith --memory 16GiB"
	root.PersistentFlags().Lookup("memory").Usage = "limit on each rank's peak resident memory (default: a machine's ranks share half of it)"
	root.PersistentFlags().Lookup("threads").Usage = "most threads of each rank (default: a machine's ranks share its cores)"
	root.AddCommand(a.fit(cluster))
	a.progress.muted = rank > 0
	status, err := a.run(root, args)
	if cluster != nil {
		status, err = cluster.Finish(status, err)
	}
	if err != nil && rank == 0 {
		fmt.Fprintf(os.Stderr, "kithdb-mpi: %v\n", err)
	}
	if cluster != nil {
		cluster.Exit(status)
	}
	return status
}

func asksForText(arg string) bool {
	return arg == "-h" || arg == "--help" || arg == "--version" || arg == "__complete"
}
