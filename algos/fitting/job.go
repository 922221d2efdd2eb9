// Package fitting takes a fit from its options to its stored result: it admits the job, sets the problem, runs the
// model, and writes and scores what it found.
package fitting

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/revise"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/algos/summary"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// A Job is one fit of a stored graph.
type Job struct {
	algos.Options
	Name    string
	Space   *work.Space
	Store   *storage.Store
	Writer  *storage.Writer // nil on every rank but the first
	Graph   *index.Graph
	Earlier *model.Earlier
	Ranks   engine.Ranks
	// CheckpointEvery is the least time between two checkpoints.
	CheckpointEvery time.Duration
	// Labels take the place of the start in tests.
	Labels []uint32

	found int // the number of communities, once it is known
}

// checkpointVersion rises when a change to the models makes earlier checkpoints useless, since not every build has a version.
const checkpointVersion = 6

// Key identifies what decides the fit's bytes: the graph, the options, the earlier fit and the build.
// It names the checkpoint, and ranks compare it.
func (j *Job) Key() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%d %s %+v", checkpointVersion, j.Graph.Stamp, j.Options)
	if j.Earlier != nil {
		fmt.Fprint(sum, j.Earlier.Fit.Entry.Digest)
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		fmt.Fprint(sum, build.GoVersion)
		for _, m := range append(build.Deps, &build.Main) {
			if m.Path == "github.com/kithdb/kithdb" {
				fmt.Fprint(sum, m.Version, m.Sum)
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// Run fits m, whose options are resolved, and returns the artefact for the caller to publish.
// On a rank without a Writer it returns no entry.
func (j *Job) Run(m *algos.Model) (storage.Entry, error) {
	began := time.Now()
	entry, info, err := j.revise(m)
	if errors.Is(err, revise.ErrWide) {
		entry, info, err = j.fit(m)
		err = j.refusal(m, err)
	}
	if err != nil || j.Writer == nil {
		return storage.Entry{}, err
	}
	info.Created = time.Now().UTC().Truncate(time.Second)
	info.Seconds = time.Since(began).Seconds()
	err = entry.Describe(j.Name, j.Graph.Entry.Dir, info)
	return entry, err
}

// The papers of the edge models stop by held-out pairs. So their published forms hide a share of the links unasked, in a
// graph that has enough for that to be a hundred.
const (
	stoppingHoldout = 0.01
	leastToHoldOut  = 10_000
)

// fit makes and stores a whole fit.
func (j *Job) fit(m *algos.Model) (entry storage.Entry, info *membership.Info, err error) {
	if err := j.admit(m); err != nil {
		return entry, nil, err
	}
	if j.Published && m.Family == algos.Edges && j.Holdout == 0 && j.Graph.Edges >= leastToHoldOut {
		j.Holdout = stoppingHoldout
	}
	e := engine.New(j.Space, j.Seed, j.Ranks)
	checkpoint := ""
	if j.Writer != nil {
		checkpoint = j.Writer.CheckpointFile(j.Key())
	}
	resumed, err := e.UseCheckpoint(checkpoint, j.CheckpointEvery, j.Graph.Nodes)
	if err != nil {
		return entry, nil, err
	}
	if resumed {
		_ = j.Space.Report("resuming from a checkpoint", "", 0, 0) // a cancellation shows at the next step
	}
	p, closeMotifs := j.problem(e, m)
	defer closeMotifs()
	p.Links.FirstRight, err = j.Graph.FirstRight()
	if err != nil {
		return entry, nil, err
	}
	if err := p.Links.Check(); err != nil {
		return entry, nil, err
	}
	if err := p.FindChanges(); err != nil {
		return entry, nil, err
	}
	if err := start.Weigh(p, m.Family == algos.Blocks); err != nil {
		return entry, nil, err
	}
	result, err := m.Fit(p, j.Published)
	if err != nil {
		return entry, nil, err
	}
	j.found = result.K
	if j.Threshold > 0 {
		result.SetThreshold(j.Threshold)
	}
	draft, whole, err := summary.Describe(j.Space, p, result, j.Published)
	if err != nil {
		return entry, nil, err
	}
	if j.Writer == nil {
		return entry, nil, assist(draft, e.NewLookup(whole))
	}
	info = j.info(p, result, draft)
	info.Resumed = resumed
	entry, err = j.write(draft, info, p.Links, e.NewLookup(whole))
	return entry, info, err
}
