package cli

// This file words the error about a text that stands for no one node.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

// suggestion takes what Suggest or Near returns, and gives the end of a message about a miss, or "" if nothing is near.
// The miss is the answer, so a failure to find near matches is not reported.
func suggestion(near []kithdb.Description, _ error) string {
	listed := make([]string, len(near))
	for i, node := range near {
		listed[i] = node.String()
	}
	return when(len(near) > 0, "; did you mean "+strings.Join(listed, " or ")+"?")
}

// withCandidates adds to an error about a node those that may have been meant.
func withCandidates(ctx context.Context, graph *query.Graph, err error) error {
	miss, ok := errors.AsType[*kithdb.NodeError](err)
	if !ok {
		return err
	}
	if len(miss.Candidates) == 0 {
		return fmt.Errorf("%w%s", err, suggestion(graph.Suggest(ctx, miss.Text)))
	}
	var lines strings.Builder
	for _, c := range miss.Candidates {
		fmt.Fprintf(&lines, "\n  %s", strings.TrimSpace(text(c.ID)+"  "+text(c.Name)+"  "+propertiesCell(c.Properties)))
	}
	lines.WriteString(when(miss.More, "\n  and more, which kithdb find lists"))
	rest := strings.TrimPrefix(err.Error(), miss.Error()) // the lines take the place of the ids in the miss
	return fmt.Errorf("node %q: %w%s; give one of their ids:%s", miss.Text, kithdb.ErrAmbiguous, rest, &lines)
}
