//go:build !purego

package vec

import "golang.org/x/sys/cpu"

func fastest() Kernels[float32] {
	if !cpu.X86.HasAVX2 {
		return Portable
	}
	return Kernels[float32]{
		addRowsAVX2, maxAVX2, dotAVX2, distanceAVX2, mulAVX2, mulAddAVX2, mixAVX2, scaleAVX2, expAVX2, expDigammaAVX2,
	}
}
