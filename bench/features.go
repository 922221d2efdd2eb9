package main

// This file lists the rows of the suite all.

import (
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query/gonumgraph"
	"github.com/kithdb/kithdb/query/web"
)

func features() []feature {
	return slices.Concat(reading(), fitting(), keeping(), exporting(), asking(), adapters())
}

var (
	ingestJob = job{"`ingest`", func(in *input) float64 { return kith("ingest", fresh("graph"), in.file(), in.flags).CPU }}
	fitJob    = fitWith("")
	scanJob   = inGo("a scan of the links", func(_ *input, f *kithdb.Fit) {
		for node := range f.Graph().Info().Nodes {
			check(f.Graph().Links(node, kithdb.Both, func(int64, float64) bool { return true }))
		}
	})
)

func plmOn(in *input) result {
	return once(in, "PLM", func() result { return rival("plm", in.plain()) })
}

func reading() (rows []feature) {
	load := job{"NetworKit's load of numbers", func(in *input) float64 { return plmOn(in).CPU - plmOn(in).FitCPU }}
	for _, s := range shapes {
		rows = append(rows, feature{"command", s, ingestJob, load})
	}
	from := func(name string, file func(*input) string) job {
		return job{"`ingest` of " + name, func(in *input) float64 { return kith("ingest", fresh("graph"), file(in)).CPU }}
	}
	laidOut := func(name string, l layout) job { return from(name, func(in *input) string { return in.as(l) }) }
	igraph := func(tool string, l layout) job {
		return job{"igraph's " + tool, func(in *input) float64 { return rival(tool, strings.TrimSuffix(in.as(l), l.ending)).CPU }}
	}
	integers := laidOut("integers", asIntegers)
	rows = append(rows,
		feature{"command", hubs, laidOut("text ids", asText), integers},
		feature{"command", hubs, laidOut("quoted CSV", asQuoted), integers},
		feature{"command", hubs, laidOut("GraphML", asGraphML), igraph("graphml", asGraphML)},
		feature{"command", hubs, laidOut("GML", asGML), igraph("gml", asGML)},
		feature{"Go", hubs, job{"`IngestEdges`", ingestEdges}, integers},
	)
	for _, compressor := range []string{"gzip", "zstd", "xz -1", "bzip2"} { // xz's default takes a minute to pack
		tool := strings.Fields(compressor)[0]
		unpack := job{"`" + tool + " -t` and `ingest`", func(in *input) float64 { return run(tool, "-t", in.packed(compressor)).CPU + ingestJob.least(in) }}
		rows = append(rows, feature{"command", hubs, from(tool, func(in *input) string { return in.packed(compressor) }), unpack})
	}
	return rows
}

func ingestEdges(in *input) float64 {
	lines := string(must(os.ReadFile(in.as(asIntegers))))
	db := must(kithdb.Open(fresh("graph"), kithdb.Options{Threads: *threads}))
	defer db.Close()
	return cpuOf(func() {
		must(db.IngestEdges(context.Background(), func(yield func(kithdb.Edge, error) bool) {
			for line := range strings.Lines(lines) {
				from, to, _ := strings.Cut(strings.TrimSpace(line), "\t")
				if !yield(kithdb.Edge{From: from, To: to}, nil) {
					return
				}
			}
		}, kithdb.IngestOptions{}))
	})
}

func fitWith(flags string) job {
	return job{"`" + strings.TrimSpace("fit "+flags) + "`", func(in *input) float64 { return kith("fit", in.store(), "--name fit --replace", flags).CPU }}
}

func fitting() (rows []feature) {
	for _, s := range shapes {
		rows = append(rows, feature{"command", s, fitJob, job{"NetworKit's PLM", func(in *input) float64 { return plmOn(in).FitCPU }}})
	}
	triangles := job{"NetworKit's triangles", func(in *input) float64 { return rival("triangles", in.plain()).FitCPU }}
	return append(rows,
		feature{"command", citations, fitWith("--model ahdpr"), fitJob},
		feature{"command", neighbours, fitWith("--model ptm"), fitJob},
		feature{"command", ratings, fitWith("--model vem -k 20"), fitJob},
		feature{"command", hubs, job{"`motifs --delta all`", func(in *input) float64 { return kith("motifs", in.store(), "--delta all").CPU }}, triangles},
	)
}

