package mpi

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func init() { runtime.LockOSThread() }

// TestMain lets the test binary be a rank, which plays the part that KITHDB_PART names and prints how the job ended.
func TestMain(m *testing.M) {
	if part := os.Getenv("KITHDB_PART"); part != "" {
		w, err := Init()
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		status := 0
		err = parts[part](w)
		if err != nil {
			status = 7
		}
		status, err = w.Finish(status, err)
		fmt.Printf("ended with %d: %v\n", status, err)
		w.Exit(0)
	}
	m.Run()
}

var parts = map[string]func(*World) error{
	"exchange": exchange,
	"fail": func(w *World) error {
		if w.rank == 1 {
			return errors.New("the disk is full")
		}
		return w.AllSum(make([]int64, 5))
	},
	"stray": func(w *World) error {
		if w.rank == 2 {
			return w.AllSum(nil)
		}
		_, err := w.AllToAll(make([][]byte, w.size))
		return err
	},
}

// message is what one rank sends another in a round. Some are empty, and some too long to be sent eagerly.
func message(round, from, to int) []byte {
	n := []int{0, 1, 13, 100_003}[(round+from+2*to)%4] * min(round, 1)
	return bytes.Repeat([]byte{byte(round), byte(from), byte(to)}, n)
}

func exchange(w *World) error {
	rank, size := w.Place()
	expect := func(round, to int, all [][]byte) error {
		for from := range size {
			if !bytes.Equal(all[from], message(round, from, to)) || address(all[from])%8 != 0 {
				return fmt.Errorf("round %d: the part from %d is wrong", round, from)
			}
		}
		return nil
	}
	to := make([][]byte, size)
	for round := range 5 {
		for r := range to {
			to[r] = message(round, rank, r)
		}
		routed := expect(round, rank, Must(w.AllToAll(to)))
		gathered := expect(round, 0, Must(w.AllGather(to[0])))
		if err := errors.Join(routed, gathered); err != nil {
			return err
		}
	}
	n := int64(size)
	cells := []int64{1, int64(-rank), 1<<53 + 1}
	if err := w.AllSum(cells); err != nil || !slices.Equal(cells, []int64{n, -n * (n - 1) / 2, n<<53 + n}) {
		return errors.Join(err, fmt.Errorf("the sums are %v", cells))
	}
	allocations := testing.AllocsPerRun(2, func() {
		Must(w.AllToAll(to))
		Must(w.AllGather(to[0]))
		Must(0, w.AllSum(cells))
	})
	if allocations > 0 {
		return fmt.Errorf("the calls allocate %v times", allocations)
	}
	return nil
}

// play runs a part on three ranks, which must all end as wanted.
func play(t *testing.T, part, want string, env ...string) {
	t.Helper()
	job := MPIExec(t, "-n", "3", os.Args[0])
	job.Env = append(append(job.Env, env...), "KITHDB_PART="+part)
	if out, err := job.CombinedOutput(); err != nil || strings.Count(string(out), want) != 3 {
		t.Errorf("want %q from each rank; got %v\n%s", want, err, out)
	}
}

func TestCollectivesDeliverEveryPart(t *testing.T) {
	play(t, "exchange", "ended with 0: <nil>")
}

func TestAllRanksLearnOfAFailure(t *testing.T) {
	play(t, "fail", "ended with 7: rank 1: the disk is full")
	play(t, "stray", "ended with 1: ranks 0 and 2 are out of step, in AllToAll and AllSum")
}
