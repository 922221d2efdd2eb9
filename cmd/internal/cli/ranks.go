package cli

// This file is the command line of kithdb-mpi, which ends all ranks with one message.

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/kithdb/kithdb"
)

// A Cluster is the processes of one job.
type Cluster interface {
	kithdb.Ranks
	// Exit leaves the job and ends the process.
	Exit(status int)
}

// An abortable is a cluster in which any rank can call the fit off. Every message ends in a byte that is 0 for data or else
// an exit status, and a rank that fails sends its error in the place of its next message. So all ranks learn of it
// at the same step, and one of them tells the user.
type abortable struct {
	Cluster
	message []byte
	failure *failure
}

// A failure is the error of one rank, with its exit status.
type failure struct {
	rank, status int
	cause        string
}

func (f *failure) Error() string {
	if f.rank == 0 {
		return f.cause
	}
	return fmt.Sprintf("rank %d: %s", f.rank, f.cause)
}

func (p *abortable) AllGather(mine []byte) ([][]byte, error) { return p.exchange(mine, 0) }

func (p *abortable) exchange(mine []byte, status int) ([][]byte, error) {
	p.message = append(p.message[:0], mine...)
	p.message = append(p.message, byte(status))
	all, err := p.Cluster.AllGather(p.message)
	if err != nil {
		return nil, err
	}
	for rank, message := range all {
		last := len(message) - 1
		all[rank] = message[:last]
		if message[last] != 0 {
			p.failure = &failure{rank, int(message[last]), string(all[rank])}
			return nil, p.failure
		}
	}
	return all, nil
}

// MainOnRanks runs kithdb-mpi on the cluster that join enters, and returns its exit status.
func MainOnRanks(args []string, join func() (Cluster, error)) int {
	a := newApp()
	p := new(abortable)
	root := a.root("kithdb-mpi", "Make one fit on several processes or machines")
	root.Example = "  mpiexec -n 8 kithdb-mpi fit web.kith --memory 16GiB"
	root.AddCommand(a.fit(p))
	var err error
	if len(args) > 0 && args[0] != "help" && args[0] != "completion" && !slices.ContainsFunc(args, asksForText) {
		p.Cluster, err = join()
		if err != nil {
			if isFirstLaunched() {
				fmt.Fprintf(os.Stderr, "kithdb-mpi: %v\n", err)
			}
			return exitFailure
		}
	}
	rank := 0
	if p.Cluster != nil {
		rank, _ = p.Place()
	}
	a.progress.muted = rank > 0
	status, err := a.run(root, args)
	if p.Cluster != nil && p.failure == nil { // the last message, which the others may take for any other
		cause := ""
		if err != nil {
			cause = err.Error()
		}
		if _, failed := p.exchange([]byte(cause), status); failed != nil {
			status = exitFailure
			err = failed
		}
	}
	if f, ok := errors.AsType[*failure](err); ok {
		status = f.status
		err = f
	}
	if err != nil && rank == 0 {
		fmt.Fprintf(os.Stderr, "kithdb-mpi: %v\n", err)
	}
	if p.Cluster != nil {
		p.Exit(status)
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
