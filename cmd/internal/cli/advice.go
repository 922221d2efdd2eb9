package cli

// This file words the library's errors and notes for the command line: options as flags, and calls as commands.

import (
	"regexp"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/option"
)

// irregular has the spellings that do not follow from a name.
var irregular = map[option.Name]string{
	option.IDs:          "--ids",
	option.K:            "-k",
	option.Layout:       "--format",
	option.OneKind:      "--bipartite=false",
	option.RandomStart:  "--init random",
	option.Ranks:        "MPI",
	option.WithHeader:   "--header",
	option.CallAnnotate: "kithdb annotate",
	option.CallCompact:  "kithdb compact",
	option.CallDiscover: "kithdb discover",
	option.CallExport:   "kithdb export",
	option.CallFit:      "kithdb fit",
	option.CallIngest:   "kithdb ingest",
	option.CallMotifs:   "kithdb motifs",
	option.CallOpen:     "--store",
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

// flagOf returns the flag of an option, or the command of a call.
func flagOf(name option.Name) string {
	if flag, ok := irregular[name]; ok {
		return flag
	}
	return "--" + strings.ToLower(wordBoundary.ReplaceAllString(string(name), "$1-$2"))
}

// word spells a setting so that it can be pasted into a shell.
func (a *app) word(s option.Setting) string {
	flag := flagOf(s.Name)
	switch {
	case (s.Name == option.CallFit || s.Name == option.CallCompact) && a.store != "":
		return flag + " " + quoted(a.store)
	case s.Literal == "" || s.Literal == "true":
		return flag
	case s.Literal == "false":
		return flag + "=false"
	}
	return flag + " " + quoted(s.Value())
}

// A wordedError is an error whose text names flags.
type wordedError struct {
	text  string
	cause error
}

func (e *wordedError) Error() string { return e.text }
func (e *wordedError) Unwrap() error { return e.cause }

func (a *app) wordError(err error) error { return &wordedError{option.Reword(err, a.word), err} }

// wordFit returns info with notes that name flags.
func (a *app) wordFit(info kithdb.FitInfo) kithdb.FitInfo {
	info.Notes = option.RewordNotes(info.Notes, a.word)
	return info
}

func (a *app) wordFits(fits []kithdb.FitInfo) {
	for i, fit := range fits {
		fits[i] = a.wordFit(fit)
	}
}

// wordIngest makes the notes of a report name flags.
func (a *app) wordIngest(report *kithdb.IngestReport) {
	a.wordFiles(report.Files)
	report.Notes = a.tell(report.Notes)
	if report.Names != nil {
		a.wordFile(report.Names.File)
	}
}

func (a *app) wordFiles(files []kithdb.FileReport) {
	for i := range files {
		a.wordFile(&files[i])
	}
}

func (a *app) wordFile(report *kithdb.FileReport) {
	if report != nil {
		report.Notes = option.RewordNotes(report.Notes, a.word)
	}
}

// tell prints the notes of a report with flags for options, and returns them so.
func (a *app) tell(notes []string) []string {
	notes = option.RewordNotes(notes, a.word)
	for _, note := range notes {
		a.notef("%s", text(note))
	}
	return notes
}
