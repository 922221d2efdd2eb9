package cli

// This file has the command blocks.

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kithdb/kithdb"
)

func (a *app) blocks() *cobra.Command {
	c := command("blocks STORE", "Show the block matrix of a block model", `kithdb fit blogs.kith --model vem -k 4
kithdb blocks blogs.kith`, 1, 1)
	c.Long = c.Short + ": the links for each pair of nodes, from the block of a row to that of a column."
	limit := c.Flags().IntP("limit", "n", 24, "most blocks in the table; --json gives all")
	return a.onLevel(c, func(_ context.Context, fit *kithdb.Fit, _ []string) error {
		a.noteRemainder(fit, anyCommunity)
		if a.json {
			return list(a, fit.Blocks(), 0, "", nil)
		}
		shown := min(max(*limit, 1), fit.Info().Numbers)
		var rates []float64
		most := math.SmallestNonzeroFloat64
		for b, err := range fit.Blocks() {
			if err != nil {
				return err
			}
			if b.From < shown && b.To < shown {
				rates = append(rates, b.Rate)
				most = max(most, b.Rate)
			}
		}
		a.printMatrix(rates, shown, most)
		if all := fit.Info().Numbers; shown < all {
			a.notef("these are the first %d of %d blocks; --limit shows more", shown, all)
		}
		return nil
	})
}

func (a *app) printMatrix(rates []float64, k int, most float64) {
	shade := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
	a.printf("FROM\\TO")
	for l := range k {
		a.printf(" %8d ", l)
	}
	for i, rate := range rates {
		if i%k == 0 {
			a.printf("\n%7d", i/k)
		}
		cell := fmt.Sprintf(" %8s ", strconv.FormatFloat(rate, 'g', 3, 64))
		if shade { // the square root lets faint rates show
			cell = shaded(cell, math.Sqrt(rate/most))
		}
		a.printf("%s", cell)
	}
	a.printf("\n")
}

// shaded sets text on a grey whose lightness is from 0 to 1.
func shaded(text string, lightness float64) string {
	const black, white = 232, 255 // the ends of the grey ramp of a 256-colour terminal
	background := black + int((white-black)*lightness)
	ink := white
	if background > (black+white)/2 {
		ink = black
	}
	return fmt.Sprintf("\x1b[48;5;%d;38;5;%dm%s\x1b[0m", background, ink, text)
}
