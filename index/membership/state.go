package membership

import (
	"encoding/json"

	"github.com/kithdb/kithdb/storage"
)

// A State is what a fit of an edge model keeps, beside the Totals of its communities, so that it can be revised
// without a pass over the graph.
type State struct {
	Background float64 `json:"background"` // the model's ε
	Popularity float64 `json:"popularity"` // W, the sum over all nodes
	PerWorth   float64 `json:"per_worth"`  // turns the model's rates into links
	Worths     *Worths `json:"worths,omitempty"`
	// Totals count the stored weights in this Unit, and all link ends then weigh Volume.
	Unit   float64 `json:"unit"`
	Volume float64 `json:"volume"`
	// By level: the weight of the link ends inside the cores, and the sum of the squares of the cores' volumes.
	Inside  []float64 `json:"inside"`
	Squares []float64 `json:"squares"`
}

// Modularity returns Σ I/V − (v/V)² (Newman and Girvan 2004) on a level.
func (s *State) Modularity(level int) float64 {
	return s.Inside[level]/s.Volume - s.Squares[level]/s.Volume/s.Volume
}

// State returns the state of a fit that has CountsBetween.
func (f *Fit) State() (*State, error) {
	state := new(State)
	return state, f.readJSON(familyState, state)
}

// Conductance returns (v − I)/min(v, V − v) (Kannan, Vempala and Vetta 2004): the weight that leaves the members of a
// community, as a share of their link ends or of the others' if those are fewer. The fit must have CountsBetween.
func (f *Fit) Conductance(s *Summary) (float32, error) {
	state, err := storage.Cached(f.artefact, familyState, 0, func() (*State, int, error) {
		state, err := f.State()
		return state, 0, err
	})
	if err != nil {
		return 0, err
	}
	volume, inside := float64(s.Volume), float64(s.Inside)
	if lesser := min(volume, state.Volume-volume); volume > inside && lesser > 0 {
		return float32(min(1, (volume-inside)/lesser)), nil
	}
	return 0, nil
}

// readJSON reads the one record of a family, or what a patch has in its place.
func (f *Fit) readJSON(family byte, to any) error {
	if f.patch != nil {
		return json.Unmarshal(map[byte][]byte{familyState: f.patch.state, familyTrace: f.patch.trace}[family], to)
	}
	value, err := f.record(family, 0)
	if err != nil {
		return err
	}
	return json.Unmarshal(value, to)
}

func writeJSON(out *storage.Builder, family byte, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return out.Add(storage.Key(family, 0), value)
}
