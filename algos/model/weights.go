package model

// This file has the weights of the links: a sample of them, their sums, and what they count for in a fit.

import (
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/option"
)

// Worths say what a link counts for, by the bin of its weight. With nil every link counts for 1.
type Worths = membership.Worths

// worthOf returns nil if the links need no weights.
func worthOf(w *Worths) func(float32) float32 {
	if w == nil {
		return nil
	}
	return w.Of
}

// eachLink passes the stored links that the fit may see, each from its source, or from both ends if it has no direction.
// It refuses a graph whose links are all held out.
func (l *Links) eachLink(lists index.Lists, each func(from, to uint32, weight float32)) error {
	const nodesPerCheck = 1 << 10
	some := false
	for node := range l.Graph.Nodes {
		err := lists.Parts(node, func(to []uint32, weights []float32) bool {
			for i, j := range to {
				each(node, j, index.WeightAt(weights, i))
				some = true
			}
			return true
		})
		if err == nil && node%nodesPerCheck == 0 {
			err = l.engine.Err()
		}
		if err != nil {
			return err
		}
	}
	if !some {
		return option.Errorf("%v hides every link of this graph; lower it", option.Holdout.Is(l.Holdout))
	}
	return nil
}

// Check refuses a graph whose links are all held out.
func (l *Links) Check() error {
	if l.Holdout == 0 {
		return nil
	}
	return l.eachLink(l.Lister(), func(uint32, uint32, float32) {})
}

// sampledWeights puts some 500 weights in the smallest bin that they are sorted into.
const sampledWeights = 1 << 16

// SampleWeights returns the weights of a sample of the undirected links, by reservoir sampling (Vitter 1985).
func (l *Links) SampleWeights() (sample []float32, err error) {
	seen := 0
	draws := keyed.Stream(l.key)
	err = l.eachLink(l.Lister(), func(from, to uint32, weight float32) {
		if from > to {
			return
		}
		seen++
		if seen <= sampledWeights {
			sample = append(sample, weight)
		} else if at := draws.Below(seen); at < sampledWeights {
			sample[at] = weight
		}
	})
	return sample, err
}

// Moments describe what the links count for, with each counted in its own direction.
type Moments struct {
	Count        int64
	Sum, Squares float64
}

// SumWorths reads all links, which must have worths.
func (l *Links) SumWorths() (w Moments, err error) {
	err = l.eachLink(l.hide(l.Graph.Out()), func(_, _ uint32, weight float32) {
		y := float64(l.Worths.Of(weight))
		w.Count++
		w.Sum += y
		w.Squares += y * y
	})
	return w, err
}

// AddBlockWeights adds the stored weight of each link to cell k·blocks + l of a table, for the blocks k and l of its
// source and its target. A link weighs 1 if the model cannot use weights.
func (l *Links) AddBlockWeights(table []float64, blocks int, blockOf func(node uint32) int) error {
	return l.eachLink(l.hide(l.Graph.Out()), func(from, to uint32, weight float32) {
		if !l.Weighted {
			weight = 1
		}
		table[blockOf(from)*blocks+blockOf(to)] += float64(weight)
	})
}

// meanWeight returns the mean weight of all stored links, held out or not.
func (l *Links) meanWeight() (float64, error) {
	var sum, count float64
	err := l.eachLink(l.Graph.Links(), func(_, _ uint32, weight float32) {
		sum += float64(weight)
		count++
	})
	return sum / count, err
}

// leastWeight is the least that the engine's fixed-point sums can tell from zero.
const leastWeight = 1e-6

func appendWorths(to, weights []float32, worth func(float32) float32) []float32 {
	for _, w := range weights {
		to = append(to, max(worth(w), leastWeight))
	}
	return to
}
