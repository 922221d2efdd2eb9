package cli

// This file is the command line of kithdb-mpi, which ends all ranks with one message.

import (
	"fmt"
	"os"
	"slices"

	"github.com/kithdb/kithdb"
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
func MainOnRanks(args []string, join func() (Cluster, error)) int {
	a := newApp()
	var cluster Cluster
	rank := 0
	if len(args) > 0 && args[0] != "help" && args[0] != "completion" && !slices.ContainsFunc(args, asksForText) {
		var err error
		cluster, err = join()
		if err != nil {
			if isFirstLaunched() {
				fmt.Fprintf(os.Stderr, "kithdb-mpi: %v\n", err)
			}
			return exitFailure
		}
		rank, _ = cluster.Place()
	}
	root := a.root("kithdb-mpi", "Make one fit on several processes or machines")
	root.Example = "  mpiexec -n 8 kithdb-mpi fit web.kith --memory 16GiB"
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

// isFirstLaunched reports whether the launcher calls this process rank 0, or there is no launcher.
func isFirstLaunched() bool {
	for _, name := range []string{"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK"} {
		if rank := os.Getenv(name); rank != "" {
			return rank == "0"
		}
	}
	return true
}
