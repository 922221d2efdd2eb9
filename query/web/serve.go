package web

// This file puts the handler on a port, and guards it.

import (
	"context"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/kithdb/kithdb"
)

// ErrNeedsToken means that other machines could reach the address, and no token was given.
var ErrNeedsToken = errors.New("an address other than loopback needs a token")

// The limits keep slow or idle clients from holding the server's memory and descriptors.
const (
	mostConnections = 256
	mostHeader      = 32 << 10 // room for two of the longest ids, escaped
	readTime        = 10 * time.Second
	idleTime        = 30 * time.Second
	graceTime       = 3 * time.Second // for the requests under way at the end
)

// A Server is the Handler behind a listener, with time-outs and a guard.
type Server struct {
	listener net.Listener
	token    string
}

// Listen binds addr, such as 127.0.0.1:0. Without a token only a loopback address is allowed, and requests must name
// it in their Host header, so that no web page can reach the store by pointing its own name at this machine. With a
// token every request must give it, as a bearer token or as the password of basic authentication.
func Listen(addr, token string) (*Server, error) {
	at, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, err
	}
	if token == "" && !at.IP.IsLoopback() {
		return nil, ErrNeedsToken
	}
	listener, err := net.ListenTCP("tcp", at)
	if err != nil {
		return nil, err
	}
	return &Server{netutil.LimitListener(listener, mostConnections), token}, nil
}

// URL returns the address of the explorer.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Serve answers until ctx ends, and then lets the requests under way finish.
func (s *Server) Serve(ctx context.Context, db *kithdb.DB) error {
	server := &http.Server{
		Handler:        s.guard(Handler(db)),
		MaxHeaderBytes: mostHeader,
		ReadTimeout:    readTime,
		WriteTimeout:   2 * requestTime,
		IdleTimeout:    idleTime,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), graceTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if _, password, ok := r.BasicAuth(); ok {
			given = password
		}
		switch {
		case s.token == "" && !isLoopback(r.Host):
			respond(w, nil, &statusError{http.StatusForbidden, "the Host header must be localhost or a loopback address"})
		case s.token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) != 1:
			w.Header().Set("WWW-Authenticate", `Basic realm="kithdb: any user name, and the token as password"`)
			respond(w, nil, &statusError{http.StatusUnauthorized, "give the token as Authorization: Bearer TOKEN"})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && ip.IsLoopback()
}
