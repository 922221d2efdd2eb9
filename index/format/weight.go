package format

// This file parses weights, and applies the options on negative ones.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/kithdb/kithdb/internal/option"
)

// The values of Options.Negative.
const (
	DropNegative = "drop" // the row is no link, and its nodes stay
	AbsNegative  = "abs"  // the row counts with the size of its weight
)

// noWeights is the value of Options.Weight that ignores all weights.
const noWeights = "none"

var errIgnoreWeights = option.Errorf("ignore all weights with %v", option.Weight.Is(noWeights))

// Unsigned returns what the options make of a weight: 0 for a negative one that is dropped.
func (o *Options) Unsigned(weight float64) (float64, error) {
	switch {
	case !(weight < 0):
		return weight, nil
	case o.Negative == DropNegative:
		return 0, nil
	case o.Negative == AbsNegative:
		return -weight, nil
	}
	return 0, option.Errorf("the weight %v is negative, and a negative tie is no link; give %v to leave such rows out or %v to count their size, or %w",
		weight, option.Negative.Is(DropNegative), option.Negative.Is(AbsNegative), errIgnoreWeights)
}

func (r *reading) noteNegatives() {
	if r.negatives == 0 {
		return
	}
	fate := map[string]string{DropNegative: "taken as 0", AbsNegative: "taken without the sign"}[r.Negative]
	r.note("%s %s", english.Plural(int(r.negatives), "negative weight is", "negative weights are"), fate)
}

// weightName returns the name of the edge attribute that holds weights, or "" if weights are to be ignored.
func (r *reading) weightName() string {
	if r.Weight == noWeights {
		return ""
	}
	return cmp.Or(r.Weight, "weight")
}

// grouped matches a number in which a comma could as well part the thousands.
var grouped = lazyRegexp(`^-?[1-9]\d{0,2},\d{3}$`)

// A weightParser reads the weights of one table, which use either a decimal point or a decimal comma.
type weightParser struct {
	commaIsDecimal bool   // known from the separator, or from a number such as 0,5
	point, comma   string // the first weight with each mark
	commaLine      int64
}

func (p *weightParser) parse(text []byte, line int64) (float64, error) {
	if len(text) == 0 {
		return 0, option.Errorf("the weight is empty; fill it in, or %w", errIgnoreWeights)
	}
	number := text
	switch {
	case bytes.IndexByte(text, ',') >= 0:
		if p.comma == "" {
			p.comma = string(text)
			p.commaLine = line
		}
		p.commaIsDecimal = p.commaIsDecimal || !grouped().Match(text)
		number = bytes.Replace(text, []byte(","), []byte("."), 1)
	case p.point == "" && bytes.IndexByte(text, '.') >= 0:
		p.point = string(text)
	}
	w, err := parseWeight(number)
	if err != nil {
		return 0, notANumber(text)
	}
	if p.point != "" && p.comma != "" {
		return 0, fmt.Errorf("the weights %s and %s use different decimal marks, or one of them parts thousands; write them all one way", p.point, p.comma)
	}
	return w, nil
}

// finish refuses a file whose commas could all be either decimal marks or parts of thousands.
func (p *weightParser) finish() error {
	if p.comma == "" || p.commaIsDecimal {
		return nil
	}
	return atLine(p.commaLine, fmt.Errorf("the comma in the weight %s could be a decimal mark or part the thousands; write the weights without it", p.comma))
}

func parseWeight(text []byte) (float64, error) {
	w, err := strconv.ParseFloat(string(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, notANumber(text)
	}
	return w, nil
}

func notANumber(text []byte) error {
	return option.Errorf("the weight %.40q is not a number; correct it, or %w", string(text), errIgnoreWeights)
}
