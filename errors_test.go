package kithdb

import (
	"errors"
	"slices"
	"testing"
)

func TestErrorsTellAHostWhichOptionsTheyName(t *testing.T) {
	db := ingested(t, "examples/sample.txt", IngestOptions{})
	_, exists := db.IngestFile(ctx, "examples/sample.txt", IngestOptions{})
	_, refused := db.Fit(ctx, FitOptions{RandomStart: true})
	_, small := Open(t.TempDir(), Options{Memory: 1 << 20})
	for _, c := range []struct {
		err, sentinel error
		options       []string
	}{
		{exists, ErrExists, []string{"Append", "Replace"}},
		{refused, ErrOption, []string{"RandomStart", "K"}},
		{small, ErrBudget, []string{"Memory"}},
	} {
		named, ok := errors.AsType[OptionError](c.err)
		if !ok || !errors.Is(c.err, c.sentinel) || !slices.Equal(named.Options(), c.options) {
			t.Errorf("%v: want %v and the options %v", c.err, c.sentinel, c.options)
		}
	}
}

func TestABudgetErrorGivesTheMemoryThatWouldDo(t *testing.T) {
	db := openAt(t, ingested(t, "examples/sample.txt", IngestOptions{}).Dir(), 64<<10, 1)
	_, err := db.Fit(ctx, FitOptions{})
	if short, ok := errors.AsType[*BudgetError](err); !ok || short.Need <= short.Have || !errors.Is(short, ErrBudget) {
		t.Errorf("got %v", err)
	}
}
