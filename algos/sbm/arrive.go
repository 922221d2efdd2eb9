package sbm

// This file has the placing of new nodes in existing blocks.

// arrive places the nodes without a row by the statistics of the others, and then tallies all. It is the papers' online
// step, taken by a wave at a time. Nothing splits, merges or renumbers, so the blocks keep their numbers.
func (f *fit) arrive() error {
	f.engine.Stage = "placing new nodes"
	return f.withFinisher(func(m *em) error {
		for _, mode := range []mode{tallying, arriving, tallying} {
			if _, err := m.once(mode, 1); err != nil {
				return err
			}
		}
		return nil
	})
}
