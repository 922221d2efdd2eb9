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
	"sync/atomic"

	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/dgraph-io/ristretto/v2/z"
	"golang.org/x/sys/unix"

	"github.com/kithdb/kithdb/internal/memory"
)

const (
	freeTables = 4   // that memory.Reserve pays for
	mostTables = 128 // which keeps the linear search of the pool short
)

// mmap is a variable so that tests can make it fail.
var mmap = z.Mmap

// A tablePool keeps a bounded number of Badger tables mapped, because touched pages count as resident memory.
// Its lock covers only the list, so threads map, read and unmap side by side.
type tablePool struct {
	mu     sync.Mutex
	idle   sync.Cond // a table has lost its last reader
	limit  int
	mapped []*mappedTable // least recently used first
}

type mappedTable struct {
	of      *Artefact
	number  int
	readers int          // under the pool's lock
	scanned bool         // half of the table before it had been read when it was asked for
	read    atomic.Int64 // the bytes of the values that were asked for

	opening sync.Mutex
	file    *z.MmapFile
	table   *table.Table
}

func newTablePool(b *memory.Budget) *tablePool {
	extra := min(b.Size()/memory.MappedShare/tableSize, mostTables-freeTables)
	b.TryTake(extra*tableSize, 0)
	p := &tablePool{limit: freeTables + int(extra)}
	p.idle.L = &p.mu
	return p
}

// seek passes the first record at or after key. Badger trusts its bytes, so damage can show as a panic or,
// in a file cut short while mapped, as a fault. Both become errors here.
func (p *tablePool) seek(a *Artefact, number int, key []byte, use func(key, value []byte)) (err error) {
	m, evicted, err := p.borrow(a, number)
	if err != nil {
		return err
	}
	defer p.giveBack(m)
	evicted.unmap()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errors.New("the table cannot be read")
		}
	}()
	if err := m.open(); err != nil {
		return err
	}
	it := m.table.NewIterator(table.NOCACHE)
	defer it.Close() // never the last reference: at zero Badger would delete the file
	it.Seek(y.KeyWithTs(key, badgerVersion))
	if !it.Valid() {
		return errors.New("a record is missing")
	}
	value := it.Value().Value
	if m.read.Add(int64(len(value))) < tableSize && !m.scanned {
		m.expect(value)
	}
	use(y.ParseKey(it.Key()), value)
	return nil
}

// expect has the system read a long value at once, and not page by page.
func (m *mappedTable) expect(value []byte) {
	page := os.Getpagesize()
	if at := cap(m.file.Data) - cap(value); len(value) > 2*page && at >= 0 {
		_ = unix.Madvise(m.file.Data[at&^(page-1):at+len(value)], unix.MADV_WILLNEED) // only a hint
	}
}

// borrow returns the place of a table in the pool, and any table that had to leave for it. It waits if all have readers.
func (p *tablePool) borrow(a *Artefact, number int) (m, evicted *mappedTable, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !a.closed.Load() {
		for i, m := range slices.Backward(p.mapped) {
			if m.of == a && m.number == number {
				p.mapped = append(slices.Delete(p.mapped, i, i+1), m)
				m.readers++
				return m, nil, nil
			}
		}
		scanned := slices.ContainsFunc(p.mapped, func(m *mappedTable) bool { return m.of == a && m.number == number-1 && m.read.Load() > tableSize/2 })
		if len(p.mapped) == p.limit {
			i := slices.IndexFunc(p.mapped, func(m *mappedTable) bool { return m.readers == 0 })
			if i < 0 {
				p.idle.Wait()
				continue
			}
			evicted = p.mapped[i]
			p.mapped = slices.Delete(p.mapped, i, i+1)
		}
		m = &mappedTable{of: a, number: number, readers: 1, scanned: scanned}
		p.mapped = append(p.mapped, m)
		return m, evicted, nil
	}
	return nil, nil, fs.ErrClosed
}

// giveBack undoes borrow.
func (p *tablePool) giveBack(m *mappedTable) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m.readers--
	if m.readers == 0 {
		p.idle.Broadcast()
	}
}

// open maps the table, unless an earlier reader has.
func (m *mappedTable) open() error {
	m.opening.Lock()
	defer m.opening.Unlock()
	if m.table != nil {
		return nil
	}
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
	if !m.scanned && m.number > 0 {
		_ = z.Madvise(data, false) // only a hint, without which the system reads the whole table for one record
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

// unmap does nothing with nil.
func (m *mappedTable) unmap() {
	if m != nil && m.file != nil {
		_ = z.Munmap(m.file.Data) // it fails only on what was never mapped
		m.file = nil
	}
}

// The threads of one scan are rarely more than nearTables apart, and a scan rarely skips farTables.
const nearTables, farTables = 3, 8

// leave unmaps a table that lies somewhat before one that is being read, if there is one without readers.
func (p *tablePool) leave(a *Artefact, number int) {
	var left *mappedTable
	p.mu.Lock()
	i := slices.IndexFunc(p.mapped, func(m *mappedTable) bool {
		return m.of == a && m.readers == 0 && number-farTables <= m.number && m.number < number-nearTables
	})
	if i >= 0 {
		left = p.mapped[i]
		p.mapped = slices.Delete(p.mapped, i, i+1)
	}
	p.mu.Unlock()
	left.unmap()
}

// forget unmaps the tables of a closed artefact, once their readers have left.
func (p *tablePool) forget(a *Artefact) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for slices.ContainsFunc(p.mapped, func(m *mappedTable) bool { return m.of == a && m.readers > 0 }) {
		p.idle.Wait()
	}
	p.mapped = slices.DeleteFunc(p.mapped, func(m *mappedTable) bool {
		if m.of == a {
			m.unmap()
		}
		return m.of == a
	})
}
