package score

// This file has the formulas of F1, overlapping NMI, NMI, Rand and ARI.

import "math"

// h returns −c log₂(c/n): n times a term of an entropy.
func h(c, n float64) float64 {
	if c <= 0 {
		return 0
	}
	return -c * math.Log2(c/n)
}

// binaryEntropy returns n times the entropy of being in a community of this size or not.
func binaryEntropy(size, n float64) float64 { return h(size, n) + h(n-size, n) }

func pairs(n float64) float64 { return n * (n - 1) / 2 }

// match notes that x and y share both nodes out of n: F1 = 2|x ∩ y| / (|x| + |y|), and H(x|y) = H(x, y) − H(y).
func match(x, y *side, both, n float64) {
	a := float64(x.size)
	b := float64(y.size)
	f1 := 2 * both / (a + b)
	x.f1 = max(x.f1, f1)
	y.f1 = max(y.f1, f1)
	// A community explains another only where the two agree more than they differ, so never by being its complement.
	agree := h(both, n) + h(n-a-b+both, n)
	differ := h(a-both, n) + h(b-both, n)
	if agree >= differ {
		x.entropy = min(x.entropy, agree+differ-binaryEntropy(b, n))
		y.entropy = min(y.entropy, agree+differ-binaryEntropy(a, n))
	}
}

// totals returns a cover's mean best F1, its entropy H(X), and H(X|Y).
func totals(cover []side, n float64) (f1, entropy, given float64) {
	count := 0
	for _, c := range cover {
		if c.size > 0 {
			count++
			f1 += c.f1
			entropy += binaryEntropy(float64(c.size), n)
			given += c.entropy
		}
	}
	return f1 / float64(max(count, 1)), entropy, given
}

// margin sums the entropy terms and the pairs of the classes of a partition.
type margin struct{ nodes, entropy, pairs float64 }

func (m *margin) add(size, n float64) {
	m.nodes += size
	m.entropy += h(size, n)
	m.pairs += pairs(size)
}

// complete makes each of the n nodes that no class holds a class of its own.
func (m *margin) complete(n float64) { m.entropy += (n - m.nodes) * h(1, n) }

// compare returns the scores. ONMI = ½ (H(X) − H(X|Y) + H(Y) − H(Y|X)) / max(H(X), H(Y)).
func (t *table) compare() (s Scores, err error) {
	all := float64(t.all)
	n := float64(t.nodes)
	var rows, columns, cells margin
	for i := range t.truth {
		t.truth[i].entropy = binaryEntropy(float64(t.truth[i].size), all)
		rows.add(float64(t.truth[i].size), n)
	}
	for i := range t.found {
		t.found[i].entropy = binaryEntropy(float64(t.found[i].size), all)
		columns.add(float64(t.found[i].primary), n)
	}
	var cell, both, primary uint64
	flush := func() {
		if both == 0 {
			return
		}
		f := &t.found[uint32(cell)]
		if f.size > 0 {
			match(&t.truth[cell>>32], f, float64(both), all)
		}
		if f.primary > 0 {
			cells.add(float64(primary), n)
		}
	}
	err = t.shared.Drain(func(keys []uint64) error {
		for _, key := range keys {
			if key>>1 != cell {
				flush()
				cell = key >> 1
				both = 0
				primary = 0
			}
			both++
			primary += key & 1
		}
		return nil
	})
	flush()
	f1Truth, truth, truthGiven := totals(t.truth, all)
	f1Found, found, foundGiven := totals(t.found, all)
	s.F1 = (f1Truth + f1Found) / 2
	s.ONMI = ratio((truth-truthGiven+found-foundGiven)/2, max(truth, found))
	if t.truthIsPartition {
		columns.complete(n)
		cells.complete(n)
		s.NMI, s.Rand, s.ARI = agreement(rows, columns, cells, n)
	}
	return s, err
}

// agreement compares two partitions of n nodes. NMI = 2 I(X; Y) / (H(X) + H(Y)), and
// ARI = (pairs in one cell − chance) / (mean pairs in one class − chance), as in Hubert and Arabie (1985).
func agreement(rows, columns, cells margin, n float64) (nmi, rand, ari *float64) {
	chance := rows.pairs * columns.pairs / max(1, pairs(n))
	nmi = new(ratio(2*(rows.entropy+columns.entropy-cells.entropy), rows.entropy+columns.entropy))
	rand = new(ratio(pairs(n)+2*cells.pairs-rows.pairs-columns.pairs, pairs(n)))
	ari = new(ratio(cells.pairs-chance, (rows.pairs+columns.pairs)/2-chance))
	return nmi, rand, ari
}

// ratio returns 1 for 0/0, which arises when both sides are one community, or all singletons.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 1
	}
	return a / b
}
