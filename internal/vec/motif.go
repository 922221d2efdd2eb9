package vec

// This file has the kernels of PTM, and their portable forms. gen/motif.go relies on the layout of these types.

// A Wide is one value for each of the roles that a node of a triangle model weighs.
type Wide [2 * Lanes]float32

// A Motif stands for Count motifs of one kind whose two other members have the rows A and B. Owned of them are the node's own.
type Motif struct {
	A, B, Kind   uint32
	Count, Owned float32
	// Over the roles that have no lane, Shared is Σ a_y b_y, and Weighted is Σ a_y b_y Partners[y].
	Shared, Weighted float32
}

// MotifWeights are the weights of one kind of motif, by who shares a role: all three members, the node and A,
// the node and B, the two partners, or nobody.
type MotifWeights struct{ All, WithA, WithB, Partners, None Wide }

// MotifSums add up the chances that both partners have a role, and that just one has.
type MotifSums struct{ Both, One Wide }

// LeastMessage keeps a message positive, and a count of motifs over it finite.
const LeastMessage = 1e-25

// MotifKernels are the loops of PTM over the motifs of one node. Each motif has one message.
type MotifKernels struct {
	// Messages sets, with p = a b, in a form that subtracts no large terms,
	//
	//	m(x) = p All + (a − p) WithA + (b − p) WithB + Σ_{y≠x} p_y Partners[y] + None (1 − Σ_y p_y − (a − p) − (b − p))
	Messages func(messages []Wide, motifs []Motif, rows []Wide, weights []MotifWeights)
	// Share adds Count · w_x m(x) / Σ_y w_y m(y) to each shares[x].
	Share func(messages []Wide, motifs []Motif, w, shares *Wide)
	// Expect sets totals to Σ_x w_x m(x), and adds Owned/total times the chances to the sums of the motif's kind.
	Expect func(messages []Wide, motifs []Motif, rows []Wide, w *Wide, sums []MotifSums, totals []float32)
}

// portableMotifs are the motif kernels in plain Go.
var portableMotifs = MotifKernels{messagesPortable, sharePortable, expectPortable}

// FastMotifs are the best motif kernels for this processor.
var FastMotifs = fastestMotifs()

func (w *Wide) sum() float32 {
	return fold(&[Lanes]float32{w[0] + w[8], w[1] + w[9], w[2] + w[10], w[3] + w[11], w[4] + w[12], w[5] + w[13], w[6] + w[14], w[7] + w[15]})
}

// atLeast is max as the processor computes it, which gives the floor for a NaN.
func atLeast(x, floor float32) float32 {
	if x > floor {
		return x
	}
	return floor
}

func messagesPortable(messages []Wide, motifs []Motif, rows []Wide, weights []MotifWeights) {
	var both, weighted Wide
	for t, motif := range motifs {
		a, b := &rows[motif.A], &rows[motif.B]
		w := &weights[motif.Kind]
		m := &messages[t]
		for x := range both {
			both[x] = a[x] * b[x]
			weighted[x] = both[x] * w.Partners[x]
		}
		unshared := 1 - (both.sum() + motif.Shared)
		base := weighted.sum() + motif.Weighted
		for x, p := range &both {
			onlyA, onlyB := a[x]-p, b[x]-p
			sum := float32(p*w.All[x]) + float32(onlyA*w.WithA[x]) + float32(onlyB*w.WithB[x]) + (base - weighted[x])
			m[x] = atLeast(sum+float32(atLeast(unshared-onlyA-onlyB, 0)*w.None[x]), LeastMessage)
		}
	}
}

func sharePortable(messages []Wide, motifs []Motif, w, shares *Wide) {
	var v Wide
	for t := range motifs {
		mulPortable(v[:], w[:], messages[t][:])
		scale := motifs[t].Count / v.sum()
		for x := range v {
			shares[x] += float32(v[x] * scale)
		}
	}
}

func expectPortable(messages []Wide, motifs []Motif, rows []Wide, w *Wide, sums []MotifSums, totals []float32) {
	var v Wide
	for t, motif := range motifs {
		mulPortable(v[:], w[:], messages[t][:])
		totals[t] = v.sum()
		a, b := &rows[motif.A], &rows[motif.B]
		to := &sums[motif.Kind]
		scale := motif.Owned / totals[t]
		for x := range v {
			p := float32(a[x] * b[x])
			to.Both[x] += float32(p * scale)
			to.One[x] += float32(((a[x] - p) + (b[x] - p)) * scale)
		}
	}
}
