package format

// This file decides how a file of true communities is laid out.

import (
	"slices"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
)

// The layouts of a truth.
const (
	truthCommunities = "cmty"    // one community a line
	truthNamed       = "named"   // likewise, after its name
	truthLabels      = "labels"  // a node and its label, or all its labels, on each line
	truthFromZero    = "labels0" // one label a line, for the nodes 0, 1, 2 and so on
	truthFromOne     = "labels1" // likewise from 1
)

// TruthLayouts lists the values of Truth.Layout.
func TruthLayouts() []string {
	return []string{truthCommunities, truthNamed, truthLabels, truthFromZero, truthFromOne}
}

// findLayout returns the layout for which there is evidence, or a refusal. What tells a label from a node is that it
// comes again and again, and what tells a name from a node is that the graph does not have it.
func (r *truthTable) findLayout(t *table) (string, error) {
	if t.width() == 1 {
		layout := truthFromOne
		if r.isNode("0") {
			layout = truthFromZero
		}
		return "", t.refuse("each line has one field, so nothing says which node it is about",
			option.Errorf("if the lines are the labels of the nodes in order, give %v (%s counts them from 0, and %s from 1)",
				option.Layout.Is(layout), truthFromZero, truthFromOne))
	}
	if t.header != nil || t.column(0).kind == empty || r.Label != "" || r.asked != "" {
		return truthLabels, nil
	}
	lines := len(t.sample)
	first := t.column(0)
	rest := restOfLines(t)
	isRagged := slices.ContainsFunc(t.sample, func(row []string) bool { return len(row) != t.width() })
	isPairs := t.width() == 2 && len(rest.values) <= lines && 2*len(rest.values) > lines
	// Labels are far fewer than the nodes that have them.
	areLabels := first.isKey() && (2*rest.distinct() <= lines || isPairs && !rest.isKey())
	areNames := !slices.ContainsFunc(first.values, r.isNode) && slices.ContainsFunc(rest.values, r.isNode) &&
		(first.kind != rest.kind || lines > 1 && most(rest.values, r.isNode))
	switch {
	case strings.ContainsAny(first.values[0][:1], "[{(") && !r.isNode(first.values[0]):
		return "", t.refuse("the lines are lists in brackets", option.Errorf("write the ids alone, or give %v if the brackets belong to them", option.Layout.Is(truthCommunities)))
	case t.width() > 2 && !isRagged && lines >= leastRows && r.hasColumnOfLabels(t):
		return "", t.refuse("this is a table without a header", option.Errorf("name the column of communities with %v, or give %v for one community a line",
			option.Label, option.Layout.Is(truthCommunities)))
	case areLabels:
		return truthLabels, nil
	case areNames:
		return truthNamed, nil
	case isPairs && !slices.ContainsFunc(rest.values, r.isNode):
		return truthLabels, nil
	case isPairs && !first.isKey() && rest.distinct() <= first.distinct() && !rest.isKey():
		return truthLabels, nil // a row for each of a node's communities
	case isPairs && (lines >= manyRows || !first.isKey() || first.shared(rest) > 0):
		return "", t.refuse("nothing shows which column holds the nodes", option.Errorf("give %v for a node and its label, %v for a label and its node, or %v for two members",
			option.Layout.Is(truthLabels), option.Layout.Is(truthNamed), option.Layout.Is(truthCommunities)))
	case startsWithNumbering(t, rest):
		return "", t.refuse("the first field may number the lines", option.Errorf("give %v if it names a community, %v if it is a node with its labels, or %v if it is a member",
			option.Layout.Is(truthNamed), option.Layout.Is(truthLabels), option.Layout.Is(truthCommunities)))
	}
	return truthCommunities, nil
}

// restOfLines returns all that follows the first field of each line, as one column.
func restOfLines(t *table) *column {
	var items [][]string
	for _, row := range t.sample {
		for _, field := range row[1:] {
			_ = eachListed([][]byte{[]byte(field)}, func(item []byte) error { // which never fails
				items = append(items, []string{string(item)})
				return nil
			})
		}
	}
	return newColumn(items, 0)
}

// hasColumnOfLabels reports whether some column repeats itself, or holds no node, as one of members would not.
func (r *truthTable) hasColumnOfLabels(t *table) bool {
	for i := 1; i < min(t.width(), sampledColumns); i++ {
		c := t.column(i)
		if 2*c.distinct() <= len(t.sample) || !slices.ContainsFunc(c.values, r.isNode) && slices.ContainsFunc(t.column(0).values, r.isNode) {
			return true
		}
	}
	return false
}

// startsWithNumbering reports whether the first fields are apart from the rest, or count the lines and are found among
// the rest too. Sorted communities may begin with 0, 1, 2 as well, but few have those nodes a second time.
func startsWithNumbering(t *table, rest *column) bool {
	first := t.column(0)
	if t.column(1).kind == lists {
		return true
	}
	return (countsFrom(0, first.values) || countsFrom(1, first.values)) && len(t.sample) > 1 && 2*first.shared(rest) > first.distinct()
}
