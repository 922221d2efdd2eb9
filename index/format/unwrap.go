package format

// This file takes off the layers of compression and archives around the data.

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/kithdb/kithdb/internal/spill"
)

const (
	headSize    = 64 << 10 // the start of a file, from which its format is told; it outlasts most leading comments
	tarBlock    = 512      // a tar archive's first header, which holds the furthest of the magic numbers
	maxWrapping = 4        // a tar.gz in a zip has three layers, and an archive can be made to hold itself
)

// unwrap takes off compression and archives, which it knows by their magic numbers, and calls read on what is left.
func (r *reading) unwrap(in Input, depth int, read func() error) error {
	if depth > maxWrapping {
		return fmt.Errorf("the data is packed more than %d times over", maxWrapping)
	}
	buffered := bufio.NewReaderSize(in.Reader, headSize)
	head, err := peek(buffered, tarBlock)
	if err != nil {
		return err
	}
	for _, c := range codecs {
		if c.magic(head) {
			return r.decompress(c, in.Name, buffered, func(inner Input) error { return r.unwrap(inner, depth+1, read) })
		}
	}
	member := func(inner Input) error {
		r.Member = ""
		r.report.File += ": " + inner.Name
		return r.unwrap(inner, depth+1, read)
	}
	r.isParquet = bytes.HasPrefix(head, []byte("PAR1\x15"))
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return r.seekable(in, buffered, func(in Input) error { return r.unzip(in, member) })
	case isTar(head):
		return r.untar(buffered, member)
	case r.isParquet:
		return r.seekable(in, buffered, func(in Input) error {
			r.in = in
			return read()
		})
	}
	text, err := r.decode(buffered, head)
	if err != nil {
		return err
	}
	r.in = Input{Name: in.Name, Reader: text}
	return read()
}

// isTar looks for the magic word of POSIX and GNU tar, and for the zero that ends a member's name.
func isTar(head []byte) bool {
	return len(head) >= 263 && string(head[257:262]) == "ustar" && (head[262] == 0 || head[262] == ' ') && head[99] == 0
}

// peek returns the next n bytes, or all that are left.
func peek(in *bufio.Reader, n int) ([]byte, error) {
	head, err := in.Peek(n)
	if errors.Is(err, io.EOF) {
		return head, nil
	}
	return head, err
}

// seekable calls read with an input that has a size and is an io.ReaderAt, copying rest to a scratch file if in is not.
func (r *reading) seekable(in Input, rest io.Reader, read func(Input) error) error {
	if in.Size > 0 {
		return read(in)
	}
	scratch, err := spill.NewFileBuffer(r.space)
	if err != nil {
		return err
	}
	defer scratch.Close()
	size, err := io.Copy(scratch, rest)
	if err != nil {
		return err
	}
	return read(Input{Name: in.Name, Reader: io.NewSectionReader(scratch, 0, size), Size: size})
}
