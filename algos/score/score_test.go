package score

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/index/membership"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// noisy returns each of 200 nodes' communities. With overlap some have two.
func noisy(r *rand.Rand, k int, noise float64, overlap bool) (homes [][]uint32) {
	for node := range 200 {
		own := []uint32{uint32(node * k / 200)}
		if r.Float64() < noise {
			own[0] = r.Uint32N(uint32(k))
		}
		if overlap && r.IntN(4) == 0 {
			own = append(own, (own[0]+1)%uint32(k))
		}
		homes = append(homes, own)
	}
	return homes
}

func scoresOf(t *testing.T, truth, found [][]uint32, restrict bool) Scores {
	known := Must(NewTruth(Space(t, 1<<20, 1), uint32(len(found))))
	for node := range truth {
		for _, k := range truth[node] {
			Check(t, known.Add(fmt.Append(nil, node), k))
		}
	}
	Check(t, known.Match(func(node uint32) ([]byte, error) { return fmt.Append(nil, node), nil }))
	return Must(known.Compare(100, func(node uint32, row *membership.Row) error {
		*row = membership.Row{Len: len(found[node]), Cover: math.MaxUint8}
		for slot, k := range found[node] {
			row.Slots[slot].Community = k
		}
		return nil
	}, restrict))
}

func TestRandEqualsACountOfPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	truth, found := noisy(r, 5, 0, false), noisy(r, 8, 0.3, false)[:190]
	agreed := 0.0
	for a := range truth {
		for b := range a {
			if (truth[a][0] == truth[b][0]) == (a < len(found) && found[a][0] == found[b][0]) {
				agreed++
			}
		}
	}
	if got := scoresOf(t, truth, found, false); math.Abs(*got.Rand-agreed/(200*199/2)) > 1e-12 || got.Unassigned != 10 {
		t.Errorf("Rand = %v with %d unassigned, want %v", *got.Rand, got.Unassigned, agreed/(200*199/2))
	}
	if s := scoresOf(t, truth, truth, false); math.Abs(s.F1+s.ONMI+*s.NMI+*s.ARI-4) > 1e-12 {
		t.Errorf("the truth scores %+v against itself", s)
	}
}

func TestAgainstTheReferenceScorer(t *testing.T) {
	reference := Shared(t, "tools/score")
	write := func(homes [][]uint32) string {
		lines := make([]string, 100)
		path := filepath.Join(t.TempDir(), "cmty")
		for node := range homes {
			for _, k := range homes[node] {
				lines[k] += fmt.Sprint(node, "\t")
			}
		}
		Check(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666))
		return path
	}
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 2))
		overlap, restrict := seed&1 != 0, seed&2 != 0
		truth, found := noisy(r, 6, 0.05, overlap)[:150], noisy(r, 8+int(seed/4)*50, 0.2, overlap)
		s := scoresOf(t, truth, found, restrict)
		args := []string{reference, write(truth), write(found)}
		got := fmt.Sprintf("f1=%.4f onmi=%.4f ", s.F1, s.ONMI)
		if !overlap {
			got += fmt.Sprintf("nmi=%.4f rand=%.4f ari=%.4f ", *s.NMI, *s.Rand, *s.ARI)
		}
		if restrict {
			args = append(args, "--restrict")
		}
		if want := string(Must(exec.Command(Program(t, "python3"), args...).Output())); !strings.HasPrefix(want, got) {
			t.Errorf("seed %d: got %s, want %s", seed, got, want)
		}
	}
}
