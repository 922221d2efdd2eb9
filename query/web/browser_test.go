//go:build !race

package web

// This file drives Chromium for the tests of the explorer. They are left out under the race detector, for which the
// driver would take minutes to compile.

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// startBrowser returns the one tab of a browser. Any message on its console fails the test, but for a failed request.
func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	Deep(t)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopClock := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	Check(t, chromedp.Do(ctx))
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && message.Source != "network" {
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
	return ctx
}

// A tab is the browser as one test uses it, on one server.
type tab struct {
	*testing.T
	ctx  context.Context
	base string
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	Check(b, chromedp.Do(b.ctx, steps...))
}

// script gives a JavaScript expression short names for one element, for all of a kind and for a parameter of the address.
func script(expression string) string {
	return `((one, all, param) => (` + expression + `))(s => document.querySelector(s), s => [...document.querySelectorAll(s)],
		name => new URLSearchParams(location.hash.split("?")[1]).get(name))`
}

func value[T any](b tab, expression string) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script(expression)))
	Check(b, err)
	return result
}

func (b tab) run(expression string) {
	b.Helper()
	value[bool](b, "("+expression+"), true")
}

// expect waits until an expression is true.
func (b tab) expect(expression string) {
	b.Helper()
	poll := chromedp.Poll[bool]("!!"+script(expression), chromedp.WithPollingInterval(10*time.Millisecond), chromedp.WithPollingTimeout(20*time.Second))
	if _, err := chromedp.Run(b.ctx, poll); err != nil {
		b.Fatalf("%s: %v\n%s", expression, err, value[string](b, `location.href + "\n" + document.body.innerText`))
	}
}

// says waits until the first element of a kind holds a text.
func (b tab) says(selector, text string) {
	b.Helper()
	b.expect(`one(` + strconv.Quote(selector) + `)?.textContent.includes(` + strconv.Quote(text) + `)`)
}

const settled = `one("main[aria-busy=false]") && document.getAnimations().length === 0`

// open goes to an address, and loads the explorer anew only if it is on another server.
func (b tab) open(address string) {
	b.Helper()
	if strings.HasPrefix(value[string](b, "location.href"), b.base) {
		b.follow(chromedp.Evaluate[chromedp.Void]("location.assign(" + strconv.Quote("#/"+address) + ")"))
		return
	}
	b.do(chromedp.Navigate(b.base + "#/" + address))
	b.expect(settled)
}

// follow does something that leads to another view, and waits for that.
func (b tab) follow(action chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.run(`one("main > div").dataset.old = ""`)
	b.do(action)
	b.expect(`!one("[data-old]") && ` + settled)
}

func (b tab) click(selector string) {
	b.Helper()
	b.expect(`one(` + strconv.Quote(selector) + `)`)
	b.follow(chromedp.Click(chromedp.CSS(selector)))
}

func (b tab) back() {
	b.Helper()
	b.follow(chromedp.Evaluate[chromedp.Void]("history.back()"))
}

func (b tab) reload() {
	b.Helper()
	b.follow(chromedp.Reload())
}

// typed puts a text in the search box in place of what it holds.
func (b tab) typed(text string) {
	b.Helper()
	b.run(`one("#search").value = ""`)
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), text))
}

// rows returns the text of the first column of the table in the section whose title starts so.
func (b tab) rows(title string) []string {
	b.Helper()
	return value[[]string](b, `[...all("section").find(s => s.querySelector("h2")?.textContent.startsWith(`+strconv.Quote(title)+`))
		.querySelectorAll("td:first-child")].map(cell => cell.textContent)`)
}
