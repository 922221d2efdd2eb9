package storage

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func swap[T any](t *testing.T, variable *T, value T) {
	was := *variable
	*variable = value
	t.Cleanup(func() { *variable = was })
}

func dropAll(t *testing.T, s *Store) {
	w := Must(s.Write(t.Context(), "drop", false))
	defer w.Close()
	Check(t, w.Drop(func(m *Manifest) { m.Artefacts = nil }))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// flockOnNFS locks as if each caller were on a host of its own, by the rules in flock(2).
func flockOnNFS(fd, how int) error {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return err
	}
	if how&unix.LOCK_EX != 0 && Must(unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0))&unix.O_ACCMODE == unix.O_RDONLY {
		return unix.EBADF
	}
	return unix.Flock(fd, how)
}

func TestAReaderOnAnotherHostKeepsItsArtefact(t *testing.T) {
	swap(t, &sysFlock, flockOnNFS)
	writer := openStore(t, t.TempDir())
	a := Must(openStore(t, writer.dir).Artefact(publish(t, writer, 10, 100)))
	dropAll(t, writer)
	_, err := a.Get(Key('A', 3), new([]byte))
	Check(t, err)
	a.Close()
	if exists(a.path) {
		t.Error("the last reader did not free the space")
	}
}

func TestAFileSystemWithoutLocksIsNoDamage(t *testing.T) {
	s := openStore(t, t.TempDir())
	e := publish(t, s, 10, 100)
	for _, errno := range []error{unix.ENOLCK, unix.ENOSYS} {
		swap(t, &sysFlock, func(int, int) error { return errno })
		a := Must(s.Artefact(e))
		Must(a.Get(Key('A', 3), new([]byte)))
		a.Close()
		if _, err := s.Write(t.Context(), "test", false); !errors.Is(err, errno) || errors.Is(err, ErrDamaged) {
			t.Errorf("a writer gets %v", err)
		}
	}
	a := Must(s.Artefact(e))
	swap(t, &sysFlock, unix.Flock)
	dropAll(t, openStore(t, s.dir))
	if _, err := a.Get(Key('A', 3), new([]byte)); !errors.Is(err, ErrDropped) {
		t.Errorf("a reader without a lock gets %v after a drop", err)
	}
}

func TestAFailedMappingIsNoDamage(t *testing.T) {
	s := openStore(t, t.TempDir())
	a := Must(s.Artefact(publish(t, s, 10, 100)))
	for _, errno := range []error{unix.ENOMEM, unix.ENODEV, unix.EAGAIN, unix.ENFILE} {
		swap(t, &mmap, func(*os.File, bool, int64) ([]byte, error) { return nil, errno })
		if _, err := a.Get(Key('A', 3), new([]byte)); !errors.Is(err, errno) || errors.Is(err, ErrDamaged) {
			t.Errorf("got %v", err)
		}
	}
}
