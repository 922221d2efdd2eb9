package kithdb

// This file has the group commit: small changes that wait for the lock together are stored in one step, and share
// its files and syncs. Each still meets the graph as those before it have left it, and has its own outcome.

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/storage"
)

// A group takes no further change once it has so many, or holds so much. The first bounds the wait of its first
// member, and memory.Reserve pays for the second.
const (
	groupChanges = 64
	groupBytes   = 1 << 20
)

// A queuedChange is a change whose rows have been read. From the time it leaves the queue until done is closed, it
// belongs to the goroutine that has the lock.
type queuedChange struct {
	*ingestion
	shape *index.Graph

	report IngestReport
	err    error
	done   chan struct{}
	wake   context.CancelFunc // ends its own wait for the lock
}

// A changeQueue has the changes that wait, the oldest first.
type changeQueue struct {
	mu      sync.Mutex
	waiting []*queuedChange
}

func (q *changeQueue) add(c *queuedChange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, c)
}

// take removes the oldest change that match accepts, or returns nil.
func (q *changeQueue) take(match func(*queuedChange) bool) *queuedChange {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.IndexFunc(q.waiting, match)
	if i < 0 {
		return nil
	}
	c := q.waiting[i]
	q.waiting = slices.Delete(q.waiting, i, i+1)
	return c
}

// commitInGroup queues a change and contends for the lock. Whoever gets that commits for all who wait.
func (db *DB) commitInGroup(ctx context.Context, in *ingestion, shape *index.Graph) (IngestReport, error) {
	waiting, wake := context.WithCancel(ctx)
	defer wake()
	c := &queuedChange{ingestion: in, shape: shape, done: make(chan struct{}), wake: wake}
	db.changes.add(c)
	var err error
	for err == nil {
		err = cmp.Or(db.commitGroup(waiting), waiting.Err())
	}
	if db.changes.take(func(other *queuedChange) bool { return other == c }) != nil {
		return IngestReport{}, err
	}
	<-c.done
	return c.report, c.err
}

// A group is the changes of one commit.
type group struct {
	writer   *storage.Writer
	graph    *index.Graph // with the changes so far
	batches  []string     // their ids
	accepted bool         // some change had no error
}

// commitGroup commits the oldest changes of the queue. It returns an error only if it has taken none.
func (db *DB) commitGroup(ctx context.Context) error {
	w, err := db.store.Write(ctx, "change", false)
	if err != nil {
		return err
	}
	var members []*queuedChange
	defer func() { // after the writer has tidied up
		for _, c := range members {
			close(c.done)
		}
	}()
	defer w.Close()
	stored, err := db.openGraph(w.Manifest())
	if err != nil {
		return err
	}
	defer stored.Close()
	g := &group{writer: w, graph: stored}
	for len(members) < groupChanges && g.graph.HeldBytes() < groupBytes {
		c := db.changes.take(func(*queuedChange) bool { return true })
		if c == nil {
			break
		}
		c.wake()
		members = append(members, c)
		c.report, c.err = g.add(c)
		g.accepted = g.accepted || c.err == nil
	}
	if !g.accepted {
		return nil
	}
	if err := g.publish(context.WithoutCancel(ctx), stored); err != nil {
		for _, c := range members {
			c.report = IngestReport{}
			c.err = cmp.Or(c.err, err)
		}
	}
	return nil
}

// add applies a change to the group's graph, which stays as it was after an error.
func (g *group) add(c *queuedChange) (IngestReport, error) {
	c.old = g.graph
	if err := cmp.Or(c.space.Err(), c.checkShape(c.shape)); err != nil { // an interrupt may have cut a pipe short without a read error
		return IngestReport{}, err
	}
	repeated, err := g.writer.HasBatch(c.Batch)
	if err != nil {
		return IngestReport{}, err
	}
	if repeated || c.Batch != "" && slices.Contains(g.batches, c.Batch) {
		return c.repeatedReport(), nil
	}
	s := smallSpace(c.space.Context, g.writer)
	defer s.Close()
	r, err := c.resolve(s)
	if err != nil {
		return IngestReport{}, c.blameFiles(err)
	}
	after, err := r.Hold()
	if err := cmp.Or(err, s.Err()); err != nil {
		return IngestReport{}, err
	}
	g.graph = after
	g.batches = append(g.batches, c.Batch)
	return c.reportOf(r), nil
}

// publish also syncs a group that changes nothing, since the earlier call of a repeated batch may have failed at that.
func (g *group) publish(ctx context.Context, stored *index.Graph) error {
	s := smallSpace(ctx, g.writer)
	defer s.Close()
	lineage, err := index.WriteHeld(s, g.writer, g.graph)
	if err != nil {
		return err
	}
	return publishGraph(g.writer, stored, lineage, g.batches, func(*storage.Manifest) {})
}
