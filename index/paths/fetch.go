package paths

// This file takes lists from a Source, many at a time.

// A Source passes the undirected lists of some rising nodes, in any order. None is empty or longer than HubDegree.
type Source func(nodes []uint32, take func(node uint32, list []uint32)) error

// fetched are the lists that a counter and its workers have from the source.
type fetched struct {
	lists   map[uint32][]uint32
	nodes   []uint32
	entries []uint32
}

// fetch takes the lists for as many sorted visits as a batch holds, and returns their number.
func (c *Counter) fetch(visits []uint64) (covered int, err error) {
	if c.Source == nil {
		return len(visits), nil
	}
	f := c.fetched
	f.nodes = f.nodes[:0]
	for held := 0; covered < len(visits); covered++ {
		if !isFirst(visits, covered) {
			continue
		}
		if held >= batchArcs {
			break
		}
		node := uint32(visits[covered] >> 32)
		degree, err := c.Degree(node)
		if err != nil {
			return 0, err
		}
		if share(degree) > 0 {
			f.nodes = append(f.nodes, node)
			held += degree
		}
	}
	if f.lists == nil {
		f.lists = map[uint32][]uint32{}
		f.entries = make([]uint32, min(batchArcs+HubDegree, c.graph.Arcs()))
	}
	clear(f.lists)
	free := f.entries
	return covered, c.Source(f.nodes, func(node uint32, list []uint32) {
		f.lists[node] = free[:copy(free, list)]
		free = free[len(list):]
	})
}
