package fitting

// This file has the writing of a finished fit.

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"github.com/kithdb/kithdb/algos/engine"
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

// assist is what the other ranks do while the first is in write.
func assist(d *membership.Draft, lookup *engine.Lookup) error {
	if err := d.Rows(nil); err != nil {
		return err
	}
	return lookup.End()
}

// write stores the fit. While the disk makes that durable, it learns the blend and scores the held-out pairs.
func (j *Job) write(d *membership.Draft, info *membership.Info, links *model.Links, lookup *engine.Lookup) (entry storage.Entry, err error) {
	out, err := j.Writer.Create(membership.Kind)
	if err != nil {
		return entry, err
	}
	defer out.Close()
	written, err := membership.Write(j.Space, out, d)
	if err != nil {
		return entry, err
	}
	defer written.Close()
	var finishing errgroup.Group
	finishing.Go(func() (err error) {
		entry, err = out.Finish()
		return err
	})
	fit := written.Fit(info)
	info.Blend, err = j.blend(fit, lookup.Lists)
	if err == nil {
		err = lookup.End()
	}
	if err == nil && info.Form != "" && links.Holdout > 0 {
		info.Heldout, err = scoreHeldOut(fit, links)
	}
	err = cmp.Or(finishing.Wait(), err)
	return entry, err
}
