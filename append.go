package kithdb

// This file makes rows that are appended agree with the stored graph, on direction and on the kinds of node.

import (
	"bytes"
	"errors"
	"strings"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/option"
)

// inherit takes over the options that shaped the stored graph, and refuses those that contradict it.
func (in *ingestion) inherit() error {
	bipartite, err := in.old.IsBipartite()
	switch {
	case err != nil:
		return err
	case in.Directed && !in.old.Directed:
		return cannotAppend("is undirected", option.Directed)
	case in.OneKind && bipartite:
		return cannotAppend("is bipartite", option.OneKind)
	case in.Bipartite && !bipartite:
		return cannotAppend("has one kind of node", option.Bipartite)
	}
	if bipartite && !in.Bipartite {
		// Unless the graph's own input had ids with these prefixes, such an id can only be a stored one.
		nested, err := hasNestedPrefix(in.old)
		if err != nil {
			return err
		}
		in.takesStoredIDs = !nested
	}
	in.Directed = in.old.Directed
	in.Bipartite = bipartite
	return nil
}

func cannotAppend(fact string, given option.Name) error {
	return option.Refusef("the stored graph %s, so %v cannot be appended to it; ingest all the files with %v", fact, given, option.Replace)
}

var sidePrefixes = []string{format.LeftPrefix, format.RightPrefix}

// hasNestedPrefix reports whether some id starts with two prefixes, as left:right:a does.
func hasNestedPrefix(g *index.Graph) (bool, error) {
	for _, outer := range sidePrefixes {
		for _, inner := range sidePrefixes {
			node, _, err := g.Search(outer + inner)
			if err != nil {
				return false, err
			}
			if node == g.Nodes {
				continue
			}
			id, err := g.ID(node)
			if err != nil || strings.HasPrefix(id, outer+inner) {
				return true, err
			}
		}
	}
	return false, nil
}

// storedIDs lets rows name the nodes of a bipartite graph as answers do, with their prefixes and in either order.
type storedIDs struct{ format.Sink }

func (s storedIDs) Node(id []byte) error { return s.Sink.Node(withOnePrefix(id)) }

func (s storedIDs) Edge(from, to []byte, weight float64) error {
	from = withOnePrefix(from)
	to = withOnePrefix(to)
	if isLeft(from) == isLeft(to) {
		return errors.New("the stored graph is bipartite, and both ends are of one kind")
	}
	return s.Sink.Edge(from, to, weight)
}

func isLeft(id []byte) bool { return bytes.HasPrefix(id, []byte(format.LeftPrefix)) }

// withOnePrefix takes off the prefix that reading has put on, if the id came with its own.
func withOnePrefix(id []byte) []byte {
	_, given, _ := bytes.Cut(id, []byte(":"))
	if isLeft(given) || bytes.HasPrefix(given, []byte(format.RightPrefix)) {
		return given
	}
	return id
}
