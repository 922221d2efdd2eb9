package main

// This file measures kithdb against itself.

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/parallel"
)

// own measures kithdb against itself.
func own() {
	t := newTable("own", 1, "Measurement | First | Second | Ratio")
	pair := func(name string, a, b float64) { t.row("%s | %.3f s | %.3f s | %.2f", name, a, b, a/b) }
	store := ingested(data(dblp))
	fit := func(flags string) func() result {
		return func() result { return kith("fit", store, "--name fit --replace", flags) }
	}
	r := inTurn(fit("--threads 1"), fit("--threads 2"), discover(data(dblp), "--threads 1"), discover(data(dblp), "--threads 2"))
	pair("com-dblp `fit`: one thread, two", r[0].Wall, r[1].Wall)
	pair("com-dblp `discover`: one thread, two", r[2].Wall, r[3].Wall)

	astro := fresh("astro")
	kith("ingest", astro, data("ca-AstroPh.csv"))
	for _, model := range []string{"ammsb --published", "vem"} {
		args := command("fit", astro, "--threads 1 -k 100 --name fit --replace --model", model)
		r = inTurn(func() result { return run(append([]string{"env GODEBUG=cpu.avx2=off"}, args...)...) }, func() result { return run(args...) })
		pair("ca-AstroPh `"+model+" -k 100`, one thread: portable, AVX2", r[0].Wall, r[1].Wall)
	}
	t.done()

	t = newTable("questions", 1, "On com-dblp | Result")
	serialRow := func(graph, store string) {
		serial := serialShare(store)
		t.row("Serial share of `fit`%s, and the speed-up that it leaves 32 cores | %.1f%%, %.1f", graph, 100*serial, 1/(serial+(1-serial)/32))
	}
	serialRow("", store)
	social := fresh("social")
	kith("ingest", social, socialFile(1_000_000, 0))
	serialRow(" on ten million social edges", social)
	db := must(kithdb.Open(store, kithdb.Options{Threads: *threads}))
	defer db.Close()
	f := must(db.OpenFit("fit"))
	var ids []string
	for id, err := range f.Graph().IDs("") {
		ids = append(ids, must(id, err))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	began := time.Now()
	for _, id := range ids {
		must(f.Node(id))
	}
	t.row("Random `Fit.Node` calls a second, on one thread | %.0f", float64(len(ids))/time.Since(began).Seconds())
	for _, question := range []string{"node", "similar", "recommend"} {
		var cpu []float64
		for _, id := range ids[:101] {
			cpu = append(cpu, kith(question, store, id, "--fit fit").CPU)
		}
		slices.Sort(cpu)
		t.row("`kithdb %s`, CPU of the whole process for the median node | %.1f ms", question, 1000*cpu[len(cpu)/2])
	}
	t.done()
}

// serialShare returns the median share of a default fit's time that no number of threads would shorten.
func serialShare(store string) float64 {
	const manyThreads = 64
	db := must(kithdb.Open(store, kithdb.Options{Threads: manyThreads}))
	defer db.Close()
	var shares []float64
	for range 3 {
		m := parallel.Measure(manyThreads, func() {
			check(must(db.Fit(context.Background(), kithdb.FitOptions{Name: "serial", Replace: true})).Close())
		})
		shares = append(shares, m.Serial.Seconds()/m.Work.Seconds())
	}
	slices.Sort(shares)
	return shares[1]
}
