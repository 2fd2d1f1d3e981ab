// Package faultproxy is a reverse proxy on loopback for tests. It records
// requests, and fails them in the ways that real networks and servers do.
package faultproxy

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Request is a request as it reached the proxy.
type Request struct {
	Method string // the last part of the XRPC name, such as "putRecord"
	Header http.Header
	Body   string
}

// Fault answers a request. It may pass it to upstream.
type Fault func(w http.ResponseWriter, r *http.Request, upstream http.Handler)

// Rule picks the fault for a request, or nil to forward it. Calls take turns.
type Rule func(Request) Fault

// Proxy is a running proxy. It is safe for concurrent use.
type Proxy struct {
	URL string

	upstream http.Handler
	mu       sync.Mutex
	rule     Rule
	requests []Request
}

// New starts a proxy to the server at target, and stops it with the test.
func New(t testing.TB, target string) *Proxy {
	t.Helper()
	u, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 16}
	t.Cleanup(transport.CloseIdleConnections)
	return Wrap(t, &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(u) },
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0),
	})
}

// Wrap is New for a server that is a handler in this process.
func Wrap(t testing.TB, upstream http.Handler) *Proxy {
	p := &Proxy{upstream: upstream}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(func() {
		server.Listener.Close()
		server.CloseClientConnections() // ends stalled requests
		server.Close()
	})
	p.URL = server.URL
	return p
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	seen := Request{r.URL.Path[strings.LastIndex(r.URL.Path, ".")+1:], r.Header.Clone(), string(body)}
	var fault Fault
	p.mu.Lock()
	if p.requests = append(p.requests, seen); p.rule != nil {
		fault = p.rule(seen)
	}
	p.mu.Unlock()
	if fault == nil {
		p.upstream.ServeHTTP(w, r)
		return
	}
	fault(w, r, p.upstream)
}

// Set replaces the rule. With nil, every request is forwarded.
func (p *Proxy) Set(rule Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule = rule
}

// Requests returns the requests so far for a method, or all of them for "".
func (p *Proxy) Requests(method string) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(r Request) bool { return !r.is(method) })
}

func (r Request) is(method string) bool { return method == "" || method == r.Method }

// Always applies fault to every request for a method, or to all for "".
func Always(method string, fault Fault) Rule {
	return func(r Request) Fault {
		if r.is(method) {
			return fault
		}
		return nil
	}
}

// Once is Always for the next such request only.
func Once(method string, fault Fault) Rule {
	return func(r Request) (next Fault) {
		if r.is(method) {
			next, fault = fault, nil
		}
		return next
	}
}

// Drop closes the connection without forwarding the request.
func Drop(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// DropReply lets the request take effect, and then closes the connection.
func DropReply(_ http.ResponseWriter, r *http.Request, upstream http.Handler) {
	upstream.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// Stall neither forwards nor answers, until the client gives up.
func Stall(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

// Answer replies by itself. headers are names and values, in turn.
func Answer(status int, body string, headers ...string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// ServerError answers 500.
func ServerError() Fault {
	return Answer(http.StatusInternalServerError, `{"error":"InternalServerError","message":"Internal Server Error"}`)
}

// RateLimit answers 429 with a Retry-After.
func RateLimit(seconds int) Fault {
	return Answer(http.StatusTooManyRequests, `{"error":"RateLimitExceeded","message":"Rate Limit Exceeded"}`, "Retry-After", strconv.Itoa(seconds))
}

// Redirect answers 307, which asks for the request to be repeated whole at origin.
func Redirect(origin string) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, origin+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}
}
