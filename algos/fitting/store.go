package fitting

// This file has the writing of a finished fit.

import (
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/storage"
)

// info describes a finished fit for the manifest.
func (j *Job) info(p *model.Problem, r *model.Result, d *membership.Draft) *membership.Info {
	info := &membership.Info{
		Model: j.Model, Published: j.Published, Asked: j.K, Levels: len(d.Levels),
		Passes: len(r.Trace), Converged: r.Converged, Weak: r.Weak, Seed: j.Seed, Link: j.Link, Delta: j.Delta, Threshold: j.Threshold,
		Form: r.Form, Background: r.Background, Blocks: r.Cell != nil, Directed: r.Directed, FirstRight: p.Links.FirstRight,
	}
	if len(r.Trace) > 0 {
		info.Score = r.Trace[len(r.Trace)-1].Objective
	}
	if j.Earlier != nil {
		info.From = j.Earlier.Fit.Entry.Name
		info.Asked = j.Earlier.Fit.Asked
	}
	for _, c := range d.Levels[0].Communities {
		info.Covered += int64(c.Primary)
	}
	for _, l := range d.Levels {
		info.Hierarchy = append(info.Hierarchy, l.Level)
	}
	info.ViewDefault()
	if info.Weak && !info.Blocks && j.K != 1 {
		p.Notef("the community structure is weak: a random graph with the same degrees would show as much, so these groups may be chance. %v looks for other kinds", option.Model.Is("vem"))
	}
	info.Notes = p.Notes
	return info
}

// write stores the fit. From what was stored it then learns the blend, and scores the held-out pairs.
func (j *Job) write(d *membership.Draft, info *membership.Info, links *model.Links) (storage.Entry, error) {
	out, err := j.Writer.Create(membership.Kind)
	if err != nil {
		return storage.Entry{}, err
	}
	defer out.Close()
	if err := membership.Write(j.Space, out, d); err != nil {
		return storage.Entry{}, err
	}
	entry, err := out.Finish()
	if err != nil || info.Form == "" {
		return entry, err
	}
	if err := entry.Describe(j.Name, "", info); err != nil {
		return entry, err
	}
	fit, err := membership.Open(j.Store, entry)
	if err != nil {
		return entry, err
	}
	defer fit.Close()
	info.Blend, err = j.blend(fit)
	if err == nil && links.Holdout > 0 {
		info.Heldout, err = scoreHeldOut(fit, links)
	}
	return entry, err
}
