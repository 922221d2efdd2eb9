package kithdb

import (
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// BenchmarkDiscover runs each family of models on a social, a web and a coauthor graph. Its profile guides the
// compiler; see make profile.
func BenchmarkDiscover(b *testing.B) {
	for b.Loop() {
		for _, job := range []struct {
			graph string
			times int
			o     FitOptions
		}{
			{"slashdot", 8, FitOptions{}},
			{"cnr-2000", 3, FitOptions{}},
			{"com-dblp", 3, FitOptions{}},
			{"brightkite", 1, FitOptions{Model: "ptm"}},
			{"ca-AstroPh", 1, FitOptions{Model: "vem", K: 100}},
		} {
			for range job.times {
				db := Must(Open(b.TempDir()+"/store", Options{}))
				_, fit, err := db.Discover(ctx, Shared(b, "data/"+realGraphs[job.graph].file), IngestOptions{}, job.o)
				Check(b, err)
				Check(b, fit.Close())
				Check(b, db.Close())
			}
		}
	}
}
