package fitting

// This file refuses a fit that memory or disk cannot hold, as early as that is known, with a figure that would do.

import (
	"errors"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/estimate"
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/storage"
)

// size returns the job for an estimate, without a guess at its communities.
func (j *Job) size(m *algos.Model) estimate.Fit {
	f := estimate.Fit{Model: m, Options: &j.Options, Graph: &j.Graph.Info, K: j.found}
	if j.Earlier != nil {
		f.K = max(f.K, j.Earlier.K())
	}
	return f
}

// Estimate sizes the job, whose options are resolved.
func (j *Job) Estimate(m *algos.Model, budget int64, threads int) (_ estimate.Estimate, err error) {
	f := j.size(m)
	if f.K == 0 {
		f.Guess, err = estimate.Communities(j.Graph)
	}
	return f.Estimate(budget, threads), err
}

// admit refuses a fit that cannot succeed, before any work.
func (j *Job) admit(m *algos.Model) error {
	if err := j.CheckGraph(&j.Graph.Info); err != nil {
		return err
	}
	if err := j.admitMemory(m); err != nil {
		return err
	}
	budget := j.Space.Budget.Size()
	free, known := disk.Free(j.Space.Dir)
	if !known || j.size(m).LeastDisk(budget) <= free {
		return nil
	}
	need, err := j.Estimate(m, budget, 1)
	if err != nil {
		return err
	}
	return &storage.SpaceError{What: "this fit", Dir: j.Space.Dir, Need: need.Disk, Have: free}
}

// admitMemory refuses a budget that is too small for the communities that are known. A budget under the minimum, which
// only tests can set to force every spill on a small graph, is left to fail when it runs out.
func (j *Job) admitMemory(m *algos.Model) error {
	budget := j.Space.Budget.Size()
	if budget+memory.Reserve < memory.Minimum || j.size(m).IsHopeful(budget) {
		return nil
	}
	return &memory.BudgetError{What: "this fit", Have: budget + memory.Reserve}
}

// refusal adds to a lack of memory the figure for the whole fit. For a published form it also names the sparse one.
func (j *Job) refusal(m *algos.Model, err error) error {
	lack, ok := errors.AsType[*memory.BudgetError](err)
	if !ok || lack.Have < memory.Minimum {
		return err
	}
	need, err := j.Estimate(m, j.Space.Budget.Size(), 1)
	if err != nil {
		return err
	}
	if need.Memory > lack.Have {
		lack = &memory.BudgetError{What: "this fit", Need: need.Memory, Have: lack.Have}
	}
	switch {
	case !j.Published:
		return lack
	case !m.HasSparse():
		return option.Errorf("%w, or the sparse form: %v", lack, option.Model.Is("vem"))
	}
	return option.Errorf("%w, or the sparse form: %v without %v", lack, option.Model.Is(m.Name), option.Published)
}
