package gonumgraph

// This file gives gonum the communities of a fit.

import (
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/kithdb/kithdb"
)

// Communities returns the nodes by their strongest community on the level that fit answers on, as gonum's package
// community takes them. The index is the community's number. The nodes are those of the graph that the fit was made on,
// and one without links there is in no community.
func Communities(fit *kithdb.Fit) ([][]graph.Node, error) {
	communities := make([][]graph.Node, fit.Info().Numbers)
	position := simple.Node(0)
	for id, err := range fit.Graph().IDs("") {
		if err != nil {
			return nil, err
		}
		node, err := fit.Node(id)
		if err != nil {
			return nil, err
		}
		if len(node.Memberships) > 0 && !node.Provisional {
			k := node.Memberships[0].Community
			communities[k] = append(communities[k], position)
		}
		position++
	}
	return communities, nil
}
