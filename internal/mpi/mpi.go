// Package mpi is the collectives that a fit needs, from the MPI library that the loader finds. It uses no cgo.
package mpi

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A function is one of the library's.
type function struct {
	name    string
	address uintptr
}

// A World is all ranks of a job. Its methods must be called from the thread that called Init.
type World struct {
	abi
	rank, size, threadSupport int32

	allToAll, allToAllV, allGatherV, allReduce, test, yield, finalize, exit function

	args           [10]uintptr
	told, heard    []header
	sent, received buffer
	cells          []int64 // of the sum under way
	parts          [][]byte
	failure        *failure

	// Of the collective under way. Each is large enough under every interface.
	request uintptr
	status  [8]uint64
	done    int32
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

// collective starts a nonblocking collective and waits for it. MPI's own waiting spins, and with more ranks than cores
// that keeps the awaited rank off its core for a whole time slice. So this gives way between polls.
func (w *World) collective(f function, args ...uintptr) error {
	request := uintptr(unsafe.Pointer(&w.request))
	err := w.call(f, append(append(w.args[:0], args...), request)...)
	for err == nil {
		err = w.call(w.test, request, uintptr(unsafe.Pointer(&w.done)), address(w.status[:]))
		if w.done != 0 {
			break
		}
		_ = w.call(w.yield) // it cannot fail
	}
	return err
}

func address[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }

// Init loads the library and joins the job. The caller has locked its goroutine to the main thread.
func Init() (*World, error) {
	// UCX would patch the C library to learn when memory is unmapped, and keep buffers pinned until then. Go unmaps without
	// the C library, so a pinned buffer could be stale. The patching also takes 0.4 s.
	if _, chosen := os.LookupEnv("UCX_MEM_EVENTS"); !chosen {
		_ = os.Setenv("UCX_MEM_EVENTS", "no") // it fails only on a malformed name
	}
	l, err := load()
	if err != nil {
		return nil, err
	}
	bind := func(name string) function { return function{name, l.need(name)} }
	initThread := bind("MPI_Init_thread")
	rank := bind("MPI_Comm_rank")
	size := bind("MPI_Comm_size")
	w := &World{
		allToAll: bind("MPI_Ialltoall"), allToAllV: bind("MPI_Ialltoallv"), allGatherV: bind("MPI_Iallgatherv"),
		allReduce: bind("MPI_Iallreduce"), test: bind("MPI_Test"), yield: bind("sched_yield"),
		finalize: bind("MPI_Finalize"), exit: bind("exit"),
	}
	w.abi, err = l.identify()
	if err != nil || l.missing != nil {
		return nil, cmp.Or(err, l.missing)
	}
	if w.call(initThread, 0, 0, w.funneled, uintptr(unsafe.Pointer(&w.threadSupport))) != nil ||
		w.call(rank, w.world, uintptr(unsafe.Pointer(&w.rank))) != nil || w.call(size, w.world, uintptr(unsafe.Pointer(&w.size))) != nil {
		return nil, fmt.Errorf("%s failed to start", l.name())
	}
	if w.size == 1 {
		if err := checkAlone(l); err != nil {
			return nil, err
		}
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
