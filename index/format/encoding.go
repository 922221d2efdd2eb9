package format

// This file turns text in other encodings into UTF-8.

import (
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// declaredEncoding finds the encoding in an XML declaration. One that can be read as ASCII is not UTF-16, whatever
// it says, so the names that begin with U are left out.
var declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([^Uu"'][^"']*)`)

func decoderOf(name string) (*encoding.Decoder, error) {
	if name == "" {
		return encoding.Nop.NewDecoder(), nil
	}
	e, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %.40q: use a name such as windows-1252, utf-16le or shift_jis", name)
	}
	if e == unicode.UTF8 {
		e = encoding.Nop // its decoder would replace the bad bytes that must be refused
	}
	return e.NewDecoder(), nil
}

// decode turns in, which starts with head, into UTF-8: as its byte order mark says, or else the options, or else XML.
func (r *reading) decode(in io.Reader, head []byte) (io.Reader, error) {
	name := r.Encoding
	if declared := declaredEncoding.FindSubmatch(head); declared != nil && name == "" {
		name = string(declared[1])
	}
	decoder, err := decoderOf(name)
	if err != nil {
		return nil, err
	}
	return transform.NewReader(in, unicode.BOMOverride(decoder)), nil
}
