package web

import (
	"context"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// A browser fails the test at any message on its console.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1280, 1400))
	Deep(t)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopClock := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	Check(t, chromedp.Do(ctx))
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil {
				t.Errorf("the console says %+v", message)
			}
		}
	})
	t.Cleanup(func() {
		stopTab()
		stopBrowser()
		stopClock()
		listening.Wait()
	})
	return browser{t, ctx}
}

// visit does something, and requires a view with this heading and so many of some element, also after a reload.
func (b browser) visit(action chromedp.Action[chromedp.Void], heading, selector string, least int) {
	b.Helper()
	shown := `document.querySelector("main[aria-busy=false] h1")?.textContent === ` + strconv.Quote(heading) +
		` && document.querySelectorAll(` + strconv.Quote(selector) + `).length >= ` + strconv.Itoa(least) + ` && !document.querySelector("main img")`
	for _, step := range []chromedp.Action[chromedp.Void]{action, chromedp.Reload()} {
		Check(b, chromedp.Do(b.ctx, step))
		if _, err := chromedp.Run(b.ctx, chromedp.Poll[bool](shown, chromedp.WithPollingTimeout(15*time.Second))); err != nil {
			b.Fatalf("no view %q with %d of %s: %v\n%s", heading, least, selector, err, Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))))
		}
	}
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func search(id string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS("#search"), id+kb.Enter)
}

func TestTheExplorerInABrowser(t *testing.T) {
	b := newBrowser(t)
	db, _ := sample(t)
	base := mounted(t, db)
	info, _ := fetch[kithdb.Info](base + "/api/info")
	b.visit(chromedp.Navigate(base), info.Store, "svg a", 12)
	b.visit(click(`svg a[href="#/community?n=3"] text`), "Community 3", "svg line", 3)
	b.visit(click(".pager a"), "Community 3", ".pager a", 2)
	b.visit(click(`nav a[href="#/communities"]`), "Communities", "tbody tr", 12)
	b.visit(click(`nav a[href="#/blocks"]`), "Block matrix", ".notice", 1)
	b.visit(chromedp.SendKeys(chromedp.CSS("#fit"), kb.ArrowUp), "Block matrix", "svg g > title", 16)
	b.visit(click(`nav a[href^="#/progress"]`), "Progress of vem-1", "svg circle", 2)
	for _, id := range oddIDs {
		b.visit(search(id), id, "svg a path", 2)
		b.visit(click(`svg a[href$="id=7"] path`), "7", "svg a", 10)
	}
	b.visit(search("alone"), "alone", "svg a", 1)
	b.visit(search("a"), "No such node", "tbody tr", 2)
	b.visit(chromedp.Navigate(base+"/?#/community?n=999"), "This cannot be shown", ".notice", 1)
}
