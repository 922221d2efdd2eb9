package main

// This file writes graphs as the rivals read them fastest.

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
)

// An edgeList is an undirected graph with each edge once, in order. A node's number is the place of its id.
type edgeList struct {
	ids   []string
	edges []uint64
}

func packEdge(a, b uint64) uint64 { return min(a, b)<<32 | max(a, b) }

func unpackEdge(edge uint64) (from, to uint32) { return uint32(edge >> 32), uint32(edge) }

// storedEdges returns the graph of a store, in which the nodes are numbered by sorted id.
func storedEdges(store string) (list edgeList) {
	db := must(kithdb.Open(store, kithdb.Options{}))
	defer db.Close()
	g := must(db.OpenGraph())
	for id, err := range g.IDs("") {
		list.ids = append(list.ids, must(id, err))
	}
	for from := range int64(len(list.ids)) {
		check(g.Links(from, kithdb.Both, func(to int64, _ float64) bool {
			if from < to {
				list.edges = append(list.edges, packEdge(uint64(from), uint64(to)))
			}
			return true
		}))
	}
	return list
}

// appearances is a format.Sink that numbers ids in the order in which it meets them.
type appearances map[string]uint64

func (a appearances) Node(id []byte) error {
	if _, met := a[string(id)]; !met {
		a[string(id)] = uint64(len(a))
	}
	return nil
}

func (a appearances) Edge(from, to []byte, _ float64) error {
	check(a.Node(from))
	return a.Node(to)
}

func (a appearances) Pairs(ids []int64) error {
	for _, id := range ids {
		check(a.Node(strconv.AppendInt(nil, id, 10)))
	}
	return nil
}

// byAppearance returns the same graph with the nodes numbered in the order in which its file first names them.
func (list edgeList) byAppearance(file string) edgeList {
	in, opened, err := format.Open(file)
	check(err)
	defer opened.Close()
	space := work.NewSpace(context.Background(), memory.NewBudget(memory.DefaultLimit()), 1, scratch)
	defer space.Close()
	numbers := appearances{}
	must(format.Read(space, in, format.Options{}, numbers))
	moved := edgeList{ids: make([]string, len(list.ids))}
	number := make([]uint64, len(list.ids))
	for node, id := range list.ids {
		number[node] = numbers[id]
		moved.ids[number[node]] = id
	}
	for _, edge := range list.edges {
		from, to := unpackEdge(edge)
		moved.edges = append(moved.edges, packEdge(number[from], number[to]))
	}
	slices.Sort(moved.edges)
	return moved
}

// write writes the graph unpacked and without a header. Beside it lies a copy with numbers in place of the ids, for the
// loaders that take ids as positions, and the list of the ids.
func (list edgeList) write(name string) string {
	path := temp(name + ".plain")
	writeFile(path+".ids", func(w *bufio.Writer) { fmt.Fprint(w, strings.Join(list.ids, "\n")) })
	writeFile(path, func(w *bufio.Writer) {
		for _, edge := range list.edges {
			from, to := unpackEdge(edge)
			fmt.Fprintf(w, "%s\t%s\n", list.ids[from], list.ids[to])
		}
	})
	writeFile(path+".numbered", func(w *bufio.Writer) {
		for _, edge := range list.edges {
			from, to := unpackEdge(edge)
			fmt.Fprintf(w, "%d\t%d\n", from, to)
		}
	})
	return path
}

func plain(file string) string { return storedEdges(ingested(file)).write(filepath.Base(file)) }

func writeFile(path string, fill func(*bufio.Writer)) {
	f := must(os.Create(path))
	w := bufio.NewWriter(f)
	fill(w)
	check(w.Flush())
	check(f.Close())
}

// gzipped returns a file as gzip packs it by default, which is how dumps come.
func gzipped(file string) string {
	packed := temp(filepath.Base(file) + ".gz")
	check(os.WriteFile(packed, run("gzip -c", file).out, 0o666))
	return packed
}
