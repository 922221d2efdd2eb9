// Package fitting takes a fit from its options to its stored result: it admits the job, sets the problem, runs the
// model, and writes and scores what it found.
package fitting

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/estimate"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/revise"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/algos/summary"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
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
}

// revision rises when a change to the models makes earlier checkpoints useless, since not every build has a version.
const revision = 3

// Key identifies what decides the fit's bytes: the graph, the options, the earlier fit and the build.
// It names the checkpoint, and ranks compare it.
func (j *Job) Key() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%d %s %+v", revision, j.Graph.Stamp, j.Options)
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
	}
	if err != nil || j.Writer == nil {
		return storage.Entry{}, err
	}
	info.Created = time.Now().UTC().Truncate(time.Second)
	info.Seconds = time.Since(began).Seconds()
	err = entry.Describe(j.Name, j.Graph.Entry.Dir, info)
	return entry, err
}

// fit makes and stores a whole fit.
func (j *Job) fit(m *algos.Model) (entry storage.Entry, info *membership.Info, err error) {
	if err := j.admit(m); err != nil {
		return entry, nil, err
	}
	if j.Published && m.Family == algos.Edges && j.Holdout == 0 && j.Graph.Edges >= 10_000 {
		j.Holdout = 0.01 // the papers stop by held-out pairs
	}
	e := engine.New(j.Space, j.Seed, j.Ranks)
	checkpoint := ""
	if j.Writer != nil {
		checkpoint = j.Writer.CheckpointFile(j.Key())
	}
	resumed, err := e.UseCheckpoint(checkpoint, j.CheckpointEvery)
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
		return entry, nil, j.refusal(m, err)
	}
	if j.Threshold > 0 {
		result.SetThreshold(j.Threshold)
	}
	draft, err := summary.Describe(j.Space, p, result, j.Published)
	if err != nil {
		return entry, nil, err
	}
	if j.Writer == nil {
		return entry, nil, draft.Rows(nil)
	}
	info = j.info(p, result, draft)
	info.Resumed = resumed
	entry, err = j.write(draft, info, p.Links)
	return entry, info, err
}

// Estimate sizes the job, whose options are resolved.
func (j *Job) Estimate(m *algos.Model, budget int64, threads int) estimate.Estimate {
	size, _ := estimate.Of(m, &j.Options, &j.Graph.Info, j.Earlier, budget, threads)
	return size
}

// admit refuses a fit that cannot succeed, before any work.
func (j *Job) admit(m *algos.Model) error {
	if err := j.CheckGraph(&j.Graph.Info); err != nil {
		return err
	}
	if j.Published && j.K == 0 && j.admitMemory(m, 1) == nil {
		return j.admitDisk(m) // dense rows grow with K, so they are admitted when the start has chosen it
	}
	return cmp.Or(j.refusal(m, j.admitMemory(m, j.K)), j.admitDisk(m))
}

// admitMemory refuses a budget that is too small for k communities, or with 0 for the likely number. A budget under
// the minimum, which only tests can set to force every spill on a small graph, is left to fail when it runs out.
func (j *Job) admitMemory(m *algos.Model, k int) error {
	o := j.Options
	o.K = k
	budget := j.Space.Budget.Size()
	size, hopeful := estimate.Of(m, &o, &j.Graph.Info, j.Earlier, budget, 1)
	if !hopeful && budget+memory.Reserve >= memory.Minimum {
		return &memory.BudgetError{What: "this fit", Need: size.Memory, Have: budget + memory.Reserve}
	}
	return nil
}

// admitDisk refuses a fit whose scratch files and result the disk cannot hold.
func (j *Job) admitDisk(m *algos.Model) error {
	budget := j.Space.Budget.Size()
	free, known := disk.Free(j.Space.Dir)
	if !known || estimate.LeastDisk(&j.Options, &j.Graph.Info, j.Earlier, budget) <= free {
		return nil
	}
	return &storage.SpaceError{What: "this fit", Dir: j.Space.Dir, Need: j.Estimate(m, budget, 1).Disk, Have: free}
}

// refusal adds the sparse form to a dense one's lack of memory.
func (j *Job) refusal(m *algos.Model, err error) error {
	switch {
	case !j.Published || !errors.Is(err, memory.ErrBudget):
		return err
	case !m.HasSparse():
		return option.Errorf("%w, or the sparse form: %v", err, option.Model.Is("vem"))
	}
	return option.Errorf("%w, or the sparse form: %v without %v", err, option.Model.Is(m.Name), option.Published)
}
