package kithdb

// This file names the answers to questions. Each comment gives the main fields, and links to all of them.

import (
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/query"
)

// GraphInfo describes a graph: its Nodes, Edges and Attributes, and whether it is Directed or Weighted.
// See [query.GraphInfo].
type GraphInfo = query.GraphInfo

// FitInfo describes a fit: its Name and Model, its Levels, the number K of communities on one Level and their
// Modularity, its Passes and whether it Converged, its Heldout scores and its Notes.
// See [query.FitInfo], and [membership.Info], which that embeds.
type FitInfo = query.FitInfo

// A Level describes one level of a fit: the number K of its communities, their Modularity, the size of the Largest,
// and whether it is the Default. See [membership.Level].
type Level = membership.Level

// A Node is what a fit says about one node: its ID, Name, Degree, Memberships, Path through the levels, Bridgeness,
// Popularity and Properties. See [query.Node].
type Node = query.Node

// A Description is what the input said about a node: its ID, Name and Properties. See [query.Description].
type Description = query.Description

// A Membership is a node's Weight in one Community, and whether that makes it a Member. See [query.Membership].
type Membership = query.Membership

// A Neighbor is the ID and Name at the other end of a link, with the link's Weight. See [query.Neighbor].
type Neighbor = query.Neighbor

// A Community is a summary of one community: its Size, the Links and Density inside it, its Conductance, its Leaders
// with their LeaderNames, its Parent, and what it is About. See [query.Community].
type Community = query.Community

// A Trait is a Value of a Property that sets a community apart, with its Share of the members and its Lift.
// See [query.Trait].
type Trait = query.Trait

// An Extent is the Size of one Community. See [query.Extent].
type Extent = query.Extent

// A LinkCount is the number of Links From one community To another. See [query.LinkCount].
type LinkCount = query.LinkCount

// A Member is the ID and Name of a node, with its Weight in a community. See [query.Member].
type Member = query.Member

// A Block is one cell of a block matrix: the Rate and the Links From one block To another. See [query.Block].
type Block = query.Block

// A Scored is the ID and Name of a node in a ranking, with its Score. See [query.Scored].
type Scored = query.Scored

// A Recommendation is a link that the graph lacks: the ID and Name at its other end, and its Probability.
// See [query.Recommendation].
type Recommendation = query.Recommendation

// A Pass is one line of a fit's history: the Objective after a Pass, and the Change of the memberships.
// See [membership.Pass].
type Pass = membership.Pass
