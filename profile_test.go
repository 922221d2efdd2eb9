package kithdb

import (
	"os"
	"os/exec"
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

// BenchmarkDiscoverFormats adds to that profile the readers and writers that a list of integers does not reach.
func BenchmarkDiscoverFormats(b *testing.B) {
	dir := b.TempDir()
	db := Must(Open(dir+"/store", Options{}))
	defer db.Close()
	edges := Shared(b, "data/"+realGraphs["ca-AstroPh"].file)
	_, fit, err := db.Discover(ctx, edges, IngestOptions{}, FitOptions{})
	Check(b, err)
	defer fit.Close()
	for _, compressor := range []string{"xz", "bzip2"} {
		Check(b, os.WriteFile(dir+"/"+compressor, Must(exec.Command(Program(b, compressor), "-c", edges).Output()), 0o666))
	}
	for b.Loop() {
		for range 8 {
			Must(fit.ExportFile(ctx, dir+"/graphml", ExportOptions{Format: "graphml", Replace: true}))
			Must(db.IngestFile(ctx, edges, IngestOptions{Bipartite: true, Replace: true})) // whose ids are text
			for _, file := range []string{"graphml", "xz", "bzip2"} {
				Must(db.IngestFile(ctx, dir+"/"+file, IngestOptions{Replace: true}))
			}
		}
	}
}
