package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kithdb/kithdb/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kithdb": main, "measured-kithdb": measuredMain})
}

func TestScripts(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) { // the scripts must not inherit that from nohup
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(env.WorkDir+"/examples", os.DirFS(testkit.Root()+"/examples"))
		},
		// "exits N ARG..." runs kithdb and requires that status.
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			err := ts.Exec("kithdb", args[1:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
				ts.Fatalf("got %v, want status %s", err, args[0])
			}
		}},
	})
}
