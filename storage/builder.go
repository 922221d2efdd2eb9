package storage

// This file writes an artefact: Badger's tables and manifest, and the index of their checksums.

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/dgraph-io/ristretto/v2/z"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/flat"
)

const (
	tableSize      = 1 << 20 // a mapped table counts as resident, so several must fit the least budget
	blockSize      = 4096    // Badger's default
	badgerVersion  = 1       // every key has one version, since an artefact never changes
	badgerLevel    = 6       // the last of Badger's default levels, where tables do not overlap
	indexFile      = "kithdb.index"
	badgerManifest = "MANIFEST"
	// Badger moves a block twice as it grows, so a table takes over three times its size until it is done. An allocator
	// that begins too small ends at six times, which memory.Reserve cannot pay for.
	allocatorRatio = 4
)

// An artefact's index file describes its other files.
type artefactIndex struct {
	Manifest fileSum    `json:"manifest"`
	Tables   []tableSum `json:"tables"`
}

type fileSum struct {
	Size int64  `json:"size"`
	CRC  uint32 `json:"crc32c"`
}

type tableSum struct {
	fileSum
	Last []byte `json:"last"` // the table's greatest key
}

func sumOf(data []byte) fileSum { return fileSum{int64(len(data)), crc32.Checksum(data, castagnoli)} }

// recordSum is the checksum that starts every stored value. It covers the key, so no value can pass for another's.
// Badger's own checksums would not do: a block that fails one looks like keys that are absent.
func recordSum(key, payload []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, payload)
}

// A Builder writes one artefact, in rising order of keys.
type Builder struct {
	writer  *Writer
	path    string
	entry   Entry
	index   artefactIndex
	pool    *z.AllocatorPool
	table   *table.Builder
	last    []byte
	value   []byte
	shared  int    // tables of another artefact, which are durable already
	charged int64  // to the budget
	smaller uint64 // the size of a table after Expect, or 0 for tableSize
	// One table at a time is written beside the filling of the next. Until then, only that goroutine uses these.
	writing sync.WaitGroup
	failed  error
	file    []byte
}

// Expect says about how many bytes will be added. A small artefact then does not pay for clearing a whole table's memory.
func (b *Builder) Expect(bytes int64) { b.smaller = uint64(min(bytes+4*blockSize, tableSize)) }

// Share begins the artefact with the tables of another whose keys all lie before a family. It makes hard links to them,
// so it writes no table, and either artefact can be dropped without the other.
func (b *Builder) Share(a *Artefact, before byte) error {
	for i, t := range a.index.Tables {
		if t.Last[0] >= before {
			break
		}
		if err := b.shareTable(filepath.Join(a.path, tableName(i)), t.Size); err != nil {
			return err
		}
		b.index.Tables = append(b.index.Tables, t)
		b.last = append(b.last[:0], t.Last...)
	}
	return nil
}