// onFit is a command on the fitted store.
func onFit(verb string, args ...string) job {
	return job{"`" + strings.Join(append([]string{verb}, args...), " ") + "`", func(in *input) float64 {
		return kith(append([]string{verb, in.fitted()}, args...)...).CPU
	}}
}

// keeping has the rows that change a store or look after it.
func keeping() []feature {
	// afterRemoval is a command on a copy of the store that has lost one edge in a hundred.
	afterRemoval := func(name string, args func(in *input, store string) []string) job {
		return job{name, func(in *input) float64 {
			store := in.copied()
			kith("remove", store, in.changes())
			return kith(args(in, store)...).CPU
		}}
	}
	checksum := job{"`cksum` of the store", func(in *input) float64 { return run("find", in.fitted(), "-type f -exec cksum {} +").CPU }}
	return []feature{
		{"command", hubs, job{"`remove` of 1%", func(in *input) float64 { return kith("remove", in.copied(), in.changes()).CPU }}, ingestJob},
		{"command", hubs, afterRemoval("`ingest --append` of 1%", func(in *input, store string) []string { return []string{"ingest --append", store, in.changes()} }), ingestJob},
		{"command", hubs, afterRemoval("`fit --from`", func(_ *input, store string) []string { return []string{"fit --from fit", store} }), fitJob},
		{"command", hubs, afterRemoval("`compact`", func(_ *input, store string) []string { return []string{"compact", store} }), ingestJob},
		{"command", hubs, job{"`annotate`", func(in *input) float64 { return kith("annotate --replace", in.copied(), in.file()+".names").CPU }}, ingestJob},
		{"command", hubs, job{"`backup`", func(in *input) float64 { return kith("backup", in.fitted(), fresh("copy")).CPU }}, checksum},
		{"command", hubs, onFit("check"), checksum},
	}
}

func exportWith(flags string) job {
	return job{"`export " + flags + "`", func(in *input) float64 {
		return kith("export", in.fitted(), flags, "--replace -o", os.DevNull).CPU
	}}
}

func exporting() (rows []feature) {
	export := func(s *shape, flags string) feature { return feature{"command", s, exportWith(flags), ingestJob} }
	for _, format := range []string{"cmty", "csv", "jsonl", "parquet", "graphml"} {
		rows = append(rows, export(hubs, "--format "+format))
	}
	return append(rows, export(pages, "--format graphml"), export(roads, "--format csv --level 0"), export(hubs, "--format graphml --summary --level 0"))
}

func cpuOf(work func()) float64 {
	runtime.GC()
	before := cpuSeconds()
	work()
	return cpuSeconds() - before
}

// withFit opens the fitted store anew, so that no page is cached.
func withFit(in *input, measure func(*kithdb.DB, *kithdb.Fit) float64) float64 {
	in.list() // which is made outside the measurement
	db := must(kithdb.Open(in.fitted(), kithdb.Options{Threads: *threads}))
	defer db.Close()
	f := must(db.OpenFit("fit"))
	defer f.Close()
	return measure(db, f)
}

func inGo(name string, work func(*input, *kithdb.Fit)) job {
	return job{name, func(in *input) float64 {
		return withFit(in, func(_ *kithdb.DB, f *kithdb.Fit) float64 { return cpuOf(func() { work(in, f) }) })
	}}
}

// overHTTP asks a server of its own for a path, in which {id} stands for each of some nodes. The client's time counts too.
func overHTTP(path string, edgesPerCall int) job {
	return job{"`" + path + "`", func(in *input) float64 {
		return withFit(in, func(db *kithdb.DB, _ *kithdb.Fit) float64 {
			server := httptest.NewServer(web.Handler(db))
			defer server.Close()
			return cpuOf(func() {
				for _, id := range in.asked(edgesPerCall) {
					answer := must(server.Client().Get(server.URL + "/api/" + strings.ReplaceAll(path, "{id}", url.PathEscape(id))))
					body := must(io.ReadAll(answer.Body))
					check(answer.Body.Close())
					if answer.StatusCode != http.StatusOK {
						check(fmt.Errorf("%s: %s", path, body))
					}
				}
			})
		})
	}}
}

