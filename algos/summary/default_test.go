package summary

import (
	"testing"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
)

func TestTheDefaultLevelMustEncloseMoreThanChance(t *testing.T) {
	finest := multilevel.Merit{Modularity: 0.6, Inside: 0.6, ByChance: 0.05}
	middle := multilevel.Merit{Modularity: 0.7, Inside: 0.7, ByChance: 0.02}
	for name, c := range map[string]struct {
		merits []multilevel.Merit
		want   int
	}{
		"a gain that chance gives":    {[]multilevel.Merit{finest, {Modularity: 0.65, Inside: 0.66}}, 0},
		"merges of unrelated groups":  {[]multilevel.Merit{finest, middle, {Modularity: 0.7, Inside: 0.71}}, 1},
		"merges of linked groups":     {[]multilevel.Merit{finest, middle, {Modularity: 0.7, Inside: 0.8}}, 2},
		"merges that cost modularity": {[]multilevel.Merit{finest, middle, {Modularity: 0.6, Inside: 0.9}}, 1},
	} {
		d := &describer{Problem: &model.Problem{}, merits: c.merits}
		if got := d.defaultLevel(0); got != c.want {
			t.Errorf("%s: level %d, want %d", name, got, c.want)
		}
	}
}
