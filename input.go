package kithdb

// This file opens the files that a call names, and checks the options for reading them.

import (
	"os"

	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/option"
)

// withFile opens a file, a folder of parts, or standard input for "-", until use returns.
func withFile(path string, use func(format.Input) error) error {
	in, file, err := format.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(in)
}

// isStream reports whether a path can be read only once, as a pipe can.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// leaveUnread is the use of a file that is only to be opened, or only to be hashed.
func leaveUnread(format.Input) error { return nil }

// checkLayout refuses reading options that no file could satisfy.
func checkLayout(o format.Options) error {
	if err := o.Validate(); err != nil {
		return option.Refusef("%w", err)
	}
	return nil
}
