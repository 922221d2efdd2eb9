package format

// This file tells the format of a file from its first bytes and its name.

import (
	"bufio"
	"bytes"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kithdb/kithdb/internal/option"
)

// A signature tells a kind of file by how it starts or, failing all others, by the ending of its name.
// The kind is either a format or refused.
type signature struct {
	format  string
	refusal error
	starts  func(head []byte) bool
	endings string
}

const xmlPrologue = `^\s*(<\?[^>]*>\s*|<!--(?s:.*?)-->\s*|<!DOCTYPE[^>\[]*(\[[^\]]*\]\s*)?>\s*)*`

var signatures = []signature{
	{"", errors.New("this is a Git LFS pointer and not the data; fetch it with git lfs pull"), startsWith("version https://git-lfs"), ""},
	{
		"", errors.New("this is an HTML page and not the data; download the file again"),
		matches(`(?i)` + xmlPrologue + `<(!doctype html|html[\s>]|head[\s>])`), "",
	},
	{"graphml", nil, matches(xmlPrologue + `<(\w+:)?graphml`), ".graphml"},
	{"gexf", nil, matches(xmlPrologue + `<(\w+:)?gexf`), ".gexf"},
	{"mtx", nil, matches(`(?i)^\s*%+\s*MatrixMarket`), ".mtx"},
	{"pajek", nil, matches(`(?i)^(\s*[%#][^\r\n]*)*\s*\*(vertices|network|partition|vector|permutation|cluster)\b`), ""},
	{"gml", nil, matches(`(?i)^(\s*#[^\r\n]*[\r\n]|\s*[a-z]\w*\s+("[^"]*"|[\d.]+))*\s*graph\s*\[`), ".gml"},
	{"metis", nil, nil, ".graph .metis"},
	{"adjlist", nil, nil, ".adjlist"},
	{"", unread("XML but neither GraphML nor GEXF"), matches(`^\s*<(\?xml|graph\b)`), ""},
	{"", unread("JSON"), matches(`^\s*((\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[)`), ""},
	{"", unread("a Graphviz file"), matches(`^(\s*(//|#)[^\r\n]*|\s*/\*(?s:.*?)\*/)*\s*(strict\s+)?(di)?graph\s*("[^"]*"|\w+)?\s*\{`), ""},
	{"", unread("a DIMACS file"), matches(`^(c\b[^\r\n]*[\r\n]|\s)*p[ \t]+[a-zA-Z]\w*[ \t]+\d+[ \t]+\d+\s`), ""},
	{"", unread("a UCINET DL file"), matches(`(?i)^\s*dl[\s,]+(n|nr|nc|nm|format)\b\s*(=|\d)`), ""},
	{"", unread("a GDF file"), matches(`(?i)^\s*(node|edge)def>`), ""},
	{"", unread("a Netdraw VNA or an NWB file"), matches(`(?i)^(\s*#[^\r\n]*)*\s*\*(node data|tie data|nodes)\b`), ""},
	{"", unread("a LEDA or a Tulip file"), matches(`^(\s*#[^\r\n]*)*\s*(LEDA\.GRAPH|\(tlp\s)`), ""},
	{"", unread("an LGL file"), isLGL, ".lgl"},
	{"", unread("a TGF file"), isTGF, ".tgf"},
}

// matches compiles its pattern on first use, since most commands read no file.
func matches(pattern string) func([]byte) bool {
	compiled := lazyRegexp(pattern)
	return func(head []byte) bool { return compiled().Match(head) }
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func unread(kind string) error {
	return option.Errorf("this is %s, which kithdb does not read; export the graph as GraphML, GEXF, GML or an edge list, "+
		"or give %v if it is one already", kind, option.Format.Is("edges"))
}

// isLGL looks for lines "# source", each followed by rows of a neighbour and perhaps a weight. An edge list in named
// sections looks much the same, so rows of two whole numbers count only under many such lines.
func isLGL(head []byte) bool {
	const mostSections = 5
	sources := 0
	pairs := true
	hasRows := true // the last source
	for line := range bytes.Lines(head[:bytes.LastIndexByte(head, '\n')+1]) {
		fields := strings.Fields(string(line))
		switch {
		case len(fields) == 0:
		case len(fields) == 2 && fields[0] == "#":
			if hasRows {
				sources++
			}
			hasRows = false
		case sources == 0 || len(fields) > 2 || len(fields) == 2 && !isNumber(fields[1]) || strings.ContainsAny(fields[0], ",;"):
			return false
		default:
			hasRows = true
			pairs = pairs && startsWithWholes(fields)
		}
	}
	return sources > 1 && !pairs || sources > mostSections
}

// isTGF looks for a row for each node, a line "#", and an edge between two of those nodes.
func isTGF(head []byte) bool {
	nodes := map[string]bool{}
	divided := false
	for line := range bytes.Lines(head) {
		fields := strings.Fields(string(line))
		switch {
		case len(fields) == 0:
		case divided:
			return len(fields) > 1 && nodes[fields[0]] && nodes[fields[1]]
		case len(fields) == 1 && fields[0] == "#":
			divided = true
		case nodes[fields[0]] || isComment(line):
			return false
		default:
			nodes[fields[0]] = true
		}
	}
	return false
}

// detect returns the format of the unwrapped input.
func (r *reading) detect() (string, error) {
	switch {
	case r.isParquet:
		return "parquet", nil
	case r.Format == "parquet":
		return "", errors.New("this is not a Parquet file")
	case r.Format != "":
		return r.Format, nil
	}
	buffered := bufio.NewReaderSize(r.in.Reader, headSize)
	r.in.Reader = buffered
	head, err := peek(buffered, headSize)
	if err != nil {
		return "", err
	}
	for _, s := range signatures {
		if s.starts != nil && s.starts(head) {
			return s.format, s.refusal
		}
	}
	ending := strings.ToLower(path.Ext(r.in.Name))
	for _, s := range signatures {
		if slices.Contains(strings.Fields(s.endings), ending) {
			return s.format, s.refusal
		}
	}
	return "edges", nil
}

// orEdgeList adds to a refusal the advice for a file that is in a format by its name alone.
func orEdgeList(err error) error {
	return option.Errorf("%w; if this is an edge list, give %v", err, option.Format.Is("edges"))
}
