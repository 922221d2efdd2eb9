package start

// This file decides the worth of the links from their weights.

import (
	"math"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

// Weights may be counts, similarities, distances or noise, in any unit, so no one transform serves. They are sorted
// into bins by rank, and a link counts for what its bin tells: the log odds ratio that a link of the bin lies inside a
// group, against chance. That is the weight of a layer in the planted partition of Pamfil, Howison, Lambiotte and
// Porter (2019). The groups come from trials with and without the weights, of which the shorter description wins.

// quantiles end the bins. They are finer at the top, where the few inside pairs of a similarity matrix lie.
var quantiles = []float64{1. / 8, 2. / 8, 3. / 8, 4. / 8, 5. / 8, 6. / 8, 7. / 8, 15. / 16, 31. / 32, 63. / 64, 127. / 128}

const (
	// evenWorths is the coefficient of variation under which the bins are worth the same, and the weights are ignored.
	evenWorths = 0.1
	// leastWorth, as a share of the greatest, keeps every link in the graph.
	leastWorth = 0.02
	// priorLinks is the number of links by which each bin leans towards the mean of all.
	priorLinks = 2
	// A graph with fewer nodes than this cannot prove anything, so its weights are taken at their word.
	tinyGraph = 50
)

// Weigh decides what each stored weight counts for, tells the user, and sets the problem's links to that.
// For a block model, weights that show no communities still count by their rank, since they may show other blocks.
func Weigh(p *model.Problem, blocks bool) error {
	if !p.Links.Weighted {
		return nil
	}
	p.Engine.Stage = "weighing the links"
	sample, err := p.Links.SampleWeights()
	if err != nil {
		return err
	}
	w := newWeigher(p, sample)
	if len(w.shares) == 1 {
		return nil
	}
	best, err := w.bestTrial()
	if err != nil {
		return err
	}
	structured := best.saving > 0 || best.nodes < tinyGraph
	switch {
	case !structured && blocks:
		p.Notef("the weights count by their rank, so neither their unit nor an outlier matters")
		p.Links.Worths = w.worth(w.ranks(func(q float64) float64 { return q }))
	case !structured || w.variation(best.worths) < evenWorths:
		p.Notef("the weights tell nothing about the groups that the links do not, so the fit ignores them")
	default:
		worths := w.scaled(best.worths)
		p.Notef("the weights tell about the groups, and count by their rank: where a plain link counts for 1, the lightest count for %.2g and the heaviest for %.2g",
			worths[0], worths[len(worths)-1])
		p.Links.Worths = w.worth(best.worths)
	}
	return nil
}

type weigher struct {
	*model.Problem
	tops   []float32 // the greatest weight of each bin but the last
	shares []float64 // of the links in each bin
}

// newWeigher makes the bins. Equal weights share one, so there may be few.
func newWeigher(p *model.Problem, sample []float32) *weigher {
	w := &weigher{Problem: p}
	slices.Sort(sample)
	for _, q := range quantiles {
		if top := sample[int(q*float64(len(sample)-1))]; top < sample[len(sample)-1] {
			w.tops = append(w.tops, top)
		}
	}
	w.tops = slices.Compact(w.tops)
	w.shares = make([]float64, len(w.tops)+1)
	for _, weight := range sample {
		w.shares[w.bin(weight)] += 1 / float64(len(sample))
	}
	return w
}

func (w *weigher) bin(weight float32) int {
	bin, _ := slices.BinarySearch(w.tops, weight)
	return bin
}

// ranks returns a score of each bin's middle quantile.
func (w *weigher) ranks(score func(quantile float64) float64) (worths []float64) {
	below := 0.0
	for _, share := range w.shares {
		worths = append(worths, score(below+share/2))
		below += share
	}
	return worths
}

func (w *weigher) moments(worths []float64) (mean, meanSquare float64) {
	for bin, y := range worths {
		mean += w.shares[bin] * y
		meanSquare += w.shares[bin] * y * y
	}
	return mean, meanSquare
}

func (w *weigher) variation(worths []float64) float64 {
	mean, meanSquare := w.moments(worths)
	return math.Sqrt(special.Above0(meanSquare/(mean*mean) - 1))
}

// scaled returns worths with Σy²/Σy = 1. They then vary as counts of links do, so a sum of them is as much evidence.
func (w *weigher) scaled(worths []float64) (scaled []float32) {
	mean, meanSquare := w.moments(worths)
	for _, y := range worths {
		scaled = append(scaled, float32(y*mean/meanSquare))
	}
	return scaled
}

func (w *weigher) worth(worths []float64) *model.Worths {
	return &model.Worths{Tops: w.tops, Values: w.scaled(worths)}
}

// A trial is what one partition says about the weights.
type trial struct {
	worths []float64 // by bin
	saving float64   // nats, by the planted partition with a rate for each bin
	nodes  float64
}

// bestTrial tries the links alone, and then the exponential scores of the ranks (Savage 1956), which favour the top.
// If neither shows groups the weights may be distances, so it tries those scores from the bottom.
// If ranks do better, what they have learned is tried once more, unless the graph is large and their groups are clear.
func (w *weigher) bestTrial() (trial, error) {
	numbers := &model.Worths{Tops: w.tops}
	for bin := range w.shares {
		numbers.Values = append(numbers.Values, float32(bin))
	}
	bins, err := w.Links.Weighed(numbers)
	if err != nil {
		return trial{}, err
	}
	defer bins.Close()
	plain, err := w.try(bins, nil)
	if err != nil {
		return plain, err
	}
	ranked, err := w.try(bins, w.worth(w.ranks(func(q float64) float64 { return -math.Log1p(-q) })))
	if err == nil && max(plain.saving, ranked.saving) <= 0 {
		ranked, err = w.tryBetter(bins, ranked, w.ranks(func(q float64) float64 { return -math.Log(q) }))
	}
	if err != nil || ranked.saving < plain.saving {
		return plain, err
	}
	if bins.Arcs >= multilevel.Small && ranked.saving > clearSaving*ranked.nodes {
		return ranked, nil
	}
	return w.tryBetter(bins, ranked, ranked.worths)
}

// tryBetter returns the better of a trial and that of some worths.
func (w *weigher) tryBetter(bins *engine.Graph, first trial, worths []float64) (trial, error) {
	second, err := w.try(bins, w.worth(worths))
	if second.saving < first.saving {
		return first, err
	}
	return second, err
}

// try partitions the graph under one worth by modularity, which does not depend on its scale.
func (w *weigher) try(bins *engine.Graph, worth *model.Worths) (t trial, err error) {
	g, err := w.Links.Weighed(worth)
	if err != nil {
		return t, err
	}
	defer g.Close()
	l, err := multilevel.New(w.Engine, g).Modular(0)
	if err != nil {
		return t, err
	}
	defer l.Close()
	j := l.Judge()
	// Only the few large groups matter for chance, so labels share the cells of a table of fixed size.
	const mostGroups = 1 << 10
	groups := min(l.Count(), mostGroups)
	stride := 1 + groups // for each bin: the link ends inside, and then those of each group
	err = w.Engine.Tally(bins, engine.Needs{Cells: len(w.shares) * stride, BytesPerEntry: 4}, func(sums engine.Sums) func(*engine.Span) {
		labels := l.Labels()
		var around []uint32
		return func(s *engine.Span) {
			around = labels.Gather(around, s.To)
			for i := range s.Len() {
				node := s.First + uint32(i)
				if !j.Counts(node) {
					continue
				}
				own := labels.At(node)
				for at, cell := s.Off[i], 1+int(own)%groups; at < s.Off[i+1]; at++ {
					cells := sums[int(s.Weight[at])*stride:]
					cells.Add(cell, 1)
					cells.AddTimes(0, 1, int64(flat.Count(around[at] == own)))
				}
			}
		}
	}, func(sums engine.Sums) { t = judgeBins(sums, stride) })
	t.saving -= j.Naming
	t.nodes = j.Nodes
	return t, err
}

// A layer is the links of one bin, or of all.
type layer struct {
	links, inside float64
	chance        float64 // the links that the configuration model puts inside
}

// judgeBins returns each bin's worth, logit f − logit c, and Σ M KL(f ‖ c) over the bins, for the share f of its M
// links that lie inside and the share c that chance gives.
func judgeBins(sums engine.Sums, stride int) (t trial) {
	var layers []layer
	var all layer
	for cells := range slices.Chunk(sums, stride) {
		l := layer{inside: cells.At(0) / 2}
		for group := 1; group < stride; group++ {
			l.links += cells.At(group) / 2
			l.chance += cells.At(group) * cells.At(group) / 4
		}
		l.chance /= max(l.links, 1)
		layers = append(layers, l)
		all = layer{all.links + l.links, all.inside + l.inside, all.chance + l.chance}
	}
	logit := func(p float64) float64 { return math.Log(p / (1 - p)) }
	for _, l := range layers {
		f := (l.inside + priorLinks*(all.inside+1)/(all.links+2)) / (l.links + priorLinks)
		c := (l.chance + priorLinks*(all.chance+1)/(all.links+2)) / (l.links + priorLinks)
		t.worths = append(t.worths, logit(f)-logit(c))
		t.saving += l.inside*math.Log(f/c) + (l.links-l.inside)*math.Log((1-f)/(1-c)) - math.Log1p(l.links)/2
	}
	least := max(leastWorth*slices.Max(t.worths), leastWorth)
	for bin, y := range t.worths {
		t.worths[bin] = max(y, least)
	}
	return t
}
