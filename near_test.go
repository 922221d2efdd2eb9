package kithdb

import (
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestANodeIsAsNearAsTheNearerOfItsNameAndItsID(t *testing.T) {
	t.Parallel()
	db := ingested(t, writeFile(t, "edges.txt", []byte("source target\nlandon lendon\n")), IngestOptions{})
	Must(db.Annotate(ctx, writeFile(t, "names.csv", []byte("id,name\nlendon,London\n")), AnnotateOptions{}))
	Must(db.Apply(ctx, Batch{Add: []Edge{{From: "paris", To: "rome"}}})) // the names lack these, so the ids are read too
	g := Must(db.OpenGraph())
	defer g.Close()
	if near := Must(g.Near(ctx, "london")); len(near) != 2 || near[0].ID != "lendon" {
		t.Errorf("got %v", near)
	}
}
