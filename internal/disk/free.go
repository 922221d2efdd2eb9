package disk

// This file measures the free disk, and what files take of it.

import (
	"sync/atomic"

	"golang.org/x/sys/unix"
)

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
