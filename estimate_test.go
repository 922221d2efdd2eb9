package kithdb

import (
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestAnEstimateAllowsForAboutTheCommunitiesThatAreFound(t *testing.T) {
	t.Parallel()
	check := func(name string, db *DB) {
		guess := Must(db.Estimate(FitOptions{})).K
		found := Must(fitted(t, db, FitOptions{Passes: 1}).Level(0)).Info().K
		if ratio := float64(guess) / float64(found); ratio < 0.7 || ratio > 2.5 {
			t.Errorf("%s: it allows for %d communities, and there are %d", name, guess, found)
		}
	}
	for _, name := range Cases(1, "amazon-sub", "ca-AstroPh", "brightkite", "youtube-sub", "slashdot") {
		check(name, ingested(t, Shared(t, "data/"+realGraphs[name].file), IngestOptions{}))
	}
	if !testing.Short() { // each is just large enough to take the ways of a large graph
		check("path", storeOf(t, latticeLinks(1, 140_000), IngestOptions{}))
		check("grid", storeOf(t, latticeLinks(260, 260), IngestOptions{}))
	}
}
