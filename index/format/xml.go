package format

// This file is the scanner under the readers of GraphML and GEXF.

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"unicode/utf8"
)

// An xmlHandler takes the elements and the text of a document. The slices are valid for one call.
type xmlHandler interface {
	// start takes an element's name, and reports whether it wants what the element holds and its end.
	start(name []byte, attributes xmlAttributes) (enter bool, err error)
	text(text []byte)
	end(name []byte) error
}

type xmlAttribute struct{ name, value []byte }

type xmlAttributes []xmlAttribute

// get returns the value of an attribute, or nil.
func (attributes xmlAttributes) get(name string) []byte {
	for _, a := range attributes {
		if string(a.name) == name {
			return unescapeXML(a.value)
		}
	}
	return nil
}

func unescapeXML(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}

var errXMLTruncated = errors.New("the file is truncated: it ends before its last closing tag")

// An xmlScanner reads UTF-8 XML in place. It is not encoding/xml, which allocates for every name and value and is
// several times slower than the rest of an ingest. It checks that tags match, and expands no entity that a file declares.
type xmlScanner struct {
	window
	handler    xmlHandler
	taken      []byte // the start of the window, whose lines are not yet counted
	line       int64  // at which taken starts
	open       []byte // the names of the open elements, one after another
	starts     []int  // where each begins in open
	prefix     []byte // of the root's name; an element with another belongs to some editor
	skipFrom   int    // the depth of the element that is being passed over, or 0
	attributes xmlAttributes
}

// scanXML passes a document to handler. It gives the line to an error that has none.
func scanXML(in io.Reader, handler xmlHandler) error {
	s := &xmlScanner{window: newWindow(in), handler: handler, line: 1}
	for {
		n, err := s.token()
		s.rest = s.rest[n:]
		if n > 0 && err == nil {
			continue
		}
		s.line += int64(bytes.Count(s.taken[:len(s.taken)-len(s.rest)], []byte("\n")))
		switch {
		case err != nil:
			return atLine(s.line, err)
		case len(s.rest) > maxLine:
			return atLine(s.line, fmt.Errorf("a tag is longer than the limit of %d bytes", maxLine))
		case errors.Is(s.err, io.EOF) && (len(s.starts) > 0 || bytes.HasPrefix(s.rest, []byte("<"))):
			return atLine(s.line, errXMLTruncated)
		case errors.Is(s.err, io.EOF):
			return nil
		case s.err != nil:
			return s.err
		}
		s.refill()
		s.taken = s.rest
	}
}

// token handles the text or markup at the start of the window and returns its length, or 0 if it is not all there.
func (s *xmlScanner) token() (int, error) {
	rest := s.rest
	if len(rest) < 2 {
		return 0, nil
	}
	if rest[0] != '<' {
		n := bytes.IndexByte(rest, '<')
		if n < 0 && s.skipFrom > 0 {
			return len(rest), nil // an editor's image may be longer than any limit
		}
		if n > 0 && s.skipFrom == 0 {
			s.handler.text(unescapeXML(rest[:n]))
		}
		return max(n, 0), nil
	}
	switch rest[1] {
	case '/':
		return s.endTag()
	case '?':
		return through(rest, 2, "?>"), nil
	case '!':
		return s.declaration(), nil
	}
	return s.startTag()
}

// through returns the length of text up to and with the first mark from an offset on, or 0.
func through(text []byte, from int, mark string) int {
	at := bytes.Index(text[from:], []byte(mark))
	if at < 0 {
		return 0
	}
	return from + at + len(mark)
}

