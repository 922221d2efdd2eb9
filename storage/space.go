package storage

// This file has the refusal of work that the free disk cannot hold.

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// ErrSpace is wrapped by every early refusal for lack of disk.
var ErrSpace = errors.New("the disk is too full")

// A SpaceError refuses a job that the disk cannot hold.
type SpaceError struct {
	What       string // that the disk is needed for
	Dir        string // on that disk
	Need, Have int64  // free bytes
}

func (e *SpaceError) Error() string {
	return fmt.Sprintf("the disk of %s has %s free, and %s needs about %s",
		e.Dir, humanize.IBytes(uint64(e.Have)), e.What, humanize.IBytes(uint64(e.Need)))
}

func (e *SpaceError) Unwrap() error { return ErrSpace }
