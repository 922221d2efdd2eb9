package cli

// This file has the command levels, and what other commands say about levels.

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

func (a *app) levels() *cobra.Command {
	c := command("levels STORE", "List a fit's levels, from the finest up", `kithdb levels dblp.kith
kithdb communities dblp.kith --level 0`, 1, 1)
	c.Long = c.Short + `. Level 0 has the model's own communities, and each community has
one parent on the next level. Questions go to the default level unless --level names another.`
	return a.onFit(c, func(_ context.Context, fit *kithdb.Fit, _ []string) error { return a.listLevels(fit) })
}

func (a *app) listLevels(fit *kithdb.Fit) error {
	return list(a, values(fit.Levels()), 0, "LEVEL K MODULARITY LARGEST DEFAULT", func(l kithdb.Level) []string {
		return []string{strconv.Itoa(l.Level), levelK(l), optional(l.Modularity, precise), strconv.Itoa(l.Largest), yesOrNo(l.Default)}
	})
}

// levelK writes how many communities a level has.
func levelK(l kithdb.Level) string {
	if l.Remainder != nil {
		return strconv.Itoa(l.K) + "+remainder"
	}
	return strconv.Itoa(l.K)
}

// remainderOf returns the number of the remainder on the level that fit answers on, or nil.
func remainderOf(fit *kithdb.Fit) *int {
	info := fit.Info()
	return info.Hierarchy[info.Level].Remainder
}

const remainderText = "community %d is the remainder: the small components that -k left over, which have no link with each other"

// noteRemainder names the remainder, if the level has one and the answer shows it.
func (a *app) noteRemainder(fit *kithdb.Fit, shown func(k int) bool) {
	if k := remainderOf(fit); k != nil && shown(*k) {
		a.notef(remainderText, *k)
	}
}

func anyCommunity(int) bool { return true }
