package main

// This file draws the charts, as SVG.

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The colours are from the palette of Okabe and Ito (2008), which colour-blind readers can tell apart.
const blue, orange, green = "#0072b2", "#e69f00", "#009e73"

// A canvas collects the elements of a picture.
type canvas struct{ bytes.Buffer }

func newCanvas(width, height int) *canvas {
	c := new(canvas)
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n", width, height)
	fmt.Fprintf(c, `<rect width="%d" height="%d" fill="white"/>`+"\n", width, height)
	return c
}

func (c *canvas) text(x, y float64, anchor, words string) {
	fmt.Fprintf(c, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=%q>%s</text>\n", x, y, anchor, words)
}

// line joins points, which are given as x, y, x, y and so on.
func (c *canvas) line(style string, coordinates ...float64) {
	fmt.Fprintf(c, "<polyline points=%q fill=\"none\" %s/>\n", strings.Trim(fmt.Sprintf("%.0f", coordinates), "[]"), style)
}

func (c *canvas) rule(x1, y1, x2, y2 float64) { c.line(`stroke="#ddd"`, x1, y1, x2, y2) }

func (c *canvas) disc(x, y float64, radius int, colour string) {
	fmt.Fprintf(c, "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"%d\" fill=%q/>\n", x, y, radius, colour)
}

// saveChart writes a picture into bin/, or into docs/ if the flag says so.
func saveChart(name string, c *canvas) {
	folder := "bin"
	if *writeDocs {
		folder = "docs"
	}
	c.WriteString("</svg>\n")
	check(os.WriteFile(filepath.Join(folder, name), c.Bytes(), 0o666))
}

// A point is one tool's time and quality.
type point struct {
	name             string
	seconds, quality float64
}

// drawChart plots quality against time, on a logarithmic axis.
func drawChart(points []point) *canvas {
	const left, right, top, bottom = 60.0, 700.0, 40.0, 340.0 // the edges of the plot, in pixels
	const best = 0.4                                          // the top of the axis
	quickest := math.Inf(1)
	slowest := 0.0
	for _, p := range points {
		quickest = min(quickest, p.seconds/1.5)
		slowest = max(slowest, p.seconds*3)
	}
	x := func(seconds float64) float64 {
		return left + (right-left)*math.Log(seconds/quickest)/math.Log(slowest/quickest)
	}
	y := func(quality float64) float64 { return bottom - (bottom-top)*quality/best }

	c := newCanvas(720, 390)
	c.text(left, 22, "start", "com-dblp: overlapping NMI against the true communities (higher is better)")
	c.text((left+right)/2, bottom+40, "middle", "seconds from the file to the result")
	for tenth := range int(best*10) + 1 {
		quality := float64(tenth) / 10
		c.rule(left, y(quality), right, y(quality))
		c.text(left-8, y(quality)+4, "end", fmt.Sprintf("%.1f", quality))
	}
	for _, seconds := range []float64{0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200} {
		if quickest <= seconds && seconds <= slowest {
			c.rule(x(seconds), top, x(seconds), bottom)
			c.text(x(seconds), bottom+18, "middle", fmt.Sprint(seconds))
		}
	}
	for _, p := range points {
		colour := orange
		if strings.HasPrefix(p.name, "kithdb") {
			colour = blue
		}
		c.disc(x(p.seconds), y(p.quality), 5, colour)
		offset := -10.0 // the name stands above the point, unless another point does
		if slices.ContainsFunc(points, func(q point) bool { return q.seconds == p.seconds && q.quality > p.quality }) {
			offset = 20
		}
		c.text(x(p.seconds), y(p.quality)+offset, "middle", p.name)
	}
	return c
}

// drawMixing plots ARI against the share of links across, with a panel for each family.
func drawMixing(families []*family) *canvas {
	const panel, margin, width, top, bottom = 420, 50.0, 350.0, 40.0, 300.0 // in pixels
	const dashed = `stroke="#555" stroke-dasharray="5 4"`
	colours := []string{blue, orange, green}
	stroke := func(tool int) string { return fmt.Sprintf(`stroke=%q stroke-width="2"`, colours[tool]) }
	y := func(ari float64) float64 { return bottom - (bottom-top)*ari }
	c := newCanvas(panel*len(families), 385)
	for i, f := range families {
		left := float64(i*panel) + margin
		first, last := f.shares[0], f.shares[len(f.shares)-1]
		x := func(share float64) float64 { return left + width*(share-first)/(last-first) }
		c.text(left, 22, "start", f.title)
		c.text(left-8, 22, "end", "ARI")
		c.text(left+width/2, bottom+38, "middle", "share of the links across groups")
		for tenth := range 11 {
			v := float64(tenth) / 10
			if tenth%2 == 0 {
				c.rule(left, y(v), left+width, y(v))
				c.text(left-8, y(v)+4, "end", fmt.Sprintf("%.1f", v))
			}
			if first <= v && v <= last {
				c.rule(x(v), top, x(v), bottom)
				c.text(x(v), bottom+18, "middle", fmt.Sprintf("%.1f", v))
			}
		}
		c.line(dashed, x(f.threshold), top, x(f.threshold), bottom)
		for tool := range slices.Backward(mixingTools) { // so that kithdb's curve lies on top
			var curve []float64
			for at, share := range f.shares {
				curve = append(curve, x(share), y(f.aris[at][tool]))
				c.disc(x(share), y(f.aris[at][tool]), 3, colours[tool])
			}
			c.line(stroke(tool), curve...)
		}
	}
	key := func(place int, style, name string) {
		left := margin + 120*float64(place)
		c.line(style, left, bottom+64, left+26, bottom+64)
		c.text(left+32, bottom+68, "start", name)
	}
	for tool, name := range mixingTools {
		key(tool, stroke(tool), name)
	}
	key(len(mixingTools), dashed, "detectability threshold")
	return c
}
