package format

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kithdb/kithdb/internal/option"
)

// This file decides which two columns of a table are the ends of its edges.

const (
	leastRows = 3  // fewer show no pattern
	manyRows  = 10 // so many do not rise or differ by chance
	// A plain list has its ends, a weight, a time and little else. It also bounds the search for a better pair.
	plainWidth = 8
)

// ends are the positions of an edge's ends.
type ends struct{ source, target int }

// findEnds returns the ends for which there is evidence, or a refusal. Weight is the column of weights, or −1.
// The first evidence is a pair of names. Failing that, the first two columns are the ends if they look the part and
// no other two look it better.
func (t *table) findEnds(weight int) (ends, error) {
	first := ends{0, 1}
	for first.target+1 < len(t.header) && recordWords.has(t.name(first.source)) {
		first = ends{first.source + 1, first.target + 1}
	}
	if t.isMatrix() {
		return first, t.refuse("this looks like an adjacency matrix",
			option.Errorf("save it as one edge a row or in Matrix Market format, or else %w", first.advice()))
	}
	pairs := t.bestNamedPairs()
	doubt := t.doubtAbout(first, weight)
	switch {
	case len(pairs) == 0:
	case t.hasUnnamedColumn():
		return first, t.refuse("the rows have one field more than the header, which may be their first or their last", t.adviseEnds(ends{1, 2}, weight))
	case pairs[0].ends() == first || pairs[0].ends() == ends{first.target, first.source}:
		return pairs[0].ends(), nil
	case len(pairs) == 1 && pairs[0].namesEnds():
		return pairs[0].ends(), nil
	case len(pairs) == 1 && (pairs[0].sure || t.sharesIDs(pairs[0].ends())) && (doubt != "" || !t.sharesIDs(first)):
		return pairs[0].ends(), nil
	default:
		return pairs[0].ends(), t.refuse("more than one pair of columns could be the ends of the edges", t.adviseEnds(pairs[0].ends(), weight))
	}
	if t.isAdjacencyList() {
		return first, t.refuse("the rows differ in length, as in an adjacency list or where ids hold the separator",
			option.Errorf("give %v for a node and its neighbours on each line, or quote such ids, or else %w", option.Format.Is("adjlist"), first.advice()))
	}
	if doubt != "" {
		return first, t.refuse(doubt, t.adviseEnds(t.likeliestEnds(first, weight), weight))
	}
	return first, nil
}

func (p namedPair) ends() ends { return ends{p.source, p.target} }

func (e ends) advice() error {
	return option.Errorf("give %v %v", option.Source.Is(strconv.Itoa(e.source+1)), option.Target.Is(strconv.Itoa(e.target+1)))
}

func (t *table) adviseEnds(likeliest ends, weight int) error {
	if t.header == nil && t.width() > 2 && weight < 0 && t.column(0).isKey() && t.column(1).shared(t.column(0)) > 0 {
		return option.Errorf("%w or other columns, or %v for a node and its neighbours on each line", likeliest.advice(), option.Format.Is("adjlist"))
	}
	return option.Errorf("if columns %d and %d are the ends of the edges, %w", likeliest.source+1, likeliest.target+1, likeliest.advice())
}

// bestNamedPairs returns the pairs of names that could hold ids, and of those the ones that say so most clearly.
func (t *table) bestNamedPairs() []namedPair {
	pairs := slices.DeleteFunc(namedPairs(t.header), func(p namedPair) bool {
		holdsDates := t.column(p.source).kind == dates && !t.sharesIDs(p.ends())
		return holdsDates || !p.namesEnds() && (propertyWords.has(p.stem) || t.misfit(p.ends()) != "")
	})
	for _, better := range []func(namedPair) bool{
		// From and to may also bound a time.
		func(p namedPair) bool { return p.sure && p.stem == "" && plain(t.name(p.source)) != "from" },
		func(p namedPair) bool { return p.namesEnds() && (p.stem == "" || idWords.has(p.stem)) },
		namedPair.namesEnds,
	} {
		if slices.ContainsFunc(pairs, better) {
			return slices.DeleteFunc(pairs, func(p namedPair) bool { return !better(p) })
		}
	}
	return pairs
}

