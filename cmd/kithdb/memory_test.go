package main

// These tests hold the peak resident memory of whole commands to their --memory.

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/cmd/internal/cli"
	. "github.com/kithdb/kithdb/internal/testkit"
)

const processStatus = "/proc/self/status"

// measuredMain is kithdb, and then prints the kernel's account of the process. The parent could not ask for the peak,
// because a child's ru_maxrss starts from its parent's.
func measuredMain() {
	status := cli.Main(os.Args[1:])
	Must(os.Stderr.Write(Must(os.ReadFile(processStatus))))
	os.Exit(status)
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// A workdir is a folder in which commands are measured.
type workdir struct {
	*testing.T
	dir string
}

func newWorkdir(t *testing.T) workdir {
	if _, err := os.Stat(processStatus); err != nil {
		Skip(t, "Linux's /proc")
	}
	t.Parallel()
	return workdir{t, t.TempDir()}
}

// peak runs a command and returns its peak resident bytes.
func (b workdir) peak(command string, memory int64) int64 {
	b.Helper()
	var messages bytes.Buffer
	child := exec.Command("measured-kithdb", append(strings.Fields(command), "--quiet", "--memory", fmt.Sprint(memory))...)
	child.Dir = b.dir
	child.Stderr = &messages
	if err := child.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", command, err, &messages)
	}
	peak := Must(strconv.ParseInt(highWaterMark.FindStringSubmatch(messages.String())[1], 10, 64)) << 10
	b.Logf("%s: %d MiB of %d", command, peak>>20, memory>>20)
	return peak
}

// within requires that each command keeps to the least budget.
func (b workdir) within(commands ...string) {
	b.Helper()
	for _, command := range commands {
		if peak := b.peak(command, kithdb.MinMemory); peak > kithdb.MinMemory {
			b.Errorf("%s peaks at %d MiB under a budget of %d", command, peak>>20, kithdb.MinMemory>>20)
		}
	}
}

// beyond requires that a command takes more than the least budget if it may. Otherwise within would prove nothing.
func (b workdir) beyond(command string) {
	b.Helper()
	if peak := b.peak(command, 4<<30); peak <= kithdb.MinMemory {
		b.Errorf("%s peaks at only %d MiB without a limit, so its input is too small", command, peak>>20)
	}
}

func TestThePeakOfTheMainPathKeepsToTheBudget(t *testing.T) {
	b := newWorkdir(t)
	b.within("generate planted --nodes 400000 --degree 10 --scatter -o edges.txt --truth truth.txt")
	b.beyond("discover edges.txt --store roomy.kith --passes 2")
	b.within("discover edges.txt --passes 2", "export edges.kith", "bridges edges.kith")
	if testing.Short() {
		return
	}
	b.within(
		"export edges.kith -o fit.parquet", "export edges.kith --format jsonl", "export edges.kith --format graphml",
		"score edges.kith truth.txt", "communities edges.kith", "check edges.kith",
		"ingest edges.kith edges.txt --append --threads 16", "fit edges.kith --from amp-1 --passes 2 --threads 16",
	)
}

func TestThePeakOfEveryFamilyOfModelsKeepsToTheBudget(t *testing.T) {
	Deep(t)
	b := newWorkdir(t)
	b.within("generate planted --nodes 300000 --degree 16 -o edges.txt", "ingest g.kith edges.txt", "motifs g.kith --delta all")
	for _, model := range []string{"ahdpr --holdout 0.05", "ptm --delta 6", "vem -k 8 --init random"} {
		fit := "fit g.kith --passes 2 --model " + model
		b.within(fit)
		b.beyond(fit)
	}
}

func TestThePeakOfQuestionsOnLevelsAndAboutAHubKeepsToTheBudget(t *testing.T) {
	Deep(t)
	b := newWorkdir(t)
	const nodes = 600_000
	var rows []byte
	for i := range nodes / 2 {
		rows = fmt.Appendf(rows, "hub %d\n", 2*i)
	}
	Check(t, os.WriteFile(filepath.Join(b.dir, "hub.txt"), rows, 0o666))
	b.within(fmt.Sprintf("generate planted --nodes %d --degree 8 -o edges.txt", nodes), "ingest g.kith edges.txt hub.txt")
	b.beyond("fit g.kith -k 2 --passes 2")
	b.within("recommend g.kith hub", "recommend g.kith hub -n 1000", "recommend g.kith 2", "predict g.kith hub 1")
	for _, question := range []string{"communities g.kith", "community g.kith 0", "community g.kith 0 1", "similar g.kith hub", "export g.kith"} {
		b.within(question, question+" --level 0")
	}
}

func TestThePeakWithTextIDsAndAHubKeepsToTheBudget(t *testing.T) {
	Deep(t)
	b := newWorkdir(t)
	const nodes = 600_000
	rows := []byte("source,target,weight\n")
	for i := range 3 * nodes {
		to := i * 7919 % nodes
		if i%40 == 0 {
			to = 0
		}
		rows = fmt.Appendf(rows, "https://example.org/people/%d,https://example.org/people/%d,%d\n", i/3, to, 1+i%5)
	}
	Check(t, os.WriteFile(filepath.Join(b.dir, "edges.csv"), rows, 0o666))
	b.beyond("ingest roomy.kith edges.csv --directed")
	b.within("ingest g.kith edges.csv --directed", "neighbors g.kith https://example.org/people/0", "motifs g.kith --delta 5")
}

func TestThePeakOnADirectedStarKeepsToTheBudget(t *testing.T) {
	Deep(t)
	b := newWorkdir(t)
	var rows []byte
	for leaf := 1; leaf <= 1_200_000; leaf++ {
		rows = fmt.Appendf(rows, "0 %d 2\n%[1]d 0 3\n", leaf)
	}
	Check(t, os.WriteFile(filepath.Join(b.dir, "star.txt"), rows, 0o666))
	b.within("ingest g.kith star.txt --directed", "neighbors g.kith 0", "motifs g.kith --delta 5", "motifs g.kith --delta all")
}

func TestThePeakOnAMillionEmptyFieldsKeepsToTheBudget(t *testing.T) {
	b := newWorkdir(t)
	rows := "source,target\n1,2" + strings.Repeat(",", 1_000_000) + "\n" + strings.Repeat(", ", 500_000) + "\n2,3\n"
	Check(t, os.WriteFile(filepath.Join(b.dir, "edges.csv"), []byte(rows), 0o666))
	b.within("ingest g.kith edges.csv")
}

func TestThePeakOfNamesKeepsToTheBudget(t *testing.T) {
	Deep(t)
	b := newWorkdir(t)
	b.within("generate nested --nodes 600000 --degree 4 --scatter -o edges.txt --names people.csv", "ingest g.kith edges.txt --nodes people.csv")
	b.beyond("annotate g.kith people.csv")
	b.within(
		"annotate g.kith people.csv", "find g.kith a -n 1000", "fit g.kith -k 100 --init random --passes 1", "communities g.kith",
		"export g.kith --columns name,club,path -o fit.parquet", "export g.kith --community 0", "export g.kith --summary",
	)
}
