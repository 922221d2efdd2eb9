package arena

// macOS takes no advice about the size of pages.

func adviseHugePages([]byte) {}
func refuseHugePages([]byte) {}
