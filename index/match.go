package index

// This file finds the nodes of one graph in another.

// A Matcher finds the nodes of one graph in another, by their ids. It belongs to one goroutine.
// The nodes must come in rising order, unless the two graphs share their base.
type Matcher struct {
	from, in *IDScanner
	next     uint32 // no node of the other graph before this one can still match
}

// NewMatcher returns a matcher of the nodes of one graph in another.
func NewMatcher(from, in *Graph) *Matcher { return &Matcher{from: from.ScanIDs(), in: in.ScanIDs()} }

// Find returns the number that a node has in the other graph.
func (m *Matcher) Find(node uint32) (other uint32, found bool, err error) {
	from := m.from.graph
	in := m.in.graph
	switch {
	case from.NodeStamp == in.NodeStamp:
		return node, true, nil
	case from.base.artefact != in.base.artefact:
		return m.join(node)
	}
	fromOrder, err := from.numbering()
	if err != nil {
		return 0, false, err
	}
	inOrder, err := in.numbering()
	if err != nil {
		return 0, false, err
	}
	if number, _ := fromOrder.number(node); number < in.numbers() && inOrder.node(number) != noNode {
		return inOrder.node(number), true, nil
	}
	id, err := from.ID(node) // it may have been removed, and have come back under another stable number
	if err != nil {
		return 0, false, err
	}
	return in.Search(id)
}

// join is a merge join, since both dictionaries are sorted.
func (m *Matcher) join(node uint32) (other uint32, found bool, err error) {
	id, err := m.from.at(node)
	if err != nil {
		return 0, false, err
	}
	for ; m.next < m.in.graph.Nodes; m.next++ {
		candidate, err := m.in.at(m.next)
		if err != nil {
			return 0, false, err
		}
		if order := candidate.compare(id); order >= 0 {
			return m.next, order == 0, nil
		}
	}
	return 0, false, nil
}
