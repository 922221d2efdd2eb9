package format

// This file finds the one member of a zip or tar archive that holds the data.

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/kithdb/kithdb/internal/option"
)

var (
	hiddenName = regexp.MustCompile(`(^|/)(\.[^./]|__MACOSX/)`)
	// KONECT keeps a dataset's description in meta.NAME and its nodes' properties in ent.NAME.
	noteName  = regexp.MustCompile(`(?i)^((readme|licen[cs]e|copying)([._-].*)?|.*[._-]readme(\.\w+)?|(?-i:CITATION(\.\w+)?)|citation\.(cff|bib)|(meta|ent)\..*|thumbs\.db)$`)
	tableName = regexp.MustCompile(`(?i)\.(csv|tsv|parquet|edges|edgelist)(\.\w+)?$`)
)

// isNote reports whether a file of this name accompanies data. No table does, whatever it is called.
func isNote(name string) bool { return noteName.MatchString(name) && !tableName.MatchString(name) }

// listedMembers is as many names as a message can hold.
const listedMembers = 20

// members lists the candidates of an archive.
type members struct {
	want  string
	names []string
	count int
}

// offer reports whether name is the first member that could be the data.
func (m *members) offer(name string) bool {
	if m.want == "" && (hiddenName.MatchString(name) || isNote(path.Base(name))) {
		return false
	}
	if len(m.names) < listedMembers {
		m.names = append(m.names, name)
	}
	if m.want == "" || path.Clean(name) == path.Clean(m.want) || path.Base(name) == m.want {
		m.count++
		return m.count == 1
	}
	return false
}

// verdict refuses an archive in which not exactly one member could be the data.
func (m *members) verdict() error {
	list := strings.Join(m.names, ", ")
	switch {
	case m.count == 1:
		return nil
	case m.count > 1:
		return option.Errorf("the archive holds %d files that could be the data (%s); choose one with %v", m.count, list, option.Member)
	case m.want != "":
		return option.Errorf("the archive has no member %q; give %v one of: %s", m.want, option.Member, list)
	}
	return errors.New("the archive holds no data file")
}

func memberOf(archive, name string, content io.Reader) Input {
	return Input{Name: name, Reader: explained{content, func(err error) error { return streamError(archive, err) }}}
}

func (r *reading) unzip(in Input, read func(Input) error) error {
	archive, err := zip.NewReader(in.Reader.(io.ReaderAt), in.Size)
	if err != nil {
		return fmt.Errorf("the zip archive is truncated or damaged: %w", err)
	}
	r.describe("zip")
	m := members{want: r.Member}
	var chosen *zip.File
	for _, f := range archive.File {
		if f.Name == "xl/workbook.xml" || f.Name == "META-INF/manifest.xml" {
			return errors.New("this is a spreadsheet workbook; save the sheet as CSV")
		}
		// A member that zip read from a pipe has the mode of one, and content all the same.
		if f.Mode()&(fs.ModeDir|fs.ModeSymlink) == 0 && m.offer(f.Name) {
			chosen = f
		}
	}
	if err := m.verdict(); err != nil {
		return err
	}
	content, err := chosen.Open()
	const encrypted = 1 // the first bit of a member's flags
	if chosen.Flags&encrypted != 0 || errors.Is(err, zip.ErrAlgorithm) {
		return fmt.Errorf("the member %s is encrypted, or packed otherwise than with deflate; unzip it first", chosen.Name)
	}
	if err != nil {
		return streamError("zip", err)
	}
	defer content.Close()
	return read(memberOf("zip", chosen.Name, content))
}

// untar reads the first candidate as it passes, and only then learns whether there was a second.
func (r *reading) untar(in io.Reader, read func(Input) error) error {
	r.describe("tar")
	archive := tar.NewReader(in)
	m := members{want: r.Member}
	name := r.report.File
	var failed error
	for {
		h, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			if err := m.verdict(); err != nil {
				r.report.File = name
				return err
			}
			return failed
		case err != nil:
			return streamError("tar", err)
		case h.Typeflag == tar.TypeReg && m.offer(h.Name):
			failed = read(memberOf("tar", h.Name, archive))
		}
	}
}
