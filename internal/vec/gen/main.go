// Command gen writes the assembly of package vec. It is a module of its own, so that users need no avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	ConstraintExpr("!purego")
	prefetch()
	Generate()
}

func prefetch() {
	TEXT("prefetch", NOSPLIT, "func(base *byte, size uintptr, indexes []uint32)")
	Pragma("noescape")
	base, size := Load(Param("base"), GP64()), Load(Param("size"), GP64())
	index, n := Load(Param("indexes").Base(), GP64()), Load(Param("indexes").Len(), GP64())
	Label("loop")
	SUBQ(Imm(1), n)
	JL(LabelRef("done"))
	offset := GP64()
	MOVL(Mem{Base: index}, offset.As32())
	IMULQ(size, offset)
	PREFETCHT0(Mem{Base: base, Index: offset, Scale: 1})
	PREFETCHT0(Mem{Base: base, Index: offset, Scale: 1, Disp: 31})
	ADDQ(Imm(4), index)
	JMP(LabelRef("loop"))
	Label("done")
	RET()
}
