package disk

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

// The file system of /proc answers fsync with EINVAL, as some network file systems do for a directory.
func TestOnlyADirectoryMayRefuseASync(t *testing.T) {
	if err := Sync("/proc"); err != nil {
		t.Error(err)
	}
	if err := Sync("/proc/self/status"); err == nil {
		t.Error("a file that cannot be synced passes for durable")
	}
}

func TestAKillWouldLeaveNoDraft(t *testing.T) {
	dir := t.TempDir()
	probe := createUnnamed(filepath.Join(dir, "probe"))
	if probe == nil {
		t.Skip("the temporary folder's file system has no unnamed files")
	}
	defer probe.Close()
	err := Deliver(filepath.Join(dir, "out"), false, func(w io.Writer) error {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("the folder has %v while the file is written", entries)
		}
		_, err := io.WriteString(w, "whole")
		return err
	})
	if got, _ := os.ReadFile(filepath.Join(dir, "out")); err != nil || string(got) != "whole" {
		t.Errorf("got %q and %v", got, err)
	}
}
