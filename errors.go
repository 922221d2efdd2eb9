package kithdb

// This file has the errors that a host can test for.

import (
	"errors"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/query/export"
	"github.com/kithdb/kithdb/storage"
)

// Errors about the store. Test for them with errors.Is.
var (
	ErrNoStore     = storage.ErrNoStore     // nothing has been ingested there
	ErrNotStore    = storage.ErrNotStore    // the path holds something else
	ErrNewerFormat = storage.ErrNewerFormat // a later kithdb wrote it
	ErrDamaged     = storage.ErrDamaged     // bytes are missing or fail their checksum
	ErrLocked      = storage.ErrLocked      // another process or DB has been writing it for 30 seconds
)

// Errors of calls that write.
var (
	ErrBudget     = memory.ErrBudget             // Options.Memory is too small; the error is a *BudgetError
	ErrSpace      = storage.ErrSpace             // the free disk cannot hold the job; the error is a *SpaceError
	ErrOption     = option.ErrOption             // an option is out of range, or does not go with another
	ErrInput      = format.ErrInput              // a file is malformed
	ErrNoEdges    = index.ErrNoEdges             // the input has no link
	ErrUnsuitable = model.ErrUnsuitable          // the model cannot describe this graph
	ErrUnwritable = export.ErrUnwritable         // the export format cannot hold an id
	ErrExists     = errors.New("already exists") // the graph, or a fit of that name; Replace overrides it
)

// Errors of questions.
var (
	ErrFitNotFound       = errors.New("no such fit")
	ErrMotifsNotFound    = errors.New("no such motif index")
	ErrNodeNotFound      = index.ErrNodeNotFound
	ErrAmbiguous         = query.ErrAmbiguous // several nodes have the name; it comes with ErrNodeNotFound
	ErrCommunityNotFound = query.ErrCommunityNotFound
	ErrLevelNotFound     = query.ErrLevelNotFound
	ErrUnanswerable      = query.ErrUnanswerable // the question needs another model, or another limit
)

// A NodeError says that a Text stands for no node, or for several Candidates. Get it with errors.As.
// See [query.NodeError].
type NodeError = query.NodeError

// A SpaceError refuses a fit or an ingest early: What will Need more free bytes than the disk of Dir does Have.
// Get it with errors.As. See [storage.SpaceError].
type SpaceError = storage.SpaceError

// An OptionError is an error whose message names options: those at fault, or those that would settle the matter.
// Get it with errors.As.
type OptionError interface {
	error
	// Options returns the names of the fields, such as "Append" or "Memory", in the order of the message.
	Options() []string
}

// A BudgetError refuses a call for lack of memory, and gives the Options.Memory that would do. Get it with errors.As.
type BudgetError struct {
	What       string // that the memory is needed for
	Need, Have int64  // values of Options.Memory
}

func (e *BudgetError) Error() string { return (*memory.BudgetError)(e).Error() }

// Unwrap leads to ErrBudget, and to an [OptionError] that names Memory.
func (e *BudgetError) Unwrap() error { return (*memory.BudgetError)(e) }
