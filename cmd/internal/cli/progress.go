package cli

// This file shows how far a long command has come.

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/kithdb/kithdb"
)

const (
	barDelay  = 300 * time.Millisecond // a job that ends sooner shows no bar
	lineEvery = 5 * time.Second        // keeps the log of a long job short
)

// A progress shows the present stage on standard error: as a bar on a terminal, and otherwise as a line now and then.
type progress struct {
	quiet *bool
	muted bool // another rank shows it

	mu       sync.Mutex
	terminal bool
	due      time.Time // of the first bar, or of the next line
	now      kithdb.Progress
	began    time.Time // when the stage did
	bars     *mpb.Progress
	bar      *mpb.Bar
}

// barSteps is finer than any terminal is wide.
const barSteps = 1000

func (p *progress) report(next kithdb.Progress) {
	if *p.quiet || p.muted {
		return
	}
	if next.Unit == "" { // an event
		p.clear()
		fmt.Fprintln(os.Stderr, next.Stage)
		return
	}
	p.mu.Lock()
	at := time.Now()
	if p.due.IsZero() {
		p.terminal = term.IsTerminal(int(os.Stderr.Fd()))
		p.due = at.Add(lineEvery)
		if p.terminal {
			p.due = at.Add(barDelay)
		}
	}
	if next.Stage != p.now.Stage || next.Done < p.now.Done {
		p.began = at
	}
	p.now = next
	due := !at.Before(p.due)
	if due && !p.terminal {
		p.due = at.Add(lineEvery)
	}
	p.mu.Unlock()
	switch {
	case !due:
	case !p.terminal:
		fmt.Fprintf(os.Stderr, "%s: %s\n", next.Stage, p.figures())
	default:
		p.draw(next)
	}
}

func (p *progress) draw(now kithdb.Progress) {
	if p.bars == nil {
		p.bars = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(30))
		p.bar = p.bars.AddBar(barSteps+1, // it never completes, because the next stage takes it over
			mpb.PrependDecorators(decor.Any(func(decor.Statistics) string { return p.stage() }, decor.WC{W: 18, C: decor.DindentRight})),
			mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.figures() })))
	}
	p.bar.SetCurrent(barSteps * min(now.Done, now.Total) / max(now.Total, 1))
}

func (p *progress) stage() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.now.Stage
}

// figures returns how far the stage has come, its rate, and the time left.
func (p *progress) figures() string {
	p.mu.Lock()
	now := p.now
	elapsed := time.Since(p.began).Seconds()
	p.mu.Unlock()
	amount := func(n float64) string {
		if now.Unit == "bytes" {
			return size(int64(n))
		}
		value, prefix := humanize.ComputeSI(n)
		return fmt.Sprintf("%.3g%s %s", value, prefix, now.Unit)
	}
	text := amount(float64(now.Done))
	if now.Total > 0 {
		text = fmt.Sprintf("%d%% of %s", min(100, 100*now.Done/now.Total), amount(float64(now.Total)))
	}
	if rate := float64(now.Done) / elapsed; elapsed > 0.1 && rate >= 1 {
		text += ", " + amount(rate) + "/s"
		if now.Total > now.Done {
			text += fmt.Sprintf(", %v left", time.Duration(float64(now.Total-now.Done)/rate+0.5)*time.Second)
		}
	}
	return text
}

// clear takes the bar off the screen. No report may be under way.
func (p *progress) clear() {
	if p.bars != nil {
		p.bar.Abort(true)
		p.bars.Wait()
		p.bars = nil
		p.bar = nil
	}
}
