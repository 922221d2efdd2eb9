package query

// This file says what sets a community apart: the values that are common in it and rare outside.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	mostTraits = 5
	leastShare = 0.1 // of the members; a rarer value does not describe them
	leastRatio = 1.5 // of the share inside to the share outside
	// leastEvidence is the G that chance reaches once in a hundred times (χ² with one degree of freedom).
	leastEvidence = 6.63
	// A community with more than countedMembers is judged from a sample, which puts a share within about 0.01.
	countedMembers = 10_000
	sampledMembers = 2500
)

// A Trait is a value that sets a community apart.
type Trait struct {
	Property string  `json:"property"`
	Value    string  `json:"value"`
	Share    float64 `json:"share"`             // of the members that have it; in a bipartite graph, of those of its kind
	Lift     float64 `json:"lift"`              // the share, over that among all nodes
	Sampled  bool    `json:"sampled,omitempty"` // the community is large, and both come from a sample of its members
}

// String returns the trait as "kind=company 96%".
func (t Trait) String() string { return fmt.Sprintf("%s=%s %.0f%%", t.Property, t.Value, 100*t.Share) }

// about returns the traits of a community with so many members, the most telling first.
func (f *Fit) about(texts *names.Reader, k, size uint32) ([]Trait, error) {
	if !f.names.HasValues() || size < names.LeastCount {
		return nil, nil
	}
	members, err := f.membersToCount(k, size)
	if err != nil {
		return nil, err
	}
	counts, err := texts.Count(members, leastShare)
	if err != nil {
		return nil, err
	}
	scale := float64(size) / float64(len(members))
	counts = slices.DeleteFunc(counts, func(c names.Count) bool { return evidence(c, scale) < leastEvidence })
	slices.SortStableFunc(counts, func(a, b names.Count) int { return cmp.Compare(evidence(b, scale), evidence(a, scale)) })
	var traits []Trait
	for _, c := range counts[:min(len(counts), mostTraits)] {
		t := Trait{Share: float64(c.Within) / float64(c.Group), Sampled: size > countedMembers}
		t.Lift = t.Share * float64(c.All) / float64(c.Overall)
		t.Property, t.Value, err = texts.Value(c)
		if err != nil {
			return nil, err
		}
		traits = append(traits, t)
	}
	return traits, nil
}

// evidence returns the G statistic of the table that crosses membership with having the value (Dunning 1993):
//
//	G = 2 Σ n D(share ‖ overall share), over the n nodes inside and the n outside,
//
// or 0 unless the value is markedly more common inside. Each counted member stands for scale members.
func evidence(c names.Count, scale float64) float64 {
	members := scale * float64(c.Group)
	others := float64(c.All) - members
	inside := float64(c.Within) / float64(c.Group)
	outside := min(max((float64(c.Overall)-inside*members)/others, 0), 1)
	if others < 1 || c.Overall >= c.All || inside < leastRatio*outside {
		return 0
	}
	overall := float64(c.Overall) / float64(c.All)
	return 2 * (members*divergence(inside, overall) + others*divergence(outside, overall))
}

// divergence returns D(p ‖ q) = p ln(p/q) + (1−p) ln((1−p)/(1−q)), for q strictly between 0 and 1.
func divergence(p, q float64) float64 {
	term := func(p, q float64) float64 {
		if p == 0 {
			return 0
		}
		return p * math.Log(p/q)
	}
	return term(p, q) + term(1-p, 1-q)
}

// membersToCount returns the members of a community in order, or a sample of them if it is large.
func (f *Fit) membersToCount(k, size uint32) (members []uint32, err error) {
	chosen := func(node uint32) bool {
		return size <= countedMembers || keyed.Below(keyed.Mix(uint64(node)), uint64(size)) < sampledMembers
	}
	if f.fit.Level == 0 {
		err = f.fit.Members(k, func(nodes []uint32, _ []float32) bool {
			for _, node := range nodes {
				if chosen(node) {
					members = append(members, node)
				}
			}
			return true
		})
		return members, err
	}
	// On a higher level only its row tells whether a node is a member, so the sample is drawn first.
	sharers, err := f.fit.Sharers(k)
	if err != nil {
		return nil, err
	}
	var row membership.Row
	for node := range roaring.Values(sharers) {
		if !chosen(node) {
			continue
		}
		if err := f.fit.Row(node, &row); err != nil {
			return nil, err
		}
		if row.IsMember(k) {
			members = append(members, node)
		}
	}
	return members, nil
}
