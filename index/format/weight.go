package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
)

// grouped matches a number in which a comma could as well part the thousands.
var grouped = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)

// A weightParser reads the weights of one file, which use either a decimal point or a decimal comma.
type weightParser struct {
	commaIsDecimal bool // known from the separator, or from a number such as 0,5
	point, comma   string
	doubtful       string // a weight such as 1,234, until the file shows what its comma is
	doubtfulLine   int64
}

func (p *weightParser) parse(text []byte, line int64) (float64, error) {
	if len(text) == 0 {
		return 0, errors.New("the weight is empty; fill it in, or ignore all weights with --weight none")
	}
	number := text
	if bytes.IndexByte(text, ',') >= 0 {
		if p.comma == "" {
			p.comma = string(text)
		}
		if p.commaIsDecimal = p.commaIsDecimal || !grouped.Match(text); p.doubtful == "" {
			p.doubtful, p.doubtfulLine = string(text), line
		}
		number = bytes.Replace(text, []byte(","), []byte("."), 1)
	} else if p.point == "" && bytes.IndexByte(text, '.') >= 0 {
		p.point = string(text)
	}
	w, err := parseWeight(number)
	if err != nil {
		return 0, notANumber(text)
	} else if p.point != "" && p.comma != "" {
		return 0, fmt.Errorf("the weights %s and %s use different decimal marks, or one of them parts thousands; write them all one way", p.point, p.comma)
	}
	return w, nil
}

// finish refuses a file whose commas could all be either decimal marks or parts of thousands.
func (p *weightParser) finish() error {
	if p.doubtful == "" || p.commaIsDecimal {
		return nil
	}
	return atLine(p.doubtfulLine, fmt.Errorf("the comma in the weight %s could be a decimal mark or part the thousands; write the weights without it", p.doubtful))
}

func parseWeight(text []byte) (float64, error) {
	w, err := strconv.ParseFloat(string(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, notANumber(text)
	}
	return w, nil
}

func notANumber(text []byte) error {
	return fmt.Errorf("the weight %.40q is not a number; correct it, or ignore all weights with --weight none", text)
}
