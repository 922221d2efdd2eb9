//go:build !race

package web

// These tests use the explorer in a browser, as a reader does. Every store is served under a prefix.

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

var oddNames = []string{
	`<img src=x onerror=alert(1)>`, `</title><script>alert(1)</script>`, `=HYPERLINK("x","y")`, `@SUM(1+1)&amp; ${x} #?`, "שלום עולם",
}

// A town is the planted graph with names, a property and the fits vem-1 and amp-1. Its first people have odd names.
type town struct {
	db  *kithdb.DB
	fit *kithdb.Fit
}

func nameOf(person int) string {
	if person < len(oddNames) {
		return oddNames[person]
	}
	return fmt.Sprintf("Zoë Müller-Lüdenscheidt of house %d", person)
}

func newTown(t *testing.T) town {
	db := storeOf(t, towns()+strings.Join(oddIDs, "\t425507\n")+"\t425507\nalone\talone\n")
	Must(db.AnnotateNodes(t.Context(), func(yield func(kithdb.Description, error) bool) {
		for person := range people {
			region := map[string]string{"<i>region</i>": fmt.Sprint("<b>land</b> ", person/peopleEach/townsEach)}
			if !yield(kithdb.Description{ID: strconv.Itoa(firstID + person), Name: nameOf(person), Properties: region}, nil) {
				return
			}
		}
	}, kithdb.AnnotateOptions{}))
	fitted(t, db, kithdb.FitOptions{Model: "vem", K: 12})
	return town{db, fitted(t, db, kithdb.FitOptions{})}
}

func TestTheExplorerInABrowser(t *testing.T) {
	browser := startBrowser(t)
	town := newTown(t)
	base := mounted(t, town.db)
	for _, test := range []struct {
		name string
		run  func(tab)
	}{
		{"it zooms from the top groups to one node", town.zooms},
		{"an address holds its fit", holdsItsFit},
		{"lists follow the sizes after a warm start", listsBySize},
		{"links are the stored counts", town.countsLinks},
		{"search forgives", searchForgives},
		{"a node lists its neighbours", town.listsNeighbors},
		{"neighbours have directions and weights", listsDirections},
		{"a store of format 1 has every view", opensTheFirstFormat},
		{"small densities have digits", showsSmallDensities},
		{"a pair beside a giant has a tile that can be hit", enlargesSmallTiles},
		{"the matrix is legible and whole", drawsTheMatrix},
		{"scrolling and paging keep their places", keepsItsPlace},
		{"a picture is one tab stop", usesTheKeyboard},
		{"every view fits a phone", fitsAPhone},
		{"a failed request can be tried again", town.triesAgain},
		{"names and ids stay text", keepsTextAsText},
		{"a wrong address says what is wrong", refusesWrongAddresses},
	} {
		t.Run(test.name, func(t *testing.T) {
			b := tab{t, browser, base}
			b.do(chromedp.EmulateViewport(1280, 700))
			test.run(b)
		})
	}
}

func (w town) zooms(b tab) {
	b.open("")
	b.click("#Level-0")
	b.expect(fmt.Sprint(`all(".tile.outer").length === `, Must(w.fit.Levels())[0].K))
	b.click(fmt.Sprint("#Level-", w.fit.Info().Levels-1))
	b.expect(fmt.Sprint(`location.pathname === "/some/prefix/" && all(".tile.outer").length === `, Must(w.fit.Levels())[w.fit.Info().Levels-1].K))
	top := Must(Must(w.fit.Level(w.fit.Info().Levels - 1)).Community(0))
	b.says(".tile.outer", top.LeaderNames[0])
	b.says(".tile.outer", top.About[0].Value)
	b.run(`window.zooms = 0, new MutationObserver(() => (zooms += all(".sheet[inert]").length))
		.observe(one("main"), {childList: true})`)
	steps := 0
	for ; value[bool](b, `!!one(".tile.outer")`); steps++ {
		b.click(".tile.outer b")
		b.says(".trait", top.About[0].Value)
	}
	leader := value[string](b, `one(".leaders a").textContent`)
	b.click(".frame svg a")
	b.says("h1", leader)
	b.expect(fmt.Sprintf(`zooms === %d && all(".trail a").length === %d`, steps+1, w.fit.Info().Levels+1))
	b.click(".trail a:nth-child(2)")
	b.says("h1", top.LeaderNames[0])
	if steps < 2 {
		b.Errorf("%d steps led to the members", steps)
	}
}

