package cli

// This file has the commands about communities: communities and community.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

// communityNumber names a community in a table.
func communityNumber(k int, remainder bool) string {
	if remainder {
		return strconv.Itoa(k) + "(remainder)"
	}
	return strconv.Itoa(k)
}

// density writes a small density with two significant digits, since three decimals would round it to 0.
func density(v float64) string {
	const small = 0.01
	if v > 0 && v < small {
		return strconv.FormatFloat(v, 'f', 1-int(math.Floor(math.Log10(v))), 64)
	}
	return decimal(v)
}

func (a *app) listCommunities(fit *kithdb.Fit, communities iter.Seq2[kithdb.Community, error]) error {
	described := len(fit.Graph().Properties()) > 0
	header := "COMMUNITY SIZE DENSITY CONDUCTANCE PARENT" + when(described, " ABOUT") + " LEADERS"
	return list(a, communities, 0, header, func(c kithdb.Community) []string {
		row := []string{
			communityNumber(c.Community, c.Remainder), strconv.Itoa(c.Size), density(c.Density),
			optional(c.Conductance, decimal), optional(c.Parent, strconv.Itoa),
		}
		if described {
			row = append(row, aboutCell(c.About))
		}
		return append(row, leadersCell(c))
	})
}

// noteAbout says what sets a community apart.
func (a *app) noteAbout(fit *kithdb.Fit, k int) {
	if c, err := fit.Community(k); err == nil && len(c.About) > 0 { // the list of its members reports any error
		a.notef("community %d has %s, and is about %s", k, count(c.Size, "member", "members"), strings.Join(traitTexts(c.About), ", "))
	}
}

// noteWithin tells someone who has named no level that the parent is not a community of the table they have just read.
func (a *app) noteWithin(info kithdb.FitInfo, parent int) {
	if info.Level+1 >= info.Levels || parent < 0 || parent >= info.Hierarchy[info.Level+1].K {
		return // there is no such parent, and the error says so
	}
	inside := fmt.Sprintf("--level %d --within %d lists the parts", info.Level-1, parent)
	if info.Level == 0 {
		inside = "kithdb community lists the members"
	}
	a.notef("these are the communities of level %d within community %d of level %d; %s of community %[2]d of level %[1]d",
		info.Level, parent, info.Level+1, inside)
}

func (a *app) communities() *cobra.Command {
	c := command("communities STORE", "List the communities with their sizes, density and leading members", `kithdb communities dblp.kith -n 20
kithdb communities dblp.kith --level 1 --within 3`, 1, 1)
	c.Long = c.Short + `. Conductance is the share of the weight at its
members' link ends that leaves a community, so lower is better. Its parent is on the next level.
If the nodes have properties, ABOUT has the values that are common in it and rare outside, with their share of its members.
The most telling comes first, which need not be the most common.`
	limit := limitFlag(c, 0)
	c.Flags().Lookup("limit").Usage = "list only so many, the largest first (default: all, by number)"
	parent := c.Flags().Int("within", 0, "list only the children of this community of the level above")
	return a.onLevel(c, func(_ context.Context, fit *kithdb.Fit, _ []string) error {
		within := c.Flags().Changed("within")
		if within && !c.Flags().Changed("level") {
			a.noteWithin(fit.Info(), *parent)
		}
		switch {
		case within && *limit > 0:
			return a.listCommunities(fit, values(greatest(fit.Within(*parent), *limit, func(c kithdb.Community) int { return c.Size })))
		case within:
			return a.listCommunities(fit, fit.Within(*parent))
		case *limit > 0:
			return a.listCommunities(fit, fit.Largest(*limit))
		}
		return a.listCommunities(fit, fit.Communities())
	})
}

func (a *app) community() *cobra.Command {
	c := command("community STORE N...", "List the members of a community, or those that several share", `kithdb community dblp.kith 3
kithdb community dblp.kith 3 7`, 2, -1)
	limit := limitFlag(c, 0)
	c.Flags().Lookup("limit").Usage = "list only so many, the strongest first (default: all, by id)"
	return a.onLevel(c, func(_ context.Context, fit *kithdb.Fit, args []string) (err error) {
		numbers := make([]int, len(args))
		for i, arg := range args {
			numbers[i], err = strconv.Atoi(arg)
			if err != nil {
				return usagef("%q is not the number of a community; kithdb communities lists them", arg)
			}
		}
		a.noteRemainder(fit, func(k int) bool { return slices.Contains(numbers, k) })
		members := fit.Members(numbers[0], numbers[1:]...)
		header := "ID WEIGHT"
		if *limit > 0 {
			members = values(greatest(members, *limit, func(m kithdb.Member) float64 { return m.Weight }))
		}
		if len(numbers) > 1 {
			header = "ID SUMMED_WEIGHT"
		}
		for _, k := range numbers {
			a.noteAbout(fit, k)
		}
		return listNodes(a, fit.Graph(), members, 0, header, func(m kithdb.Member) ([]string, string) {
			return []string{text(m.ID), decimal(m.Weight)}, m.Name
		})
	})
}

// greatest returns the n items with the greatest key, holding at most twice as many.
func greatest[T any, K cmp.Ordered](items iter.Seq2[T, error], n int, key func(T) K) (best []T, _ error) {
	trim := func() []T {
		slices.SortStableFunc(best, func(a, b T) int { return cmp.Compare(key(b), key(a)) })
		return best[:min(n, len(best))]
	}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		best = append(best, item)
		if len(best)/2 >= n {
			best = trim()
		}
	}
	return trim(), nil
}
