package multilevel

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A usage says which of 32 consecutive labels are in use, and how many before them are. It numbers the labels in a
// sixteenth of the memory that an array of new numbers would take.
type usage struct{ used, before uint32 }

// compact numbers the labels that are in use from 0. It asks about each of so many, in rising order.
func compact(e *engine.Engine, labels Labels, count int, isUsed func(label uint32) bool) error {
	usages, err := engine.NewArray[usage](e, count/32+1, labelMemory)
	if err != nil {
		return err
	}
	defer usages.Close()
	var u usage
	for label := range uint32(count) {
		if label%32 == 0 {
			u = usage{before: u.before + uint32(bits.OnesCount32(u.used))}
		}
		u.used |= uint32(flat.Count(isUsed(label))) << (label % 32)
		usages.Set(label/32, u)
	}
	labels.Update(func(_, label uint32) uint32 {
		if label == None {
			return None
		}
		u := usages.At(label / 32)
		return u.before + uint32(bits.OnesCount32(u.used&(1<<(label%32)-1)))
	})
	return nil
}
