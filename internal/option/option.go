// Package option lets errors and notes name options without knowing who reads them.
//
// A message takes options as typed arguments:
//
//	option.Errorf("the weight %q is no number; ignore all weights with %v", text, option.Weight.Is("none"))
//
// Its own text speaks to a Go programmer, and ends in `Weight: "none"`. The command passes it to [Reword] and prints
// --weight none, and the HTTP API does likewise with its parameters.
//
// A note has to stay a plain string, since it is stored and reported as JSON. So options are marked in the text
// itself: each stands between backticks, and every other backtick is doubled. No text of a user can pass for an
// option. An error keeps such a marked text beside its own.
package option

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// ErrOption is wrapped by every refusal of an option.
var ErrOption = errors.New("bad option")

// An Error is an error whose message names options.
type Error struct {
	plain   error  // as fmt.Errorf made it
	marked  string // the same text as a note
	refusal bool
}

func (e *Error) Error() string { return e.plain.Error() }

// Unwrap leads to the errors that were given for %w.
func (e *Error) Unwrap() error { return e.plain }

// Is makes a refusal match ErrOption.
func (e *Error) Is(target error) bool { return e.refusal && target == ErrOption }

// Options returns the options that the message names, each once and in its order.
func (e *Error) Options() []string {
	var names []string
	rewordNote(e.marked, func(s Setting) string {
		if !s.Name.IsCall() && !slices.Contains(names, string(s.Name)) {
			names = append(names, string(s.Name))
		}
		return ""
	})
	return names
}

// Errorf is fmt.Errorf for a message with a [Name] or a [Setting] among its arguments.
func Errorf(format string, args ...any) error { return newError(format, args...) }

// Refusef is like [Errorf] for an option that is out of range or does not go with another. The error matches ErrOption.
func Refusef(format string, args ...any) error {
	e := newError(format, args...)
	e.refusal = true
	return e
}

// Notef is fmt.Sprintf for a note. Every note must come from it, so that [RewordNotes] can tell options from other text.
func Notef(format string, args ...any) string { return newError(format, args...).marked }

func newError(format string, args ...any) *Error {
	marked := make([]any, len(args))
	for i, arg := range args {
		marked[i] = markedArgument{arg}
	}
	return &Error{plain: fmt.Errorf(format, args...), marked: fmt.Errorf(escape(format), marked...).Error()}
}

// A markedArgument prints an argument as it stands in a marked text. It is an error so that it may stand for %w.
type markedArgument struct{ value any }

func (a markedArgument) Error() string { return fmt.Sprint(a.value) }

func (a markedArgument) Format(f fmt.State, verb rune) {
	var text string
	switch value := a.value.(type) {
	case Name, Setting:
		text = fmt.Sprint(value)
	case error:
		text = mark(value)
	default:
		text = escape(fmt.Sprintf(fmt.FormatString(f, verb), value))
	}
	_, _ = io.WriteString(f, text) // it writes to memory
}

func escape(text string) string { return strings.ReplaceAll(text, "`", "``") }

// mark returns the marked text of any error. A wrapper quotes the errors that it wraps, in order and usually at its
// end, so each is looked for from the end and replaced by its own marked text.
func mark(err error) string {
	var causes []error
	switch e := err.(type) { //nolint:errorlint // it walks the chain one link at a time
	case *Error:
		return e.marked
	case interface{ Unwrap() error }:
		causes = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	}
	head := err.Error()
	tail := ""
	for _, cause := range slices.Backward(causes) {
		if _, names := errors.AsType[*Error](cause); !names {
			continue
		}
		if at := strings.LastIndex(head, cause.Error()); at >= 0 {
			tail = mark(cause) + escape(head[at+len(cause.Error()):]) + tail
			head = head[:at]
		}
	}
	return escape(head) + tail
}

// markup matches a doubled backtick, or a setting with its name and literal as groups.
var markup = regexp.MustCompile("``|`([A-Za-z.]+)(?:: (\"(?:[^\"\\\\]|\\\\.)*\"|[^`\"]+))?`")

// Reword returns the message of err with each option as word spells it, however err was wrapped.
func Reword(err error, word func(Setting) string) string { return rewordNote(mark(err), word) }

// rewordNote returns a note with each option as word spells it.
func rewordNote(note string, word func(Setting) string) string {
	return markup.ReplaceAllStringFunc(note, func(match string) string {
		if match == "``" {
			return "`"
		}
		groups := markup.FindStringSubmatch(match)
		return word(Setting{Name(groups[1]), groups[2]})
	})
}

// RewordNotes returns a copy of notes with each option as word spells it.
func RewordNotes(notes []string, word func(Setting) string) []string {
	worded := slices.Clone(notes)
	for i, note := range notes {
		worded[i] = rewordNote(note, word)
	}
	return worded
}
