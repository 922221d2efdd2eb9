//go:build !amd64 || purego

package vec

func prefetch(*byte, uintptr, uintptr, []uint32) {}

func fastest() Kernels[float32] { return portable }

func fastestMotifs() MotifKernels { return portableMotifs }
