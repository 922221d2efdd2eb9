package main

// This file has the kernels of vec.MotifKernels.

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of the motif types of package vec, in bytes.
const (
	wideSize  = 64
	motifSize = 28
)

// The offsets of the fields of a Motif.
const (
	fieldA = 4 * iota
	fieldB
	fieldKind
	fieldCount
	fieldOwned
	fieldShared
	fieldWeighted
)

// The vectors of MotifWeights.
const (
	all = iota
	withA
	withB
	partners
	none
	perKind
)

// A wide is a Wide in two registers.
type wide [2]reg.VecVirtual

// half places one half of the n-th Wide from a base.
func half(base reg.Register, n, h int) operand.Mem {
	return operand.Mem{Base: base, Disp: wideSize*n + wideSize/2*h}
}

// apply returns a op b in a new register.
func apply(op func(...operand.Op), a reg.VecVirtual, b operand.Op) reg.VecVirtual {
	result := build.YMM()
	op(b, a, result)
	return result
}

// sum returns the sum of a wide in every lane, in the order of fold.
func (w wide) sum() reg.VecVirtual {
	v := apply(build.VADDPS, w[0], w[1])
	other := build.YMM()
	build.VPERM2F128(operand.Imm(1), v, v, other)
	build.VADDPS(other, v, v)
	for _, order := range []uint64{0b01001110, 0b10110001} { // swap the pairs, and then within each pair
		build.VPERMILPS(operand.Imm(order), v, other)
		build.VADDPS(other, v, v)
	}
	return v
}

// times returns the product of a wide and one in memory.
func (w wide) times(base reg.Register, n int) wide {
	return wide{apply(build.VMULPS, w[0], half(base, n, 0)), apply(build.VMULPS, w[1], half(base, n, 1))}
}

func loadWide(base reg.Register) wide { return wide{load(half(base, 0, 0)), load(half(base, 0, 1))} }

// A motifLoop has the places of the present motif and its message.
type motifLoop struct{ motif, message reg.Register }

func eachMotif(body func(motifLoop)) {
	l := motifLoop{base("motifs"), base("messages")}
	left := length("motifs")
	build.Label("loop")
	build.SUBQ(operand.Imm(motifSize), left)
	build.JL(operand.LabelRef("done"))
	body(l)
	build.ADDQ(operand.Imm(motifSize), l.motif)
	build.ADDQ(operand.Imm(wideSize), l.message)
	build.JMP(operand.LabelRef("loop"))
	build.Label("done")
}

// item returns the address of the item of a table that a field of the motif names.
func (l motifLoop) item(table reg.Register, field int, size uint32) reg.Register {
	at := build.GP64()
	build.MOVL(operand.Mem{Base: l.motif, Disp: field}, at.As32())
	build.IMUL3Q(operand.U32(size), at, at)
	build.ADDQ(table, at)
	return at
}

// value returns a field of the motif in every lane.
func (l motifLoop) value(field int) reg.VecVirtual {
	v := build.YMM()
	build.VBROADCASTSS(operand.Mem{Base: l.motif, Disp: field}, v)
	return v
}

func messages() {
	function("messagesAVX2", "func(messages, motifs, rows, weights []byte)")
	rows, weights := base("rows"), base("weights")
	zero, one := constant(0), constant(1)
	least := constant(1e-25) // vec.LeastMessage
	eachMotif(func(l motifLoop) {
		a, b := l.item(rows, fieldA, wideSize), l.item(rows, fieldB, wideSize)
		w := l.item(weights, fieldKind, perKind*wideSize)
		both := loadWide(a).times(b, 0)
		weighted := both.times(w, partners)
		unshared := apply(build.VSUBPS, one, apply(build.VADDPS, both.sum(), l.value(fieldShared)))
		base := apply(build.VADDPS, weighted.sum(), l.value(fieldWeighted))
		for h, p := range both {
			onlyA, onlyB := apply(build.VSUBPS, load(half(a, 0, h)), p), apply(build.VSUBPS, load(half(b, 0, h)), p)
			m := apply(build.VMULPS, p, half(w, all, h))
			build.VADDPS(apply(build.VMULPS, onlyA, half(w, withA, h)), m, m)
			build.VADDPS(apply(build.VMULPS, onlyB, half(w, withB, h)), m, m)
			build.VADDPS(apply(build.VSUBPS, base, weighted[h]), m, m)
			rest := apply(build.VMAXPS, apply(build.VSUBPS, apply(build.VSUBPS, unshared, onlyA), onlyB), zero)
			build.VADDPS(apply(build.VMULPS, rest, half(w, none, h)), m, m)
			build.VMOVUPS(apply(build.VMAXPS, m, least), half(l.message, 0, h))
		}
	})
	end()
}

func share() {
	function("shareAVX2", "func(messages, motifs []byte, w, shares []float32)")
	w := loadWide(base("w"))
	to := base("shares")
	shares := loadWide(to)
	eachMotif(func(l motifLoop) {
		v := w.times(l.message, 0)
		scale := apply(build.VDIVPS, l.value(fieldCount), v.sum())
		for h, sum := range shares {
			build.VADDPS(apply(build.VMULPS, v[h], scale), sum, sum)
		}
	})
	for h, sum := range shares {
		build.VMOVUPS(sum, half(to, 0, h))
	}
	end()
}

func expect() {
	function("expectAVX2", "func(messages, motifs, rows, sums []byte, w, totals []float32)")
	rows := base("rows")
	w := loadWide(base("w"))
	sums, totals := base("sums"), base("totals")
	eachMotif(func(l motifLoop) {
		total := w.times(l.message, 0).sum()
		build.VMOVSS(total.AsX(), operand.Mem{Base: totals})
		build.ADDQ(operand.Imm(4), totals)
		scale := apply(build.VDIVPS, l.value(fieldOwned), total)
		a, b := loadWide(l.item(rows, fieldA, wideSize)), loadWide(l.item(rows, fieldB, wideSize))
		to := l.item(sums, fieldKind, 2*wideSize)
		for h := range a {
			p := apply(build.VMULPS, a[h], b[h])
			one := apply(build.VADDPS, apply(build.VSUBPS, a[h], p), apply(build.VSUBPS, b[h], p))
			for n, chance := range []reg.VecVirtual{p, one} {
				build.VMOVUPS(apply(build.VADDPS, apply(build.VMULPS, chance, scale), half(to, n, h)), half(to, n, h))
			}
		}
	})
	end()
}
