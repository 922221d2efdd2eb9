package main

// This file runs a command and measures it.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A result is what one process took, in seconds and bytes, and what it printed.
type result struct {
	Wall, CPU       float64
	FitWall, FitCPU float64 // of a rival, without its load
	Peak            int64
	out, messages   []byte
}

func (r result) mebibytes() float64 { return float64(r.Peak) / (1 << 20) }

// words splits each argument at spaces, unless it is a path.
func words(args []string) (all []string) {
	for _, arg := range args {
		if strings.Contains(arg, "/") {
			all = append(all, arg)
		} else {
			all = append(all, strings.Fields(arg)...)
		}
	}
	return all
}

// resetPeak sets this process's peak of resident memory to what it holds now; see proc(5).
func resetPeak() { check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) }

func run(args ...string) result { return runExactly(words(args)) }

func runExactly(args []string) result {
	// A child's peak memory starts from its parent's, so that is made small first.
	debug.FreeOSMemory()
	resetPeak()
	var out, messages bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout = &out
	cmd.Stderr = &messages
	began := time.Now()
	if err := cmd.Run(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", cmd, err, &messages))
	}
	state := cmd.ProcessState
	return result{
		Wall: time.Since(began).Seconds(), CPU: (state.UserTime() + state.SystemTime()).Seconds(),
		Peak: state.SysUsage().(*syscall.Rusage).Maxrss << 10, out: out.Bytes(), messages: messages.Bytes(),
	}
}

func command(args ...string) []string {
	return append([]string{"bin/kithdb", "--json --quiet --threads", strconv.Itoa(*threads)}, args...)
}

func kith(args ...string) result { return run(command(args...)...) }

// fresh returns the path of a store that does not exist.
func fresh(name string) string {
	check(os.RemoveAll(temp(name + ".kith")))
	return temp(name + ".kith")
}

func ingested(file string) string {
	store := fresh("graph")
	kith("ingest", store, file)
	return store
}

func decode[T any](r result) (v T) {
	check(json.Unmarshal(r.out, &v))
	return v
}

// inTurn runs the contestants one after the other, several times, and returns each one's run of median wall time.
// The time of a rival's fit is the median of its own.
func inTurn(contestants ...func() result) []result {
	runs := make([][]result, len(contestants))
	for range *repeats {
		for i, contestant := range contestants {
			runs[i] = append(runs[i], contestant())
		}
	}
	medians := make([]result, len(runs))
	for i, all := range runs {
		slices.SortFunc(all, func(a, b result) int { return cmp.Compare(a.Wall, b.Wall) })
		medians[i] = all[len(all)/2]
		slices.SortFunc(all, func(a, b result) int { return cmp.Compare(a.FitWall, b.FitWall) })
		medians[i].FitWall = all[len(all)/2].FitWall
	}
	return medians
}

// figures reads the name=value pairs that the scorer and the memory cap print.
func figures(text []byte) map[string]float64 {
	all := map[string]float64{}
	for pair := range strings.FieldsSeq(string(text)) {
		name, value, _ := strings.Cut(pair, "=")
		if v, err := strconv.ParseFloat(value, 64); err == nil {
			all[name] = v
		}
	}
	return all
}

// generated writes a planted graph with about 10 edges for each node, and its truth beside it.
func generated(nodes int) string {
	file := temp(fmt.Sprintf("planted-%d.txt", nodes))
	kith("generate planted --degree 23.5 --replace --nodes", strconv.Itoa(nodes), "-o", file, "--truth", file+".truth")
	return file
}
