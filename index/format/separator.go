package format

// This file chooses the separator of delimited text.

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	spaces    = ' '    // stands for runs of spaces and tabs
	twoColons = '\x1f' // stands for ::, which MovieLens uses
	// The separators that are looked for, in order of trust: ids and values hold a tab least often.
	separators = "\t;,|"
)

var separatorNames = map[byte]string{'\t': "tab", ',': "comma", ';': "semicolon", spaces: "space", '|': "bar", twoColons: "::"}

// separator returns the one that the options name, or 0.
func (o *Options) separator() (byte, error) {
	for c, name := range separatorNames {
		if o.Separator == name {
			return c, nil
		}
	}
	s := o.Separator
	switch {
	case s == "":
		return 0, nil
	case s == `\t`:
		return '\t', nil
	case len(s) == 1 && s != `"` && s[0] < utf8.RuneSelf:
		return s[0], nil
	}
	return 0, fmt.Errorf("unknown separator %q: give one character, two colons, or tab, comma, semicolon or space", s)
}

var quotedText = lazyRegexp(`"[^"]*"`)

// chooseSeparator returns the separator of some lines. Of those that part most lines, it prefers one that leaves
// no other in the first two fields, so that neither 1;2;0,5 nor 1,2,a;b is cut inside a value.
func chooseSeparator(sample []string) byte {
	lines := make([]string, len(sample))
	for i, line := range sample {
		lines[i] = strings.TrimRight(line, " \t")
		if strings.Contains(line, `"`) {
			lines[i] = quotedText().ReplaceAllString(lines[i], "x")
		}
	}
	if len(lines) == 0 || idsAreSpaced(lines) {
		return spaces
	}
	var parting []byte
	for _, sep := range []byte(separators) {
		parts := func(line string) bool { return strings.IndexByte(line, sep) >= 0 }
		// The lines below a long title are the table.
		if most(lines, parts) || all(lines[len(lines)/2:], parts) {
			parting = append(parting, sep)
		}
	}
	if len(parting) == 0 {
		return spaces
	}
	if parting[0] == '\t' {
		if slices.ContainsFunc(lines, isSpacedPair) {
			return spaces // some rows have tabs and others spaces
		}
		return '\t'
	}
	for _, sep := range parting {
		if most(lines, func(line string) bool { return startsClean(strings.SplitN(line, string(sep), 3)) }) {
			return sep
		}
	}
	return parting[0]
}

func startsClean(fields []string) bool {
	return len(fields) >= 2 && !strings.ContainsAny(fields[0]+fields[1], separators)
}

func isSpacedPair(line string) bool {
	return !strings.Contains(line, "\t") && startsWithWholes(strings.Fields(line))
}

// idsAreSpaced reports whether spaces part the ids, whatever else the lines hold: "1 2<tab>5", "1 2 0,5",
// "a b {'x': 1, 'y': 2}" and "Name; 1 2 3".
func idsAreSpaced(lines []string) bool {
	if !slices.ContainsFunc(lines, func(line string) bool { return len(strings.Fields(line)) > 2 }) {
		return false
	}
	return all(lines, func(line string) bool {
		fields := strings.Fields(line)
		beforeTab, _, hasTab := strings.Cut(strings.TrimSpace(line), "\t")
		switch {
		case strings.HasSuffix(fields[0], ";"):
			return all(fields[1:], isWhole)
		case !startsClean(fields) || hasTab && !strings.Contains(beforeTab, " "):
			return false
		case len(fields) > 2 && !hasTab && (fields[2][0] == '{' || isNumber(fields[2])):
			return true
		}
		return startsWithWholes(fields)
	})
}
