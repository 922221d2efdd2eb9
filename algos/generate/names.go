package generate

// This file writes a table about the nodes: invented names, and properties that mostly follow the truth.

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/kithdb/kithdb/internal/keyed"
)

// strayShare of the nodes have the properties of some other community, as in real data.
const strayShare = 0.1

var (
	onsets = strings.Fields("b br d dr f g h j k kl l m n p qu r s sh t th v w y z")
	vowels = strings.Fields("a a a a e e e e i i i o o o o u u ai ou é")
	codas  = append(strings.Fields("l m n r s th sk"), "", "", "")
	clubs  = strings.Fields(`chess choir rowing pottery cycling drama judo baking poetry sailing tennis gardening
		archery knitting climbing fencing jazz birding hockey astronomy tango fishing karate painting`)
	townEndings = strings.Fields("ford wick field bury")
)

// WriteNames writes CSV with a row for each node and community of the truth. The column club stands for the community,
// and in a Nested or Social graph the column town for its parent. The names are made of random syllables.
func WriteNames(ctx context.Context, to io.Writer, g Graph, id Namer, seed uint64) error {
	w := bufio.NewWriterSize(to, bufferBytes)
	nested, hasTowns := g.(interface{ parents() func(k int) int })
	var parent func(k int) int
	communities := g.Communities()
	header := "id,name,club"
	if hasTowns {
		header += ",town"
		parent = nested.parents()
	}
	fmt.Fprintln(w, header) // an error sticks to w
	lines := 0
	for k, node := range g.Truth() {
		draws := keyed.Stream(keyed.With(keyed.Mix(seed), node))
		name := word(&draws, 2) + " " + word(&draws, 2+draws.Below(2))
		if draws.Unit() < strayShare {
			k = draws.Below(communities)
		}
		_, err := fmt.Fprintf(w, "%d,%s,%s", id(node), name, numbered(clubs[k%len(clubs)], k/len(clubs)))
		if hasTowns {
			fmt.Fprintf(w, ",%s", town(parent(k)))
		}
		fmt.Fprintln(w)
		lines++
		if err == nil && lines%checkEvery == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return w.Flush()
}

// word returns so many syllables, with a capital.
func word(draws *keyed.Stream, syllables int) string {
	var text string
	for range syllables {
		text += onsets[draws.Below(len(onsets))] + vowels[draws.Below(len(vowels))]
	}
	return strings.ToUpper(text[:1]) + text[1:] + codas[draws.Below(len(codas))]
}

// town returns a name that no other parent has.
func town(parent int) string {
	sides := [...]string{"North", "South", "East", "West"}
	rest := parent / len(sides)
	return numbered(sides[parent%len(sides)]+townEndings[(parent+rest)%len(townEndings)], rest/len(townEndings))
}

// numbered tells apart the rounds of a list of words that has run out.
func numbered(word string, round int) string {
	if round == 0 {
		return word
	}
	return fmt.Sprint(word, " ", round+1)
}
