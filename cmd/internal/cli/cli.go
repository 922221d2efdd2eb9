// Package cli is the command line of kithdb and kithdb-mpi: flags in, tables or JSON out.
// The work is done by the root package, and for generated graphs by algos/generate.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
)

// The exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// An app is one run of the command.
type app struct {
	memory      byteSize
	threads     int
	share       share // the default memory and threads, if this is a rank
	json, quiet bool
	fitName     string
	store       string // that the first argument names
	out         *bufio.Writer
	progress    *progress
	began       bool // the call was well formed, and a command has started
}

func newApp() *app {
	a := &app{out: bufio.NewWriterSize(os.Stdout, 64<<10)}
	a.progress = &progress{quiet: &a.quiet}
	return a
}

// Main runs kithdb and returns its exit status.
func Main(args []string) int {
	a := newApp()
	root := a.root("kithdb", "Find the communities and block structure of graphs larger than memory")
	root.Example = `  kithdb discover com-dblp.ungraph.txt.gz
  kithdb node com-dblp.kith 425956`
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Build and fit:", []*cobra.Command{a.discover(), a.ingest(), a.remove(), a.annotate(), a.fit(nil), a.estimate(), a.motifs(), a.generate()}},
		{"Ask:", []*cobra.Command{
			a.levels(), a.find(), a.node(), a.neighbors(), a.communities(), a.community(), a.bridges(), a.similar(), a.predict(),
			a.recommend(), a.blocks(), a.export(), a.score(), a.serve(),
		}},
		{"Look after a store:", []*cobra.Command{a.info(), a.compare(), a.diff(), a.check(), a.compact(), a.backup(), a.drop()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, c := range group.commands {
			c.GroupID = group.title
			root.AddCommand(c)
		}
	}
	status, err := a.run(root, args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "kithdb: %v\n", err)
	}
	return status
}

func (a *app) root(name, short string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{Use: name, Short: short, Version: version(), SilenceErrors: true, SilenceUsage: true}
	flags := root.PersistentFlags()
	flags.Var(&a.memory, "memory", "limit on the peak resident memory, such as 512MiB (default: half of the machine's)")
	flags.IntVar(&a.threads, "threads", 0, "most threads to work on (default: all cores)")
	flags.BoolVar(&a.json, "json", false, "print JSON, one object a line")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress")
	root.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		if err := c.ValidateFlagGroups(); err != nil {
			return err
		}
		if c.Flags().Changed("threads") && a.threads < 1 {
			return fmt.Errorf("--threads %d: there must be at least 1", a.threads)
		}
		a.began = true
		a.threads = cmp.Or(a.threads, a.share.threads)
		if a.memory == 0 {
			a.memory = byteSize(cmp.Or(a.share.memory, memory.DefaultLimit()))
		}
		if a.memory < kithdb.MinMemory {
			return &kithdb.BudgetError{What: "kithdb", Need: kithdb.MinMemory, Have: int64(a.memory)}
		}
		if a.threads > 0 && a.threads < runtime.GOMAXPROCS(0) {
			runtime.GOMAXPROCS(a.threads)
		}
		arena.LimitProcess(int64(a.memory))
		return nil
	}
	return root
}

// run executes a command until it ends or is interrupted, and returns the exit status with the error to print.
func (a *app) run(root *cobra.Command, args []string) (int, error) {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	root.SetArgs(args)
	c, err := root.ExecuteContextC(ctx)
	a.progress.clear()
	err = cmp.Or(err, a.out.Flush())
	switch {
	case err == nil:
		return 0, nil
	case errors.Is(err, context.Canceled) && (c.Name() == "fit" || c.Name() == "discover"):
		return exitFailure, errors.New("interrupted; the same command resumes from the last checkpoint")
	case errors.Is(err, context.Canceled):
		return exitFailure, errors.New("interrupted; nothing was changed")
	case !a.began && strings.HasPrefix(err.Error(), "unknown shorthand flag"):
		return exitUsage, fmt.Errorf("%w\nPut -- before an id that starts with a dash, or see %s --help", err, c.CommandPath())
	case !a.began:
		return exitUsage, fmt.Errorf("%w\nSee %s --help", err, c.CommandPath())
	case errors.Is(err, kithdb.ErrOption):
		return exitUsage, a.wordError(err)
	}
	return exitFailure, a.wordError(err)
}

// stopSignals returns the signals at which a command tidies up and ends.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

// usagef returns the error of a wrong call, which ends with exitUsage.
var usagef = option.Refusef
