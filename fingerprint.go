package kithdb

// This file identifies an input, so that Discover can tell that the store has it already.

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/kithdb/kithdb/index/format"
)

// A fingerprint is the SHA-256 of the reading options, and then of each file's bytes and size.
type fingerprint struct {
	sum     hash.Hash // nil once it is given up
	streams bool      // hash pipes too, which takes time from the goroutine that reads them
}

// alwaysHashed are the reading options that count even at their zero value. Any other counts only when it is set, so
// that a new option does not change the fingerprints in existing stores.
var alwaysHashed = strings.Fields("Format Member Encoding Separator Header Source Target Weight Directed Bipartite")

func newFingerprint(o format.Options, streams bool) *fingerprint {
	var settings []string
	for field, value := range reflect.ValueOf(o).Fields() {
		if !value.IsZero() || slices.Contains(alwaysHashed, field.Name) {
			settings = append(settings, fmt.Sprintf("%s:%v", field.Name, value))
		}
	}
	f := &fingerprint{sum: sha256.New(), streams: streams}
	fmt.Fprintf(f.sum, "{%s}", strings.Join(settings, " "))
	return f
}

func (f *fingerprint) giveUp() { f.sum = nil }

// String returns the fingerprint, or "" if it was given up.
func (f *fingerprint) String() string {
	if f.sum == nil {
		return ""
	}
	return hex.EncodeToString(f.sum.Sum(nil))
}

// read opens a file for use, and adds it to the fingerprint.
func (f *fingerprint) read(path string, use func(format.Input) error) error {
	return withFile(path, func(in format.Input) error {
		file, seeks := in.Reader.(io.ReaderAt)
		switch {
		case f.sum == nil:
			return use(in)
		case in.Parts != nil:
			return f.addParts(in, use)
		case seeks && in.Size > 0:
			return f.addBeside(io.NewSectionReader(file, 0, in.Size), func() error { return use(in) })
		case f.streams:
			return f.addStream(in, use)
		}
		f.giveUp()
		return use(in)
	})
}

// addParts hashes the files of a folder, and then passes it to use.
func (f *fingerprint) addParts(folder format.Input, use func(format.Input) error) error {
	for _, path := range folder.Parts {
		if err := f.read(path, leaveUnread); err != nil {
			return err
		}
	}
	return use(folder)
}

// addBeside hashes content on another goroutine while work runs. If work fails, closing the file ends that goroutine.
func (f *fingerprint) addBeside(content io.Reader, work func() error) error {
	hashed := make(chan error, 1)
	go func() {
		size, err := io.Copy(f.sum, content)
		fmt.Fprint(f.sum, size)
		hashed <- err
	}()
	if err := work(); err != nil {
		return err
	}
	return <-hashed
}

// addStream hashes a stream as use reads it, and then whatever use has left, such as the end of an archive.
func (f *fingerprint) addStream(in format.Input, use func(format.Input) error) error {
	stream := &hashingReader{from: in.Reader, sum: f.sum}
	in.Reader = stream
	if err := use(in); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return err
	}
	fmt.Fprint(f.sum, stream.size)
	return nil
}

// A hashingReader hashes what is read through it. It is locked because a parser reads ahead on a goroutine of its own.
type hashingReader struct {
	mu    sync.Mutex
	from  io.Reader
	sum   hash.Hash
	size  int64
	ended bool // a terminal would wait for more after its end
}

func (r *hashingReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return 0, io.EOF
	}
	n, err := r.from.Read(p)
	r.sum.Write(p[:n])
	r.size += int64(n)
	r.ended = errors.Is(err, io.EOF)
	return n, err
}
