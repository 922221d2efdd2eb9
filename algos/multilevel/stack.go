package multilevel

// A stack is the levels of one cycle, from the finest up. Each level's labels are the parents of its nodes: they name
// nodes of the next.
type stack []*Level

func (s stack) top() *Level { return s[len(s)-1] }

// stalled reports whether a step has removed at most a twentieth of the groups.
func stalled(before, after int) bool { return before-after <= before/20 }

// climb moves the nodes of the top level and aggregates it, again and again, until a level stalls.
func (s *stack) climb(r rule) error {
	for s.top().count > max(r.floor, 1) {
		if s.top().isMerged() {
			above, err := s.top().above()
			if err != nil {
				return err
			}
			*s = append(*s, above)
		}
		before := s.top().count
		if err := s.top().settle(r); err != nil || stalled(before, s.top().count) {
			return err
		}
	}
	return nil
}

// descend hands the top level's partition down to the first. With a rule it moves the nodes of each level on the way,
// which parts what was merged too early (Rotta and Noack 2011).
func (s *stack) descend(refine *rule) error {
	for len(*s) > 1 {
		above := s.top()
		*s = (*s)[:len(*s)-1]
		if err := above.compact(); err != nil {
			return err
		}
		merged := above.count < int(above.graph.Nodes)
		s.top().descend(above)
		if refine != nil && merged {
			if err := s.top().settle(*refine); err != nil {
				return err
			}
		}
	}
	return s.top().compact()
}

// optimise improves a level's partition by one cycle up and down.
func (l *Level) optimise(r rule) error {
	levels := stack{l}
	if err := levels.climb(r); err != nil {
		return err
	}
	return levels.descend(&r)
}
