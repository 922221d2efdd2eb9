package main

// This file has the pieces that the kernels are built from.

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func function(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

// base, length and word load a slice's address, its length, and a parameter of one word.
func base(param string) reg.Register   { return build.Load(build.Param(param).Base(), build.GP64()) }
func length(param string) reg.Register { return build.Load(build.Param(param).Len(), build.GP64()) }
func word(param string) reg.Register   { return build.Load(build.Param(param), build.GP64()) }

func broadcast(param string) reg.VecVirtual {
	all := build.YMM()
	build.VBROADCASTSS(build.Load(build.Param(param), build.XMM()), all)
	return all
}

func constant(v float32) reg.VecVirtual {
	bits := build.GP32()
	one := build.XMM()
	all := build.YMM()
	build.MOVL(operand.U32(math.Float32bits(v)), bits)
	build.VMOVD(bits, one)
	build.VBROADCASTSS(one, all)
	return all
}

// each runs body on every eight values of the slice called over. At gives their place in any slice.
func each(over string, body func(at func(slice reg.Register) operand.Mem)) {
	n := length(over)
	i := build.GP64()
	build.XORQ(i, i)
	build.JMP(operand.LabelRef("test"))
	build.Label("loop")
	body(func(slice reg.Register) operand.Mem { return operand.Mem{Base: slice, Index: i, Scale: 4} })
	build.ADDQ(operand.Imm(8), i)
	build.Label("test")
	build.CMPQ(i, n)
	build.JL(operand.LabelRef("loop"))
}

func load(from operand.Mem) reg.VecVirtual {
	v := build.YMM()
	build.VMOVUPS(from, v)
	return v
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

// fold ends a function, and returns the lanes combined as ((0,4),(2,6)),((1,5),(3,7)).
func fold(lanes reg.VecVirtual, op func(...operand.Op)) {
	low := lanes.AsX()
	other := build.XMM()
	build.VEXTRACTF128(operand.Imm(1), lanes, other)
	op(other, low, low)
	build.VPERMILPS(operand.Imm(0b1110), low, other)
	op(other, low, low)
	build.VPERMILPS(operand.Imm(1), low, other)
	op(other, low, low)
	build.VZEROUPPER()
	build.Store(low, build.ReturnIndex(0))
	build.RET()
}

// table puts constants in read-only memory, eight lanes each, because they outnumber the registers.
func table(name string, values ...float32) []operand.Mem {
	data := build.GLOBL(name, build.RODATA|build.NOPTR)
	places := make([]operand.Mem, len(values))
	for i, v := range values {
		places[i] = data.Offset(32 * i)
		for lane := range 8 {
			build.DATA(32*i+4*lane, operand.U32(math.Float32bits(v)))
		}
	}
	return places
}
