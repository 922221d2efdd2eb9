package cli

// This file divides a machine among the ranks on it.

import (
	"os"
	"regexp"
	"strings"

	"github.com/kithdb/kithdb"
)

// A share is the memory and the threads that a rank takes by default.
type share struct {
	memory  int64
	threads int
}

// A seat is where a rank runs. A launcher gives two ranks the same cores, or none in common.
type seat struct{ machine, cores string }

func findSeat() seat {
	machine, _ := os.Hostname()                   // ranks without a name share one machine, which is safe
	status, _ := os.ReadFile("/proc/self/status") // absent on macOS, which binds no process to cores
	return seat{machine, string(regexp.MustCompile(`Cpus_allowed:.*`).Find(status))}
}

// share divides a lone process's defaults: the memory among the ranks on this machine, and the threads among those on these cores.
func (s seat) share(ranks kithdb.Ranks, memory int64, threads int) (share, error) {
	all, err := ranks.AllGather([]byte(s.machine + "\n" + s.cores))
	if err != nil {
		return share{}, err
	}
	onMachine := 0
	onCores := 0
	for _, said := range all {
		machine, cores, _ := strings.Cut(string(said), "\n")
		if machine == s.machine {
			onMachine++
		}
		if (seat{machine, cores}) == s {
			onCores++
		}
	}
	return share{max(kithdb.MinMemory, memory/int64(onMachine)), max(1, threads/onCores)}, nil
}
