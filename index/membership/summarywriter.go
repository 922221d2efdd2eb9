package membership

import (
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/storage"
)

// This file writes the summaries of the communities, level after level.

// A summaryWriter finds the leaders of each community of level 0 as its members pass. Keys must rise, so it holds its
// pages back until the lists are written.
type summaryWriter struct {
	finest  []Summary
	count   int // of the summaries so far, and so the community whose members are passing
	leaders leaders
	nodes   []uint32
	page    []byte
	held    *spill.Buffer
	pages   []spill.Extent // in held
}

func (s *summaryWriter) addMember(p posting) error {
	if err := s.advanceTo(int(p.list)); err != nil {
		return err
	}
	s.leaders.add(p.node, p.weight*float32(p.degree))
	return nil
}

// advanceTo ends the summaries of all communities of level 0 before k.
func (s *summaryWriter) advanceTo(k int) error {
	for s.count < k {
		if err := s.add(&s.finest[s.count], &s.leaders); err != nil {
			return err
		}
		s.leaders = leaders{}
	}
	return nil
}

// addLevel adds the summaries of a higher level, which take their popularity from their children.
func (s *summaryWriter) addLevel(children, parents []Summary, leaders []leaders) error {
	for _, c := range children {
		parents[c.Parent].Popularity = max(parents[c.Parent].Popularity, c.Popularity)
	}
	for k := range parents {
		if err := s.add(&parents[k], &leaders[k]); err != nil {
			return err
		}
	}
	return nil
}

func (s *summaryWriter) add(c *Summary, l *leaders) error {
	s.nodes = l.nodes(s.nodes[:0])
	c.Bar = max(0, l[len(l)-1].score-1)
	s.page = c.encode(s.page, s.nodes)
	s.count++
	if s.count%summariesPerPage != 0 {
		return nil
	}
	return s.endPage()
}

func (s *summaryWriter) endPage() error {
	offset, err := s.held.Append(s.page)
	s.pages = append(s.pages, spill.Extent{Off: offset, Len: int64(len(s.page))})
	s.page = s.page[:0]
	return err
}

func (s *summaryWriter) write(out *storage.Builder) error {
	if len(s.page) > 0 {
		if err := s.endPage(); err != nil {
			return err
		}
	}
	var buf []byte
	for number, extent := range s.pages {
		page, err := s.held.View(extent.Off, int(extent.Len), &buf)
		if err != nil {
			return err
		}
		if err := out.Add(storage.Key(familySummaries, uint32(number)), page); err != nil {
			return err
		}
	}
	return nil
}
