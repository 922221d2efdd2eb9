// Command kithdb-gizmo runs one of Cayley's Gizmo queries on a kithdb store, and prints the results as JSON lines.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/query"
	"github.com/cayleygraph/cayley/query/gizmo"

	"github.com/kithdb/kithdb/query/cayley"
)

const usage = `Usage: kithdb-gizmo [--fit NAME] [--level N] STORE QUERY

A node is <ID> and a community <kithdb:community/N>. The predicates are <kithdb:link>, <kithdb:memberOf> and
<kithdb:strongest>. For example:

  kithdb-gizmo dblp.kith 'g.V("<0>").out("<kithdb:link>").all()'

`

func main() {
	options := graph.Options{}
	flag.Func("fit", "the `name` of the fit to read (default: the newest)", func(name string) error {
		options["fit"] = name
		return nil
	})
	flag.Func("level", "the `number` of the level to read, where 0 is the finest (default: the one that the fit chose)", func(text string) (err error) {
		options["level"], err = strconv.Atoi(text)
		return err
	})
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	out := bufio.NewWriter(os.Stdout)
	if err := errors.Join(run(context.Background(), out, flag.Arg(0), options, flag.Arg(1)), out.Flush()); err != nil {
		fmt.Fprintln(os.Stderr, "kithdb-gizmo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, store string, options graph.Options, text string) error {
	quads, err := graph.NewQuadStore(cayley.Type, store, options)
	if err != nil {
		return err
	}
	defer quads.Close()
	results, err := gizmo.NewSession(quads).Execute(ctx, text, query.Options{Collation: query.JSON})
	if err != nil {
		return err
	}
	defer results.Close()
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	for results.Next(ctx) {
		if err := lines.Encode(results.Result()); err != nil {
			return err
		}
	}
	return results.Err()
}
