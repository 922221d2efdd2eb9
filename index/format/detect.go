package format

import (
	"bufio"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"
)

// A sign tells a kind of file by how it starts: a format, or something that is refused.
type sign struct {
	pattern         *regexp.Regexp
	format, refusal string
}

var signs = sync.OnceValue(func() []sign {
	is := func(pattern, format, refusal string) sign { return sign{regexp.MustCompile(pattern), format, refusal} }
	const prologue = `^\s*(<\?xml[^>]*>\s*)?(<!--(?s:.*?)-->\s*)*`
	return []sign{
		is(`^version https://git-lfs`, "", "this is a Git LFS pointer and not the data; fetch it with git lfs pull"),
		is(`(?i)`+prologue+`<(!doctype html|html[\s>]|head[\s>])`, "", "this is an HTML page and not the data; download the file again"),
		is(prologue+`(<!DOCTYPE[^>]*>\s*)?<(\w+:)?graphml`, "graphml", ""),
		is(`^\s*<(\?xml|gexf)`, "", "this is XML but not GraphML; export the graph as GraphML, GML or an edge list"),
		is(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:|^\s*\[\s*\[`, "", "this is JSON; export the graph as GraphML, GML or an edge list"),
		is(`^\s*(strict\s+)?(di)?graph\s*("[^"]*"|\w+)?\s*\{`, "", "this is a Graphviz file; convert it to GML with gv2gml"),
		is(`(?i)^\s*%+\s*MatrixMarket`, "mtx", ""),
		is(`(?i)^(\s*[%#][^\r\n]*)*\s*\*(vertices|network)\b`, "pajek", ""),
		is(`(?i)^(\s*#[^\r\n]*|\s*[a-z]\w*\s+("[^"]*"|[\d.]+))*\s*graph\s*\[`, "gml", ""),
	}
})

// byEnding names the formats whose start may look like an edge list.
var byEnding = map[string]string{".graph": "metis", ".metis": "metis", ".mtx": "mtx", ".gml": "gml", ".graphml": "graphml"}

// detect returns the format of the unwrapped input.
func (r *reading) detect() (string, error) {
	if r.Format != "" {
		return r.Format, nil
	}
	buffered := bufio.NewReaderSize(r.in.Reader, headSize)
	r.in.Reader = buffered
	head, err := buffered.Peek(8 << 10)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	for _, s := range signs() {
		if !s.pattern.Match(head) {
			continue
		} else if s.refusal != "" {
			return "", errors.New(s.refusal)
		}
		return s.format, nil
	}
	if format := byEnding[strings.ToLower(path.Ext(r.in.Name))]; format != "" {
		return format, nil
	}
	return "edges", nil
}
