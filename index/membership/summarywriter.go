package membership

// This file writes the summaries of the communities, level after level.

import (
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/storage"
)

// summaryPagesAtOnce are encoded side by side. They take about a megabyte, which lies outside the budget.
const summaryPagesAtOnce = 64

// inherit passes the leaders and the popularity of each community on to its parent.
func (w *writer) inherit() {
	for level, above := range w.Levels[1:] {
		children := w.Levels[level].Communities
		for k := range children {
			parent := children[k].Parent
			w.ranker.leaders[level+1][parent].merge(&w.ranker.leaders[level][k])
			above.Communities[parent].Popularity = max(above.Communities[parent].Popularity, children[k].Popularity)
		}
	}
}

func (w *writer) writeSummaries() error {
	w.inherit()
	count := 0
	for _, l := range w.Levels {
		count += len(l.Communities)
	}
	var values [summaryPagesAtOnce][]byte
	for first, all := 0, (count+summariesPerPage-1)/summariesPerPage; first < all; first += summaryPagesAtOnce {
		pages := values[:min(summaryPagesAtOnce, all-first)]
		err := parallel.For(w.space.Threads, len(pages), func(_, i int) error {
			place := (first + i) * summariesPerPage
			pages[i] = w.appendSummaries(pages[i][:0], place, min(summariesPerPage, count-place))
			return nil
		})
		for i := 0; err == nil && i < len(pages); i++ {
			err = w.out.Add(storage.Key(familySummaries, uint32(first+i)), pages[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendSummaries appends so many, from a place among those of all levels.
func (w *writer) appendSummaries(page []byte, place, count int) []byte {
	var nodes [MaxLeaders]uint32
	for level, k := 0, place; count > 0; count, k = count-1, k+1 {
		for ; k >= len(w.Levels[level].Communities); level++ {
			k -= len(w.Levels[level].Communities)
		}
		l := &w.ranker.leaders[level][k]
		c := &w.Levels[level].Communities[k]
		c.Bar = max(0, l[len(l)-1].score-1)
		page = c.encode(page, l.nodes(nodes[:0]))
	}
	return page
}
