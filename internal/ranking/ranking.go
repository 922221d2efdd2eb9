// Package ranking keeps the best few of a stream of scored nodes.
package ranking

import (
	"cmp"
	"math"
	"slices"
)

// An Item is a node with its score.
type Item struct {
	Node  uint32
	Score float64
}

// A Top keeps the items with the highest scores. Ties go to the lower node. It collects up to twice its limit and then
// cuts back, which costs less for each item than a heap does.
type Top struct {
	limit int
	items []Item
	bar   Item // the worst item that was kept at the last cut
	added bool // an item has come since
}

// NewTop returns an empty ranking of at most limit items, which must be positive.
func NewTop(limit int) *Top { return &Top{limit: limit, bar: Item{math.MaxUint32, math.Inf(-1)}} }

func order(a, b Item) int {
	switch {
	case a.Score > b.Score:
		return -1
	case a.Score < b.Score:
		return 1
	}
	return cmp.Compare(a.Node, b.Node)
}

// Admits reports whether an item may still enter the ranking. If not, it never will.
func (t *Top) Admits(node uint32, score float64) bool {
	return score > t.bar.Score || score == t.bar.Score && node < t.bar.Node
}

// Add offers an item.
func (t *Top) Add(node uint32, score float64) {
	if t.Admits(node, score) {
		t.items = append(t.items, Item{node, score})
		t.added = true
		if len(t.items)/2 == t.limit {
			t.cut()
		}
	}
}

// Bar returns a score below which no item can enter the ranking.
func (t *Top) Bar() float64 { return t.bar.Score }

// ExactBar is the highest such score, and costs a selection if an item has entered since the last.
func (t *Top) ExactBar() float64 {
	t.cut()
	return t.bar.Score
}

// Items returns the ranking, best first. It is valid until the next call of Add or Reset.
func (t *Top) Items() []Item {
	t.cut()
	slices.SortFunc(t.items, order)
	return t.items
}

// cut drops the items beyond the limit.
func (t *Top) cut() {
	if !t.added {
		return
	}
	t.added = false
	if len(t.items) >= t.limit {
		place(t.items, t.limit-1)
		t.items = t.items[:t.limit]
		t.bar = t.items[t.limit-1]
	}
}

// place moves an item to the index that it would have in order, with the better ones before it (Hoare 1961).
func place(items []Item, index int) {
	for lo, hi := 0, len(items)-1; lo < hi; {
		pivot := items[(lo+hi)/2]
		i, j := lo, hi
		for i <= j {
			for order(items[i], pivot) < 0 {
				i++
			}
			for order(pivot, items[j]) < 0 {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i++
				j--
			}
		}
		if j < index {
			lo = i
		}
		if index < i {
			hi = j
		}
	}
}

// Reset empties the ranking.
func (t *Top) Reset() {
	items := t.items[:0]
	*t = *NewTop(t.limit)
	t.items = items
}
