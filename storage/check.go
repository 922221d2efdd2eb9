package storage

// This file compares every file of an artefact with its checksum.

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// Check reads every byte of the artefact and compares it with its checksum.
func (a *Artefact) Check(progress func(bytes int64) error) error {
	return a.eachFile(func(_ string, data []byte) error { return progress(int64(len(data))) })
}

// eachFile passes each file once it has passed its checksum. The data is valid for one call.
func (a *Artefact) eachFile(each func(name string, data []byte) error) error {
	index, err := a.readIndexFile() // it may have been damaged since the artefact was opened
	if err != nil {
		return a.unreadable(err)
	}
	if err := each(indexFile, index); err != nil {
		return err
	}
	var buf bytes.Buffer
	pass := func(name string, want fileSum) error {
		if err := readChecked(&buf, filepath.Join(a.path, name), want); err != nil {
			return a.unreadable(err)
		}
		return each(name, buf.Bytes())
	}
	err = pass(badgerManifest, a.index.Manifest)
	for i := 0; err == nil && i < len(a.index.Tables); i++ {
		err = pass(tableName(i), a.index.Tables[i].fileSum)
	}
	return err
}

func readChecked(buf *bytes.Buffer, name string, want fileSum) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() != want.Size {
		return fmt.Errorf("%s has %d bytes and should have %d", filepath.Base(name), info.Size(), want.Size)
	}
	buf.Reset()
	buf.Grow(int(want.Size) + bytes.MinRead)
	if _, err := buf.ReadFrom(f); err != nil {
		return err
	}
	if sumOf(buf.Bytes()) != want {
		return fmt.Errorf("%s fails its checksum", filepath.Base(name))
	}
	return nil
}
