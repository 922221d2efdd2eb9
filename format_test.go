package kithdb

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// asInFormat1 returns a fit's export as JSON lines, without the key that came with the levels.
func asInFormat1(t *testing.T, fit *Fit) string {
	return regexp.MustCompile(`"path":\[\d*\],`).ReplaceAllString(exported(t, fit, "jsonl"), "")
}

// The fixture was written by the first version of the format, and every later version must read it as that one did.
func TestTheFirstFormatStillOpens(t *testing.T) {
	db := openAt(t, copyStore(t, "testdata/format-1/store"), 1<<30, 1)
	for _, name := range []string{"amp-1", "ptm-1", "vem-1"} {
		fit := Must(db.OpenFit(name))
		checkAnswers(t, fit)
		if asInFormat1(t, fit) != string(Must(os.ReadFile("testdata/format-1/"+name+".jsonl"))) {
			t.Errorf("%s reads differently", name)
		}
	}
	info := Must(db.Info())
	vem := Must(db.OpenFit("vem-1"))
	if len(collect(t, db.Motifs(MotifOptions{}))) != int(info.Motifs[0].Open+info.Motifs[0].Closed) || !info.Fits[0].Older ||
		len(collect(t, vem.Blocks())) != 9 || exported(t, vem, "graphml") != string(Must(os.ReadFile("testdata/format-1/vem-1.graphml"))) {
		t.Error("the motifs, the blocks or the graph read differently")
	}
	if names := Must(vem.graph.AttributeNames()); len(names) != 3 || fitted(t, db, FitOptions{From: "vem-1"}).Info().K != 3 {
		t.Errorf("the attributes are %v, or the store cannot be fitted again", names)
	}
}

// storedAnswers lists what a store says, from every kind of record that it has.
func storedAnswers(t *testing.T, db *DB) string {
	var out strings.Builder
	say := func(format string, values ...any) { fmt.Fprintf(&out, format+"\n", values...) }
	g := Must(db.OpenGraph())
	defer g.Close()
	for _, id := range collect(t, g.IDs("")) {
		var links []string
		for _, n := range collect(t, g.Neighbors(id, Both)) {
			links = append(links, fmt.Sprint(n.ID, "×", n.Weight))
		}
		if d := Must(g.Describe(id)); links != nil {
			say("%s %s %v %v", id, d.Name, d.Properties, links)
		}
	}
	say("%d nodes, of which %d are found by name", g.Info().Nodes, len(Must(g.Find(ctx, "th", 200))))
	say("%d motifs", len(collect(t, db.Motifs(MotifOptions{}))))
	for _, info := range Must(db.Fits()) {
		whole := Must(db.OpenFit(info.Name))
		defer whole.Close()
		say("%s of %s: level %d of %d, revised %v, %d passes", info.Name, info.Model, info.Level, info.Levels, info.Revised, len(Must(whole.Trace())))
		for _, id := range collect(t, whole.Graph().IDs("")) {
			node := Must(Must(whole.Level(0)).Node(id))
			if node.Degree == 0 {
				continue
			}
			say("%s %v", id, node.Path)
			for _, m := range node.Memberships {
				say("  %d %.3f %v", m.Community, m.Weight, m.Member)
			}
		}
		if info.Form != "" {
			say("a link has a chance of %.4f", Must(whole.Predict("1", "2")))
		}
		for level := range info.Levels {
			fit := Must(whole.Level(level))
			say("level %d: modularity %.4f, %d bridges", level, *fit.Info().Modularity, len(Must(fit.Bridges(100))))
			for _, c := range collect(t, fit.Communities()) {
				members := len(collect(t, fit.Members(c.Community)))
				say("%d: %d %d %d %.3f %v %v", c.Community, members, c.Primary, c.Links, *c.Conductance, c.Leaders, collect(t, fit.Between(c.Community)))
			}
		}
	}
	return out.String()
}

// This fixture has names, layers of changes, batch ids, motifs, levels, blocks and a revised fit.
func TestTheSecondFormatStillOpens(t *testing.T) {
	db := openAt(t, copyStore(t, "testdata/format-2/store"), 1<<30, 1)
	Must(db.Check(ctx, nil))
	want := string(Must(os.ReadFile("testdata/format-2/answers.txt")))
	if storedAnswers(t, db) != want {
		t.Error("the store reads differently")
	}
	for _, id := range []string{"batch-0", "batch-299"} {
		if !Must(db.Apply(ctx, Batch{ID: id, RemoveNodes: []string{"1"}})).Repeated {
			t.Errorf("%s is applied again", id)
		}
	}
	Must(db.Compact(ctx, nil))
	if storedAnswers(t, db) != want {
		t.Error("compaction changes the answers")
	}
	Must(db.Apply(ctx, Batch{Add: []Edge{{From: "1", To: "later", Weight: 1}}}))
	checkAnswers(t, fitted(t, db, FitOptions{From: "revised"}))
}