// declaration reads a comment, a CDATA section or a document type.
func (s *xmlScanner) declaration() int {
	const comment, cdata, cdataEnd = "<!--", "<![CDATA[", "]]>"
	switch {
	case len(s.rest) < len(cdata) && s.err == nil: // too little to tell which it is
		return 0
	case bytes.HasPrefix(s.rest, []byte(comment)):
		return through(s.rest, len(comment), "-->")
	case bytes.HasPrefix(s.rest, []byte(cdata)):
		n := through(s.rest, len(cdata), cdataEnd)
		if n > 0 && s.skipFrom == 0 {
			s.handler.text(s.rest[len(cdata) : n-len(cdataEnd)])
		}
		return n
	}
	// The declarations inside a document type's brackets then come one by one, as do the brackets as text.
	return bytes.IndexAny(s.rest, "[>") + 1
}

func skipSpace(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

func skipName(text []byte, i int) int {
	for i < len(text) && text[i] > ' ' && text[i] != '>' && text[i] != '/' && text[i] != '=' {
		i++
	}
	return i
}

func (s *xmlScanner) startTag() (int, error) {
	tag := s.rest
	i := skipName(tag, 1)
	name := tag[1:i]
	s.attributes = s.attributes[:0]
	for {
		i = skipSpace(tag, i)
		if i >= len(tag) || tag[i] == '/' && i+1 == len(tag) {
			return 0, nil
		}
		if tag[i] == '>' || tag[i] == '/' && tag[i+1] == '>' {
			break
		}
		nameEnd := skipName(tag, i)
		equals := skipSpace(tag, nameEnd)
		quote := skipSpace(tag, equals+1)
		if quote >= len(tag) {
			return 0, nil
		}
		if tag[equals] != '=' || tag[quote] != '"' && tag[quote] != '\'' {
			return 0, fmt.Errorf("the XML is malformed: an attribute of <%.40s> has no value in quotes", name)
		}
		n := bytes.IndexByte(tag[quote+1:], tag[quote])
		if n < 0 {
			return 0, nil
		}
		s.attributes = append(s.attributes, xmlAttribute{tag[i:nameEnd], tag[quote+1 : quote+1+n]})
		i = quote + n + 2
	}
	if !utf8.Valid(tag[:i]) {
		return 0, errNotUTF8
	}
	if err := s.enter(name); err != nil {
		return 0, err
	}
	if tag[i] == '/' {
		return i + len("/>"), s.leave(name)
	}
	return i + len(">"), nil
}

func (s *xmlScanner) endTag() (int, error) {
	end := bytes.IndexByte(s.rest, '>')
	if end < 0 {
		return 0, nil
	}
	name := s.rest[2:skipName(s.rest, 2)]
	if len(s.starts) == 0 || !bytes.Equal(name, s.open[s.starts[len(s.starts)-1]:]) {
		return 0, fmt.Errorf("the XML is malformed: </%.40s> does not close the element that is open", name)
	}
	return end + 1, s.leave(name)
}

func (s *xmlScanner) enter(name []byte) error {
	const longestName = 1 << 10 // which bounds the memory of the open ones
	if len(name) == 0 || len(name) > longestName {
		return fmt.Errorf("the XML is malformed: a tag has no name, or one of over %d bytes", longestName)
	}
	if len(s.starts) == maxDepth {
		return fmt.Errorf("elements are nested more than %d deep, which is the limit", maxDepth)
	}
	s.starts = append(s.starts, len(s.open))
	s.open = append(s.open, name...)
	if s.skipFrom > 0 {
		return nil
	}
	prefix := name[:bytes.IndexByte(name, ':')+1]
	if len(s.starts) == 1 {
		s.prefix = slices.Clone(prefix)
	}
	if len(prefix) == 0 || bytes.Equal(prefix, s.prefix) {
		if enter, err := s.handler.start(name[len(prefix):], s.attributes); enter || err != nil {
			return err
		}
	}
	s.skipFrom = len(s.starts)
	return nil
}

func (s *xmlScanner) leave(name []byte) error {
	depth := len(s.starts)
	s.open = s.open[:s.starts[depth-1]]
	s.starts = s.starts[:depth-1]
	if s.skipFrom == 0 {
		return s.handler.end(bytes.TrimPrefix(name, s.prefix))
	}
	if s.skipFrom == depth {
		s.skipFrom = 0
	}
	return nil
}
