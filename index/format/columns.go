package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The known names of a pair of columns are a word for each end, alone or around a word for a node.
var (
	endWords = [][2]string{
		{"source", "target"},
		{"from", "to"},
		{"src", "dst"},
		{"src", "dest"},
		{"src", "trg"},
		{"src", "tgt"},
		{"source", "destination"},
		{"source", "dest"},
		{"origin", "destination"},
		{"start", "end"},
		{"sender", "receiver"},
		{"sender", "recipient"},
		{"citing", "cited"},
		{"follower", "followee"},
		{"head", "tail"},
	}
	nodeWords = []string{"node", "id", "nodeid", "vertex", "name", "user", "userid", "protein", "gene", "author", "actor", "person"}
	// endMarks tell the ends apart only after a word for a node, since a and b, or 1 and 2, are ordinary ids.
	endMarks = [][2]string{{"1", "2"}, {"a", "b"}, {"i", "j"}, {"u", "v"}}
)

// knownEnds returns the columns whose names are a known pair.
func knownEnds(header []string) (source, target int, ok bool) {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = plain(name)
	}
	try := func(a, b string) bool {
		source, target = slices.Index(names, a), slices.Index(names, b)
		return source >= 0 && target >= 0
	}
	for _, end := range endWords {
		if try(end[0], end[1]) {
			return source, target, true
		}
	}
	for _, node := range nodeWords {
		for _, end := range endWords {
			if try(end[0]+node, end[1]+node) || try(node+end[0], node+end[1]) {
				return source, target, true
			}
		}
		for _, mark := range endMarks {
			if try(node+mark[0], node+mark[1]) {
				return source, target, true
			}
		}
	}
	return 0, 0, false
}

// namesEdges reports whether a row is the header of an edge list.
func (o *Options) namesEdges(names []string) bool {
	if len(names) < 2 || len(names) > 1000 {
		return false
	}
	for _, asked := range []string{o.Source, o.Target, o.Weight} {
		if _, err := strconv.Atoi(asked); err != nil && asked != "" && asked != "none" && findColumn(names, asked) >= 0 {
			return true
		}
	}
	_, _, ok := knownEnds(names)
	return ok || slices.ContainsFunc(names[2:], func(name string) bool { return strings.EqualFold(name, "weight") })
}

func findColumn(header []string, name string) int {
	if i := slices.Index(header, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(header, func(h string) bool { return plain(h) == plain(name) && plain(h) != "" })
}

// columns are the positions of an edge's parts. Weight is -1 if there is none.
type columns struct{ source, target, weight int }

// chooseColumns applies the options and the known names to a header, which may be nil, and notes what is left over.
// Rows is a sample, which may be empty.
func (r *reading) chooseColumns(header []string, rows [][]string) (c columns, err error) {
	c = columns{0, 1, findColumn(header, "weight")}
	source, target, known := knownEnds(header)
	if known {
		c.source, c.target = source, target
	} else if len(header) > 2 && (header[0] == "" || plain(header[0]) == "unnamed0") {
		c.source, c.target = 1, 2
	}
	if !known && r.Source == "" && r.Target == "" && (c.source == 0 || len(rows) > 2 && isMatrix(header, rows)) {
		if err := refuseLookalike(header, rows); err != nil {
			return c, err
		}
	}
	for _, o := range []struct {
		flag, value string
		column      *int
	}{{"--source", r.Source, &c.source}, {"--target", r.Target, &c.target}, {"--weight", r.Weight, &c.weight}} {
		if o.value == "" {
			continue
		}
		if *o.column = findColumn(header, o.value); *o.column >= 0 || o.value == "none" && o.column == &c.weight {
			continue
		}
		n, err := strconv.Atoi(o.value)
		if err != nil || n < 1 {
			return c, fmt.Errorf("%s %s names no column: give a number from 1, or a name in the header (%s)",
				o.flag, o.value, strings.Join(header, ", "))
		}
		*o.column = n - 1
	}
	if c.source == c.target || c.weight == c.source || c.weight == c.target {
		return c, fmt.Errorf("one column is used twice (source %d, target %d, weight %d); set --source, --target and --weight",
			c.source+1, c.target+1, c.weight+1)
	}
	if r.report.Weighted = c.weight >= 0; r.report.Weighted {
		r.describe("weights in column %d", c.weight+1)
	}
	for i := range header {
		r.noteIgnored(c, header, rows, i)
	}
	return c, nil
}

func (r *reading) noteIgnored(c columns, header []string, rows [][]string, i int) {
	if i == c.source || i == c.target || i == c.weight {
		return
	}
	name, flag := strconv.Itoa(i+1), strconv.Itoa(i+1)
	if i < len(header) && header[i] != "" {
		if name = strconv.Quote(header[i]); !strings.ContainsAny(header[i], " \t") {
			flag = header[i]
		}
	}
	if all(rows, func(row []string) bool { return i >= len(row) || isNumber(row[i]) && strings.Count(row[i], "-") < 2 }) {
		r.note("column %s is ignored; --weight %s would use it as weights", name, flag)
	} else {
		r.note("column %s is ignored", name)
	}
}
