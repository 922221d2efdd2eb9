package fitting

// This file continues a fit by a revision, where that can stand for a warm start.

import (
	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/revise"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/storage"
)

// mayRevise reports whether the earlier fit has what a revision needs, and was made as this one is to be.
func (j *Job) mayRevise() bool {
	if j.Earlier == nil {
		return false
	}
	was := j.Earlier.Fit
	sameGraph := j.Earlier.Old.Weighted == j.Graph.Weighted
	return sameGraph && was.CountsBetween() && !was.Published && was.Heldout == nil && j.Holdout == 0 && was.Threshold == j.Threshold
}

// revise stores a revision of the earlier fit, or returns revise.ErrWide. Every rank makes it, and so comes to the same end.
func (j *Job) revise(m *algos.Model) (entry storage.Entry, info *membership.Info, err error) {
	if !j.mayRevise() {
		return entry, nil, revise.ErrWide
	}
	e := engine.New(j.Space, j.Seed, nil)
	e.Stage = "revising"
	r, err := algos.Revise(m, j.Space, &model.Problem{Settings: j.Settings, Engine: e, Links: model.NewLinks(e, j.Graph, 0, true), Earlier: j.Earlier})
	if err != nil {
		return entry, nil, err
	}
	patch, err := j.Earlier.Fit.Patch(&r.Revision)
	switch {
	case err == nil && len(patch) > membership.MostPatchBytes:
		return entry, nil, revise.ErrWide
	case err != nil || j.Writer == nil:
		return entry, nil, err
	}
	info, err = j.revisedInfo(r)
	if err != nil {
		return entry, nil, err
	}
	entry, err = j.writePatch(patch)
	return entry, info, err
}

func (j *Job) writePatch(patch []byte) (storage.Entry, error) {
	out, err := j.Writer.Create(membership.Kind)
	if err != nil {
		return storage.Entry{}, err
	}
	defer out.Close()
	if err := j.Earlier.Fit.WritePatch(out, patch); err != nil {
		return storage.Entry{}, err
	}
	return out.Finish()
}

func (j *Job) revisedInfo(r *revise.Result) (_ *membership.Info, err error) {
	info := j.Earlier.Fit.Info
	info.From = j.Earlier.Fit.Entry.Name
	info.Seed = j.Seed
	info.Revised = true
	info.Resumed = false
	info.Passes = len(r.Trace)
	info.Covered = r.Covered
	info.Hierarchy = r.Hierarchy
	info.ViewDefault()
	info.FirstRight, err = j.Graph.FirstRight()
	return &info, err
}
