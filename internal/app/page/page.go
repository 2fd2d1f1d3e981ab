// Package page is the live page of `byline serve`, and the API behind it.
package page

import (
	"bytes"
	"crypto/rand"
	"embed"
	"net/http"
	"path"

	"github.com/byline-dev/byline/internal/app"
)

var (
	//go:embed index.html
	index []byte
	//go:embed static
	static embed.FS
)

var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"X-Dns-Prefetch-Control":       "off",
	"X-Frame-Options":              "DENY",
}

// The system's own table is not used: on Windows it can call a script plain text.
var mediaTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

// Handler serves the page's own files to anyone on its origin, since they are
// the same in every copy of byline, and all else to those who have the token.
func Handler(h *app.Home, access Access) http.Handler {
	g := guard{Access: access, mark: rand.Text()}
	a := api{h, new(recentOverview), new(tallies)}
	private := http.NewServeMux()
	private.HandleFunc("GET /static/{token}/{file}", serveFile)
	private.Handle("GET /api/version", endpoint(serverVersion))
	private.Handle("GET /api/overview", endpoint(a.overview))
	private.Handle("GET /api/board", endpoint(a.board))
	private.Handle("GET /api/counts", endpoint(a.counts))
	private.Handle("GET /api/stats", endpoint(a.stats))
	private.Handle("GET /api/lanes", endpoint(a.lanes))
	private.Handle("GET /api/show/{id}", endpoint(a.show))
	private.Handle("GET /api/sheet/{id}", endpoint(a.sheet))
	private.Handle("POST /api/review/{id}/approve", a.resolve(true))
	private.Handle("POST /api/review/{id}/discard", a.resolve(false))
	private.Handle("POST /api/ack", a.onItems(h.Journal.Acknowledge))
	private.Handle("POST /api/unack", a.onItems(h.Journal.Unacknowledge))
	private.Handle("POST /api/retract/{id}", endpoint(a.retract))

	// The files' folder is new at each start, so nothing that held the port
	// earlier can have left a script in the browser's cache under their names.
	shell := bytes.ReplaceAll(index, []byte("{assets}"), []byte("/assets/"+rand.Text()))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if !g.admits(req) { // the script may still have a token, or else says how to get one
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write(shell)
	})
	mux.HandleFunc("GET /assets/{start}/{file}", serveFile)
	mux.Handle("GET /enter/{code}", g.enter())
	mux.Handle("/", g.protect(private))

	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		if !g.sameOrigin(req) {
			http.Error(w, "this request came from another origin; paste the link into the address bar", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, req)
	})
}

func serveFile(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", mediaTypes[path.Ext(req.URL.Path)])
	http.ServeFileFS(w, req, static, "static/"+req.PathValue("file"))
}
