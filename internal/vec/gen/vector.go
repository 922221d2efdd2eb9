package main

// This file has the kernels of vec.Kernels, and prefetch.

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func prefetch() {
	function("prefetch", "func(base *byte, size, reach uintptr, indexes []uint32)")
	start, size := word("base"), word("size")
	further := word("reach")
	build.ADDQ(start, further)
	index, n := base("indexes"), length("indexes")
	offset := build.GP64()
	build.Label("loop")
	build.SUBQ(operand.Imm(1), n)
	build.JL(operand.LabelRef("done"))
	build.MOVL(operand.Mem{Base: index}, offset.As32())
	build.IMULQ(size, offset)
	build.PREFETCHT0(operand.Mem{Base: start, Index: offset, Scale: 1})
	build.PREFETCHT0(operand.Mem{Base: further, Index: offset, Scale: 1})
	build.ADDQ(operand.Imm(4), index)
	build.JMP(operand.LabelRef("loop"))
	build.Label("done")
	build.RET()
}

// addRows holds 32 sums, and then 8, in registers across all rows.
func addRows() {
	function("addRowsAVX2", "func(dst, table []float32, rows []uint32, scales []float32)")
	dst, table, rows, scales := base("dst"), base("table"), base("rows"), base("scales")
	width, count := length("dst"), length("rows")
	left, i, offset := build.GP64(), build.GP64(), build.GP64()
	build.MOVQ(width, left)
	for _, stretch := range []struct {
		name      string
		registers int
	}{{"wide", 4}, {"narrow", 1}} {
		label := func(part string) operand.LabelRef { return operand.LabelRef(stretch.name + part) }
		build.Label(stretch.name)
		build.CMPQ(left, operand.Imm(uint64(8*stretch.registers)))
		build.JL(label("Done"))
		sums := make([]reg.VecVirtual, stretch.registers)
		for r := range sums {
			sums[r] = load(operand.Mem{Base: dst, Disp: 32 * r})
		}
		build.XORQ(i, i)
		build.JMP(label("Test"))
		build.Label(string(label("Row")))
		scale, term := build.YMM(), build.YMM()
		build.MOVL(operand.Mem{Base: rows, Index: i, Scale: 4}, offset.As32())
		build.IMULQ(width, offset)
		build.VBROADCASTSS(operand.Mem{Base: scales, Index: i, Scale: 4}, scale)
		for r, sum := range sums {
			build.VMULPS(operand.Mem{Base: table, Index: offset, Scale: 4, Disp: 32 * r}, scale, term)
			build.VADDPS(term, sum, sum)
		}
		build.INCQ(i)
		build.Label(string(label("Test")))
		build.CMPQ(i, count)
		build.JL(label("Row"))
		for r, sum := range sums {
			build.VMOVUPS(sum, operand.Mem{Base: dst, Disp: 32 * r})
		}
		build.ADDQ(operand.U32(32*stretch.registers), dst)
		build.ADDQ(operand.U32(32*stretch.registers), table)
		build.SUBQ(operand.Imm(uint64(8*stretch.registers)), left)
		build.JMP(label(""))
		build.Label(string(label("Done")))
	}
	end()
}

func reductions() {
	function("maxAVX2", "func(x []float32) float32")
	x := base("x")
	most := load(operand.Mem{Base: x})
	each("x", func(at func(reg.Register) operand.Mem) { build.VMAXPS(at(x), most, most) })
	fold(most, build.VMAXPS)

	sumOf := func(name string, term func() func(v reg.VecVirtual, other operand.Mem)) {
		function(name, "func(x, y []float32) float32")
		x, y := base("x"), base("y")
		sum := constant(0)
		combine := term()
		each("x", func(at func(reg.Register) operand.Mem) {
			v := load(at(x))
			combine(v, at(y))
			build.VADDPS(v, sum, sum)
		})
		fold(sum, build.VADDPS)
	}
	sumOf("dotAVX2", func() func(reg.VecVirtual, operand.Mem) {
		return func(v reg.VecVirtual, y operand.Mem) { build.VMULPS(y, v, v) }
	})
	sumOf("distanceAVX2", func() func(reg.VecVirtual, operand.Mem) {
		sign := constant(float32(math.Copysign(0, -1)))
		return func(v reg.VecVirtual, y operand.Mem) {
			build.VSUBPS(y, v, v)
			build.VANDNPS(v, sign, v)
		}
	})
}

