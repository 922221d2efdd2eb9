package disk

// This file makes files without a name by O_TMPFILE, and names them through /proc, as open(2) describes.

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file that giveName can later put at path, or nil if the file system has no such files.
func createUnnamed(path string) *os.File {
	fd, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil
	}
	f := os.NewFile(uintptr(fd), path)
	if _, err := os.Stat(procPath(f)); err != nil {
		_ = f.Close() // it is empty
		return nil
	}
	return f
}

func giveName(f *os.File, path string) error {
	return os.NewSyscallError("link "+path, unix.Linkat(unix.AT_FDCWD, procPath(f), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW))
}

func procPath(f *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", f.Fd()) }
