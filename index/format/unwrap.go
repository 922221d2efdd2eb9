package format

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
	"github.com/ulikunitz/xz"

	"github.com/kithdb/kithdb/internal/spill"
)

const (
	headSize    = 64 << 10 // the start of a file, from which its kind is told
	maxWrapping = 4
)

// A codec opens one kind of compression. Window returns the memory that the stream with this start needs.
type codec struct {
	name   string
	magic  func(head []byte) bool
	window func(head []byte) int64
	open   func(r io.Reader, window int64) (io.Reader, error)
}

func startsWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

var codecs = []codec{
	{
		"gzip", startsWith("\x1f\x8b"), func([]byte) int64 { return 0 },
		func(r io.Reader, _ int64) (io.Reader, error) { return gzip.NewReader(r) },
	},
	{
		"zstd", func(head []byte) bool { return new(zstd.Header).Decode(head) == nil }, zstdWindow,
		func(r io.Reader, window int64) (io.Reader, error) {
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(uint64(window)))
		},
	},
	{
		"bzip2", isBzip2, func([]byte) int64 { return 4 << 20 },
		func(r io.Reader, _ int64) (io.Reader, error) { return bzip2.NewReader(r), nil },
	},
	{
		"xz", startsWith("\xfd7zXZ\x00"), xzWindow,
		func(r io.Reader, _ int64) (io.Reader, error) { return xz.ReaderConfig{DictCap: 1 << 12}.NewReader(r) },
	},
}

func isBzip2(head []byte) bool {
	return len(head) >= 10 && string(head[:3]) == "BZh" && (string(head[4:10]) == "1AY&SY" || head[4] == 0x17)
}

func zstdWindow(head []byte) int64 {
	var h zstd.Header
	if h.Decode(head) == nil && h.SingleSegment {
		h.WindowSize = h.FrameContentSize
	}
	return int64(min(max(h.WindowSize, 8<<20), 1<<40))
}

// xzWindow reads the dictionary size from the LZMA2 filter in the header of the first block.
func xzWindow(head []byte) int64 {
	if len(head) > 12 {
		header := head[12:min(len(head), 12+4*int(head[12])+4)]
		if i := bytes.LastIndex(header, []byte{0x21, 0x01}); i >= 0 && i+2 < len(header) && header[i+2] <= 40 {
			return int64(2+header[i+2]&1) << (header[i+2]/2 + 11)
		}
	}
	return 8 << 20
}

// unwrap takes off compression and archives, which it knows by their magic numbers, and calls read on what is left.
func (r *reading) unwrap(in Input, depth int, read func() error) error {
	if depth > maxWrapping {
		return fmt.Errorf("the data is packed more than %d times over", maxWrapping)
	}
	buffered := bufio.NewReaderSize(in.Reader, headSize)
	head, err := buffered.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	stream := Input{Name: in.Name, Reader: buffered}
	for _, c := range codecs {
		if c.magic(head) {
			return r.decompress(c, c.window(head), stream, func(inner Input) error { return r.unwrap(inner, depth+1, read) })
		}
	}
	member := func(inner Input) error {
		r.Member, r.report.File = "", r.report.File+": "+inner.Name
		return r.unwrap(inner, depth+1, read)
	}
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return r.seekable(in, buffered, func(in Input) error { return r.unzip(in, member) })
	case len(head) >= 263 && string(head[257:262]) == "ustar" && (head[262] == 0 || head[262] == ' ') && head[99] == 0:
		return r.untar(buffered, member)
	case bytes.HasPrefix(head, []byte("PAR1\x15")):
		return r.seekable(in, buffered, func(in Input) error {
			r.in, r.Format = in, "parquet"
			return read()
		})
	}
	r.in = stream
	if r.in.Reader, err = r.text(buffered); err != nil {
		return err
	}
	return read()
}

func (r *reading) decompress(c codec, window int64, in Input, read func(Input) error) error {
	r.describe("%s", c.name)
	if err := r.space.Take(window, "the window of this "+c.name+" stream"); err != nil {
		return err
	}
	defer r.space.Give(window)
	plain, err := c.open(in.Reader, window)
	if err != nil {
		return streamError(c.name, err)
	}
	ahead := newReadAhead(checked{plain, c.name})
	defer ahead.close()
	name := strings.TrimSuffix(in.Name, path.Ext(in.Name))
	if err := read(Input{Name: name, Reader: ahead}); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, ahead) // the checksum comes last
	return err
}

// seekable calls read with an input that has a size and is an io.ReaderAt, copying rest to a tape if in is not.
func (r *reading) seekable(in Input, rest io.Reader, read func(Input) error) error {
	if in.Size > 0 {
		return read(in)
	}
	tape, err := spill.NewFileBuffer(r.space)
	if err != nil {
		return err
	}
	defer tape.Close()
	size, err := io.Copy(tape, rest)
	if err != nil {
		return err
	}
	return read(Input{Name: in.Name, Reader: io.NewSectionReader(tape, 0, size), Size: size})
}

// checked names the stream in its reader's errors.
type checked struct {
	io.Reader
	name string
}

func (c checked) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // Read returns a bare io.EOF, and only that is the end
		err = streamError(c.name, err)
	}
	return n, err
}

func streamError(name string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return atLine(0, fmt.Errorf("the %s stream is truncated; download or copy the file again", name))
	}
	return atLine(0, fmt.Errorf("the %s stream is damaged: %w", name, err))
}