func elementwise() {
	function("mulAVX2", "func(dst, x, y []float32)")
	dst, x, y := base("dst"), base("x"), base("y")
	each("dst", func(at func(reg.Register) operand.Mem) {
		v := load(at(x))
		build.VMULPS(at(y), v, v)
		build.VMOVUPS(v, at(dst))
	})
	end()

	function("mulAddAVX2", "func(dst []float32, s float32, x, y []float32)")
	dst, x, y = base("dst"), base("x"), base("y")
	s := broadcast("s")
	each("dst", func(at func(reg.Register) operand.Mem) {
		v := build.YMM()
		build.VMULPS(at(x), s, v)
		build.VMULPS(at(y), v, v)
		build.VADDPS(at(dst), v, v)
		build.VMOVUPS(v, at(dst))
	})
	end()

	function("mixAVX2", "func(dst []float32, s float32, x []float32, t float32, y []float32)")
	dst, x, y = base("dst"), base("x"), base("y")
	s, t := broadcast("s"), broadcast("t")
	each("dst", func(at func(reg.Register) operand.Mem) {
		v, w := build.YMM(), build.YMM()
		build.VMULPS(at(x), s, v)
		build.VMULPS(at(y), t, w)
		build.VADDPS(w, v, v)
		build.VMOVUPS(v, at(dst))
	})
	end()

	function("scaleAVX2", "func(dst []float32, s, floor float32)")
	dst = base("dst")
	s, floor := broadcast("s"), broadcast("floor")
	each("dst", func(at func(reg.Register) operand.Mem) {
		v := build.YMM()
		build.VMULPS(at(dst), s, v)
		build.VMAXPS(floor, v, v)
		build.VMOVUPS(v, at(dst))
	})
	end()
}

// exponentials follows exp and expDigammaPortable in ../portable.go, which explain the constants.
func exponentials() {
	c := table("expConstants", -80, math.Log2E, 3<<22, 0.693359375, -2.12194440e-4, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5, 1, 1)
	least, log2E, rounder := c[0], c[1], c[2]
	ln2, series := c[3:5], c[5:]
	exp := func(x reg.VecVirtual) reg.VecVirtual {
		shifted, n, term := build.YMM(), build.YMM(), build.YMM()
		sum := load(series[0])
		build.VMAXPS(least, x, x)
		build.VMULPS(log2E, x, shifted)
		build.VADDPS(rounder, shifted, shifted)
		build.VSUBPS(rounder, shifted, n)
		for _, part := range ln2 {
			build.VMULPS(part, n, term)
			build.VSUBPS(term, x, x)
		}
		for _, coefficient := range series[1:] {
			build.VMULPS(x, sum, sum)
			build.VADDPS(coefficient, sum, sum)
		}
		build.VPSLLD(operand.Imm(23), shifted, shifted)
		build.VPADDD(shifted, sum, sum)
		return sum
	}
	d := table("digammaConstants", 3, 2, 3.5, 1, -37.0/5760, 1.0/24, -1)
	three, two, threeAndAHalf := d[0], d[1], d[2]
	cubic, linear := d[4], d[5]

	function("expAVX2", "func(dst []float32, shift float32)")
	dst := base("dst")
	shift := broadcast("shift")
	each("dst", func(at func(reg.Register) operand.Mem) {
		x := build.YMM()
		build.VADDPS(at(dst), shift, x)
		build.VMOVUPS(exp(x), at(dst))
	})
	end()

	function("expDigammaAVX2", "func(dst, x []float32)")
	dst, from := base("dst"), base("x")
	one, minusOne := load(d[3]), load(d[6])
	each("dst", func(at func(reg.Register) operand.Mem) {
		x := load(at(from))
		p, q, sum, t, r := build.YMM(), build.YMM(), build.YMM(), build.YMM(), build.YMM()
		build.VADDPS(three, x, sum)
		build.VMULPS(x, sum, p)
		build.VADDPS(x, sum, sum)
		build.VADDPS(two, p, q)
		build.VDIVPS(p, minusOne, p)
		build.VDIVPS(q, minusOne, q)
		build.VADDPS(q, p, p)
		build.VMULPS(sum, p, p)
		build.VADDPS(threeAndAHalf, x, t)
		build.VDIVPS(t, one, r)
		build.VMULPS(r, r, q)
		build.VMULPS(cubic, q, q)
		build.VADDPS(linear, q, q)
		build.VMULPS(r, q, q)
		build.VADDPS(t, q, q)
		build.VMULPS(exp(p), q, q)
		build.VMOVUPS(q, at(dst))
	})
	end()
}
