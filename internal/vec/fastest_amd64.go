//go:build !purego

package vec

import (
	"golang.org/x/sys/cpu"

	"github.com/kithdb/kithdb/internal/flat"
)

func fastest() Kernels[float32] {
	if !cpu.X86.HasAVX2 {
		return portable
	}
	return Kernels[float32]{
		addRowsAVX2, maxAVX2, dotAVX2, distanceAVX2, mulAVX2, mulAddAVX2, mixAVX2, scaleAVX2, expAVX2, expDigammaAVX2,
	}
}

func fastestMotifs() MotifKernels {
	if !cpu.X86.HasAVX2 {
		return portableMotifs
	}
	return MotifKernels{
		func(messages []Wide, motifs []Motif, rows []Wide, weights []MotifWeights) {
			messagesAVX2(flat.Bytes(messages[:len(motifs)]), flat.Bytes(motifs), flat.Bytes(rows), flat.Bytes(weights))
		},
		func(messages []Wide, motifs []Motif, w, shares *Wide) {
			shareAVX2(flat.Bytes(messages[:len(motifs)]), flat.Bytes(motifs), w[:], shares[:])
		},
		func(messages []Wide, motifs []Motif, rows []Wide, w *Wide, sums []MotifSums, totals []float32) {
			expectAVX2(flat.Bytes(messages[:len(motifs)]), flat.Bytes(motifs), flat.Bytes(rows), flat.Bytes(sums), w[:], totals[:len(motifs)])
		},
	}
}
