package membership

import "slices"

// Worths say what a link counts for in a fit, by the bin of its stored weight. With nil every link counts for 1.
type Worths struct {
	Tops   []float32 `json:"tops"` // the greatest weight of each bin but the last
	Values []float32 `json:"values"`
}

// Of returns the worth of a stored weight.
func (w *Worths) Of(weight float32) float32 {
	if w == nil {
		return 1
	}
	bin, _ := slices.BinarySearch(w.Tops, weight)
	return w.Values[bin]
}
