package algos

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

// A Job is one fit of a stored graph.
type Job struct {
	Options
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
const revision = 2

// Key identifies what decides the fit's bytes: the graph, the options, the earlier fit and the build.
// It names the checkpoint, and ranks compare it.
func (j *Job) Key() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%d %s %+v", revision, j.Graph.Entry.Digest, j.Options)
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
func (j *Job) Run(m *Model) (storage.Entry, error) {
	began := time.Now()
	if err := j.admit(m); err != nil {
		return storage.Entry{}, err
	}
	if j.Published && m.family == edgeModels && j.Holdout == 0 && j.Graph.Edges >= 10_000 {
		j.Holdout = 0.01 // the papers stop by held-out pairs
	}
	e, checkpoint := engine.New(j.Space, j.Seed, j.Ranks), ""
	if j.Writer != nil {
		checkpoint = j.Writer.CheckpointFile(j.Key())
	}
	resumed, err := e.UseCheckpoint(checkpoint, j.CheckpointEvery)
	if err != nil {
		return storage.Entry{}, err
	} else if resumed {
		_ = j.Space.Report("resuming from a checkpoint", "", 0, 0) // a cancellation shows at the next step
	}
	p, closeMotifs := j.problem(e, m)
	defer closeMotifs()
	fit := m.sparse
	if j.Published {
		fit = m.published
	}
	result, err := fit(p)
	if err != nil {
		return storage.Entry{}, m.refusal(&j.Options, err)
	}
	if j.Threshold > 0 {
		result.SetThreshold(j.Threshold)
	}
	draft, err := describe(p, result)
	if err != nil || j.Writer == nil {
		return storage.Entry{}, err
	}
	info := j.info(p, result, draft)
	entry, err := j.write(draft, info, p.Links)
	if err != nil {
		return storage.Entry{}, err
	}
	info.Resumed, info.Created, info.Seconds = resumed, time.Now().UTC().Truncate(time.Second), time.Since(began).Seconds()
	err = entry.Describe(j.Name, j.Graph.Entry.Dir, info)
	return entry, err
}

// admit refuses a fit that cannot succeed, before any work. A budget under the minimum, which only tests can set to
// force every spill on a small graph, is left to fail when it runs out.
func (j *Job) admit(m *Model) error {
	if err := j.CheckGraph(&j.Graph.Info); err != nil {
		return err
	}
	budget := j.Space.Budget.Size()
	if estimate, hopeful := j.size(m, budget, 1); !hopeful && budget+memory.Reserve >= memory.Minimum {
		return m.refusal(&j.Options, &memory.BudgetError{What: "this fit", Need: estimate.Memory, Have: budget + memory.Reserve})
	}
	return nil
}

// refusal adds the sparse form to a dense one's lack of memory.
func (m *Model) refusal(o *Options, err error) error {
	switch {
	case !o.Published || !errors.Is(err, memory.ErrBudget):
		return err
	case m.sparse == nil:
		return option.Errorf("%w, or the sparse form: %v", err, option.Model.Is("vem"))
	}
	return option.Errorf("%w, or the sparse form: %v without %v", err, option.Model.Is(m.Name), option.Published)
}

func (j *Job) problem(e *engine.Engine, m *Model) (p *model.Problem, closeMotifs func()) {
	g := j.Graph
	weights := m.family.weights && !j.Published && j.Link != "bernoulli"
	p = &model.Problem{Settings: j.Settings, Engine: e, Space: j.Space, Links: model.NewLinks(e, g, j.Holdout, weights), Earlier: j.Earlier, Labels: j.Labels}
	name, whole := m.Name, m.family.blocks && !j.Published
	if j.Published {
		name = "the published form of " + name
	} else if m.family.blocks {
		name = "the " + j.Link + " link"
	}
	if g.Directed && !whole {
		p.Notef("%s ignores the direction of links; %v uses it", name, option.Model.Is("vem"))
	}
	if g.Weighted && !weights {
		p.Notef("%s ignores the weights of links", name)
	}
	if g.Attributes > 0 && !whole {
		p.Notef("%s ignores the attributes of nodes; %v uses them", name, option.Model.Is("vem"))
	}
	var stored *motifs.Index
	p.Motifs = func() (source *motifs.Source, err error) {
		sampling := motifs.Sampling{Delta: j.Delta, Seed: j.Seed}
		if j.Writer == nil {
			return scratchMotifs(j.Space, p.Links.ForMotifs(), sampling)
		}
		entry, err := EnsureMotifs(j.Space, j.Writer, g, sampling)
		if err == nil {
			stored, err = motifs.Open(j.Store, entry)
		}
		if err != nil {
			return nil, err
		}
		return stored.Source(), nil
	}
	return p, func() {
		if stored != nil {
			stored.Close()
		}
	}
}

func (j *Job) info(p *model.Problem, r *model.Result, d *membership.Draft) *membership.Info {
	info := &membership.Info{
		Model: j.Model, Published: j.Published, K: d.K, Asked: j.K, Numbers: len(d.Communities),
		Passes: len(r.Trace), Converged: r.Converged, Weak: r.Weak, Seed: j.Seed, Link: j.Link, Delta: j.Delta,
		Form: r.Form, Background: r.Background, Blocks: r.Cell != nil, Directed: r.Directed,
	}
	if len(r.Trace) > 0 {
		info.Score = r.Trace[len(r.Trace)-1].Objective
	}
	if j.Earlier != nil {
		info.From = j.Earlier.Fit.Entry.Name
	}
	for _, c := range d.Communities {
		info.Memberships, info.Covered = info.Memberships+int64(c.Size), info.Covered+int64(c.Primary)
	}
	if info.Weak && !info.Blocks && j.K != 1 {
		p.Notef("the community structure is weak: a random graph would show about as much. %v looks for other kinds", option.Model.Is("vem"))
	}
	info.Notes = p.Notes
	return info
}

// write stores the fit, and scores what was stored on the held-out pairs.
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
	if err != nil || links.Holdout == 0 {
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
	info.Heldout, err = scoreHeldOut(fit, links)
	return entry, err
}
