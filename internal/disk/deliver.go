package disk

// This file writes the files that users name, such as exports.

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/kithdb/kithdb/internal/option"
)

// Deliver writes a user's file whole or not at all, and leaves one that exists alone unless told to replace it.
// A device, a pipe or an open descriptor such as /dev/stdout is simply written to.
func Deliver(name string, replace bool, write func(io.Writer) error) error {
	stream, err := openStream(name)
	if err != nil {
		return err
	}
	if stream != nil {
		return errors.Join(write(stream), stream.Close())
	}
	old, err := os.Stat(name)
	switch {
	case err != nil:
		old = nil
	case old.IsDir():
		return fmt.Errorf("%s is a folder; name a file", name)
	case !replace:
		return option.Errorf("%s: %w; give %v to write over it", name, os.ErrExist, option.Replace)
	default:
		name, err = filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	d, err := newHiddenDraft(filepath.Join(filepath.Dir(name), ".kithdb-"+rand.Text()[:10]+".part"))
	if err != nil {
		return err
	}
	return d.publish(name, func(w io.Writer) error {
		if old != nil { // a private file stays private
			if err := d.f.Chmod(old.Mode().Perm()); err != nil {
				return err
			}
		}
		if err := write(w); err != nil {
			return err
		}
		if _, err := os.Stat(name); err == nil && !replace {
			return fmt.Errorf("%s: %w, made while this was being written", name, os.ErrExist)
		}
		return nil
	})
}

// openStream opens a name that must be written in place, and returns nil for any other.
func openStream(name string) (*os.File, error) {
	if process, fd, ok := descriptorOf(name); ok {
		if process != "" && process != strconv.Itoa(os.Getpid()) {
			return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		}
		// A copy shares the position and the mode that the shell gave it. Opening the name again would not.
		copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return nil, &os.PathError{Op: "open", Path: name, Err: err}
		}
		return os.NewFile(uintptr(copied), name), nil
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return os.OpenFile(name, os.O_WRONLY, 0)
	}
	return nil, nil
}

// descriptorPath matches the name of a descriptor on macOS and on Linux, where it includes the process.
var descriptorPath = regexp.MustCompile(`^(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d+)$`)

// descriptorOf follows the links from name one by one, and reports whether they pass through an open descriptor.
// Following them to the end would find only the file that the shell has redirected it to.
func descriptorOf(name string) (process string, fd int, ok bool) {
	const mostLinks = 40 // Linux's own limit
	for range mostLinks {
		name, _ = filepath.Abs(name) // if it fails, so does the next step
		dir, err := filepath.EvalSymlinks(filepath.Dir(name))
		if err != nil {
			break
		}
		if match := descriptorPath.FindStringSubmatch(filepath.Join(dir, filepath.Base(name))); match != nil {
			fd, err = strconv.Atoi(match[2])
			return match[1], fd, err == nil
		}
		name, err = os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
	}
	return "", 0, false
}
