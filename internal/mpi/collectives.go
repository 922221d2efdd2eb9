package mpi

// Every collective opens with the same exchange of headers. A rank that fails need not know which one the others are in:
// it says so in its header, all learn of it at the same step, and one of them tells the user.

import (
	"errors"
	"fmt"
	"math"

	"github.com/kithdb/kithdb/internal/flat"
)

// A step is what a rank is about to do.
type step int16

const (
	gathering step = iota
	routing
	summing
	finishing
)

func (s step) String() string { return [...]string{"AllGather", "AllToAll", "AllSum", "Finish"}[s] }

// A header is what one rank tells another before a collective.
type header struct {
	bytes  int64
	step   step
	status int16 // the exit status of a rank that has failed
}

// A buffer holds a part for each rank, with the counts and offsets that MPI takes.
type buffer struct {
	counts, offsets []int32
	words           []uint64
}

// layOut makes room for the parts that the headers announce. Each starts on a multiple of eight bytes.
func (b *buffer) layOut(headers []header) error {
	b.counts = flat.Resize(b.counts, len(headers))
	b.offsets = flat.Resize(b.offsets, len(headers))
	total := int64(0)
	for rank, h := range headers {
		b.counts[rank] = int32(h.bytes)
		b.offsets[rank] = int32(total)
		total += (h.bytes + 7) &^ 7
	}
	if total > math.MaxInt32 {
		return fmt.Errorf("a collective of %d bytes is more than MPI can count", total)
	}
	b.words = flat.Resize(b.words, int(total/8)+1) // never empty, since MPI checks the address
	return nil
}

func (b *buffer) part(rank int) []byte {
	n := b.counts[rank]
	return flat.Bytes(b.words)[b.offsets[rank]:][:n:n]
}

// A failure is the error of one rank, with its exit status.
type failure struct {
	rank, status int
	cause        string
}

func (f *failure) Error() string {
	if f.rank == 0 {
		return f.cause
	}
	return fmt.Sprintf("rank %d: %s", f.rank, f.cause)
}

func (w *World) tellAll(h header) {
	for rank := range w.told {
		w.told[rank] = h
	}
}

// open exchanges the headers. It fails, on all ranks alike, if one has failed or they are out of step.
// The cause is that of this rank's failure.
func (w *World) open(cause []byte) error {
	if w.failure != nil {
		return w.failure
	}
	n := uintptr(flat.Size[header]())
	if err := w.collective(w.allToAll, address(w.told), n, w.byte, address(w.heard), n, w.byte, w.world); err != nil {
		return err
	}
	for rank, h := range w.heard {
		if h.status != 0 {
			return w.learnFailure(rank, cause)
		}
	}
	first := w.heard[0]
	for rank, h := range w.heard {
		if h.step != first.step || h.step == summing && h.bytes != first.bytes {
			w.failure = &failure{0, 1, fmt.Sprintf("ranks 0 and %d are out of step, in %v and %v", rank, first.step, h.step)}
			return w.failure
		}
	}
	return nil
}

// learnFailure has the rank that failed send its cause to all.
func (w *World) learnFailure(failed int, cause []byte) error {
	h := w.heard[failed]
	clear(w.heard)
	w.heard[failed] = h
	all, err := w.gather(cause)
	if err != nil {
		return err
	}
	w.failure = &failure{failed, int(h.status), string(all[failed])}
	return w.failure
}

// gather moves the bytes that the headers announced.
func (w *World) gather(mine []byte) ([][]byte, error) {
	in := &w.received
	if err := in.layOut(w.heard); err != nil {
		return nil, err
	}
	copy(in.part(int(w.rank)), mine)
	if len(in.words) == 1 { // no rank has anything
		return w.receivedParts(), nil
	}
	err := w.collective(w.allGatherV, w.inPlace, 0, w.byte, address(in.words), address(in.counts), address(in.offsets), w.byte, w.world)
	return w.receivedParts(), err
}

func (w *World) receivedParts() [][]byte {
	for rank := range w.parts {
		w.parts[rank] = w.received.part(rank)
	}
	return w.parts
}

// AllGather returns every rank's bytes in rank order. They are valid until the next call.
func (w *World) AllGather(mine []byte) ([][]byte, error) {
	w.tellAll(header{bytes: int64(len(mine)), step: gathering})
	if err := w.open(nil); err != nil {
		return nil, err
	}
	return w.gather(mine)
}

// AllToAll sends to[r] to rank r, and returns what each rank sent here, in rank order. That is valid until the next call.
func (w *World) AllToAll(to [][]byte) ([][]byte, error) {
	for rank := range w.told {
		w.told[rank] = header{bytes: int64(len(to[rank])), step: routing}
	}
	out := &w.sent
	if err := out.layOut(w.told); err != nil {
		return nil, err
	}
	for rank, part := range to { // MPI_Alltoallv sends from one buffer
		copy(out.part(rank), part)
	}
	if err := w.open(nil); err != nil {
		return nil, err
	}
	in := &w.received
	if err := in.layOut(w.heard); err != nil {
		panic(err) // the others are past the headers, and only the launcher can stop them now
	}
	err := w.collective(w.allToAllV, address(out.words), address(out.counts), address(out.offsets), w.byte,
		address(in.words), address(in.counts), address(in.offsets), w.byte, w.world)
	return w.receivedParts(), err
}

// AllSum replaces each cell by its sum over all ranks.
func (w *World) AllSum(cells []int64) error {
	w.tellAll(header{bytes: 8 * int64(len(cells)), step: summing})
	if err := w.open(nil); err != nil || len(cells) == 0 {
		return err
	}
	if len(cells) > math.MaxInt32 {
		return fmt.Errorf("a sum of %d cells is more than MPI can count", len(cells))
	}
	w.cells = cells
	err := w.collective(w.allReduce, w.inPlace, address(w.cells), uintptr(len(cells)), w.int64, w.sum, w.world)
	w.cells = nil
	return err
}

// Finish says how this rank ended, and returns the status and the error of the first rank that failed, if any did.
func (w *World) Finish(status int, err error) (int, error) {
	var cause []byte
	if err != nil {
		cause = []byte(err.Error())
	}
	w.tellAll(header{int64(len(cause)), finishing, int16(status)})
	err = w.open(cause)
	if f, ok := errors.AsType[*failure](err); ok {
		return f.status, f
	}
	return flat.Count(err != nil), err
}
