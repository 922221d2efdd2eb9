package fitting

// This file has what a job gives its model.

import (
	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/motifs"
)

// problem returns what the model is given. Call closeMotifs when the fit is over.
func (j *Job) problem(e *engine.Engine, m *algos.Model) (p *model.Problem, closeMotifs func()) {
	weighted := m.Family != algos.Triangles && !j.Published && j.Link != "bernoulli"
	p = &model.Problem{
		Settings: j.Settings, Engine: e, Links: model.NewLinks(e, j.Graph, j.Holdout, weighted), Earlier: j.Earlier, Labels: j.Labels,
		Dense: j.Published || m.Limited(),
	}
	p.Admit = func(k int) error {
		j.found = k
		return j.admitMemory(m)
	}
	p.Start = func(g *engine.Graph) (multilevel.Partition, error) {
		part, err := start.Labels(p, g)
		if err == nil {
			err = p.Admit(part.K)
		}
		return part, err
	}
	j.noteIgnored(p, m)
	var stored *motifs.Index
	p.Motifs = func() (*model.Motifs, error) {
		sampling := motifs.Sampling{Delta: j.Delta, Seed: j.Seed}
		if j.Writer == nil {
			source, err := motifs.Scratch(j.Space, p.Links.ForMotifs(), sampling)
			if err != nil {
				return nil, err
			}
			return model.NewMotifs(j.Space, p.Links, source)
		}
		var err error
		stored, _, err = motifs.Ensure(j.Space, j.Store, j.Writer, j.Graph, sampling)
		if err != nil {
			return nil, err
		}
		return model.NewMotifs(j.Space, p.Links, stored.Source())
	}
	return p, func() {
		if stored != nil {
			stored.Close()
		}
	}
}

// noteIgnored tells the user what the graph holds and the model does not read.
func (j *Job) noteIgnored(p *model.Problem, m *algos.Model) {
	name := m.Name
	readsAll := m.Family == algos.Blocks && !j.Published
	switch {
	case j.Published:
		name = "the published form of " + name
	case m.Family == algos.Blocks:
		name = "the " + j.Link + " link"
	}
	if j.Graph.Directed && !readsAll {
		p.Notef("%s ignores the direction of links; %v uses it", name, option.Model.Is("vem"))
	}
	if j.Graph.Weighted && !p.Links.Weighted {
		p.Notef("%s ignores the weights of links", name)
	}
	if j.Graph.Attributes > 0 && !readsAll {
		p.Notef("%s ignores the attributes of nodes; %v uses them", name, option.Model.Is("vem"))
	}
}
