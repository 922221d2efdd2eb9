package format

// This file opens an input: a file, a folder of parts, or standard input.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Open opens the named file or folder of part files, or standard input for "-".
func Open(name string) (Input, io.Closer, error) {
	if name == "-" {
		return Input{Name: "standard input", Reader: os.Stdin}, io.NopCloser(nil), nil
	}
	f, err := os.Open(name)
	if err != nil {
		return Input{}, nil, err
	}
	in := Input{Name: name}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		in.Parts, in.Size, err = listParts(name)
	case info.Mode().IsRegular():
		in.Reader = f
		in.Size = info.Size()
	default:
		in.Reader = f
	}
	if err != nil {
		_ = f.Close() // it was only read
		return Input{}, nil, err
	}
	return in, f, nil
}

// partNumber matches what tells the parts of one table apart: numbers, pieces of a UUID, and the suffixes of split.
var partNumber = regexp.MustCompile(`[0-9a-f]*[0-9][0-9a-f]*|\b[a-f]{4,}\b|^x[a-z]{2}\b`)

// listParts returns the files of a folder that Spark, Hadoop, DuckDB or the like wrote as one table, and their size.
// The evidence is that their names differ only in a number.
func listParts(folder string) (parts []string, size int64, err error) {
	var kinds, examples []string
	err = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
		if err != nil || filepath.Clean(path) == filepath.Clean(folder) {
			return err
		}
		name := entry.Name()
		isMarker := strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
		info, err := os.Stat(path)
		switch {
		case name == "_temporary":
			return errors.New("the job that writes this folder has not finished, as its _temporary shows")
		case name == "_delta_log":
			return errors.New("this is a Delta table, whose folder also keeps deleted rows; export it as plain Parquet")
		case isMarker && entry.IsDir():
			return filepath.SkipDir
		case isMarker || isNote(name):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && strings.Contains(name, "="): // a partition, as Hive names them
			return nil
		case info.IsDir():
			return fmt.Errorf("the folder holds another, %s, and so is not one table in parts; name the files to read", name)
		case info.Size() == 0:
			return nil
		}
		if kind := partNumber.ReplaceAllString(name, "0"); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
			examples = append(examples, name)
		}
		if len(kinds) > 1 {
			return fmt.Errorf("the folder holds %s, which are not parts of one table; name the files to read", english.WordSeries(examples, "and"))
		}
		parts = append(parts, path)
		size += info.Size()
		return nil
	})
	if err == nil && parts == nil {
		err = errors.New("the folder holds no data file")
	}
	if err != nil {
		return nil, 0, &Error{File: folder, Err: err}
	}
	return parts, size, nil
}

// readFolder calls read with each part.
func (r *reading) readFolder(folder Input, read func(Input) error) error {
	r.describe("a folder of %s", english.Plural(len(folder.Parts), "part", ""))
	share := r.memory.share()
	if err := r.memory.use(share, "reading the parts of a folder"); err != nil {
		return err
	}
	r.memory.release(share) // it stays taken, for the later parts
	meter := newMeter(r.space, folder.Size)
	for _, path := range folder.Parts {
		r.report.File = path
		part, file, err := Open(path)
		if err != nil {
			return err
		}
		err = read(meter.wrap(part))
		_ = file.Close() // it was only read
		if err != nil {
			return err
		}
		r.memory.fixed = true
	}
	r.report.File = folder.Name
	return nil
}
