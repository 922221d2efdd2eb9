package disk

// macOS cannot give a name to a file that has none, so its drafts have one from the start.

import (
	"errors"
	"os"
)

func createUnnamed(string) *os.File { return nil }

func giveName(*os.File, string) error { return errors.ErrUnsupported }
