package multilevel

// moveParts cuts each group into parts at a resolution, and moves the parts and then the nodes by a rule. That frees
// what no single node could leave, as the refinement of Traag, Waltman and van Eck (2019) does. The parts grow from
// singletons, which is the level of the same graph on which each node is a group.
func (l *Level) moveParts(singletons *Level, resolution float64, r rule) error {
	parts, err := l.parts(singletons, resolution)
	if err != nil {
		return err
	}
	defer parts.Close()
	above, err := parts.above()
	if err != nil {
		return err
	}
	for node, part := range parts.labels.All() {
		if part != None {
			above.labels.Set(part, l.labels.At(node))
		}
	}
	if err := above.recount(l.groups.Len()); err != nil {
		return err
	}
	if err := above.settle(r); err != nil {
		return err
	}
	parts.descend(above)
	l.labels.Copy(parts.labels)
	l.groups.Copy(parts.groups)
	return l.settle(r)
}

// parts returns the groups that modularity finds by the links inside the groups of l.
func (l *Level) parts(singletons *Level, resolution float64) (*Level, error) {
	inside, err := l.engine.Inside(l.graph, l.labels)
	if err != nil {
		return nil, err
	}
	defer inside.Close()
	parts, err := singletons.with(singletons.labels, singletons.groups, singletons.count)
	if err != nil {
		return nil, err
	}
	parts.graph = inside
	err = parts.optimise(rule{objective: l.modularity(resolution)})
	parts.graph = l.graph
	return parts, err
}
