package spectral

// This file turns the eigenvectors into labels.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
)

const (
	// samplePoints gives each of 16 centres some 500 points.
	samplePoints = 1 << 13
	// restarts makes it unlikely that two centres end in one cluster, and lloydSteps lets them settle.
	restarts, lloydSteps = 8, 12
)

// cluster labels the nodes by k-means on the directions of their embeddings, since a hub lies further out than a leaf
// of the same group (Jin 2015). The centres are found on a sample. A node at the origin gets label 0.
func cluster(e *engine.Engine, rows *engine.Rows[row], k int, embed func(*row, *vector)) (multilevel.Labels, error) {
	var sample []vector
	var x vector
	key := e.Key()
	err := rows.Each(func(node uint32, r *row) error {
		if keyed.Below(keyed.With(key, uint64(node)), uint64(rows.Nodes)) < samplePoints {
			embed(r, &x)
			if normalise(&x) {
				sample = append(sample, x)
			}
		}
		return nil
	})
	if err != nil {
		return multilevel.Labels{}, err
	}
	centres := kMeans(sample, k, keyed.Stream(key))
	labels, err := engine.NewArray[uint32](e, int(rows.Nodes), "the labels of the spectrum")
	if err != nil {
		return labels, err
	}
	return labels, rows.Each(func(node uint32, r *row) error {
		embed(r, &x)
		label, _ := nearest(centres, &x)
		labels.Set(node, uint32(label))
		return nil
	})
}

func normalise(x *vector) bool {
	length := float32(math.Sqrt(float64(vec.Fast.Dot(x[:], x[:]))))
	for l := 0; l < Width && length > 0; l++ {
		x[l] /= length
	}
	return length > 0
}

// nearest returns the centre with the greatest cosine to x.
func nearest(centres []vector, x *vector) (best int, cosine float32) {
	cosine = -math.MaxFloat32
	for c := range centres {
		if dot := vec.Fast.Dot(centres[c][:], x[:]); dot > cosine {
			best, cosine = c, dot
		}
	}
	return best, cosine
}

// kMeans returns the best centres of several runs of spherical k-means (Dhillon and Modha 2001).
func kMeans(points []vector, k int, draws keyed.Stream) (best []vector) {
	most := math.Inf(-1)
	for run := 0; run < restarts && len(points) > 0; run++ {
		centres := seed(points, k, &draws)
		cohesion := 0.0
		for range lloydSteps {
			sums := make([]vector, k)
			cohesion = 0
			for i := range points {
				c, cosine := nearest(centres, &points[i])
				vec.Fast.Mix(sums[c][:], 1, sums[c][:], 1, points[i][:])
				cohesion += float64(cosine)
			}
			for c := range sums {
				if normalise(&sums[c]) {
					centres[c] = sums[c]
				}
			}
		}
		if cohesion > most {
			best, most = centres, cohesion
		}
	}
	return best
}

// seed draws each centre with a chance in proportion to its squared distance from those before (Arthur and
// Vassilvitskii 2007).
func seed(points []vector, k int, draws *keyed.Stream) []vector {
	centres := []vector{points[draws.Below(len(points))]}
	for len(centres) < k {
		chosen, total := 0, 0.0
		for i := range points {
			_, cosine := nearest(centres, &points[i])
			weight := float64(1 - cosine)
			total += weight
			if draws.Unit()*total < weight {
				chosen = i
			}
		}
		centres = append(centres, points[chosen])
	}
	return centres
}
