package format

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zip"
)

// beside matches the members that accompany data: hidden ones, notes, and KONECT's side files.
var beside = regexp.MustCompile(`(?i)(^|/)(\.[^./]|__MACOSX/)|(^|/)(readme|licen[cs]e|copying|citation|meta\.|ent\.|thumbs\.db)[^/]*$|[._-]readme(\.\w+)?$`)

// members lists the candidates of an archive.
type members struct {
	want  string
	names []string
	count int
}

// offer reports whether name is the first member that could be the data.
func (m *members) offer(name string) bool {
	if m.want == "" && beside.MatchString(name) {
		return false
	}
	if len(m.names) < 20 {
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
		return fmt.Errorf("the archive holds %d files that could be the data (%s); choose one with --member", m.count, list)
	case m.want != "":
		return fmt.Errorf("the archive has no member %q; give --member one of: %s", m.want, list)
	}
	return errors.New("the archive holds no data file")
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
		if f.Mode().IsRegular() && m.offer(f.Name) {
			chosen = f
		}
	}
	if err := m.verdict(); err != nil {
		return err
	}
	content, err := chosen.Open()
	if err != nil {
		return streamError("zip", err)
	}
	defer content.Close()
	return read(Input{Name: chosen.Name, Reader: checked{content, "zip"}})
}

// untar reads the first candidate as it passes, and only then learns whether there was a second.
func (r *reading) untar(in io.Reader, read func(Input) error) error {
	r.describe("tar")
	archive, m, name := tar.NewReader(in), members{want: r.Member}, r.report.File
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
			failed = read(Input{Name: h.Name, Reader: checked{archive, "tar"}})
		}
	}
}
