package query

// This file lists and summarises communities.

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/ranking"
)

// A Community is a summary of one community.
type Community struct {
	Community int      `json:"community"`
	Size      int      `json:"size"`    // its members, who may be members of others too
	Primary   int      `json:"primary"` // those for whom it is the strongest
	Links     int64    `json:"links"`   // between its members
	Density   float64  `json:"density"` // the share of their pairs that are linked
	Leaders   []string `json:"leaders"` // the members with the most links times weight
	Parent    *int     `json:"parent"`  // on the next level; nil on the top one
	// Conductance is the weight of the links that leave its members, as a share of the weight at their link ends, or
	// at those of all other nodes if that is less. It is nil in a fit of store format 1.
	Conductance *float64 `json:"conductance"`
	// Remainder marks the community of the small components that a ceiling on K left over. K does not count it.
	Remainder bool `json:"remainder,omitempty"`

	LeaderNames []string `json:"leader_names,omitempty"` // beside Leaders, if the store has names
	About       []Trait  `json:"about,omitempty"`        // what sets it apart, if the nodes have properties
}

// LeaderLabels returns the name of each leader, or its id if it has none.
func (c *Community) LeaderLabels() []string {
	labels := slices.Clone(c.Leaders)
	for i, name := range c.LeaderNames {
		labels[i] = cmp.Or(name, labels[i])
	}
	return labels
}

// summary returns the stored summary of a community, or ErrCommunityNotFound.
func (f *Fit) summary(k int) (*membership.Community, error) {
	if k < 0 || k >= f.fit.Numbers {
		return nil, fmt.Errorf("community %d: %w; on level %d, fit %s numbers them from 0 to %d",
			k, ErrCommunityNotFound, f.fit.Level, f.fit.Entry.Name, f.fit.Numbers-1)
	}
	return f.fit.Community(uint32(k))
}

// Community returns the summary of one community.
func (f *Fit) Community(k int) (Community, error) {
	s, err := f.summary(k)
	if err != nil {
		return Community{}, err
	}
	c := Community{Community: k, Size: int(s.Size), Primary: int(s.Primary), Links: s.Links, Leaders: make([]string, len(s.Leaders))}
	c.Remainder = f.fit.IsRemainder(uint32(k))
	if f.fit.Level+1 < f.fit.Levels {
		c.Parent = new(int(s.Parent))
	}
	if f.fit.CountsBetween() {
		conductance, err := f.fit.Conductance(&s.Summary)
		if err != nil {
			return c, err
		}
		c.Conductance = new(Shortest(conductance))
	}
	if s.Size > 1 {
		c.Density = float64(s.Links) / (float64(s.Size) * float64(s.Size-1) / 2)
	}
	texts := f.names.Reader(f.graph)
	for i, leader := range s.Leaders {
		id, name, err := f.Graph().label(&texts, leader)
		if err != nil {
			return Community{}, err
		}
		c.Leaders[i] = id
		if f.names.HasNames() {
			c.LeaderNames = append(c.LeaderNames, name)
		}
	}
	c.About, err = f.about(&texts, uint32(k), s.Size)
	return c, err
}

// Communities lists the communities that have members, by number: largest first, unless the fit was made from another.
func (f *Fit) Communities() iter.Seq2[Community, error] {
	return sequence(func(emit func(Community, error) bool) error {
		for k := range f.fit.Numbers {
			c, err := f.Community(k)
			if err != nil {
				return err
			}
			if c.Size > 0 && !emit(c, nil) {
				break
			}
		}
		return nil
	})
}

// Largest lists up to limit communities that have members, largest first. A remainder comes after all others.
func (f *Fit) Largest(limit int) iter.Seq2[Community, error] {
	return sequence(func(emit func(Community, error) bool) error {
		if limit < 1 {
			return option.Errorf("%w: %v, and it must be at least 1", ErrUnanswerable, option.Limit.Is(limit))
		}
		numbers := f.fit.Numbers
		if f.fit.From == "" && limit < numbers { // they are numbered by size, and one may be the remainder
			numbers = limit + 1
		}
		largest := ranking.NewTop(limit)
		for k := range uint32(numbers) {
			s, err := f.fit.Community(k)
			switch {
			case err != nil:
				return err
			case s.Size == 0:
			case f.fit.IsRemainder(k):
				largest.Add(k, 0)
			default:
				largest.Add(k, float64(s.Size))
			}
		}
		for _, item := range largest.Items() {
			if !emit(f.Community(int(item.Node))) {
				break
			}
		}
		return nil
	})
}

// Within lists the communities of this level whose parent, on the next, is the given one. They come by number.
func (f *Fit) Within(parent int) iter.Seq2[Community, error] {
	return sequence(func(emit func(Community, error) bool) error {
		children, err := f.children(parent)
		if err != nil {
			return err
		}
		for k := range roaring.Values(children) {
			if !emit(f.Community(int(k))) {
				break
			}
		}
		return nil
	})
}

// children returns the numbers of the communities of this level that lie within one of the next.
func (f *Fit) children(parent int) (*roaring.Bitmap, error) {
	if f.fit.Levels == 1 {
		return nil, fmt.Errorf("%w: fit %s has only level 0, so no community lies within another", ErrLevelNotFound, f.fit.Entry.Name)
	}
	above, err := f.Level(f.fit.Level + 1)
	if err != nil {
		return nil, option.Errorf("%w: level %d is the top of fit %s; for what lies within its communities, ask on %v",
			ErrLevelNotFound, f.fit.Level, f.fit.Entry.Name, option.Level.Is(f.fit.Level-1))
	}
	if _, err := above.summary(parent); err != nil {
		return nil, err
	}
	return above.fit.Children(uint32(parent))
}
