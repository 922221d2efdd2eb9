package index

// This file finds the nodes of one graph in another.

// A Matcher finds nodes, which come in rising order, in another graph by their ids. It belongs to one goroutine.
type Matcher struct {
	from, in *IDScanner // nil if the two have the same ids
	next     uint32     // no node of the other graph before this one can still match
}

// NewMatcher returns a matcher of the nodes of one graph in another.
func NewMatcher(from, in *Graph) *Matcher {
	if from.NodeStamp == in.NodeStamp {
		return new(Matcher)
	}
	return &Matcher{from: from.ScanIDs(), in: in.ScanIDs()}
}

// Find returns the number that a node has in the other graph. It is a merge join, since both dictionaries are sorted.
func (m *Matcher) Find(node uint32) (other uint32, found bool, err error) {
	if m.from == nil {
		return node, true, nil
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
