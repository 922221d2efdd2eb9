package kithdb

// This file has the calls that make a fit or size one, with their options.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/estimate"
	"github.com/kithdb/kithdb/algos/fitting"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/storage"
)

// FitOptions say what to fit. docs/models.md describes the models.
type FitOptions struct {
	Model  string // amp, unless From names a fit of another
	K      int    // the most communities; 0 lets the data choose
	Seed   uint64 // 0 stands for 1
	Passes int    // the most passes; 0 is the model's own limit
	// Holdout is the share of links to hide from the fit and score it on.
	Holdout float64
	// RandomStart starts from random labels, and needs K.
	RandomStart bool
	// From names an earlier fit of the same model to start from. It gives K, and its community numbers are kept.
	From string

	Link      string  // of a block model: dc, bernoulli or poisson
	Delta     int     // of a triangle model: a centre keeps δ(δ−1)/2 pairs of neighbours
	Threshold float64 // the weight from which a node counts as a member, in place of the model's own rule

	// Published runs the algorithm of the model's paper on dense rows, in place of the sparse form.
	Published  bool
	Sampler    string  // link, node or pair
	Tau, Kappa float64 // the step is (t + τ)^−κ

	Name    string // the default is the model's name and a number
	Replace bool   // take the place of a fit with this name

	// CheckpointEvery is the least time between two checkpoints. The default is two seconds.
	// Checkpoints that are slow to write lie up to ten times as far apart.
	CheckpointEvery time.Duration
	Progress        func(Progress)
	Ranks           Ranks
}

func (o *FitOptions) options() *algos.Options {
	return &algos.Options{
		Model: o.Model, Published: o.Published, Seed: o.Seed, Holdout: o.Holdout,
		Settings: model.Settings{
			K: o.K, Passes: o.Passes, Random: o.RandomStart, Link: o.Link, Delta: o.Delta, Threshold: o.Threshold,
			Sampler: o.Sampler, Tau: o.Tau, Kappa: o.Kappa,
		},
	}
}

// A Model has the Name of one of the models, and says what it Finds. See [algos.Model].
type Model = algos.Model

// Models lists the models, the default first.
func Models() []Model { return algos.Models() }

// Fit fits a model to the store's graph, publishes the result and opens it. If it is cancelled or the process dies,
// the same call later goes on from its last checkpoint. With Ranks, every rank but the first returns a nil Fit.
//
// It works on the graph as it stood at the call. Changes and other fits go on meanwhile.
func (db *DB) Fit(ctx context.Context, o FitOptions) (*Fit, error) { return db.fit(ctx, o, "") }

// fit is Fit. Discover gives the fingerprint of its input as source, which then no longer counts as unfitted.
func (db *DB) fit(ctx context.Context, o FitOptions, source string) (*Fit, error) {
	fit, err := db.runFit(ctx, o, source)
	if fit == nil {
		return nil, err
	}
	return db.foldUnder(ctx, fit, o.Progress), nil
}

func (db *DB) runFit(ctx context.Context, o FitOptions, source string) (fit *Fit, err error) {
	job := &fitting.Job{Store: db.store, Ranks: o.Ranks, CheckpointEvery: cmp.Or(o.CheckpointEvery, usualCheckpointEvery)}
	if isFirstRank(o.Ranks) { // the others only read
		job.Writer, err = db.store.Write(ctx, "fit", false)
		if err != nil {
			return nil, err
		}
		defer job.Writer.Close()
	}
	m, release, err := db.takeSnapshot(job, &o)
	defer release()
	if err != nil {
		return nil, err
	}
	job.Space = db.space(ctx, db.store.ScratchDir(), o.Progress)
	entry, err := job.Run(m)
	job.Space.Close()
	if err != nil || job.Writer == nil {
		return nil, err
	}
	err = job.Writer.Locked(func() error {
		entry.Name, err = nameFit(job.Writer.Manifest(), job.Model, &o) // another fit may have taken the name since
		if err == nil {
			err = publishFit(job, entry, source)
		}
		if err == nil {
			fit, err = db.openFit(job.Writer.Manifest(), entry.Name)
		}
		return err
	})
	return fit, err
}

