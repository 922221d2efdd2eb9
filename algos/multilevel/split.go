package multilevel

// Split looks for groups within each group, and returns a new level of the graph itself. Merging alone cannot part
// two groups that were joined while their nodes were still mixed.
//
// Each group is cut into pieces by modularity, as if it were the whole graph. Most of those only fit noise, and are
// merged again for as long as that shortens the description.
func (l *Level) Split() (*Level, error) {
	resolution := l.diversity()
	usual := l.inside() / resolution
	// That resolution would shatter a larger group than usual, so its links are made lighter.
	inside, err := l.engine.Reweigh(l.graph, l.labels, func(a, _ uint32, weight float32) float32 {
		return weight * float32(min(1, usual/l.Inside(l.labels.At(a))))
	})
	if err != nil {
		return nil, err
	}
	defer inside.Close()
	var cut *Level
	err = l.Aside(func() (err error) {
		cut, err = New(l.engine, inside).modular(resolution, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	part := cut.Partition()
	if err := adopt(l.engine, l.graph, part.Labels, 0); err != nil {
		return nil, err
	}
	part.Labels.Update(func(node, label uint32) uint32 {
		if label == None && l.labels.At(node) != None {
			return uint32(part.K) + l.labels.At(node)
		}
		return label
	})
	split, err := l.Given(part.Labels, part.K+l.count)
	if err == nil {
		err = l.Aside(split.mergeAlike)
	}
	return split, err
}

// mergeAlike joins the groups that the links do not tell apart.
func (l *Level) mergeAlike() error {
	top, err := l.above()
	if err != nil {
		return err
	}
	levels := stack{l, top}
	d := l.description(true)
	d.cautious = false
	if err := levels.climb(rule{objective: d}); err != nil {
		return err
	}
	return levels.descend(nil)
}
