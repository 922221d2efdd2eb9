package kithdb

// This file names what decides the last bits of a fit's floating-point numbers.

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// arithmetic is equal for two builds of one version if they round alike. Go's math.Exp and math.Log differ by
// architecture, and on amd64 the first uses fused multiply-adds if the processor has them. The compiler itself fuses on
// arm64, and from GOAMD64=v3.
func arithmetic() string {
	const nearOne = 1 + 0x1p-30 // its square needs 61 bits
	switch {
	case multiplyAdd(nearOne, nearOne, -(1+0x1p-29)) != 0:
		return runtime.GOARCH + " compiled with FMA"
	case runtime.GOARCH == "amd64" && (!cpu.X86.HasAVX || !cpu.X86.HasFMA):
		return "amd64 without FMA"
	}
	return runtime.GOARCH
}

//go:noinline
func multiplyAdd(x, y, z float64) float64 { return x*y + z }