func drain[T any](items iter.Seq2[T, error]) {
	for _, err := range items {
		check(err)
	}
}

func asking() (rows []feature) {
	const limit = 10
	ctx := context.Background()
	for _, q := range []struct {
		call, path   string
		edgesPerCall int
		ask          func(f *kithdb.Fit, id string)
	}{
		{"Node", "nodes/{id}", 1000, func(f *kithdb.Fit, id string) { must(f.Node(id)) }},
		{"Neighbors", "nodes/{id}/neighbors", 1000, func(f *kithdb.Fit, id string) { drain(f.Graph().Neighbors(id, kithdb.Both)) }},
		{"Find", "find?limit=10&text={id}", 4000, func(f *kithdb.Fit, id string) { must(f.Find(ctx, id, limit)) }},
		{"Similar", "nodes/{id}/similar?limit=10", 4000, func(f *kithdb.Fit, id string) { must(f.Similar(ctx, id, limit)) }},
		{"Recommend", "nodes/{id}/recommend?limit=10", 10_000, func(f *kithdb.Fit, id string) { must(f.Recommend(ctx, id, limit)) }},
	} {
		calls := inGo(fmt.Sprintf("`%s` for each %d edges", q.call, q.edgesPerCall), func(in *input, f *kithdb.Fit) {
			for _, id := range in.asked(q.edgesPerCall) {
				q.ask(f, id)
			}
		})
		rows = append(rows, feature{"Go", hubs, calls, scanJob}, feature{"HTTP", hubs, overHTTP(q.path, q.edgesPerCall), calls})
	}
	const onlyOnce = 1 << 40 // edges for each call
	return append(rows,
		feature{"Go", hubs, inGo("`Members` of all communities", func(_ *input, f *kithdb.Fit) {
			for c, err := range f.Communities() {
				drain(f.Members(must(c, err).Community))
			}
		}), scanJob},
		feature{"HTTP", hubs, overHTTP("map", onlyOnce), scanJob},
		feature{"HTTP", hubs, overHTTP("tree", onlyOnce), scanJob},
		feature{"HTTP", hubs, overHTTP("communities/0/core", onlyOnce), scanJob},
		feature{"command", hubs, onFit("communities", "--level 0 -n 1000000"), scanJob},
		feature{"command", hubs, onFit("bridges"), scanJob},
		feature{"command", hubs, onFit("diff", "other fit"), scanJob},
		feature{"command", hubs, job{"`score`", func(in *input) float64 { return kith("score", in.fitted(), in.file()+".truth").CPU }}, scanJob},
	)
}

func adapters() []feature {
	components := func(g graph.Graph) { topo.ConnectedComponents(g.(graph.Undirected)) }
	inMemory := job{"the same on `simple.UndirectedGraph`", func(in *input) float64 {
		g := simple.NewUndirectedGraph()
		for _, edge := range in.list().edges {
			from, to := unpackEdge(edge)
			g.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(to)})
		}
		return cpuOf(func() { components(g) })
	}}
	stored := job{"`topo.ConnectedComponents`", func(in *input) float64 {
		return withFit(in, func(db *kithdb.DB, _ *kithdb.Fit) float64 {
			g := must(db.OpenGraph())
			defer g.Close()
			return cpuOf(func() { components(gonumgraph.New(g)) })
		})
	}}
	members := exportWith("--format cmty")
	return []feature{
		{"gonum", hubs, stored, inMemory},
		{"gonum", hubs, inGo("`Communities`", func(_ *input, f *kithdb.Fit) { must(gonumgraph.Communities(f)) }), members},
		{"Cayley", hubs, gizmo(`g.V().in("<kithdb:strongest>").count()`), members},
		{"Cayley", hubs, gizmo(`g.V().out("<kithdb:link>").count()`), scanJob},
	}
}

func gizmo(query string) job {
	return job{"`" + query + "`", func(in *input) float64 {
		return runExactly([]string{"bin/kithdb-gizmo", in.fitted(), "g.emit(" + query + ")"}).CPU
	}}
}
