// Package web serves a store over HTTP: a read-only JSON API, and an explorer that works offline.
package web

import (
	"context"
	"embed"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/kithdb/kithdb"
)

//go:embed static
var static embed.FS

const (
	atOnce      = 4                // requests that are being worked on, which bounds their memory
	requestTime = 15 * time.Second // after which a request gives up its turn
	keptOpen    = 3 * time.Second  // longer than the pause between two clicks; what is dropped keeps its space so long
)

type handler struct {
	db    *kithdb.DB
	mux   *http.ServeMux
	turns chan struct{}
	kept  sync.Map // the names of the handles that are being kept open
}

// Handler returns the API and the explorer of a store. It sees new fits as they are published. Mount it under a
// prefix with http.StripPrefix. It checks nobody's right to read: that is for the host, or for a [Server].
func Handler(db *kithdb.DB) http.Handler {
	h := &handler{db: db, mux: http.NewServeMux(), turns: make(chan struct{}, atOnce)}
	for _, route := range routes {
		h.mux.HandleFunc("GET "+route.path, func(w http.ResponseWriter, r *http.Request) {
			answer, err := h.answer(r, &route)
			respond(w, answer, err)
		})
	}
	h.mux.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, _ *http.Request) { respond(w, describeAPI(), nil) })
	h.mux.HandleFunc("GET /api/", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, nil, &statusError{http.StatusNotFound, "no such path; openapi.json lists them"})
	})
	files, _ := fs.Sub(static, "static") // the name is valid
	h.mux.Handle("GET /", http.FileServerFS(files))
	return h
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'; base-uri 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	whole, _, _ := strings.Cut(r.RequestURI, "?")
	if r.URL.Path == "" && !strings.HasSuffix(whole, "/") {
		header.Set("Location", "./"+path.Base(whole)+"/") // the page's links are relative
		w.WriteHeader(http.StatusFound)
		return
	}
	if !strings.HasPrefix(r.URL.Path, "/") { // the prefix that was stripped ended in a slash
		r = r.Clone(r.Context())
		escaped := r.URL.EscapedPath()
		r.URL.Path = "/" + r.URL.Path
		r.URL.RawPath = "/" + escaped
	}
	h.mux.ServeHTTP(w, r)
}

func (h *handler) answer(r *http.Request, route *route) (any, error) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTime)
	defer cancel()
	if route.path != "/api/health" { // a busy server is still a healthy one
		select {
		case h.turns <- struct{}{}:
			defer func() { <-h.turns }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badRequest("the query is malformed: %v", err)
	}
	q := &request{ctx: ctx, db: h.db, http: r, values: values}
	if name := values.Get("fit"); route.reads >= aFit || route.reads == aGraph && name != "" {
		q.fit, err = h.db.OpenFit(name)
		if err != nil {
			return nil, err
		}
		defer h.release(q.fit.Info().Name, q.fit)
		q.graph = q.fit.Graph()
	} else if route.reads == aGraph {
		g, err := h.db.OpenGraph()
		if err != nil {
			return nil, err
		}
		defer h.release("", g)
		q.graph = g.Graph
	}
	if route.reads == aLevel {
		if err := q.chooseLevel(); err != nil {
			return nil, err
		}
	}
	answer, err := route.answer(q)
	return answer, q.withCandidates(err)
}

// release closes a fit, or without a name the graph. It keeps one handle on each open for a moment, so that the next
// request finds its tables mapped.
func (h *handler) release(name string, handle io.Closer) {
	if _, kept := h.kept.LoadOrStore(name, true); kept {
		_ = handle.Close() // it only reads
		return
	}
	time.AfterFunc(keptOpen, func() {
		h.kept.Delete(name)
		_ = handle.Close()
	})
}
