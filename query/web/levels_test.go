package web

import (
	"fmt"
	"iter"
	"reflect"
	"testing"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func listed[T any](items iter.Seq2[T, error]) (all []T) {
	for item, err := range items {
		all = append(all, Must(item, err))
	}
	return all
}

func expectPage[T any](t *testing.T, address string, want []T) {
	t.Helper()
	if got, status := fetch[Page[T]](address); status != 200 || len(got.Items)+len(want) > 0 && !reflect.DeepEqual(got.Items, want) {
		t.Errorf("%s gives %d %+v, want %+v", address, status, got.Items, want)
	}
}

func TestTheAPIAnswersOnEveryLevel(t *testing.T) {
	db, _ := sample(t)
	api := mounted(t, db) + "/api/"
	for _, name := range []string{"amp-1", "vem-1"} {
		whole := Must(db.OpenFit(name))
		levels := Must(whole.Levels())
		if len(levels) < 2 {
			t.Fatalf("%s has one level", name)
		}
		expectPage(t, api+"levels?fit="+name, levels)
		for level := range levels {
			fit := Must(whole.Level(level))
			on := fmt.Sprintf("?fit=%s&level=%d&limit=1000", name, level)
			if got, _ := fetch[kithdb.Node](api + "nodes/7" + on); !reflect.DeepEqual(got, Must(fit.Node("7"))) {
				t.Errorf("nodes/7%s gives %+v", on, got)
			}
			expectPage(t, api+"communities"+on, listed(fit.Communities()))
			expectPage(t, api+"communities/0/members"+on, listed(fit.Members(0)))
			expectPage(t, api+"communities/0/links"+on, listed(fit.Between(0)))
			expectPage(t, api+"nodes/7/similar"+on, Must(fit.Similar(t.Context(), "7", 1000)))
			expectPage(t, api+"bridges"+on, Must(fit.Bridges(1000)))
			if level+1 < len(levels) {
				expectPage(t, api+"communities"+on+"&within=0", listed(fit.Within(0)))
			}
			if fit.Info().Blocks {
				expectPage(t, api+"blocks"+on, listed(fit.Blocks()))
			}
		}
	}
	for address, want := range map[string]int{"nodes/7?level=9": 404, "nodes/7?level=x": 400, "communities?level=0&within=9999": 404} {
		if _, status := fetch[Error](api + address); status != want {
			t.Errorf("%s gives %d", address, status)
		}
	}
}
