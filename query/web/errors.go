package web

// This file turns an error into a status and a message for the client.

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/internal/option"
)

type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string { return e.message }

// explain returns the status of an error, and what a client may be told of it, which is never a path on the server.
func explain(err error) *statusError {
	switch known, ok := errors.AsType[*statusError](err); {
	case ok:
		return known
	case errors.Is(err, kithdb.ErrNodeNotFound), errors.Is(err, kithdb.ErrCommunityNotFound), errors.Is(err, kithdb.ErrLevelNotFound):
		return &statusError{http.StatusNotFound, option.Reword(err, asParameter)}
	case errors.Is(err, kithdb.ErrFitNotFound):
		return &statusError{http.StatusNotFound, "no such fit; api/fits lists them"}
	case errors.Is(err, kithdb.ErrNoStore):
		return &statusError{http.StatusNotFound, "the store has no graph yet"}
	case errors.Is(err, kithdb.ErrUnanswerable):
		return &statusError{http.StatusBadRequest, option.Reword(err, asParameter)}
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return &statusError{http.StatusServiceUnavailable, "the request took too long"}
	}
	return &statusError{http.StatusInternalServerError, "the store cannot be read; a check of it on the server says why"}
}

// asParameter spells an option as a query parameter, which has the name of its field in lower case.
func asParameter(s option.Setting) string {
	name := strings.ToLower(string(s.Name))
	switch {
	case s.Name.IsCall():
		return name[strings.Index(name, ".")+1:]
	case s.Literal == "":
		return name
	}
	return name + "=" + url.QueryEscape(s.Value())
}

// Error is the body of every answer whose status is not 200.
type Error struct {
	Error string `json:"error"`
	// Candidates are the nodes that may have been meant: those with the name if it is Ambiguous, or else near matches.
	Candidates []kithdb.Description `json:"candidates,omitempty"`
	Ambiguous  bool                 `json:"ambiguous,omitempty"`
}

// A missError is a text that stands for no one node, with the nodes that may have been meant.
type missError struct {
	error
	candidates []kithdb.Description
}

func (e *missError) Unwrap() error { return e.error }

// withCandidates makes a missError of an error about a node.
func (q *request) withCandidates(err error) error {
	miss, ok := errors.AsType[*kithdb.NodeError](err)
	if !ok {
		return err
	}
	if len(miss.Candidates) > 0 {
		return &missError{err, miss.Candidates}
	}
	near, _ := q.graph.Suggest(q.ctx, miss.Text) // the miss is the answer, with or without them
	return &missError{err, near}
}

func respond(w http.ResponseWriter, answer any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		failure := explain(err)
		w.WriteHeader(failure.status)
		body := Error{Error: failure.message, Ambiguous: errors.Is(err, kithdb.ErrAmbiguous)}
		if miss, ok := errors.AsType[*missError](err); ok {
			body.Candidates = miss.candidates
		}
		answer = body
	}
	_ = json.NewEncoder(w).Encode(answer) // it fails only when the client has gone
}
