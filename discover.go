package kithdb

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query"
)

// StoreFor returns the usual store for a file: its name up to the first dot, with .kith, in the current folder.
func StoreFor(path string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "."), ".")
	if name == "-" || name == "" {
		name = "graph"
	}
	return name + ".kith"
}

// Discover ingests a file and fits it. If the store's graph came from the same bytes with the same options,
// it is used as it is. Any other graph is left alone, unless the options say to append to it or replace it.
func (db *DB) Discover(ctx context.Context, path string, in IngestOptions, o FitOptions) (IngestReport, *Fit, error) {
	options := o.options()
	if _, err := options.Resolve(o.From != ""); err != nil && (o.From == "" || o.Model != "") {
		return IngestReport{}, nil, err
	} else if err := checkName(o.Name); err != nil {
		return IngestReport{}, nil, err
	}
	report, err := db.reuse(path, in)
	if err == nil && !report.Reused {
		report, err = db.ingestFiles(ctx, []string{path}, in, options.CheckGraph)
	}
	if errors.Is(err, ErrExists) {
		err = option.Errorf("%s %w, and came from other content or with other options; name a new store with %v, or give %v",
			db.Dir(), ErrExists, option.CallOpen, option.Replace)
	}
	if err != nil {
		return report, nil, err
	}
	fit, err := db.Fit(ctx, o)
	return report, fit, err
}

func (db *DB) reuse(path string, o IngestOptions) (IngestReport, error) {
	if path != "-" {
		if info, err := os.Stat(path); err != nil {
			return IngestReport{}, err
		} else if info.IsDir() {
			return IngestReport{}, option.Errorf("%w: %s is a folder, and discover reads a file; for a store, run %v", ErrInput, path, option.CallFit)
		}
	}
	g, err := read(db, db.openGraph)
	if err != nil {
		if errors.Is(err, ErrNoStore) || o.Replace {
			err = nil
		}
		return IngestReport{}, err
	}
	defer g.Close()
	same := !o.Append && g.Source != "" && g.Source == fingerprint([]string{path}, o)
	return IngestReport{GraphInfo: query.DescribeGraph(&g.Info), Files: []FileReport{}, Reused: same}, nil
}

// fingerprint identifies the content of regular files and the options that they are read with.
// It is empty for anything that cannot be read twice.
func fingerprint(paths []string, o IngestOptions) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%+v", o.format())
	if o.Attributes != "" {
		paths = append(paths[:len(paths):len(paths)], o.Attributes)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.Mode().IsRegular() {
			return ""
		}
		f, err := os.Open(path)
		if err != nil {
			return ""
		}
		size, err := io.Copy(sum, f)
		if fmt.Fprint(sum, size); errors.Join(err, f.Close()) != nil {
			return ""
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// fingerprintLater works out the fingerprint beside the ingest that reads the same files.
func fingerprintLater(paths []string, o IngestOptions) <-chan string {
	result := make(chan string, 1)
	go func() { result <- fingerprint(paths, o) }()
	return result
}
