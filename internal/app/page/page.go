// Package page is the live page of `byline serve`, and the API behind it.
package page

import (
	"bytes"
	"crypto/subtle"
	"embed"
	"net/http"
	"path"
	"strings"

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
	"X-Frame-Options":              "DENY",
}

// The system's own table is not used: on Windows it can call a script plain text.
var mediaTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

// Handler serves the page and its API to those who have token, which must be
// safe in a URL. publicOrigin, if not empty, is where a proxy puts the page.
func Handler(h *app.Home, token, publicOrigin string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(bytes.ReplaceAll(index, []byte("{token}"), []byte(token)))
	})
	mux.HandleFunc("GET /static/{token}/{file}", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", mediaTypes[path.Ext(req.URL.Path)])
		http.ServeFileFS(w, req, static, "static/"+req.PathValue("file"))
	})
	a := api{h}
	mux.Handle("GET /api/board", endpoint(a.board))
	mux.Handle("GET /api/show/{id}", endpoint(a.show))
	mux.Handle("POST /api/review/{id}/approve", a.resolve(true))
	mux.Handle("POST /api/review/{id}/discard", a.resolve(false))

	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		switch {
		case !sameOrigin(req, publicOrigin):
			http.Error(w, "this request came from another origin; paste the link that `byline serve` printed into the address bar", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(tokenOf(req)), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the token is missing or out of date; open the link that `byline serve` printed when it last started", http.StatusUnauthorized)
		default:
			mux.ServeHTTP(w, req)
		}
	})
}

// tokenOf reads no cookie, since every port on localhost would be sent it. A
// static file has the token in its path, which a module's imports inherit.
func tokenOf(req *http.Request) string {
	if rest, ok := strings.CutPrefix(req.URL.Path, "/static/"); ok {
		return path.Dir(rest)
	}
	if scheme, token, _ := strings.Cut(req.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return req.URL.Query().Get("token")
}

// sameOrigin is stricter than http.CrossOriginProtection, which admits any GET.
func sameOrigin(req *http.Request, publicOrigin string) bool {
	site, origin := req.Header.Get("Sec-Fetch-Site"), req.Header.Get("Origin")
	return (site == "" || site == "none" || site == "same-origin") &&
		(origin == "" || origin == "http://"+req.Host || strings.EqualFold(origin, publicOrigin))
}
