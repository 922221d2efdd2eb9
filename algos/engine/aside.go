package engine

import (
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/memory"
)

// Aside runs f, during which the array is not used and may move to disk. No copy of the Array may outlast the call.
func (a *Array[T]) Aside(f func() error) error {
	if a.values == nil {
		return f()
	}
	idle := &idleArray[T]{Array: a, length: len(a.values)}
	a.engine.space.AddSpiller(idle, memory.Last)
	err := f()
	a.engine.space.RemoveSpiller(idle)
	if idle.file == nil {
		return err
	}
	defer a.engine.space.CloseFile(idle.file)
	if err != nil {
		return err
	}
	a.values, err = NewTable[T](a.engine, idle.length, "labels that were set aside")
	if err == nil {
		_, err = idle.file.ReadAt(flat.Bytes(a.values), 0)
	}
	return err
}

// An idleArray is a memory.Spiller.
type idleArray[T any] struct {
	*Array[T]
	length int
	file   *disk.File
}

func (a *idleArray[T]) Held() int64 { return int64(cap(a.values) * flat.Size[T]()) }

func (a *idleArray[T]) Spill() (err error) {
	if a.values == nil {
		return nil
	}
	a.file, err = a.engine.space.OpenFile()
	if err == nil {
		_, err = a.file.WriteAt(flat.Bytes(a.values), 0)
	}
	a.Close()
	return err
}