func holdsItsFit(b tab) {
	db := storeOf(b.T, towns())
	b.base = mounted(b.T, db)
	looks := `dispatchEvent(new Event("focus"))` // as it does every few seconds
	b.open("")
	b.says("main", "no fit yet")
	first := Must(fitted(b.T, db, kithdb.FitOptions{Name: "mine"}).Level(0))
	b.run(looks)
	b.click("#status a")
	b.open("community?level=0&n=4")
	fitted(b.T, db, kithdb.FitOptions{Model: "vem", K: 2})
	b.run(looks)
	b.says("#status", "Open vem-1")
	members := all(first.Members(4))
	b.click("#offset-Next")
	b.reload()
	if got := b.rows("Members"); got[0] != members[20].ID {
		b.Errorf("the second page starts with %s", got[0])
	}
	b.back()
	if got := b.rows("Members"); got[0] != members[0].ID {
		b.Errorf("the first page starts with %s", got[0])
	}
	b.expect(`all("main a").every(a => a.getAttribute("href").includes("fit=mine&made=") && a.getAttribute("href").includes("level="))`)

	fitted(b.T, db, kithdb.FitOptions{Name: "mine", Replace: true, Seed: 2})
	b.run(looks)
	b.says("#status", "mine has been replaced")
	b.click("#offset-Next")
	b.says(".trouble", "replaced by another of the same name")
	b.click(".actions a")
	b.click(".tile.outer b")
	Check(b, db.Drop("mine"))
	b.says("#status", "mine has been dropped")
	b.back()
	b.says("h1", "This fit is gone")
	b.click(".actions a")
	b.expect(`param("fit") === "vem-1" && one(".tile")`)
}

func listsBySize(b tab) {
	db, fit := warmStarted(b.T)
	b.base = mounted(b.T, db)
	var want []string
	for _, c := range largestFirst(all(fit.Communities())) {
		want = append(want, strconv.Itoa(c.Community))
	}
	b.open("?level=0")
	largest := b.rows("Largest")
	b.click(`#tabs a:nth-child(2)`)
	got := b.rows("By size")
	b.click("#offset-Next")
	got = append(got, b.rows("By size")...)
	if !slices.Equal(got, want) || !slices.Equal(largest, want[:10]) {
		b.Errorf("the overview has %v and the list %v, want %v", largest, got, want)
	}
}

func (w town) countsLinks(b tab) {
	level := w.fit.Info().Levels - 1
	tie := tiesOf(Must(w.fit.Level(level)))[[2]int{0, 1}]
	b.open(fmt.Sprint("communities?level=", level))
	b.expect(fmt.Sprintf(`all(".link").some(line => line.ariaLabel.startsWith("Communities 0 and 1\n%v links"))`, tie.Links))
}

func searchForgives(b tab) {
	b.open("")
	b.typed("42595")
	b.says("#matches", "425956")
	const sloppy = "  zoe  MULLER-ludenscheidt of house 32 "
	b.typed(sloppy)
	b.says("#matches li", nameOf(32))
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.reload()
	b.says("table", nameOf(321))
	b.expect(`one("#search").value === ` + strconv.Quote(sloppy))
	b.typed("house 17")
	b.says("#matches li", "house 17")
	b.follow(chromedp.KeyEvent(kb.ArrowDown + kb.Enter))
	b.says("h1", nameOf(17))
	b.expect(`one("#search").value === "house 17" && one("#matches").hidden`)
	b.typed("house 18")
	b.says("#matches li", "house 18")
	b.click("#matches li")
	b.says("h1", nameOf(18))
	b.typed(" 425956")
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.says("h1", nameOf(456))
	b.typed("Zoe Muler-Ludenscheidt of house 321")
	b.says("#matches", "No name or id")
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.says("td", nameOf(321))
}

func (w town) listsNeighbors(b tab) {
	var want []string
	for _, neighbor := range all(w.fit.Graph().Neighbors("425956", kithdb.Both)) {
		want = append(want, neighbor.Name)
	}
	b.open("node?id=425956")
	got := b.rows("Neighbours")
	b.click("#neighbours-Next")
	got = append(got, b.rows("Neighbours")...)
	if !slices.Equal(got, want) {
		b.Errorf("the page lists %v, want %v", got, want)
	}
	b.says(".figures", "how evenly it is shared")
	b.says(".figures", "How much likelier its links are")
	b.click("#Level-1")
	b.expect(`param("level") === "1" && one(".key a").getAttribute("href").includes("level=1")`)
}

