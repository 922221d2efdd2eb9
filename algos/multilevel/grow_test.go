package multilevel

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/engine/enginetest"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// A countdown is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// growFor runs Grow from any checkpoint at path, and cancels it after so many checks.
func growFor(t *testing.T, lists [][]uint32, path string, checks int64) (_ *Level, resumed bool, err error) {
	space := Space(t, 1<<30, 2)
	e := engine.New(space, 1, nil)
	g := Must(e.Load(uint32(len(lists)), len(lists), func() engine.Reader {
		return func(node uint32, w *engine.GraphWriter) error { return w.Append(&engine.List{To: lists[node]}) }
	}))
	if g.Volume < Small {
		t.Fatal("the graph is too small for propagation")
	}
	resumed = Must(e.UseCheckpoint(path, 0, 0))
	ctx := &countdown{Context: space.Context}
	ctx.left.Store(checks)
	space.Context = ctx
	l, err := New(e, g).Grow(0, true)
	return l, resumed, err
}

// Small clear groups skip a sweep and settle in one round. Large noisy ones go on to local moving.
func TestALargeGraphGrowsTheSameGroupsFromAnyCheckpoint(t *testing.T) {
	for settles, lists := range map[bool][][]uint32{
		true:  enginetest.SparseBlocks(1, 32_000, 3200, 24, 0.95, false),
		false: enginetest.SparseBlocks(1, 20_000, 20, 14, 0.6, false),
	} {
		want := Must(New(enginetest.Load(t, lists)).Grow(0, false))
		path := filepath.Join(t.TempDir(), "checkpoint")
		for checks := int64(engine.Waves); ; checks += 1 + checks/4 { // at first, about a pass at a time
			got, resumed, err := growFor(t, lists, path, checks)
			if errors.Is(err, context.Canceled) {
				continue
			}
			Check(t, err)
			if !resumed || got.Settled != settles || !maps.Equal(maps.Collect(got.labels.All()), maps.Collect(want.labels.All())) {
				t.Errorf("settled %v, want %v; resumed %v; or the groups differ", got.Settled, settles, resumed)
			}
			break
		}
	}
}
