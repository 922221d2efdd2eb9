package format

import (
	"strings"
	"testing"
)

func TestARowIsRefusedPastTheLimitOfItsFieldsButNotForItsEmptyEnd(t *testing.T) {
	for _, c := range []struct {
		line   string
		lists  bool
		fields int // 0 for a refusal
	}{
		{"a,b" + strings.Repeat(",", 1_000_000), false, 2},
		{`a,"` + strings.Repeat(",", 1_000_000) + `",,`, false, 2},
		{strings.Repeat("a,", mostColumns), false, mostColumns},
		{strings.Repeat("a,", mostColumns+1), false, 0},
		{strings.Repeat("a,", maxLine/2), true, maxLine / 2},
		{strings.Repeat(",", 1_000_000) + "a", true, 0},
	} {
		s := splitter{sep: ',', lists: c.lists}
		fields, err := s.split([]byte(c.line))
		if len(fields) != c.fields || (err != nil) != (c.fields == 0) {
			t.Errorf("%.10q of %d bytes has %d fields, want %d: %v", c.line, len(c.line), len(fields), c.fields, err)
		}
	}
}