func listsDirections(b tab) {
	db := Must(kithdb.Open(b.TempDir(), kithdb.Options{}))
	defer db.Close()
	Must(db.IngestReader(b.Context(), "flows", strings.NewReader("source,target,weight\nx,y,2.5\nz,x,4\ny,z,1\n"), kithdb.IngestOptions{Directed: true}))
	Check(b, Must(db.Fit(b.Context(), kithdb.FitOptions{})).Close())
	b.base = mounted(b.T, db)
	b.open("node?id=x")
	for i, want := range []string{"y2.5z4", "y2.5", "z4"} {
		b.click(fmt.Sprint("#Links-", i))
		b.expect(fmt.Sprintf(`one("#Links-0").closest("section").querySelector("tbody").textContent === %q`, want))
	}
}

func opensTheFirstFormat(b tab) {
	b.base = mounted(b.T, firstFormat(b.T))
	for _, fit := range []string{"ptm-1", "vem-1", "amp-1"} {
		for _, view := range []string{"progress", "communities", ""} {
			b.open(view + "?fit=" + fit)
			b.expect(`one(".sheet *")`)
		}
		b.click(".frame a")
		b.click(".frame a")
		b.expect(`param("id") && one(".centre")`)
	}
	b.says(".notice", "older graph")
	b.follow(chromedp.SendKeys(chromedp.CSS("#fit"), "v"))
	b.expect(`param("fit") === "vem-1" && param("id") && document.activeElement === one("#fit")`)
}

// starAndPair serves a star of 5,000 leaves, and two nodes apart from it.
func starAndPair(t *testing.T) string {
	var star strings.Builder
	for leaf := range 5000 {
		fmt.Fprintf(&star, "0\t%d\n", leaf+1)
	}
	db := storeOf(t, star.String()+cliques(9000, 1, 2))
	fitted(t, db, kithdb.FitOptions{})
	return mounted(t, db)
}

func showsSmallDensities(b tab) {
	b.base = starAndPair(b.T)
	b.open("community?n=0")
	b.says(".figures dd", "0.04%") // 2/n
}

func enlargesSmallTiles(b tab) {
	b.base = starAndPair(b.T)
	b.open("")
	b.expect(`all(".tile.outer").length === 2 && all(".tile.outer").every(tile => Math.min(tile.offsetWidth, tile.offsetHeight) >= 12)`)
}

// textsApart is true if no text of a picture covers another.
const textsApart = `all("svg text").map(text => text.getBoundingClientRect()).every((a, i, boxes) =>
	boxes.slice(0, i).every(b => a.right <= b.left || b.right <= a.left || a.bottom - 2 <= b.top || b.bottom - 2 <= a.top))`

func drawsTheMatrix(b tab) {
	const numbered = `all(".cell").every(cell => cell.textContent || cell.ariaLabel.includes("\n0 for")) && ` + textsApart
	b.open("blocks?fit=vem-1")
	b.expect(`all(".cell").length === 144 && ` + numbered)
	db := storeOf(b.T, cliques(0, 71, 12))
	fitted(b.T, db, kithdb.FitOptions{Model: "cem", K: 71})
	b.base = mounted(b.T, db)
	b.open("blocks")
	b.expect(textsApart)
	b.click(".cell:last-of-type")
	b.expect(`all(".cell").at(-1).ariaLabel.startsWith("From block 70 to block 70") && ` + numbered)
	b.click(".cell:last-of-type")
	b.expect(`param("n") === "70"`)
}

func keepsItsPlace(b tab) {
	b.open("community?level=0&n=4")
	b.run(`one("#offset-Next").scrollIntoView({block: "center"})`)
	top := value[float64](b, "scrollY")
	next := value[[2]float64](b, `(box => [box.x + 9, box.y + 9])(one("#offset-Next").getBoundingClientRect())`)
	underPointer := fmt.Sprintf(`document.elementFromPoint(%v, %v) === one("#offset-Next") && document.activeElement === one("#offset-Next")`, next[0], next[1])
	for range 2 {
		b.follow(chromedp.MouseClickXY(next[0], next[1]))
		b.expect(underPointer)
	}
	b.do(chromedp.MouseClickXY(next[0], next[1]))
	b.expect(`param("offset") === "40" && one("#offset-Next").ariaDisabled === "true"`)
	b.follow(chromedp.MouseClickXY(value[float64](b, `one(".pager").closest("section").querySelector("td a").getBoundingClientRect().x + 5`),
		value[float64](b, `one(".pager").closest("section").querySelector("td a").getBoundingClientRect().y + 5`)))
	b.expect(`param("id") && scrollY === 0`)
	b.back()
	b.expect(fmt.Sprintf("scrollY > 0 && scrollY === %v", top))
	b.reload()
	b.expect(fmt.Sprintf("scrollY === %v", top))
}

