package cli

// This file shows names, properties and traits in tables.

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query"
)

// listNodes is list for items that are nodes. Their names come last, where a wide script cannot upset the columns.
func listNodes[T any](a *app, graph *query.Graph, items iter.Seq2[T, error], limit int, header string, row func(T) (cells []string, name string)) error {
	return list(a, items, limit, header+when(graph.HasNames(), " NAME"), func(item T) []string {
		cells, name := row(item)
		return withName(graph, cells, name)
	})
}

func withName(graph *query.Graph, row []string, name string) []string {
	if !graph.HasNames() {
		return row
	}
	return append(row, cmp.Or(text(name), "-"))
}

func withProperties(graph *query.Graph, row []string, properties map[string]string) []string {
	if len(graph.Properties()) == 0 {
		return row
	}
	return append(row, cmp.Or(propertiesCell(properties), "-"))
}

// A table shows so many characters of one text among several, and of all the properties of a node. --json has them whole.
const (
	shortText     = 32
	propertyWidth = 120
)

// shortened returns text for a terminal, cut to so many characters.
func shortened(s string, most int) string {
	if letters := []rune(s); len(letters) > most {
		s = string(letters[:most-1]) + "…"
	}
	return text(s)
}

func propertiesCell(properties map[string]string) string {
	var pairs []string
	for _, property := range slices.Sorted(maps.Keys(properties)) {
		pairs = append(pairs, text(property)+"="+shortened(properties[property], shortText))
	}
	return shortened(strings.Join(pairs, ", "), propertyWidth)
}

// printProperties lists all the properties of one node, whole.
func (a *app) printProperties(properties map[string]string) error {
	if len(properties) == 0 {
		return nil
	}
	a.printf("\n")
	return list(a, values(slices.Sorted(maps.Keys(properties)), nil), 0, "PROPERTY VALUE", func(property string) []string {
		return []string{text(property), text(properties[property])}
	})
}

// The cells of a community's traits and leaders have so many characters, so that its row fits a wide terminal.
const (
	aboutWidth   = 40
	leadersWidth = 44
)

// joinWithin joins the first item, and as many of the next as keep the text within a width.
func joinWithin(items []string, width int) string {
	n := len(items)
	for n > 1 && utf8.RuneCountInString(strings.Join(items[:n], ", ")) > width {
		n--
	}
	return strings.Join(items[:n], ", ")
}

// traitTexts words the traits of a community. Neighbours with the same property name it once.
func traitTexts(traits []kithdb.Trait) []string {
	shown := make([]string, len(traits))
	for i, t := range traits {
		t.Property = shortened(t.Property, shortText)
		t.Value = shortened(t.Value, shortText)
		shown[i] = t.String()
		if i > 0 && traits[i].Property == traits[i-1].Property {
			shown[i] = strings.TrimPrefix(shown[i], t.Property+"=")
		}
	}
	return shown
}

// aboutCell shows the most telling traits of a community.
func aboutCell(traits []kithdb.Trait) string {
	const most = 2
	return cmp.Or(joinWithin(traitTexts(traits[:min(len(traits), most)]), aboutWidth), "-")
}

// leadersCell shows the leaders of a community by their different names, which are long, or else by their ids.
func leadersCell(c kithdb.Community) string {
	if c.LeaderNames == nil {
		return texts(c.Leaders)
	}
	var labels []string
	for _, label := range c.LeaderLabels() {
		label = shortened(label, shortText)
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return joinWithin(labels, leadersWidth)
}
