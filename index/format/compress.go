package format

// This file recognises and undoes compression.

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// A codec opens one kind of compression.
type codec struct {
	name  string
	magic func(head []byte) bool
	// presetWindow is the window of the compressor's strongest preset, if each frame of a stream chooses its own.
	// The function open then gets the limit for it.
	presetWindow int64
	open         func(in *bufio.Reader, limit int64) (io.Reader, error)
}

var codecs = []codec{
	{"gzip", startsWith("\x1f\x8b"), 0, openGzip},
	{"bzip2", isBzip2, 0, func(in *bufio.Reader, _ int64) (io.Reader, error) { return bzip2.NewReader(in), nil }},
	{"zstd", isZstd, 128 << 20, func(in *bufio.Reader, limit int64) (io.Reader, error) {
		return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(uint64(limit)))
	}},
	{"xz", startsWith("\xfd7zXZ\x00"), 64 << 20, func(in *bufio.Reader, limit int64) (io.Reader, error) {
		return xz.NewReader(in, uint32(limit))
	}},
}

func startsWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// isBzip2 looks past the letters BZh, which could begin an id, to the mark of a block or of the end.
func isBzip2(head []byte) bool {
	return len(head) >= 10 && string(head[:3]) == "BZh" && (string(head[4:10]) == "1AY&SY" || head[4] == 0x17)
}

func isZstd(head []byte) bool { return new(zstd.Header).Decode(head) == nil }

// decompress calls read with the plain stream.
func (r *reading) decompress(c codec, name string, packed *bufio.Reader, read func(Input) error) error {
	r.describe("%s", c.name)
	what := "the window of this " + c.name + " stream"
	limit := int64(0)
	if c.presetWindow > 0 {
		limit = r.memory.share()
	}
	if err := r.memory.use(limit, what); err != nil {
		return err
	}
	defer r.memory.release(limit)
	explain := func(err error) error {
		if errors.Is(err, xz.ErrMemlimit) || errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			return atLine(0, r.memory.refuse(max(2*limit, c.presetWindow), what))
		}
		return streamError(c.name, err)
	}
	plain, err := c.open(packed, limit)
	if err != nil {
		return explain(err)
	}
	ahead := newReadAhead(explained{plain, explain})
	defer ahead.close()
	if err := read(Input{Name: strings.TrimSuffix(name, path.Ext(name)), Reader: ahead}); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, ahead) // the checksum comes last
	return err
}

// gzipMembers joins the members of a gzip stream. Unlike the library it accepts zeros after them, as gzip itself
// does: tar pads its blocks so.
type gzipMembers struct {
	packed *bufio.Reader
	member *gzip.Reader
}

func openGzip(packed *bufio.Reader, _ int64) (io.Reader, error) {
	member, err := gzip.NewReader(packed)
	return &gzipMembers{packed, member}, err
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	g.member.Multistream(false)
	n, err := g.member.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for {
		next, err := g.packed.Peek(1)
		if err != nil {
			return n, err
		}
		if next[0] != 0 {
			return n, g.member.Reset(g.packed)
		}
		_, _ = g.packed.Discard(1) // the byte is in the buffer
	}
}

// explained rewords the errors of a reader.
type explained struct {
	io.Reader
	explain func(error) error
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // Read returns a bare io.EOF, and only that is the end
		err = e.explain(err)
	}
	return n, err
}

// streamError says what is wrong with a compressed stream or an archive.
func streamError(name string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, xz.ErrBuf) {
		return atLine(0, fmt.Errorf("the %s stream is truncated; download or copy the file again", name))
	}
	return atLine(0, fmt.Errorf("the %s stream is damaged: %w", name, err))
}
