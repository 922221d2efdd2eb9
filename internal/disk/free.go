package disk

// This file refuses work that the free disk cannot hold.

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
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

var pretended atomic.Pointer[int64]

// PretendFree makes every disk seem to have so many bytes free, until the returned function is called.
func PretendFree(bytes int64) (restore func()) {
	pretended.Store(&bytes)
	return func() { pretended.Store(nil) }
}

// Free returns the bytes that can still be written in dir. Some network and user-space file systems do not tell.
func Free(dir string) (bytes int64, known bool) {
	if p := pretended.Load(); p != nil {
		return *p, true
	}
	var fs unix.Statfs_t
	err := unix.Statfs(dir, &fs)
	return int64(fs.Bavail * uint64(fs.Bsize)), err == nil && fs.Blocks > 0
}

// Size returns the bytes that the file takes on its disk, or 0 if it is closed.
func (f *File) Size() int64 {
	const blockBytes = 512 // the unit of st_blocks
	var stat unix.Stat_t
	if unix.Fstat(int(f.f.Fd()), &stat) != nil {
		return 0
	}
	return stat.Blocks * blockBytes
}
