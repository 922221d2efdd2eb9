package export

// This file writes the graph between the communities of a level.

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/kithdb/kithdb/query"
)

// eachCommunity passes the communities that have members.
func (s *Source) eachCommunity(each func(query.Community) error) error {
	for c, err := range s.Answers.Communities() {
		if err == nil {
			err = s.Space.Report("reading the fit", "communities", int64(c.Community), int64(s.Fit.Numbers))
		}
		if err == nil {
			err = each(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachTie passes every pair of communities with links between them, once.
func (s *Source) eachTie(each func(query.LinkCount) error) error {
	for k := range s.Fit.Numbers {
		for tie, err := range s.Answers.Between(k) {
			if err == nil && tie.From < tie.To {
				err = each(tie)
			}
			if err != nil {
				return err
			}
		}
		if err := s.Space.Err(); err != nil {
			return err
		}
	}
	return nil
}

// summaryTable is an edge list, with the links as weights.
func (s *Source) summaryTable() table {
	columns := []column{{"source", integer, false}, {"target", integer, false}, {"weight", integer, false}}
	return table{columns, func(each func([]cell) error) error {
		return s.eachTie(func(tie query.LinkCount) error {
			return each([]cell{numberCell(float64(tie.From)), numberCell(float64(tie.To)), numberCell(float64(tie.Links))})
		})
	}}
}

// writeSummaryLines writes one object for each community, as the communities command does, with its links to the others.
func writeSummaryLines(s *Source, w *bufio.Writer) error {
	lines := newLineEncoder(w)
	return s.eachCommunity(func(c query.Community) error {
		between := []query.LinkCount{}
		for tie, err := range s.Answers.Between(c.Community) {
			if err != nil {
				return err
			}
			between = append(between, tie)
		}
		return lines.Encode(struct {
			query.Community
			Between []query.LinkCount `json:"between"`
		}{c, between})
	})
}

const summaryKeys = `<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="size" for="node" attr.name="size" attr.type="int"/>
<key id="links" for="node" attr.name="links" attr.type="long"/>
<key id="parent" for="node" attr.name="parent" attr.type="int"/>
<key id="about" for="node" attr.name="about" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="undirected">
`

// writeSummaryGraph writes GraphML in which a community is labelled by its leaders.
func writeSummaryGraph(s *Source, w *bufio.Writer) error {
	fmt.Fprint(w, graphMLHead, summaryKeys)
	err := s.eachCommunity(func(c query.Community) error {
		fmt.Fprintf(w, `<node id="%d">`, c.Community)
		writeData(w, "label", strings.Join(c.LeaderLabels(), ", "))
		fmt.Fprintf(w, `<data key="size">%d</data><data key="links">%d</data>`, c.Size, c.Links)
		if c.Parent != nil {
			fmt.Fprintf(w, `<data key="parent">%d</data>`, *c.Parent)
		}
		var about []string
		for _, trait := range c.About {
			about = append(about, trait.String())
		}
		writeData(w, "about", strings.Join(about, ", "))
		_, err := fmt.Fprintln(w, "</node>")
		return err
	})
	if err != nil {
		return err
	}
	err = s.eachTie(func(tie query.LinkCount) error {
		_, err := fmt.Fprintf(w, `<edge source="%d" target="%d"><data key="weight">%d</data></edge>`+"\n", tie.From, tie.To, tie.Links)
		return err
	})
	if err == nil {
		_, err = fmt.Fprint(w, graphMLEnd)
	}
	return err
}
