package kithdb

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/memory"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// These two pretend for the whole process, so they do not run in parallel.

func TestAnIngestThatTheDiskCannotHoldIsRefusedEarly(t *testing.T) {
	const rows, free = 1_000_000, 256 << 10
	edges, _ := files(t, generate.Overlap{Nodes: 10_000, K: 100, Degree: 2 * rows / 10_000}, generate.InOrder)
	size := Must(os.Stat(edges)).Size()
	defer disk.PretendFree(free)()
	db := openAt(t, t.TempDir(), 1<<20, 2)
	var read int64
	_, err := db.IngestFile(ctx, edges, IngestOptions{Progress: func(p Progress) { read = max(read, p.Done) }})
	refusal, ok := errors.AsType[*SpaceError](err)
	if !ok || !errors.Is(err, ErrSpace) || errors.Is(err, ErrInput) || refusal.Need <= refusal.Have || read > 2*size/3 {
		t.Fatalf("after %d bytes of %d: %v", read, size, err)
	}

	// A stream has no size to go by, so it is refused while its links are sorted. With memory enough, that takes no disk,
	// and the refusal comes while they are written.
	for stage, db := range map[string]*DB{"sorting": db, "writing": openAt(t, t.TempDir(), 16<<20, 2)} {
		var last Progress
		_, err := db.IngestReader(ctx, "edges", bytes.NewReader(Must(os.ReadFile(edges))), IngestOptions{Progress: func(p Progress) { last = p }})
		if !errors.Is(err, ErrSpace) || last.Stage != stage {
			t.Errorf("at %+v, want a refusal in %s: %v", last, stage, err)
		}
	}

	// A larger file that is mostly a column of no use fits.
	var wordy []byte
	for i := range rows / 10 {
		wordy = fmt.Appendf(wordy, "%d,%d,%s\n", i%1000, i%997, strings.Repeat("remark", 20))
	}
	Must(db.IngestFile(ctx, writeFile(t, "wordy.csv", wordy), IngestOptions{Weight: "none"}))
}

func TestAFitThatTheDiskCannotHoldIsRefusedBeforeItStarts(t *testing.T) {
	edges, _ := files(t, generate.Social{Nodes: 20_000, Regions: 4, Least: 5}, generate.InOrder)
	roomy := ingested(t, edges, IngestOptions{})
	db := openAt(t, roomy.Dir(), 2<<20, 2)
	o := FitOptions{Passes: 1}
	restore := disk.PretendFree(100_000)
	defer restore()
	_, err := db.Fit(ctx, o)
	if refusal, ok := errors.AsType[*SpaceError](err); !ok || refusal.Have != 100_000 || refusal.Need != Must(db.Estimate(o)).Disk {
		t.Fatalf("got %v", err)
	}
	restore()
	fitted(t, roomy, o)
}

func TestAPublishedFormIsRefusedOnceWithAFigureNearItsNeed(t *testing.T) {
	Deep(t)
	t.Parallel()
	// The communities are many more than the square root of the nodes, and the mapped tables take some of the budget.
	edges, _ := files(t, generate.Overlap{Nodes: 16_000, K: 1500, Degree: 8}, generate.InOrder)
	dir := ingested(t, edges, IngestOptions{}).Dir()
	fit := func(limit int64) error {
		_, err := openAt(t, dir, limit-memory.Reserve, 1).Fit(ctx, FitOptions{Model: "ammsb", Published: true, Passes: 1})
		return err
	}
	refusal, ok := errors.AsType[*BudgetError](fit(MinMemory))
	if !ok {
		t.Fatal("the least budget is not refused")
	}
	Check(t, fit(refusal.Need))
	if err := fit(refusal.Need * 10 / 13); !errors.Is(err, ErrBudget) {
		t.Errorf("far less than %d bytes would have done: %v", refusal.Need, err)
	}
}
