// Command bench measures the built commands and prints Markdown tables: go run ./bench [-docs] SUITE.
// It runs from the root of the repository, on Linux. docs/benchmarks.md describes the suites.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	writeDocs = flag.Bool("docs", false, "also put the tables and the chart into docs/")
	repeats   = flag.Int("repeats", 5, "runs of each short measurement, of which the median counts")
	threads   = flag.Int("threads", 2, "threads of kithdb and of each rival that has them")
	rowsFlag  = flag.String("rows", "", "a regular expression that chooses rows of the suites all and plm")

	shared  = cmp.Or(os.Getenv("KITHDB_SHARED"), "../shared")
	scratch string // a folder for this run's files
)

var suites = map[string]func(){
	"all": all, "own": own, "quality": suiteQuality, "mixing": mixing, "recommend": recommend, "peers": peers, "plm": plm, "paper": paper, "models": models, "scale": scale, "names": names, "live": live, "ranks": ranks, "phases": phases,
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.Arg(0) == "rank" {
		meteredRank()
	}
	suite := suites[flag.Arg(0)]
	if suite == nil {
		log.Fatal("usage: go run ./bench [-docs] ", strings.Join(slices.Sorted(maps.Keys(suites)), "|"))
	}
	if *writeDocs && *rowsFlag != "" {
		log.Fatal("-docs writes whole tables, so leave out -rows")
	}
	if _, err := os.Stat(data("")); err != nil {
		log.Fatalf("the public graphs are missing (%v); docs/development.md says where they go", err)
	}
	scratch = must(os.MkdirTemp("", "kithdb-bench"))
	defer os.RemoveAll(scratch)
	suite()
}

func check(err error) {
	if err != nil {
		_ = os.RemoveAll(scratch)
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// chosen reports whether -rows asks for a row.
func chosen(row string) bool { return must(regexp.MatchString("(?i)"+*rowsFlag, row)) }

func data(name string) string { return filepath.Join(shared, "data", name) }

func temp(name string) string { return filepath.Join(scratch, name) }

// A table is one Markdown table, whose place in docs/benchmarks.md is marked with its name.
type table struct {
	name string
	text strings.Builder
}

// newTable starts a table whose first columns hold text and whose others hold figures.
func newTable(name string, textColumns int, columns string) *table {
	t := &table{name: name}
	fmt.Println()
	t.row("%s", columns)
	t.row("%s", strings.TrimSuffix(strings.Repeat("--- | ", textColumns)+strings.Repeat("--: | ", strings.Count(columns, "|")+1-textColumns), " | "))
	return t
}

func (t *table) row(format string, cells ...any) {
	line := "| " + fmt.Sprintf(format, cells...) + " |\n"
	fmt.Print(line)
	t.text.WriteString(line)
}

func (t *table) done() {
	if !*writeDocs {
		return
	}
	const page = "docs/benchmarks.md"
	text := must(os.ReadFile(page))
	place := regexp.MustCompile(`(?m)^<!-- ` + t.name + ` -->\n(\|.*\n)*`)
	if !place.Match(text) {
		check(fmt.Errorf("%s has no place for the table %s", page, t.name))
	}
	check(os.WriteFile(page, place.ReplaceAllLiteral(text, []byte("<!-- "+t.name+" -->\n"+t.text.String())), 0o666))
}
