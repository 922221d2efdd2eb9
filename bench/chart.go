package main

// This file draws the chart of quality against time.

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A point is one tool's time and quality.
type point struct {
	name             string
	seconds, quality float64
}

// drawChart plots quality against time, on a logarithmic axis, as SVG.
func drawChart(points []point) []byte {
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

	var svg bytes.Buffer
	text := func(x, y float64, anchor, words string) {
		fmt.Fprintf(&svg, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=%q>%s</text>\n", x, y, anchor, words)
	}
	rule := func(x1, y1, x2, y2 float64) {
		fmt.Fprintf(&svg, "<path d=\"M%.0f %.0fL%.0f %.0f\" stroke=\"#ddd\"/>\n", x1, y1, x2, y2)
	}
	svg.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" width="720" height="390" font-family="sans-serif" font-size="13">` + "\n")
	svg.WriteString(`<rect width="720" height="390" fill="white"/>` + "\n")
	text(left, 22, "start", "com-dblp: overlapping NMI against the true communities (higher is better)")
	text((left+right)/2, bottom+40, "middle", "seconds from the file to the result")
	for tenth := range int(best*10) + 1 {
		quality := float64(tenth) / 10
		rule(left, y(quality), right, y(quality))
		text(left-8, y(quality)+4, "end", fmt.Sprintf("%.1f", quality))
	}
	for _, seconds := range []float64{0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200} {
		if quickest <= seconds && seconds <= slowest {
			rule(x(seconds), top, x(seconds), bottom)
			text(x(seconds), bottom+18, "middle", fmt.Sprint(seconds))
		}
	}
	for _, p := range points {
		colour := "#e69f00"
		if strings.HasPrefix(p.name, "kithdb") {
			colour = "#0072b2"
		}
		fmt.Fprintf(&svg, "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"5\" fill=%q/>\n", x(p.seconds), y(p.quality), colour)
		offset := -10.0 // the name stands above the point, unless another point does
		if slices.ContainsFunc(points, func(q point) bool { return q.seconds == p.seconds && q.quality > p.quality }) {
			offset = 20
		}
		text(x(p.seconds), y(p.quality)+offset, "middle", p.name)
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
