package score

// This file names what happened to the communities between two fits.

import "github.com/kithdb/kithdb/internal/ranking"

// An Event is what happened to some communities. One lies in another if that has more than half of its nodes.
//
//   - split: two or more communities of B lie in this one of A.
//   - merged: two or more communities of A lie in this one of B.
//   - born: this community of B lies in none of A, and none of A lies in it.
//   - died: likewise for a community of A.
type Event struct {
	Kind  string `json:"event"`
	From  []int  `json:"from"`  // communities of A
	To    []int  `json:"to"`    // communities of B
	Nodes int    `json:"nodes"` // of the one that split, died, was born or is the merger
}

// kindOf returns the event of a community, which is one of the two that its fit can have, or "".
func kindOf(p *community, alone, inParts string) string {
	switch {
	case p.parts > 1:
		return inParts
	case p.size > 0 && p.parts == 0 && !p.liesInCounterpart():
		return alone
	}
	return ""
}

// event returns that of a community, without its parts. The communities of B are counted after those of A.
func (t *Crosstab) event(i int) Event {
	if i < len(t.inA) {
		return Event{kindOf(&t.inA[i], "died", "split"), []int{i}, []int{}, int(t.inA[i].size)}
	}
	i -= len(t.inA)
	return Event{kindOf(&t.inB[i], "born", "merged"), []int{}, []int{i}, int(t.inB[i].size)}
}

func (t *Crosstab) addEvents(d *Diff, limit int) {
	counts := map[string]*int{"born": &d.Born, "died": &d.Died, "split": &d.Split, "merged": &d.Merged}
	largest := ranking.NewTop(limit)
	for i := range len(t.inA) + len(t.inB) {
		if e := t.event(i); e.Kind != "" {
			*counts[e.Kind]++
			largest.Add(uint32(i), float64(e.Nodes))
		}
	}
	d.Events = make([]Event, len(largest.Items()))
	listed := map[int]*Event{}
	for place, item := range largest.Items() {
		d.Events[place] = t.event(int(item.Node))
		listed[int(item.Node)] = &d.Events[place]
	}
	for is, p := range t.inB {
		if e := listed[int(p.counterpart)]; e != nil && p.liesInCounterpart() {
			e.To = append(e.To, is)
		}
	}
	for was, p := range t.inA {
		if e := listed[len(t.inA)+int(p.counterpart)]; e != nil && p.liesInCounterpart() {
			e.From = append(e.From, was)
		}
	}
}
