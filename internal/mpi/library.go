package mpi

// This file finds the library, and tells which binary interface it has.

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

// An abi has the values of the constants that a fit uses, which are all that tells the interfaces apart here.
type abi struct {
	world, byte, int64, sum, inPlace uintptr // MPI_COMM_WORLD, MPI_BYTE, MPI_INT64_T, MPI_SUM and MPI_IN_PLACE
	funneled                         uintptr // MPI_THREAD_FUNNELED: there are other threads, and they make no MPI call
}

// These are from the standard's mpi.h and from MPICH's. In Open MPI the handles are the addresses of symbols.
var (
	standardABI = abi{world: 0x101, byte: 0x247, int64: 0x258, sum: 0x21, inPlace: 1, funneled: 1024}
	mpichABI    = abi{world: 0x44000000, byte: 0x4c00010d, int64: 0x4c00083a, sum: 0x58000003, inPlace: ^uintptr(0), funneled: 1}
)

// A library is a loaded file. It keeps the error of the first symbol that was needed and is missing.
type library struct {
	file    string
	handle  uintptr
	missing error
}

// libraries returns the names to try, without MPICH's under Open MPI's launcher.
func libraries() []string {
	if named := os.Getenv("KITHDB_MPI_LIBRARY"); named != "" {
		return []string{named}
	}
	names := []string{"libmpi.so.12", "libmpich.so.12", "libmpi.so.40", "libmpi_abi.so.1", "libmpi.so", "libmpi_abi.so"}
	if runtime.GOOS == "darwin" {
		names = []string{"libmpi.12.dylib", "libmpich.12.dylib", "libmpi.40.dylib", "libmpi_abi.1.dylib", "libmpi.dylib", "libmpi_abi.dylib"}
	}
	if os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		return names[2:]
	}
	return names
}

func load() (*library, error) {
	var causes []string
	for _, name := range libraries() {
		handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
		if err == nil {
			return &library{file: name, handle: handle}, nil
		}
		causes = append(causes, err.Error())
	}
	return nil, fmt.Errorf("no MPI library could be loaded; install MPICH or Open MPI, and put its lib folder in LD_LIBRARY_PATH "+
		"or its file in KITHDB_MPI_LIBRARY\n  %s", strings.Join(causes, "\n  "))
}

func (l *library) has(symbol string) bool {
	_, err := purego.Dlsym(l.handle, symbol)
	return err == nil
}

func (l *library) need(symbol string) uintptr {
	address, err := purego.Dlsym(l.handle, symbol)
	if err != nil && l.missing == nil {
		l.missing = fmt.Errorf("%s is no MPI library that kithdb can use: it lacks %s", l.name(), symbol)
	}
	return address
}

// name returns the file, with what the library calls itself. That may be asked before MPI_Init.
func (l *library) name() string {
	address, err := purego.Dlsym(l.handle, "MPI_Get_library_version")
	if err != nil {
		return l.file
	}
	text := make([]byte, 8192) // the largest MPI_MAX_LIBRARY_VERSION_STRING, which is the standard's
	purego.SyscallN(address, uintptr(unsafe.Pointer(&text[0])), uintptr(unsafe.Pointer(new(int32))))
	if end := slices.IndexFunc(text, func(c byte) bool { return c == 0 || c == '\n' || c == ',' }); end >= 0 {
		text = text[:end]
	}
	return fmt.Sprintf("%s (%s)", l.file, strings.Join(strings.Fields(string(text)), " "))
}

// standardVersion returns the major version of the standard ABI that the library has, or −1 if it has its own.
func (l *library) standardVersion() int32 {
	var major, minor int32 = -1, -1
	if address, err := purego.Dlsym(l.handle, "MPI_Abi_get_version"); err == nil {
		purego.SyscallN(address, uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	}
	return major
}

// identify goes by symbols and not by the maker's name, since one maker ships several interfaces, and several makers
// ship MPICH's. A wrong guess would end in a segmentation fault.
func (l *library) identify() (abi, error) {
	switch standard := l.standardVersion(); {
	case standard == 1:
		return standardABI, nil
	case standard >= 0: // a draft, or a later one
	case l.has("ompi_mpi_comm_world"):
		return abi{
			world: l.need("ompi_mpi_comm_world"), byte: l.need("ompi_mpi_byte"), int64: l.need("ompi_mpi_int64_t"),
			sum: l.need("ompi_mpi_op_sum"), inPlace: 1, funneled: 1,
		}, nil
	case l.has("MPIR_Dup_fn") && l.has("MPI_UNWEIGHTED"): // MPICH's mpi.h makes programs link to both
		return mpichABI, nil
	}
	return abi{}, errors.New(l.name() + " has a binary interface that kithdb does not know; " +
		"name a library in KITHDB_MPI_LIBRARY that has MPICH's, Open MPI's or the MPI 5 standard one (libmpi_abi)")
}
