package index

// This file finds the nodes of one graph in another.

// A Matcher finds the nodes of one graph in another, by their ids. It belongs to one goroutine.
// Unless the two graphs share their base, it is fastest on nodes that follow each other.
type Matcher struct {
	from, in *IDScanner
	last     uint32 // the node that was asked for last
	next     uint32 // no node of the other graph before this one matches that or a later one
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
	if number, _ := fromOrder.number(node); number < in.numbers() && inOrder.node(number) != NoNode {
		return inOrder.node(number), true, nil
	}
	return m.search(node) // it may have been removed, and have come back under another stable number
}

func (m *Matcher) search(node uint32) (other uint32, found bool, err error) {
	id, err := m.from.graph.ID(node)
	if err != nil {
		return 0, false, err
	}
	return m.in.graph.Search(id)
}

// join is a merge join, since both dictionaries are sorted. After a jump it searches.
func (m *Matcher) join(node uint32) (other uint32, found bool, err error) {
	jumped := node < m.last || node-m.last > idsPerPage
	m.last = node
	if jumped {
		m.next, found, err = m.search(node)
		return m.next, found, err
	}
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