// shareTable copies a table only if the file system has no hard links, or allows none to another user's file.
func (b *Builder) shareTable(path string, size int64) error {
	name := tableName(len(b.index.Tables))
	if b.shared == len(b.index.Tables) {
		err := disk.Link(path, filepath.Join(b.path, name))
		if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, fs.ErrPermission) {
			b.shared++
			b.entry.Bytes += size
			return err
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return b.write(name, data)
}

// Add appends a record. Its key must be greater than all before it.
func (b *Builder) Add(key, payload []byte) error {
	if bytes.Compare(key, b.last) <= 0 {
		return fmt.Errorf("artefact %s: key %x does not follow %x", b.entry.Dir, key, b.last)
	}
	if b.pool == nil {
		b.allocate()
	}
	if b.table == nil {
		b.table = table.NewTableBuilder(table.Options{TableSize: cmp.Or(b.smaller, tableSize), BlockSize: blockSize, AllocPool: b.pool})
	}
	b.last = append(b.last[:0], key...)
	b.value = binary.BigEndian.AppendUint32(b.value[:0], recordSum(key, payload))
	b.value = append(b.value, payload...)
	b.table.Add(y.KeyWithTs(key, badgerVersion), y.ValueStruct{Value: b.value}, 0)
	if b.table.ReachedCapacity() {
		return b.endTable()
	}
	return nil
}

// allocate makes the memory of one table. If the budget has plenty, it pays for a second, which is filled while the first
// is sealed.
func (b *Builder) allocate() {
	budget := b.writer.store.cache.budget
	bytes := allocatorRatio * int64(cmp.Or(b.smaller, tableSize))
	b.pool = z.NewAllocatorPool(2)
	b.pool.Return(z.NewAllocator(int(bytes), "table"))
	if bytes == allocatorRatio*tableSize && budget.TryTake(2*bytes, max(budget.Size()/2, 16*bytes)) {
		b.charged = 2 * bytes
	}
}

func (b *Builder) endTable() error {
	b.writing.Wait()
	if b.failed != nil {
		return b.failed
	}
	full := b.table
	last := bytes.Clone(b.last)
	b.table = nil
	seal := sync.OnceFunc(func() {
		done := full.Done()
		b.file = flat.Resize(b.file, done.Size)
		done.Copy(b.file)
		full.Close()
	})
	if b.charged == 0 {
		seal()
	}
	b.writing.Go(func() {
		seal()
		b.index.Tables = append(b.index.Tables, tableSum{sumOf(b.file), last})
		b.failed = b.write(tableName(len(b.index.Tables)-1), b.file)
	})
	return nil
}

func tableName(i int) string { return table.IDToFilename(uint64(i + 1)) }

func (b *Builder) write(name string, data []byte) error {
	b.entry.Bytes += int64(len(data))
	return disk.WriteFile(filepath.Join(b.path, name), data)
}

// badgerManifestOf returns Badger's list of tables: a magic number, a version, and one checksummed change set.
func badgerManifestOf(tables int) ([]byte, error) {
	var set pb.ManifestChangeSet
	for i := range tables {
		set.Changes = append(set.Changes, &pb.ManifestChange{Id: uint64(i + 1), Op: pb.ManifestChange_CREATE, Level: badgerLevel})
	}
	message, err := proto.Marshal(&set)
	data := binary.BigEndian.AppendUint32([]byte("Bdgr\x00\x00\x00\x08"), uint32(len(message)))
	data = binary.BigEndian.AppendUint32(data, crc32.Checksum(message, castagnoli))
	return append(data, message...), err
}

// Finish returns the artefact's entry, for the caller to describe and publish. It is durable by the time it is published.
func (b *Builder) Finish() (Entry, error) {
	defer b.Close()
	if b.table != nil {
		if err := b.endTable(); err != nil {
			return Entry{}, err
		}
	}
	b.Close() // the syncs below need none of its memory
	if b.failed != nil {
		return Entry{}, b.failed
	}
	manifest, err := badgerManifestOf(len(b.index.Tables))
	if err != nil {
		return Entry{}, err
	}
	b.index.Manifest = sumOf(manifest)
	index, err := json.Marshal(b.index)
	if err != nil {
		return Entry{}, err
	}
	if err := b.write(badgerManifest, manifest); err != nil {
		return Entry{}, err
	}
	if err := b.write(indexFile, index); err != nil {
		return Entry{}, err
	}
	b.entry.Digest = digestOf(index)
	makeDurable := func() error { return syncArtefact(b.path, b.shared, len(b.index.Tables)) }
	if b.writer.lock == nil { // nobody should wait for this later
		return b.entry, makeDurable()
	}
	b.writer.syncs.Go(makeDurable) // beside the manifest's, which saves a small change a third of its waiting
	return b.entry, nil
}

// syncArtefact makes an artefact durable, but for the tables before first, which are shared and so are already.
func syncArtefact(dir string, first, tables int) error {
	names := []string{badgerManifest, indexFile, ".", ".."}
	for i := first; i < tables; i++ {
		names = append(names, tableName(i))
	}
	const together = 8 // syncs that wait at once share a commit of the file system's journal
	var syncs errgroup.Group
	syncs.SetLimit(together)
	for _, name := range names {
		syncs.Go(func() error { return disk.Sync(filepath.Join(dir, name)) })
	}
	return syncs.Wait()
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Close frees the builder's memory. The Writer removes the files of an artefact that was not published.
func (b *Builder) Close() {
	b.writing.Wait()
	if b.table != nil {
		b.table.Close()
	}
	if b.pool != nil {
		b.pool.Release()
	}
	b.writer.store.cache.budget.Give(b.charged)
	b.charged = 0
	b.table = nil
	b.pool = nil
	b.file = nil
	b.value = nil
}
