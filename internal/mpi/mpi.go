// Package mpi is the collectives that a fit needs, from the MPI library that the loader finds. It uses no cgo.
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
)

// constants are MPI_COMM_WORLD, MPI_BYTE, MPI_INT64_T, MPI_SUM and MPI_IN_PLACE.
type constants struct{ world, byte, int64, sum, inPlace uintptr }

// A function is one of the library's.
type function struct {
	name    string
	address uintptr
}

// A World is all ranks of a job. Its methods must be called from the thread that called Init.
type World struct {
	constants
	rank, size int32

	allToAll, allToAllV, allGatherV, allReduce, finalize, exit function

	args           [9]uintptr
	told, heard    []header
	sent, received buffer
	cells          []int64 // of the sum under way
	parts          [][]byte
	failure        *failure
}

// call calls a function. The addresses among its arguments must lie in what w holds, which neither moves nor is freed.
func (w *World) call(f function, args ...uintptr) error {
	code, _, _ := purego.SyscallN(f.address, append(w.args[:0], args...)...)
	runtime.KeepAlive(w)
	if int32(code) != 0 {
		return fmt.Errorf("%s failed with code %d", f.name, int32(code))
	}
	return nil
}

func address[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }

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
	w := &World{constants: constants{0x44000000, 0x4c00010d, 0x4c00083a, 0x58000003, ^uintptr(0)}}
	symbol := func(name string) uintptr {
		address, missing := purego.Dlsym(library, name)
		err = errors.Join(err, missing)
		return address
	}
	if _, err := purego.Dlsym(library, "ompi_mpi_comm_world"); err == nil {
		w.constants = constants{symbol("ompi_mpi_comm_world"), symbol("ompi_mpi_byte"), symbol("ompi_mpi_int64_t"), symbol("ompi_mpi_op_sum"), 1}
	}
	var initThread, rank, size function
	for name, f := range map[string]*function{
		"MPI_Init_thread": &initThread, "MPI_Comm_rank": &rank, "MPI_Comm_size": &size, "MPI_Alltoall": &w.allToAll,
		"MPI_Alltoallv": &w.allToAllV, "MPI_Allgatherv": &w.allGatherV, "MPI_Allreduce": &w.allReduce, "MPI_Finalize": &w.finalize, "exit": &w.exit,
	} {
		*f = function{name, symbol(name)}
	}
	if err != nil {
		return nil, fmt.Errorf("the library that was found is not MPI: %w", err)
	}
	const funneled = 1 // MPI_THREAD_FUNNELED: there are other threads, and they make no MPI call
	if w.call(initThread, 0, 0, funneled, uintptr(unsafe.Pointer(&w.rank))) != nil ||
		w.call(rank, w.world, uintptr(unsafe.Pointer(&w.rank))) != nil || w.call(size, w.world, uintptr(unsafe.Pointer(&w.size))) != nil {
		return nil, errors.New("MPI failed to start")
	}
	// A library that the launcher does not know starts every process as a job of its own.
	launched := []string{os.Getenv("PMI_SIZE"), os.Getenv("OMPI_COMM_WORLD_SIZE")}
	if w.size == 1 && slices.ContainsFunc(launched, func(n string) bool { return n != "" && n != "1" }) {
		return nil, errors.New("the MPI library that was found does not belong to this mpiexec; put its lib folder first in LD_LIBRARY_PATH")
	}
	w.told = make([]header, w.size)
	w.heard = make([]header, w.size)
	w.parts = make([][]byte, w.size)
	return w, nil
}

// Place returns this process's rank, and the number of ranks.
func (w *World) Place() (rank, size int) { return int(w.rank), int(w.size) }

// Exit leaves the job, when every rank does, and ends the process. It goes through the C library, because MPICH takes
// leave of its launcher in an exit handler, without which the launcher kills the other ranks.
func (w *World) Exit(status int) {
	_ = w.call(w.finalize) // the fit is published or has failed by now
	_ = w.call(w.exit, uintptr(status))
}
