package storage

// This file compares every file of an artefact with its checksum.

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// Check reads every byte of the artefact and compares it with its checksum.
func (a *Artefact) Check(progress func(bytes int64) error) error {
	if _, err := a.readIndex(); err != nil { // it may have been damaged since the artefact was opened
		return a.unreadable(err)
	}
	if err := checkFile(filepath.Join(a.path, badgerManifest), a.index.Manifest); err != nil {
		return a.unreadable(err)
	}
	for i, t := range a.index.Tables {
		if err := checkFile(filepath.Join(a.path, tableName(i)), t.fileSum); err != nil {
			return a.unreadable(err)
		}
		if err := progress(t.Size); err != nil {
			return err
		}
	}
	return nil
}

func checkFile(name string, want fileSum) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	sum := crc32.New(castagnoli)
	size, err := io.Copy(sum, f)
	switch {
	case err != nil:
		return err
	case size != want.Size:
		return fmt.Errorf("%s has %d bytes and should have %d", filepath.Base(name), size, want.Size)
	case sum.Sum32() != want.CRC:
		return fmt.Errorf("%s fails its checksum", filepath.Base(name))
	}
	return nil
}
