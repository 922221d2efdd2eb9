package main

// This file has one graph of the suite all, in the forms that its rows need. Each form is made when it is first wanted.

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/kithdb/kithdb"
)

// An input is a shape at one size.
type input struct {
	*shape
	size int
	made map[string]any
}

// once returns what an input has under a name, and makes it the first time.
func once[T any](in *input, name string, make func() T) T {
	if _, ok := in.made[name]; !ok {
		in.made[name] = make()
	}
	return in.made[name].(T)
}

// path returns the file with an ending, which write makes the first time.
func (in *input) path(ending string, write func(path string)) string {
	return once(in, ending, func() string {
		path := temp(fmt.Sprintf("%s-%d%s", strings.ReplaceAll(in.name, " ", "-"), in.size, ending))
		write(path)
		return path
	})
}

func (in *input) file() string { return in.path(".txt", func(path string) { in.write(path, in.size) }) }

func (in *input) store() string {
	return in.path(".kith", func(path string) { kith("ingest", path, in.file(), in.flags) })
}

// fitted returns a store with the default fit under the name fit, and one from another seed under the name other.
func (in *input) fitted() string {
	return in.path(".fitted.kith", func(path string) {
		kith("ingest", path, in.file(), in.flags)
		if in.shape == hubs {
			kith("annotate", path, in.file()+".names")
			kith("fit", path, "--name other --seed 2")
		}
		kith("fit", path, "--name fit")
	})
}

// copied returns a new copy of the fitted store, for a row that changes it.
func (in *input) copied() string {
	store := fresh("copy")
	kith("backup", in.fitted(), store)
	return store
}

func (in *input) edges() float64 {
	return once(in, "edges", func() float64 { return float64(decode[kithdb.Info](kith("info", in.store())).Edges) })
}

func (in *input) list() edgeList {
	return once(in, "list", func() edgeList { return storedEdges(in.store()) })
}

// plain returns the files for the rivals.
func (in *input) plain() string {
	return once(in, "plain", func() string { return in.list().write(fmt.Sprint(in.name, in.size)) })
}

// asked returns random nodes, as many as make a row's growth that of one question.
func (in *input) asked(edgesPerNode int) (ids []string) {
	r := rand.New(rand.NewPCG(1, 1))
	for range max(1, in.size/edgesPerNode) {
		ids = append(ids, in.list().ids[r.IntN(len(in.list().ids))])
	}
	return ids
}

// A layout is a way to write a graph: what comes first, the formats of a node and an edge, and what comes last.
type layout struct{ ending, head, node, edge, tail string }

var (
	asIntegers = layout{".tsv", "", "", "%[1]s\t%[2]s\n", ""}
	asText     = layout{".text.tsv", "", "", "u%[1]s\tu%[2]s\n", ""}
	asQuoted   = layout{".csv", `"source","target"` + "\n", "", `"%[1]s","%[2]s"` + "\n", ""}
	asGML      = layout{".gml", "graph [\n", "node [ id %[2]d label \"%[1]s\" ]\n", "edge [ source %[3]d target %[4]d ]\n", "]\n"}
	asGraphML  = layout{
		".graphml", `<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="undirected">` + "\n",
		`<node id="n%[1]s"/>` + "\n", `<edge source="n%[1]s" target="n%[2]s"/>` + "\n", "</graph></graphml>\n",
	}
)

// as returns the graph in a layout, beside the files for the rivals.
func (in *input) as(l layout) string {
	return once(in, l.ending, func() string {
		list := in.list()
		writeFile(in.plain()+l.ending, func(w *bufio.Writer) {
			fmt.Fprint(w, l.head)
			for node := 0; l.node != "" && node < len(list.ids); node++ {
				fmt.Fprintf(w, l.node, list.ids[node], node)
			}
			for _, edge := range list.edges {
				from, to := unpackEdge(edge)
				fmt.Fprintf(w, l.edge, list.ids[from], list.ids[to], from, to)
			}
			fmt.Fprint(w, l.tail)
		})
		return in.plain() + l.ending
	})
}

// packed returns the file as a compressor such as "xz -1" packs it.
func (in *input) packed(compressor string) string {
	return in.path("."+strings.Fields(compressor)[0], func(path string) {
		check(os.WriteFile(path, run(compressor, "-c", in.file()).out, 0o666))
	})
}

// changes returns a file with one edge in a hundred.
func (in *input) changes() string {
	return in.path(".changes", func(path string) {
		writeFile(path, func(w *bufio.Writer) {
			for list, i := in.list(), 0; i < len(list.edges); i += 100 {
				from, to := unpackEdge(list.edges[i])
				fmt.Fprintln(w, list.ids[from], list.ids[to])
			}
		})
	})
}