// hasUnnamedColumn reports whether the first column could be R's row names after the rows were sorted anew.
func (t *table) hasUnnamedColumn() bool {
	return len(t.sample) >= manyRows && t.column(0).isKey() && t.column(1).kind == t.column(2).kind &&
		all(t.sample, func(row []string) bool { return len(row) == len(t.header)+1 })
}

// sharesIDs reports whether some value stands in both columns, as a node with an edge in and one out does.
func (t *table) sharesIDs(e ends) bool { return t.column(e.source).shared(t.column(e.target)) > 0 }

// misfit says why one of two columns cannot hold ids, or returns "". Values of any kind are ids if both columns
// share them, as arXiv's 0704.0001 are.
func (t *table) misfit(e ends) string {
	a := t.column(e.source)
	b := t.column(e.target)
	if a.kind == b.kind && a.kind != booleans && t.sharesIDs(e) {
		return ""
	}
	for _, i := range []int{e.source, e.target} {
		if c := t.column(i); c.kind != empty && !c.mayHoldIDs() {
			return fmt.Sprintf("column %d holds %v, which are no ids", i+1, c.kind)
		}
	}
	return ""
}

// doubtAbout says why two neighbouring columns that are no named pair may not be the ends, or returns "".
func (t *table) doubtAbout(e ends, weight int) string {
	a := t.column(e.source)
	b := t.column(e.target)
	others := t.otherIDColumns(e, weight)
	isWide := t.width() > e.target+1
	hasKey := a.isKey() && len(t.sample) > 1
	for _, i := range []int{e.source, e.target} {
		if namesProperty(t.name(i)) && (isWide || hasKey || i == weight) {
			return fmt.Sprintf("the name of column %d is not that of a node", i+1)
		}
	}
	switch {
	case t.misfit(e) != "":
		return t.misfit(e)
	case hasKey && isWide && keyWords.has(t.name(e.source)) && weight != e.target+1:
		return fmt.Sprintf("column %d may number the rows or name a node", e.source+1)
	case hasKey && idWords.has(t.name(e.source)) && (a.kind != b.kind || !t.sharesIDs(e) || plain(t.name(e.target)) == "target"):
		return "this looks like a table with one row a node"
	case !isWide || len(t.sample) < leastRows:
		return ""
	case a.kind == wholes && b.kind == wholes:
		return t.doubtAboutNumbers(e, others)
	case t.sharesIDs(e) && (a.kind == b.kind || !hasKey):
		return ""
	case hasKey && a.kind != b.kind:
		return fmt.Sprintf("column %d may number the rows, or the table has one row a node", e.source+1)
	}
	for _, i := range others {
		c := t.column(i)
		isMoreVaried := (c.kind == a.kind || c.kind == b.kind) && (c.distinct() > b.distinct() || c.kind == b.kind && a.kind != b.kind)
		if isMoreVaried || c.kind == words && (c.shared(a) > 0 || c.shared(b) > 0) {
			return fmt.Sprintf("columns %d and %d share no id, and column %d may be an end too", e.source+1, e.target+1, i+1)
		}
	}
	if t.header != nil && hasKey && len(t.sample) >= manyRows && 2*b.distinct() < a.distinct() && len(others) > 0 {
		return "this looks like a table with one row a node"
	}
	return ""
}

// otherIDColumns returns the columns after the ends that could hold ids.
func (t *table) otherIDColumns(e ends, weight int) (others []int) {
	for i := e.target + 1; i < min(t.width(), e.source+plainWidth); i++ {
		if i != weight && t.column(i).mayHoldIDs() && !namesProperty(t.name(i)) {
			others = append(others, i)
		}
	}
	return others
}

