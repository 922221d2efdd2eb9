package score

// This file numbers the nodes of a truth as a graph does, once, so that any number of covers can be set beside it.

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

// inGraph marks the value in the join that holds an id's node. The others hold its true communities.
const inGraph = 1 << 32

// nodesPerReport makes a report of progress every few milliseconds.
const nodesPerReport = 1 << 14

// A Truth is the true communities of some nodes. Add its members, call Match, and then measure.
type Truth struct {
	space       *work.Space
	join        *extsort.Join
	communities int
	memberships int64

	nodes     uint32        // of the graph
	strangers uint32        // ids that the graph lacks, which are numbered after its nodes
	named     int64         // the nodes and strangers with a true community
	overlaps  bool          // one of them has several
	members   *spill.Buffer // node<<32 | community, rising
}

// NewTruth returns an empty truth for a graph of so many nodes. It lasts as long as s.
func NewTruth(s *work.Space, nodes uint32) (*Truth, error) {
	values := 1<<16 + 3*int64(nodes) // a guess, which only sizes the buffer
	join, err := extsort.NewJoin(s, values, s.Room()/3)
	return &Truth{space: s, join: join, nodes: nodes, members: spill.NewBuffer(s)}, err
}

// Add adds a member of a true community. Members may come in any order, and repeat.
func (t *Truth) Add(id []byte, community uint32) error {
	t.communities = max(t.communities, int(community)+1)
	t.memberships++
	return t.join.Add(id, uint64(community))
}

// Match finds the members in the graph. It asks for the id of each node in order.
func (t *Truth) Match(idOf func(node uint32) ([]byte, error)) error {
	if t.memberships == 0 {
		return errors.New("the truth names no node")
	}
	for node := range t.nodes {
		id, err := idOf(node)
		if err != nil {
			return err
		}
		if err := t.join.Add(id, inGraph|uint64(node)); err != nil {
			return err
		}
		if err := t.report("matching the truth", node); err != nil {
			return err
		}
	}
	mostNodes := min(uint64(t.nodes)+uint64(t.memberships), math.MaxUint32)
	byNode, err := extsort.NewSorter[uint64](t.space, mostNodes<<32, t.memberships, t.space.Room()/2)
	if err != nil {
		return err
	}
	if err := t.join.Drain(func(values []uint64) error { return t.number(values, byNode) }); err != nil {
		return err
	}
	return byNode.Drain(func(members []uint64) error {
		_, err := t.members.Append(flat.Bytes(members))
		return err
	})
}

// number gives the sorter the memberships of one id. Its values rise, so the node comes last if the graph has it.
func (t *Truth) number(values []uint64, byNode *extsort.Sorter[uint64]) error {
	node := t.nodes + t.strangers
	switch last := values[len(values)-1]; {
	case last >= inGraph:
		node = uint32(last)
		values = values[:len(values)-1]
	case node == math.MaxUint32:
		return errors.New("the truth and the graph have more nodes than can be numbered")
	default:
		t.strangers++
	}
	t.named += int64(min(1, len(values)))
	t.overlaps = t.overlaps || len(values) > 1
	for i := range values {
		values[i] |= uint64(node) << 32
	}
	return byNode.Add(0, values)
}

func (t *Truth) report(stage string, node uint32) error {
	if node%nodesPerReport != 0 {
		return nil
	}
	return t.space.Report(stage, "nodes", int64(min(node, t.nodes)), int64(t.nodes))
}

// each passes the nodes below end in order, with their true communities, which are valid for one call.
func (t *Truth) each(stage string, end uint32, each func(node uint32, communities []uint32) error) error {
	const readSize = 64 << 10
	members := t.members.Reader(spill.Extent{Len: t.members.Len()}, readSize)
	var communities []uint32
	for node := range end {
		var err error
		communities, err = appendCommunities(communities[:0], members, node)
		if err != nil {
			return err
		}
		if err := each(node, communities); err != nil {
			return err
		}
		if err := t.report(stage, node); err != nil {
			return err
		}
	}
	return nil
}

// appendCommunities reads the memberships of a node, if they are next.
func appendCommunities(communities []uint32, members *bufio.Reader, node uint32) ([]uint32, error) {
	const size = 8
	for {
		next, err := members.Peek(size)
		if errors.Is(err, io.EOF) {
			return communities, nil
		}
		if err != nil {
			return nil, err
		}
		member := binary.NativeEndian.Uint64(next)
		if uint32(member>>32) != node {
			return communities, nil
		}
		communities = append(communities, uint32(member))
		_, _ = members.Discard(size) // these bytes were just seen
	}
}
