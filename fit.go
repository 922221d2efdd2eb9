package kithdb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/estimate"
	"github.com/kithdb/kithdb/algos/fitting"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

// Ranks joins the processes that make one fit together. Each calls Fit with the same options on the same store, or
// a copy of it. See [engine.Ranks] for the methods.
type Ranks = engine.Ranks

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
func (db *DB) Fit(ctx context.Context, o FitOptions) (*Fit, error) { return db.fit(ctx, o, "") }

// fit is Fit. If it is the fit that Discover owes for an input, source is that input's fingerprint.
func (db *DB) fit(ctx context.Context, o FitOptions, source string) (*Fit, error) {
	job := &fitting.Job{Store: db.store, Ranks: o.Ranks, CheckpointEvery: o.CheckpointEvery}
	if job.CheckpointEvery == 0 {
		job.CheckpointEvery = 2 * time.Second
	}
	rank := 0
	if o.Ranks != nil {
		rank, _ = o.Ranks.Place()
	}
	manifest, err := db.store.Manifest()
	scratch := db.store.ScratchDir()
	if err == nil && rank == 0 {
		job.Writer, err = db.store.Write("fit", false)
		if err == nil {
			defer job.Writer.Close()
			manifest = job.Writer.Manifest()
			scratch = job.Writer.ScratchDir()
		}
	}
	if err != nil {
		return nil, err
	}
	m, release, err := db.prepare(job, manifest, &o)
	defer release()
	if err == nil && rank == 0 {
		job.Name, err = nameFit(manifest, job.Model, &o)
	}
	if err == nil && o.Ranks != nil {
		err = agree(o.Ranks, job)
	}
	if err != nil {
		return nil, err
	}
	job.Space = db.space(ctx, scratch, o.Progress)
	entry, err := job.Run(m)
	job.Space.Close()
	if err != nil || rank > 0 {
		return nil, err
	}
	err = job.Writer.Publish(func(m *storage.Manifest) {
		m.Remove(isFit(job.Name))
		m.Artefacts = append(m.Artefacts, entry)
		m.Unfitted = slices.DeleteFunc(m.Unfitted, func(owed string) bool { return owed == source })
		dropUnused(m)
	})
	if err != nil {
		return nil, err
	}
	job.Writer.DropCheckpoints(job.Key())
	return db.OpenFit(job.Name)
}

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
		if job.Model == "" {
			job.Model = was.Model
		} else if job.Model != was.Model {
			return nil, release, option.Refusef("%v is a fit of %s, and a fit of %s can start only from its own kind", option.From.Is(o.From), was.Model, job.Model)
		}
		if job.Link == "" {
			job.Link = was.Link
		}
		if job.Delta == 0 {
			job.Delta = was.Delta
		}
		job.Earlier = &model.Earlier{Fit: was, Old: earlier.graph, New: job.Graph}
	}
	m, err = job.Resolve(o.From != "")
	if err == nil && o.Ranks != nil && job.Published {
		err = option.Refusef("the published and batch forms run in one process; use %v without %v", option.CallFit, option.Ranks)
	}
	return m, release, err
}

// agree makes sure that all ranks are about to make the same fit.
func agree(ranks Ranks, job *fitting.Job) error {
	keys, err := ranks.AllGather([]byte(job.Key()))
	for rank := 1; err == nil && rank < len(keys); rank++ {
		if !bytes.Equal(keys[rank], keys[0]) {
			return fmt.Errorf("ranks 0 and %d see different stores, options or builds of kithdb; give every rank the same", rank)
		}
	}
	return err
}

// checkpointsName is what Drop takes to remove the checkpoints.
const checkpointsName = "checkpoints"

// The length is no part of the pattern, because a hundred copies of its classes would slow every start of the program.
var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+=-]*$`)

func checkName(name string) error {
	switch {
	case name != "" && (!validName.MatchString(name) || utf8.RuneCountInString(name) > 100):
		return option.Refusef("%v: use up to 100 letters, digits and _ . + = -, starting with a letter or digit", option.FitName.Is(name))
	case name == checkpointsName || strings.HasPrefix(name, motifs.Prefix):
		return option.Refusef("%v is kept for another use; choose another", option.FitName.Is(name))
	}
	return nil
}

func isFit(name string) func(storage.Entry) bool {
	return func(e storage.Entry) bool { return e.Kind == membership.Kind && (e.Name == name || name == "") }
}

// nameFit returns the name that was asked for, or the model's name with a number that it has never had.
func nameFit(m *storage.Manifest, model string, o *FitOptions) (string, error) {
	if o.Name != "" {
		if _, taken := m.Find(isFit(o.Name)); taken && !o.Replace {
			return "", option.Errorf("a fit named %s %w; choose another %v, or give %v", o.Name, ErrExists, option.FitName, option.Replace)
		}
		return o.Name, checkName(o.Name)
	}
	return m.NewName(model), nil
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
		return job.Estimate(m, db.budget.Size(), db.threads), nil
	})
}