// doubtAboutNumbers is for whole numbers, among which a weight or a time equals some id by chance. So it takes more to
// doubt the first two columns: the second and third share ids, and the first is in order like a row number, a time
// or a layer.
func (t *table) doubtAboutNumbers(e ends, others []int) string {
	if t.header == nil && t.width() > plainWidth {
		return "the table has many columns and no names for them"
	}
	third := e.target + 1
	if !slices.Contains(others, third) || t.column(third).kind != wholes {
		return ""
	}
	a := t.column(e.source)
	b := t.column(e.target)
	c := t.column(third)
	rows := len(t.sample)
	// The two ends of edges are about as varied as each other, where weights take few values.
	areAlike := 4*c.distinct() >= b.distinct() && c.distinct() >= leastRows
	later := overlap(b, c)
	switch {
	case areAlike && all(a.values, isUnixTime) && !all(b.values, isUnixTime) && !all(c.values, isUnixTime):
		return fmt.Sprintf("column %d looks like times", e.source+1)
	case !a.isSorted() || !areAlike || b.shared(c) == 0:
		return ""
	case a.isKey() && !isPath(a, b) && (rows >= manyRows || t.header != nil || !t.sharesIDs(e)):
		return fmt.Sprintf("column %d may number the rows", e.source+1)
	case rows < manyRows || later < 0.5:
		return ""
	case a.distinct() >= leastRows && overlap(a, b) < later/4:
		return fmt.Sprintf("column %d may hold times, since columns %d and %d have more ids in common", e.source+1, e.target+1, third+1)
	case 4*a.distinct() <= c.distinct() && 2*t.distinctPairs(e) < t.distinctPairs(ends{e.target, third}):
		return fmt.Sprintf("column %d may number layers, since the same two values begin many rows", e.source+1)
	}
	return ""
}

// overlap returns the overlap coefficient |A ∩ B| / min(|A|, |B|) of the values of two columns.
func overlap(a, b *column) float64 {
	return float64(a.shared(b)) / float64(max(1, min(a.distinct(), b.distinct())))
}

// isUnixTime reports whether a whole number counts the seconds or milliseconds to a moment between 2001 and 2033.
func isUnixTime(value string) bool { return (len(value) == 10 || len(value) == 13) && value[0] == '1' }

// isPath reports whether each edge starts where the last one ended.
func isPath(from, to *column) bool {
	return len(from.values) == len(to.values) && slices.Equal(from.values[1:], to.values[:len(to.values)-1])
}

func (t *table) distinctPairs(e ends) int {
	pairs := map[[2]string]bool{}
	for _, row := range t.sample {
		pairs[[2]string{cell(row, e.source), cell(row, e.target)}] = true
	}
	return len(pairs)
}

// likeliestEnds returns the pair to suggest in place of the doubted one: two columns of one kind, with most ids in common.
func (t *table) likeliestEnds(doubted ends, weight int) ends {
	candidates := append([]int{doubted.source, doubted.target}, t.otherIDColumns(doubted, weight)...)
	// A first column of numbers that is doubted beside another is no end.
	if t.column(doubted.source).kind == wholes && t.column(doubted.target).kind == wholes && !namesProperty(t.name(doubted.target)) {
		candidates = candidates[1:]
	}
	candidates = slices.DeleteFunc(candidates, func(i int) bool { return !t.column(i).mayHoldIDs() || namesProperty(t.name(i)) })
	best := doubted
	bestScore := -1
	for n, i := range candidates {
		for _, j := range candidates[n+1:] {
			a := t.column(i)
			b := t.column(j)
			if a.kind != b.kind || (ends{i, j}) == doubted {
				continue
			}
			if score := a.shared(b); score > bestScore {
				best = ends{i, j}
				bestScore = score
			}
		}
	}
	return best
}
