// Package mpi is the one collective that a fit needs, from the MPI library that the loader finds. It uses no cgo.
// MPICH, with the libraries that share its ABI, and Open MPI differ only in how they name their constants.
package mpi

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/kithdb/kithdb/internal/flat"
)

// In MPICH's mpi.h these handles are numbers. In Open MPI they are the addresses of symbols.
const (
	mpichWorld = 0x44000000
	mpichByte  = 0x4c00010d
)

// A World is all ranks of a job. Its methods must be called from the thread that called Init.
type World struct {
	rank, size  int32
	world, byte uintptr // MPI_COMM_WORLD and MPI_BYTE

	allGather  func(send unsafe.Pointer, n int32, kind uintptr, receive unsafe.Pointer, each int32, sameKind, comm uintptr) int32
	allGatherV func(send unsafe.Pointer, n int32, kind uintptr, receive unsafe.Pointer, counts, offsets *int32, sameKind, comm uintptr) int32
	finalize   func() int32
	exit       func(status int32)

	counts, offsets []int32
	received        []uint64
}

// libraries returns the names to try, those of the launcher's own MPI first.
func libraries() []string {
	names := []string{"libmpi.so.12", "libmpich.so.12", "libmpi.so.40", "libmpi.so"}
	if runtime.GOOS == "darwin" {
		names = []string{"libmpi.12.dylib", "libmpich.12.dylib", "libmpi.40.dylib", "libmpi.dylib"}
	}
	if named := os.Getenv("KITHDB_MPI_LIBRARY"); named != "" {
		return []string{named}
	}
	if os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		return names[2:]
	}
	return names
}

func load() (library uintptr, err error) {
	for _, name := range libraries() {
		library, err = purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
		if err == nil {
			return library, nil
		}
	}
	return 0, fmt.Errorf("no MPI library was found (tried %s); install MPICH or Open MPI, and put its lib folder in LD_LIBRARY_PATH",
		strings.Join(libraries(), ", "))
}

// Init loads the library and joins the job. The caller has locked its goroutine to the main thread.
func Init() (*World, error) {
	library, err := load()
	if err != nil {
		return nil, err
	}
	w := &World{world: mpichWorld, byte: mpichByte}
	if world, err := purego.Dlsym(library, "ompi_mpi_comm_world"); err == nil {
		w.world = world
		w.byte, err = purego.Dlsym(library, "ompi_mpi_byte")
		if err != nil {
			return nil, err
		}
	}
	var (
		initThread func(argc, argv unsafe.Pointer, required int32, provided *int32) int32
		rank, size func(comm uintptr, result *int32) int32
	)
	for name, function := range map[string]any{
		"MPI_Init_thread": &initThread, "MPI_Comm_rank": &rank, "MPI_Comm_size": &size,
		"MPI_Allgather": &w.allGather, "MPI_Allgatherv": &w.allGatherV, "MPI_Finalize": &w.finalize, "exit": &w.exit,
	} {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return nil, fmt.Errorf("the library that was found is not MPI: %w", err)
		}
		purego.RegisterFunc(function, address)
	}
	const funneled = 1 // MPI_THREAD_FUNNELED: there are other threads, and they make no MPI call
	if initThread(nil, nil, funneled, new(int32)) != 0 || rank(w.world, &w.rank) != 0 || size(w.world, &w.size) != 0 {
		return nil, errors.New("MPI failed to start")
	}
	// A library that the launcher does not know starts every process as a job of its own.
	launched := []string{os.Getenv("PMI_SIZE"), os.Getenv("OMPI_COMM_WORLD_SIZE")}
	if w.size == 1 && slices.ContainsFunc(launched, func(n string) bool { return n != "" && n != "1" }) {
		return nil, errors.New("the MPI library that was found does not belong to this mpiexec; put its lib folder first in LD_LIBRARY_PATH")
	}
	w.counts = make([]int32, w.size)
	w.offsets = make([]int32, w.size)
	return w, nil
}

// Place returns this process's rank, and the number of ranks.
func (w *World) Place() (rank, size int) { return int(w.rank), int(w.size) }

// AllGather returns every rank's bytes in rank order. They are valid until the next call.
func (w *World) AllGather(mine []byte) ([][]byte, error) {
	length := []int32{int32(len(mine))}
	if code := w.allGather(unsafe.Pointer(&length[0]), 4, w.byte, unsafe.Pointer(&w.counts[0]), 4, w.byte, w.world); code != 0 {
		return nil, fmt.Errorf("MPI_Allgather failed with code %d", code)
	}
	total := int32(0)
	for rank, n := range w.counts {
		w.offsets[rank] = total
		total += (n + 7) &^ 7 // each part starts on a multiple of eight bytes, so that it can be viewed as words
	}
	w.received = flat.Resize(w.received, int(total/8)+1)
	all := flat.Bytes(w.received)
	if total > 0 {
		code := w.allGatherV(unsafe.Pointer(unsafe.SliceData(mine)), length[0], w.byte, unsafe.Pointer(&all[0]), &w.counts[0], &w.offsets[0], w.byte, w.world)
		if code != 0 {
			return nil, fmt.Errorf("MPI_Allgatherv failed with code %d", code)
		}
	}
	parts := make([][]byte, w.size)
	for rank := range parts {
		parts[rank] = all[w.offsets[rank]:][:w.counts[rank]]
	}
	return parts, nil
}

// Exit leaves the job, when every rank does, and ends the process. It goes through the C library, because MPICH takes
// leave of its launcher in an exit handler, without which the launcher kills the other ranks.
func (w *World) Exit(status int) {
	w.finalize()
	w.exit(int32(status))
}