// takeSnapshot is prepare for a fit that is to run. The first rank keeps the lock until all have opened the same graph.
func (db *DB) takeSnapshot(job *fitting.Job, o *FitOptions) (m *algos.Model, release func(), err error) {
	if o.Ranks != nil {
		if _, err := o.Ranks.AllGather(nil); err != nil {
			return nil, func() {}, err
		}
	}
	manifest, err := db.store.Manifest()
	if err != nil {
		return nil, func() {}, err
	}
	m, release, err = db.prepare(job, manifest, o)
	if err == nil && job.Writer != nil {
		defer job.Writer.Unlock()
		job.Name, err = nameFit(manifest, job.Model, o)
	}
	if err == nil && o.Ranks != nil {
		err = agree(o.Ranks, job)
	}
	return m, release, err
}

func publishFit(job *fitting.Job, entry storage.Entry, source string) error {
	err := job.Writer.Publish(func(m *storage.Manifest) {
		m.Remove(isFit(entry.Name))
		m.Relist(job.Graph.Lineage)
		m.Artefacts = append(m.Artefacts, entry)
		m.Unfitted = slices.DeleteFunc(m.Unfitted, func(owed string) bool { return owed == source })
		settleGraphs(m)
	})
	if err == nil {
		job.Writer.DropCheckpoints(job.Key())
	}
	return err
}

// usualCheckpointEvery loses little work at a crash, and spares a short fit any checkpoint.
const usualCheckpointEvery = 2 * time.Second

// prepare opens what a job reads and resolves its options. Call release even after an error.
func (db *DB) prepare(job *fitting.Job, manifest *storage.Manifest, o *FitOptions) (m *algos.Model, release func(), err error) {
	var earlier *Fit
	release = func() {
		if job.Graph != nil {
			job.Graph.Close()
		}
		if earlier != nil {
			_ = earlier.Close() // it only reads
		}
	}
	job.Graph, err = db.openGraph(manifest)
	if err != nil {
		return nil, release, err
	}
	job.Options = *o.options()
	if o.From != "" {
		earlier, err = db.openFit(manifest, o.From)
		if err != nil {
			return nil, release, err
		}
		was := earlier.stored
		job.Model = cmp.Or(job.Model, was.Model)
		if job.Model != was.Model {
			return nil, release, option.Refusef("%v is a fit of %s, and a fit of %s can start only from its own kind", option.From.Is(o.From), was.Model, job.Model)
		}
		job.Link = cmp.Or(job.Link, was.Link)
		job.Delta = cmp.Or(job.Delta, was.Delta)
		job.Earlier = &model.Earlier{Fit: was.AtLevel(0), Old: earlier.graph, New: job.Graph}
	}
	m, err = job.Resolve(o.From != "")
	if err == nil && o.Ranks != nil && job.Published {
		err = option.Refusef("the published and batch forms run in one process; use %v without %v", option.CallFit, option.Ranks)
	}
	return m, release, err
}

// An Estimate says what a fit will take: Memory, Disk and Seconds, and whether it Fits the budget.
// See [estimate.Estimate].
type Estimate = estimate.Estimate

// Estimate sizes a fit without making it.
func (db *DB) Estimate(o FitOptions) (Estimate, error) {
	return read(db, func(manifest *storage.Manifest) (Estimate, error) {
		job := new(fitting.Job)
		m, release, err := db.prepare(job, manifest, &o)
		defer release()
		if err == nil {
			err = errors.Join(job.CheckGraph(&job.Graph.Info), checkName(o.Name))
		}
		if err != nil {
			return Estimate{}, err
		}
		return job.Estimate(m, db.budget.Size(), db.threads)
	})
}
