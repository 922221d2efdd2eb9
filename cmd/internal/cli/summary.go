package cli

// This file prints the summary of a new fit.

import (
	"fmt"
	"strings"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

func (a *app) printFit(db *kithdb.DB, fit *kithdb.Fit) error {
	info := a.wordFit(fit.Info())
	found := count(info.K, "community", "communities")
	if info.Blocks {
		found = count(info.K, "block", "blocks")
	}
	if info.Asked > info.K {
		found += fmt.Sprintf(" (%d asked, %d supported)", info.Asked, info.K)
	}
	state := ""
	if info.Converged {
		state = "converged after "
	}
	a.printf("Fit %s found %s in %v (%s%s).\n", info.Name, found, seconds(info.Seconds), state, count(info.Passes, "pass", "passes"))
	if extra := info.Memberships - info.Covered; extra > 0 {
		a.printf("Communities overlap, with %s beyond each node's strongest.\n", count(extra, "membership", "memberships"))
	}
	if alone := info.Nodes - info.Covered; alone > 0 {
		a.printf("%s no community, for lack of links.\n", count(alone, "node has", "nodes have"))
	}
	if h := info.Heldout; h != nil {
		a.printf("On %s: AUC %.4f, log-likelihood %.4f.\n", count(h.Links, "held-out link", "held-out links"), h.AUC, h.LogLik)
	}
	for _, note := range info.Notes {
		a.printf("Note: %s.\n", note)
	}
	if k := remainderOf(fit); k != nil {
		a.printf("Note: "+remainderText+".\n", *k)
	}
	a.printf("\n")
	if err := a.listLevels(fit); err != nil {
		return err
	}
	largest, err := a.printLargest(fit)
	if err != nil {
		return err
	}
	a.printNext(quoted(db.Dir()), fit.Graph(), info, largest)
	return nil
}

// printLargest lists the largest communities of a level, and returns the first.
func (a *app) printLargest(fit *kithdb.Fit) (kithdb.Community, error) {
	const shown = 8 // so that the summary fits one screen
	info := fit.Info()
	var largest []kithdb.Community
	for c, err := range fit.Largest(shown) {
		if err != nil {
			return c, err
		}
		largest = append(largest, c)
	}
	a.printf("\nThe largest on level %d:\n", info.Level)
	err := a.listCommunities(fit, values(largest, nil))
	if info.K > shown {
		a.printf("and %s\n", count(info.K-shown, "more", "more"))
	}
	return largest[0], err
}

// printNext suggests commands, with the largest community as their example.
func (a *app) printNext(store string, graph *query.Graph, info kithdb.FitInfo, largest kithdb.Community) {
	if info.Level > 0 {
		a.printf("\nNext: kithdb communities %s --level %d --within %d\n", store, info.Level-1, largest.Community)
	} else {
		a.printf("\nNext: kithdb community %s %d -n 20\n", store, largest.Community)
	}
	leader := largest.Leaders[0]
	if node, err := graph.Describe(largest.LeaderLabels()[0]); err == nil && node.ID == leader && text(node.Name) == node.Name {
		leader = largest.LeaderLabels()[0]
	}
	dashes := ""
	if strings.HasPrefix(leader, "-") {
		dashes = "-- "
	}
	a.printf("      kithdb node %s %s%s\n", store, dashes, quoted(leader))
	if info.Blocks {
		a.printf("      kithdb blocks %s\n", store)
	}
	a.printf("      kithdb export %s -o %s.csv\n      kithdb serve %[1]s\n", store, info.Name)
}
