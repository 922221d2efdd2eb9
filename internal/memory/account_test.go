package memory_test

import (
	"errors"
	"testing"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/memory"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestRefusalNamesABudgetThatWouldDo(t *testing.T) {
	s := Space(t, 1<<20, 1)
	Must(arena.Alloc[byte](s.Arena, 600<<10, "a half"))
	_, err := arena.Alloc[byte](s.Arena, 600<<10, "the other half")
	refusal, ok := errors.AsType[*memory.BudgetError](err)
	if !ok || refusal.Need-memory.Reserve < 1200<<10 {
		t.Fatalf("got %v", err)
	}
	s.Close()
	if s.Budget.Free() != 1<<20 {
		t.Errorf("%d bytes are free after Close", s.Budget.Free())
	}
}
