package model

// This file has the one way in which all models keep their largest entries.

// A Share is a weight of any scale in one community.
type Share[W float32 | float64] struct {
	Community uint32
	Weight    W
}

func (s Share[W]) before(other Share[W]) bool {
	return s.Weight > other.Weight || s.Weight == other.Weight && s.Community < other.Community
}

// Insert adds s to a list that falls by weight, with ties going to the lower community. The list never outgrows its
// capacity: when it is full, the last share drops out.
func Insert[W float32 | float64](list []Share[W], s Share[W]) []Share[W] {
	if len(list) < cap(list) {
		list = append(list, s)
	} else if !s.before(list[len(list)-1]) {
		return list
	}
	at := len(list) - 1
	for ; at > 0 && s.before(list[at-1]); at-- {
		list[at] = list[at-1]
	}
	list[at] = s
	return list
}
