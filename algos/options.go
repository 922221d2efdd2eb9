package algos

// This file has the options of a fit, their defaults and their checks.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/motifs"
)

// Options are everything that decides the bytes of a fit, apart from the graph and the fit that it starts from.
type Options struct {
	model.Settings
	Model     string
	Published bool
	Seed      uint64
	Holdout   float64
}

// Resolve checks the options against the model, fills in the defaults, and returns the model.
// Warm says whether the fit starts from an earlier one.
func (o *Options) Resolve(warm bool) (*Model, error) {
	o.Model = cmp.Or(o.Model, models[0].Name)
	at := slices.IndexFunc(models, func(m Model) bool { return m.Name == o.Model })
	if at < 0 {
		var names []string
		for _, m := range models {
			names = append(names, m.Name)
		}
		return nil, option.Refusef("%v: unknown model; choose from %s", option.Model.Is(o.Model), strings.Join(names, ", "))
	}
	m := &models[at]
	o.Seed = max(o.Seed, 1)
	o.Published = o.Published || !m.HasSparse()
	if err := errors.Join(o.checkRanges(m), o.checkUsable(m, warm)); err != nil {
		return nil, err
	}
	if m.Family == Triangles && o.Delta == 0 {
		o.Delta = motifs.UsualDelta
	}
	if m.Family == Blocks && o.Link == "" {
		o.Link = "dc"
		if o.Published {
			o.Link = "bernoulli"
		}
	}
	if o.Published && o.Sampler == "" && len(m.samplers) > 0 {
		o.Sampler = m.samplers[0]
	}
	return m, nil
}

func (o *Options) checkRanges(m *Model) error {
	switch {
	case o.K < 0:
		return option.Refusef("%v: the number of communities must be at least 1", option.K.Is(o.K))
	case m.mostK > 0 && o.K > m.mostK:
		return option.Refusef("%v is above the limit of %d for %s; use %v", option.K.Is(o.K), m.mostK, m.Name, option.Model.Is(m.instead))
	case o.Passes < 0:
		return option.Refusef("%v: a fit needs at least 1 pass", option.Passes.Is(o.Passes))
	case !(o.Holdout >= 0 && o.Holdout < 1):
		return option.Refusef("%v: give the share of links to hold out, above 0 and below 1", option.Holdout.Is(o.Holdout))
	case !(o.Threshold >= 0 && o.Threshold <= 1):
		return option.Refusef("%v: give a weight between 0 and 1", option.Threshold.Is(o.Threshold))
	case !(o.Tau >= 0) || math.IsInf(o.Tau, 0) || !(o.Kappa >= 0 && o.Kappa <= 1):
		return option.Refusef("%v must be at least 0, and %v between 0 and 1", option.Tau, option.Kappa)
	case o.Link != "" && !slices.Contains([]string{"dc", "bernoulli", "poisson"}, o.Link):
		return option.Refusef("%v: unknown link; choose from dc, bernoulli, poisson", option.Link.Is(o.Link))
	case o.Delta != 0:
		return CheckDelta(o.Delta)
	}
	return nil
}

// CheckDelta refuses a δ for which no index can be built.
func CheckDelta(delta int) error {
	if delta < motifs.LeastDelta || delta > motifs.MostDelta {
		return option.Refusef("%v: a motif index needs a δ from %d to %d", option.Delta.Is(delta), motifs.LeastDelta, motifs.MostDelta)
	}
	return nil
}

// checkUsable refuses options that the model would have to ignore.
func (o *Options) checkUsable(m *Model, warm bool) error {
	switch {
	case o.Link != "" && m.Family != Blocks:
		return option.Refusef("%v is for the block models, such as vem, and not for %s", option.Link, m.Name)
	case o.Link != "" && o.Link != "bernoulli" && o.Published:
		return option.Refusef("the published form of %s has only %v", m.Name, option.Link.Is("bernoulli"))
	case o.Delta != 0 && m.Family != Triangles:
		return option.Refusef("%v is for the triangle models ptm and mmtm, and not for %s", option.Delta, m.Name)
	case o.Holdout > 0 && !m.Predicts():
		return option.Refusef("%s gives no link probability, so %v has nothing to score; use %v", m.Name, option.Holdout, option.Model.Is("amp"))
	case o.Sampler != "" && (!o.Published || len(m.samplers) == 0):
		return option.Refusef("%v is for ammsb and ahdpr with %v", option.Sampler, option.Published)
	case o.Sampler != "" && !slices.Contains(m.samplers, o.Sampler):
		return option.Refusef("%v: %s has no such sampler; choose from %s", option.Sampler.Is(o.Sampler), m.Name, strings.Join(m.samplers, ", "))
	case (o.Tau != 0 || o.Kappa != 0) && (!o.Published || !m.steps):
		return option.Refusef("%v and %v are for ammsb, amp, ahdpr and ptm with %v", option.Tau, option.Kappa, option.Published)
	case o.Random && o.K == 0:
		return option.Refusef("%v needs %v, because only the usual start can choose it", option.RandomStart, option.K)
	case warm && (o.Random || o.K != 0):
		return option.Refusef("%v gives the start and K, so leave out %v and %v", option.From, option.K, option.RandomStart)
	case warm && o.Published:
		return option.Refusef("%v is for the sparse forms, and not for %v", option.From, option.Published)
	case warm && o.Holdout > 0:
		return option.Refusef("%v cannot go with %v: the earlier fit has seen the held-out links", option.Holdout, option.From)
	}
	return nil
}

// CheckGraph refuses options that do not suit a graph of this size.
func (o *Options) CheckGraph(g *index.Info) error {
	if g.Edges == 0 {
		return fmt.Errorf("the graph has %w, since all were removed, and so no communities", index.ErrNoEdges)
	}
	if int64(o.K) > int64(g.Nodes) {
		return option.Refusef("%v is above the number of nodes, %d; lower it, or leave it out to let the data choose", option.K.Is(o.K), g.Nodes)
	}
	return nil
}
