package format

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/option"
)

// This file keeps two kinds of node whose ids collide, such as user 1 and film 1, from being merged.

// The nouns in column names. All people are one kind, since a user may follow an author, and each thing is its own.
var (
	peopleNouns = vocabulary(strings.Fields(`user uid customer client member person people author actor student employee player reader
		reviewer visitor patient account voter shopper listener`))
	thingNouns = vocabulary(strings.Fields(`item iid product asin sku isbn movie film title show anime video book song track artist album
		playlist game app recipe joke business restaurant venue location place poi hotel page article paper document doc post comment
		forum topic tag word term keyword genre category group club event course project repo repository company organisation
		organization order basket session gene protein drug compound disease pathway plant pollinator host parasite comic`))
	// roleNouns name a node by its part in the edge, as do most words in -er, -or, -ee, -ed and -ing.
	roleNouns = vocabulary(strings.Fields(`friend contact parent child spouse partner peer other neighbour alter ego follows source target
		src dst dest from to start end node vertex reference ref cite cites follow trust citation link opponent recipient coauthor mention reply next prev similar`))
	idSuffixes = vocabulary(strings.Fields("id ids idx index no nr key code name"))
)

// nounOf returns the kind of node that a column's name speaks of, or "". Known is false for a word that is only
// taken for one because "id" follows it.
func nounOf(name string) (noun string, known bool) {
	words := wordsOf(name)
	namesID := len(words) > 1 && idSuffixes.has(words[len(words)-1])
	for _, word := range slices.Backward(words) {
		for _, stem := range []string{word, strings.TrimSuffix(word, "id"), strings.TrimSuffix(word, "s")} {
			if peopleNouns.has(stem) {
				return "person", true
			}
			if thingNouns.has(stem) {
				return stem, true
			}
		}
	}
	if !namesID || slices.ContainsFunc(words, isRole) {
		return "", false
	}
	return words[len(words)-2], false
}

func isRole(word string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(word, suffix) }
	return roleNouns.has(word) || slices.ContainsFunc([]string{"er", "or", "ee", "ed", "ing"}, hasSuffix)
}

// namesTwoKinds reports whether the names of the two ends speak of different kinds of node.
func namesTwoKinds(source, target string) bool {
	sourceSpace := neo4jID().FindStringSubmatch(source)
	targetSpace := neo4jID().FindStringSubmatch(target)
	if sourceSpace != nil && targetSpace != nil {
		return sourceSpace[2] != targetSpace[2]
	}
	a, knowsA := nounOf(source)
	b, knowsB := nounOf(target)
	return a != b && a != "" && b != "" && (knowsA || knowsB)
}

// mostWatched bounds the ids that a collisionWatch holds, to about 3 MiB outside the budget.
const mostWatched = 1 << 17

// A collisionWatch lets two kinds of node pass as one for as long as it can see that they share no id.
type collisionWatch struct {
	table    *table
	ends     ends
	isTarget map[uint64]bool // by the hash of an id
}

func (w *collisionWatch) see(from, to []byte) error {
	for side, id := range [2][]byte{from, to} {
		hash := fnv.New64a()
		hash.Write(ident.Respell(id))
		wasTarget, seen := w.isTarget[hash.Sum64()]
		if seen && wasTarget != (side == 1) {
			return w.refuse(fmt.Sprintf("%.40q is an id in both", id))
		}
		w.isTarget[hash.Sum64()] = side == 1
	}
	if len(w.isTarget) > mostWatched {
		return w.refuse("their ids may collide")
	}
	return nil
}

func (w *collisionWatch) refuse(collision string) error {
	doubt := fmt.Sprintf("the names of columns %d and %d speak of two kinds of node, and %s", w.ends.source+1, w.ends.target+1, collision)
	return w.table.refuse(doubt, errKinds)
}

var errKinds = option.Errorf("give %v to keep them apart, or %v if they are one kind", option.Bipartite, option.OneKind)
