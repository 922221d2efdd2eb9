package format

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// This file has the evidence that a table's column names give.

// A vocabulary is a set of plain names.
type vocabulary []string

func (v vocabulary) has(name string) bool { return slices.Contains(v, plain(name)) }

var (
	// idWords name the column of a node's id and nothing else.
	idWords = vocabulary(strings.Fields("id node nodeid vertex vertexid newid"))
	// nodeWords may stand around the word for an end, as in from_node.
	nodeWords = append(vocabulary(strings.Fields("name user userid protein gene author actor person")), idWords...)
	// recordWords name a column that numbers the rows. Data frames leave theirs unnamed, which pandas reads as
	// "Unnamed: 0" and R as "X" or "...1".
	recordWords = append(vocabulary(strings.Fields("index idx row rowid rownames rownum unnamed0 indexlevel0")), "")
	// keyWords name a column that numbers either rows or nodes.
	keyWords = vocabulary(strings.Fields("id key no nr number edge edgeid link linkid record recordid"))
	// propertyWords end the name of a column that says something about an edge or a node.
	propertyWords = vocabulary(strings.Fields(`time timestamp ts t date datetime day month year period weight score count value rating
		sign amount distance length type kind relation rel predicate interaction layer category class label group community cluster
		lat lon latitude longitude port age pos position bytes unnamed`))
)

// The words that tell the two ends of an edge apart.
var (
	// No graph has an edge between two nodes that are named so.
	sureEnds = pairsOf(`source/target src/dst src/dest src/trg src/tgt src/target source/destination source/dest origin/destination
		origin/dest from/to sender/receiver sender/recipient citing/cited follower/followee follower/followed`)
	// These are ordinary ids too.
	otherEnds = pairsOf(`start/end head/tail subject/object parent/child left/right home/away first/second 1/2 0/1 a/b i/j u/v`)
	// A third column with the next mark shows a series, such as R's V1, V2, V3, and no pair.
	nextMark = map[string]string{"1": "2", "2": "3", "b": "c"}
)

func pairsOf(text string) (pairs [][2]string) {
	for pair := range strings.FieldsSeq(text) {
		source, target, _ := strings.Cut(pair, "/")
		pairs = append(pairs, [2]string{source, target})
	}
	return pairs
}

var (
	// Neo4j and Neptune write a column's type after a colon, and Neo4j marks the ends with their spaces of ids.
	typeSuffix = lazyRegexp(`(?i):(u?int\d*|long|float\d*|double|short|byte|string|boolean)$`)
	neo4jID    = lazyRegexp(`:(START_ID|END_ID|ID)(?:\((.*)\))?(?:\{.*\})?$`)
)

// plain returns a column's name in lower case, without its type, spaces and punctuation.
func plain(name string) string {
	if strings.Contains(name, ":") {
		name = typeSuffix().ReplaceAllString(name, "")
		if marked := neo4jID().FindStringSubmatch(name); marked != nil {
			return map[string]string{"START_ID": "source", "END_ID": "target", "ID": "id"}[marked[1]]
		}
	}
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

var wordPattern = lazyRegexp(`\p{Lu}?\p{Ll}+|\p{L}+`)

// wordsOf returns the words of a name such as movieId or user_id, in lower case.
func wordsOf(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(wordPattern().FindAllString(name, -1), " ")))
}

// namesProperty reports whether name is like weight, creationDate or edge_type.
func namesProperty(name string) bool {
	words := wordsOf(typeSuffix().ReplaceAllString(name, ""))
	return len(words) > 0 && propertyWords.has(words[len(words)-1])
}

// findName returns the column with this name, or −1.
func findName(header []string, name string) int {
	if i := slices.Index(header, name); i >= 0 || plain(name) == "" {
		return i
	}
	return slices.IndexFunc(header, vocabulary{plain(name)}.has)
}

// A namedPair is two columns whose names differ only in the words for the two ends, as from_x and to_x do.
type namedPair struct {
	source, target int
	stem           string // what the names share
	sure           bool   // the words are among sureEnds
}

// namesEnds reports whether the names say that these are an edge's ends, and not just two of something.
func (p namedPair) namesEnds() bool {
	return p.sure && p.stem == "" || nodeWords.has(p.stem)
}

// mostNames bounds the search for pairs. A longer row is data.
const mostNames = 1000

// namedPairs returns the pairs in a header, from left to right.
func namedPairs(header []string) (pairs []namedPair) {
	const longestName = 100 // anything longer is prose or data
	if len(header) > mostNames {
		return nil
	}
	columns := map[string]int{}
	for i, name := range slices.Backward(header) {
		columns[plain(name)] = i
	}
	for source, written := range header {
		name := plain(written)
		if len(name) > longestName {
			continue
		}
		for e, ends := range slices.Concat(sureEnds, otherEnds) {
			for _, at := range []int{strings.Index(name, ends[0]), strings.LastIndex(name, ends[0])} {
				if at < 0 {
					continue
				}
				before := name[:at]
				after := name[at+len(ends[0]):]
				target, found := columns[before+ends[1]+after]
				_, isSeries := columns[before+cmp.Or(nextMark[ends[1]], "/")+after]
				_, followsZero := columns[before+"0"+after]
				pair := namedPair{source, target, before + after, e < len(sureEnds)}
				isSeries = isSeries || ends[0] == "1" && followsZero
				if found && !isSeries && !slices.Contains(pairs, pair) {
					pairs = append(pairs, pair)
				}
			}
		}
	}
	return pairs
}
