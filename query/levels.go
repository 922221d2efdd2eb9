package query

// This file lists the levels of a fit, and goes from one to another.

import (
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/index/membership"
)

// Level returns the answers of the same fit on another level.
func (f *Fit) Level(level int) (*Fit, error) {
	if level >= 0 && level < f.fit.Levels {
		return NewFit(f.Graph(), f.fit.AtLevel(level), f.older), nil
	}
	if f.fit.Levels == 1 {
		return nil, fmt.Errorf("level %d: %w; fit %s has only level 0", level, ErrLevelNotFound, f.fit.Entry.Name)
	}
	return nil, fmt.Errorf("level %d: %w; fit %s has levels 0 to %d", level, ErrLevelNotFound, f.fit.Entry.Name, f.fit.Levels-1)
}

// finest returns the answers of level 0.
func (f *Fit) finest() *Fit { return NewFit(f.Graph(), f.fit.AtLevel(0), f.older) }

// Levels describes each level, from level 0 up.
func (f *Fit) Levels() ([]membership.Level, error) {
	levels := slices.Clone(f.fit.Hierarchy)
	if levels[0].Largest > 0 {
		return levels, nil
	}
	for c, err := range f.Largest(1) { // a fit of store format 1 has one level, and has not noted its largest
		if err != nil {
			return nil, err
		}
		levels[0].Largest = c.Size
	}
	return levels, nil
}
