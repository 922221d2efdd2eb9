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
	"github.com/kithdb/kithdb/query"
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
	share       share // the defaults of a rank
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
	if flushed := a.out.Flush(); err == nil {
		err = flushed
	}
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

// command returns a command that takes from least to most arguments, or any number from least if most is negative.
func command(use, short, example string, least, most int) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  ")}
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("%s given, and the usage is: %s", count(len(args), "argument", "arguments"), c.UseLine())
		}
		return nil
	}
	if strings.HasPrefix(use, c.Name()+" STORE") {
		c.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return nil, cobra.ShellCompDirectiveDefault
		}
	}
	return c
}

func (a *app) withDB(dir string, use func(*kithdb.DB) error) error {
	db, err := kithdb.Open(dir, kithdb.Options{Memory: int64(a.memory), Threads: a.threads})
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db)
}

// onStore makes c open the store that its first argument names, and pass run the other arguments.
func (a *app) onStore(c *cobra.Command, run func(ctx context.Context, db *kithdb.DB, args []string) error) *cobra.Command {
	c.RunE = func(_ *cobra.Command, args []string) error {
		a.store = args[0]
		err := a.withDB(args[0], func(db *kithdb.DB) error { return run(c.Context(), db, args[1:]) })
		if errors.Is(err, kithdb.ErrNotStore) {
			err = fmt.Errorf("%w (the usage is: %s)", err, c.UseLine())
		}
		return err
	}
	return c
}

// onFit is like onStore for a command that reads a fit.
func (a *app) onFit(c *cobra.Command, run func(ctx context.Context, fit *kithdb.Fit, args []string) error) *cobra.Command {
	a.fitFlag(c)
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, args []string) error {
		fit, err := a.openFit(db)
		if err != nil {
			return err
		}
		return withCandidates(ctx, fit.Graph(), run(ctx, fit, args))
	})
}

// onGraph is like onStore for a command that reads the newest graph, or that of a fit.
func (a *app) onGraph(c *cobra.Command, run func(ctx context.Context, graph *query.Graph, args []string) error) *cobra.Command {
	a.fitFlag(c)
	c.Flags().Lookup("fit").Usage = "read the graph that this fit was made on (default: the newest graph)"
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, args []string) error {
		g, err := db.OpenGraph()
		if err != nil {
			return err
		}
		graph := g.Graph
		if a.fitName != "" {
			fit, err := a.openFit(db)
			if err != nil {
				return err
			}
			graph = fit.Graph()
		}
		return withCandidates(ctx, graph, run(ctx, graph, args))
	})
}

// onLevel is like onFit for a command that reads one level.
func (a *app) onLevel(c *cobra.Command, run func(ctx context.Context, fit *kithdb.Fit, args []string) error) *cobra.Command {
	level := c.Flags().Int("level", 0, "the level to read, where 0 is the finest (default: the one that the fit chose)")
	return a.onFit(c, func(ctx context.Context, fit *kithdb.Fit, args []string) (err error) {
		if c.Flags().Changed("level") {
			fit, err = fit.Level(*level)
		}
		if err != nil {
			return err
		}
		return run(ctx, fit, args)
	})
}

func (a *app) fitFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.fitName, "fit", "", "the fit to read (default: the newest)")
	completeWith(c, "fit", fitNames)
}

func (a *app) openFit(db *kithdb.DB) (*kithdb.Fit, error) {
	fit, err := db.OpenFit(a.fitName)
	if err == nil && fit.Info().Older {
		a.notef("fit %s was made on an older graph than the store's; kithdb fit %s --from %[1]s brings it up to date", fit.Info().Name, quoted(db.Dir()))
	}
	return fit, err
}

// notef tells the user something that is no result, on standard error.
func (a *app) notef(format string, args ...any) {
	a.progress.clear()
	fmt.Fprintf(os.Stderr, "note: "+format+"\n", args...)
}

// usagef returns the error of a wrong call, which ends with exitUsage.
var usagef = option.Refusef
