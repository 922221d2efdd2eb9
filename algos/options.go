package algos

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/motifs"
)

// ErrOption is wrapped by every refusal of an option.
var ErrOption = errors.New("bad option")

type optionError string

func (e optionError) Error() string { return string(e) }
func (e optionError) Unwrap() error { return ErrOption }

// Optionf returns an error that wraps ErrOption.
func Optionf(format string, args ...any) error { return optionError(fmt.Sprintf(format, args...)) }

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
	if o.Model == "" {
		o.Model = models[0].Name
	}
	at := slices.IndexFunc(models, func(m Model) bool { return m.Name == o.Model })
	if at < 0 {
		var names []string
		for _, m := range models {
			names = append(names, m.Name)
		}
		return nil, Optionf("unknown model %q: choose from %s", o.Model, strings.Join(names, ", "))
	}
	m := &models[at]
	o.Seed, o.Published = max(o.Seed, 1), o.Published || m.sparse == nil
	if err := errors.Join(o.checkRanges(m), o.checkFit(m, warm)); err != nil {
		return nil, err
	}
	if m.family.motifs && o.Delta == 0 {
		o.Delta = motifs.UsualDelta
	}
	if m.family.blocks && o.Link == "" {
		if o.Link = "dc"; o.Published {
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
		return Optionf("-k %d: the number of communities must be at least 1", o.K)
	case m.mostK > 0 && o.K > m.mostK:
		return Optionf("-k %d is above the limit of %d for %s; use --model %s", o.K, m.mostK, m.Name, m.instead)
	case o.Passes < 0:
		return Optionf("--passes %d: a fit needs at least 1 pass", o.Passes)
	case !(o.Holdout >= 0 && o.Holdout < 1):
		return Optionf("--holdout %v: give the share of links to hold out, above 0 and below 1", o.Holdout)
	case !(o.Threshold >= 0 && o.Threshold <= 1):
		return Optionf("--threshold %v: give a weight between 0 and 1", o.Threshold)
	case !(o.Tau >= 0) || math.IsInf(o.Tau, 0) || !(o.Kappa >= 0 && o.Kappa <= 1):
		return Optionf("--tau must be at least 0, and --kappa between 0 and 1")
	case o.Link != "" && !slices.Contains([]string{"dc", "bernoulli", "poisson"}, o.Link):
		return Optionf("unknown link %q: choose from dc, bernoulli, poisson", o.Link)
	case o.Delta != 0:
		return CheckDelta(o.Delta)
	}
	return nil
}

// CheckDelta refuses a δ for which no index can be built.
func CheckDelta(delta int) error {
	if delta < motifs.LeastDelta || delta > motifs.MostDelta {
		return Optionf("--delta %d: a motif index needs a δ from %d to %d", delta, motifs.LeastDelta, motifs.MostDelta)
	}
	return nil
}

// checkFit refuses options that the model would have to ignore.
func (o *Options) checkFit(m *Model, warm bool) error {
	switch {
	case o.Link != "" && !m.family.blocks:
		return Optionf("--link is for the block models, such as vem, and not for %s", m.Name)
	case o.Link != "" && o.Link != "bernoulli" && o.Published:
		return Optionf("the published form of %s has only the bernoulli link", m.Name)
	case o.Delta != 0 && !m.family.motifs:
		return Optionf("--delta is for the triangle models ptm and mmtm, and not for %s", m.Name)
	case o.Holdout > 0 && !m.Predicts():
		return Optionf("%s gives no link probability, so --holdout has nothing to score; use --model amp", m.Name)
	case o.Sampler != "" && (!o.Published || len(m.samplers) == 0):
		return Optionf("--sampler is for ammsb and ahdpr with --published")
	case o.Sampler != "" && !slices.Contains(m.samplers, o.Sampler):
		return Optionf("%s has no sampler %q: choose from %s", m.Name, o.Sampler, strings.Join(m.samplers, ", "))
	case (o.Tau != 0 || o.Kappa != 0) && (!o.Published || !m.steps):
		return Optionf("--tau and --kappa are for ammsb, amp, ahdpr and ptm with --published")
	case o.Random && o.K == 0:
		return Optionf("--init random needs -k, because only the usual start can choose it")
	case warm && (o.Random || o.K != 0):
		return Optionf("--from gives the start and K, so leave out -k and --init")
	case warm && o.Published:
		return Optionf("--from is for the sparse forms, and not for --published")
	case warm && o.Holdout > 0:
		return Optionf("--holdout cannot go with --from: the earlier fit has seen the held-out links")
	}
	return nil
}

// CheckGraph refuses options that do not suit a graph of this size.
func (o *Options) CheckGraph(g *index.Info) error {
	if int64(o.K) > int64(g.Nodes) {
		return Optionf("-k %d is above the number of nodes, %d; lower it, or leave it out to let the data choose", o.K, g.Nodes)
	}
	return nil
}