func usesTheKeyboard(b tab) {
	for _, address := range []string{"", "communities?level=0", "node?id=425956", "blocks?fit=vem-1"} {
		b.open(address)
		b.run(`one(".frame a").focus()`)
		b.do(chromedp.KeyEvent(kb.ArrowRight))
		b.expect(`document.activeElement === all(".frame a")[1] && !one("#tip").hidden`)
		b.do(chromedp.KeyEvent(kb.Tab))
		b.expect(`!document.activeElement.closest(".frame")`)
	}
	b.open("")
	b.run(`one(".frame a").focus()`)
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.expect(`param("n") === "0" && document.activeElement === one(".frame a")`)
}

func fitsAPhone(b tab) {
	b.open("")
	b.do(chromedp.EmulateViewport(1, 1)) // as in a hidden frame of a host's page
	b.expect(`one(".frame").clientWidth === 0`)
	b.do(chromedp.EmulateViewport(375, 700))
	b.expect(`all(".tile").every(tile => tile.getBoundingClientRect().right < 375)`)
	for _, address := range []string{
		"", "communities?level=0", "community?level=1&n=0", "community?level=0&n=0", "node?id=425956", "find?text=house", "blocks?fit=vem-1", "progress",
	} {
		b.open(address)
		b.expect(`document.documentElement.scrollWidth <= 375 && all("table").every(t => t.offsetWidth < t.parentElement.offsetWidth)`)
		b.expect(`all("td bdi").every(text => text.offsetHeight < 24)`)
		b.expect(`all("svg text").every(text => !text.textContent || text.getBoundingClientRect().height >= 11) && ` + textsApart)
	}
}

func (w town) triesAgain(b tab) {
	var fault atomic.Pointer[http.HandlerFunc]
	fails := func(how http.HandlerFunc) { fault.Store(&how) }
	handler := Handler(w.db)
	server := httptest.NewServer(http.StripPrefix("/flaky/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if how := fault.Load(); how != nil && r.URL.Path == "api/map" {
			(*how)(w, r)
			return
		}
		handler.ServeHTTP(w, r)
	})))
	defer server.Close()
	b.base = server.URL + "/flaky/"
	b.open("")
	fails(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	b.click("#tabs a:nth-child(2)")
	b.says(".trouble", "cannot be reached")
	fails(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
	})
	b.click("#retry")
	b.says(".trouble", "status 502")

	fails(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	b.run(`window.clock = new AbortController(), window.timeout = AbortSignal.timeout, AbortSignal.timeout = () => clock.signal`)
	b.do(chromedp.Click(chromedp.CSS("#retry")))
	b.says("#status", "Still waiting")
	b.run(`AbortSignal.timeout = timeout, clock.abort(new DOMException("", "TimeoutError"))`)
	b.says(".trouble", "no answer in 20 seconds")

	fault.Store(nil)
	b.click("#retry")
	b.says("h1", "Communities")
}

func keepsTextAsText(b tab) {
	const noMarkup = `!one("body img, body script, main i") && all("b").every(e => e.textContent !== "land")`
	for person, name := range oddNames {
		b.open(fmt.Sprint("node?id=", firstID+person))
		b.expect(fmt.Sprintf(`one("h1").textContent === %q && document.title.startsWith(%[1]q) && %s`, name, noMarkup))
		b.says(".properties", "<i>region</i><b>land</b> 0")
	}
	b.typed("alert")
	b.says("#matches", oddNames[0])
	b.expect(noMarkup)
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.says("table", oddNames[1])
	b.expect(noMarkup)
	b.click("td a")
	b.click(".trail a:last-child")
	b.says(".trait", "<b>land</b> 0")
	for _, name := range oddNames {
		if !slices.Contains(b.rows("Members"), name) {
			b.Errorf("%s is not among %v", name, b.rows("Members"))
		}
	}
	b.expect(noMarkup)
	for _, id := range append(oddIDs, "alone") {
		b.open("find?" + url.Values{"text": {id}}.Encode())
		b.click("td a")
		b.expect(fmt.Sprintf(`param("id") === %q && one("h1").textContent === %[1]q && one(".frame a") && %s`, id, noMarkup))
	}
}

func refusesWrongAddresses(b tab) {
	for address, want := range map[string]string{
		"community?n=999":     "numbers its communities from 0",
		"community":           "numbers its communities from 0",
		"communities?level=9": "has no level 9",
		"nowhere":             "no view at this address",
		"node?id=nobody":      "No node has the id or name “nobody”",
		"blocks":              "Only a block model has one",
		"?fit=none":           "This fit is gone",
	} {
		b.open(address)
		b.says("main", want)
	}
}
