package membership

import "github.com/kithdb/kithdb/internal/flat"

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
	bin := 0
	for _, top := range w.Tops { // they are few, and a search would mispredict
		bin += flat.Count(top < weight)
	}
	return w.Values[bin]
}
