package cli

import (
	"slices"
	"testing"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/testkit"
)

func TestRanksShareTheirMachine(t *testing.T) {
	const memory = 3 * kithdb.MinMemory
	seats := []seat{{"alone", "ff"}, {"free", "ff"}, {"bound", "0f"}, {"free", "ff"}, {"bound", "f0"}}
	want := []share{{memory, 4}, {memory / 2, 2}, {memory / 2, 4}, {memory / 2, 2}, {memory / 2, 4}}
	for range 5 {
		seats = append(seats, findSeat())
		want = append(want, share{kithdb.MinMemory, 1})
	}
	got := make([]share, len(seats))
	testkit.Check(t, testkit.OnRanks(len(seats), func(r *testkit.Rank) (err error) {
		rank, _ := r.Place()
		got[rank], err = seats[rank].share(r, memory, 4)
		return err
	}))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAShareIsOnlyTheDefault(t *testing.T) {
	for _, c := range []struct {
		flags []string
		want  share
	}{{nil, share{1 << 40, 1000}}, {[]string{"--memory", "2TiB", "--threads", "2000"}, share{2 << 40, 2000}}} {
		a := newApp()
		a.share = share{1 << 40, 1000} // so large that the test's process is not held to it
		root := a.root("kithdb-mpi", "")
		testkit.Check(t, root.ParseFlags(c.flags))
		testkit.Check(t, root.PersistentPreRunE(root, nil))
		if got := (share{int64(a.memory), a.threads}); got != c.want {
			t.Errorf("with %v: got %v, want %v", c.flags, got, c.want)
		}
	}
}
