package web

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestTheAPIFollowsAChangingStore(t *testing.T) {
	db, fit := sample(t)
	api := mounted(t, db) + "/api/"
	report := Must(db.Apply(t.Context(), kithdb.Batch{Add: []kithdb.Edge{{From: "new", To: "7"}}}))
	if got, _ := fetch[Health](api + "health"); got != (Health{"ok", report.Nodes, report.Edges, "amp-1", true}) {
		t.Errorf("the health is %+v", got)
	}
	if got, _ := fetch[kithdb.Node](api + "nodes/new"); !got.Provisional || len(got.Memberships) == 0 {
		t.Errorf("the new node is %+v", got)
	}
	want := Must(Must(Must(db.OpenFit("vem-1")).Level(0)).Diff(t.Context(), Must(fit.Level(1)), usualLimit))
	if got, _ := fetch[kithdb.Diff](api + "diff?a=vem-1&b=amp-1&level=0&level_b=1"); !reflect.DeepEqual(got, want) {
		t.Errorf("the diff is %+v, want %+v", got, want)
	}
	if got, _ := fetch[Page[kithdb.Move]](api + "diff/moved?a=vem-1&b=amp-1&level=0&level_b=1&limit=1000"); int64(len(got.Items)) != want.Moved {
		t.Errorf("%d nodes moved, want %d", len(got.Items), want.Moved)
	}
	for address, want := range map[string]int{"diff?a=amp-1": 400, "diff?a=amp-1&b=none": 404, "diff?a=amp-1&b=amp-1&level=9": 404} {
		if _, status := fetch[Error](api + address); status != want {
			t.Errorf("%s gives %d", address, status)
		}
	}
	Check(t, os.Truncate(filepath.Join(db.Dir(), "kithdb.manifest"), 50))
	if _, status := fetch[Error](api + "health"); status != http.StatusServiceUnavailable {
		t.Errorf("a damaged store gives %d", status)
	}
}
