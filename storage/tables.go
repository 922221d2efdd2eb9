package storage

// This file maps Badger's tables, a few at a time, and seeks in them.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/dgraph-io/ristretto/v2/z"

	"github.com/kithdb/kithdb/internal/memory"
)

const (
	freeTables = 4   // that memory.Reserve pays for
	mostTables = 128 // which keeps the linear search of the pool short
)

// mmap is a variable so that tests can make it fail.
var mmap = z.Mmap

// A tablePool keeps a bounded number of Badger tables mapped, because touched pages count as resident memory.
type tablePool struct {
	mu     sync.Mutex
	limit  int
	mapped []mappedTable // least recently used first
}

type mappedTable struct {
	of     *Artefact
	number int
	file   *z.MmapFile
	table  *table.Table
}

func newTablePool(b *memory.Budget) *tablePool {
	extra := min(b.Size()/memory.MappedShare/tableSize, mostTables-freeTables)
	b.TryTake(extra*tableSize, 0)
	return &tablePool{limit: freeTables + int(extra)}
}

// seek passes the first record at or after key. Badger trusts its bytes, so damage can show as a panic or,
// in a file cut short while mapped, as a fault. Both become errors here.
func (p *tablePool) seek(a *Artefact, number int, key []byte, use func(key, value []byte)) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errors.New("the table cannot be read")
		}
	}()
	t, err := p.get(a, number)
	if err != nil {
		return err
	}
	it := t.NewIterator(table.NOCACHE)
	defer it.Close() // never the last reference: at zero Badger would delete the file
	it.Seek(y.KeyWithTs(key, badgerVersion))
	if !it.Valid() {
		return errors.New("a record is missing")
	}
	use(y.ParseKey(it.Key()), it.Value().Value)
	return nil
}

func (p *tablePool) get(a *Artefact, number int) (*table.Table, error) {
	if a.closed.Load() {
		return nil, fs.ErrClosed
	}
	for i, m := range slices.Backward(p.mapped) {
		if m.of == a && m.number == number {
			p.mapped = append(slices.Delete(p.mapped, i, i+1), m)
			return m.table, nil
		}
	}
	if len(p.mapped) == p.limit {
		p.mapped[0].unmap()
		p.mapped = slices.Delete(p.mapped, 0, 1)
	}
	m := mappedTable{of: a, number: number}
	if err := m.open(); err != nil {
		return nil, err
	}
	p.mapped = append(p.mapped, m)
	return m.table, nil
}

func (m *mappedTable) open() error {
	f, err := os.Open(filepath.Join(m.of.path, tableName(m.number)))
	if err != nil {
		return err
	}
	defer f.Close() // the mapping outlives it
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if want := m.of.index.Tables[m.number].Size; info.Size() != want {
		return fmt.Errorf("it has %d bytes and should have %d", info.Size(), want)
	}
	data, err := mmap(f, false, info.Size())
	if err != nil {
		return os.NewSyscallError("mmap", err)
	}
	m.file = &z.MmapFile{Data: data, Fd: f}
	defer func() {
		if m.table == nil {
			m.unmap()
		}
	}()
	m.table, err = table.OpenTable(m.file, table.Options{ReadOnly: true, BlockSize: blockSize})
	return err
}

func (m mappedTable) unmap() { _ = z.Munmap(m.file.Data) } // it fails only on what was never mapped

// forget unmaps the tables of an artefact.
func (p *tablePool) forget(a *Artefact) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mapped = slices.DeleteFunc(p.mapped, func(m mappedTable) bool {
		if m.of == a {
			m.unmap()
		}
		return m.of == a
	})
}
