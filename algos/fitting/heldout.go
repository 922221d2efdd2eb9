package fitting

// This file has the scoring of a fit on held-out pairs.

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"
	"sort"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/option"
)

// scoreHeldOut scores the model of a stored fit. It leaves the blend out, which would hide how models differ.
func scoreHeldOut(fit *membership.Fit, view *model.Links) (*membership.Heldout, error) {
	links, others, err := view.HeldOut()
	if err != nil {
		return nil, err
	}
	if len(links) == 0 || len(others) == 0 {
		return nil, option.Errorf("%v leaves too few pairs to score (links: %d, non-links: %d); raise it or leave it out",
			option.Holdout.Is(view.Holdout), len(links), len(others))
	}
	onLinks, err := probabilities(fit, links)
	if err != nil {
		return nil, err
	}
	onOthers, err := probabilities(fit, others)
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	for _, part := range [][]byte{[]byte(view.Graph.Stamp), flat.Bytes(links), flat.Bytes(others)} {
		digest.Write(part)
	}
	h := &membership.Heldout{Share: view.Holdout, Links: len(links), Pairs: hex.EncodeToString(digest.Sum(nil)[:6])}
	slices.Sort(onOthers)
	for _, p := range onLinks {
		below, notAbove := sort.SearchFloat64s(onOthers, p), sort.SearchFloat64s(onOthers, math.Nextafter(p, 2))
		h.AUC += float64(below+notAbove) / (2 * float64(len(links)) * float64(len(others)))
		h.LogLik += math.Log(p) / (2 * float64(len(links)))
	}
	for _, p := range onOthers {
		h.LogLik += math.Log1p(-p) / (2 * float64(len(others)))
	}
	return h, nil
}

// probabilities returns the chance that each pair is linked, either way.
func probabilities(fit *membership.Fit, pairs []model.Pair) ([]float64, error) {
	fit = fit.AtLevel(0)
	out := make([]float64, len(pairs))
	var a, b membership.Row
	for i, pair := range pairs {
		err := fit.Row(pair.A, &a)
		if err == nil {
			err = fit.Row(pair.B, &b)
		}
		if err == nil {
			out[i], err = fit.Probability(&a, &b)
		}
		if err == nil && fit.Directed {
			var back float64
			back, err = fit.Probability(&b, &a)
			out[i] += back * (1 - out[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}
