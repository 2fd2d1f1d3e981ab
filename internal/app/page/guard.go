package page

import (
	"crypto/subtle"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
)

// Access says who may use the page.
type Access struct {
	Token        string // new at each start, and safe in a URL
	OneUse       string // if set, /enter/ and this lead to the token, once
	PublicOrigin string // where a proxy puts the page, if one does
}

// guard decides who is answered.
type guard struct {
	Access
	// mark is on each answer to a holder of the token, who never sends it back.
	// By its absence a tab knows that something else now has the port.
	mark string
}

func (g guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !g.admits(req) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the token is missing or out of date; open the link that `byline serve` printed when it last started", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Byline-Mark", g.mark)
		next.ServeHTTP(w, req)
	})
}

func (g guard) admits(req *http.Request) bool {
	return subtle.ConstantTimeCompare([]byte(tokenOf(req)), []byte(g.Token)) == 1
}

// enter leads the first caller who knows OneUse to the link. A browser is
// started with that, since other users of the machine can read its arguments.
func (g guard) enter() http.HandlerFunc {
	var used atomic.Bool
	return func(w http.ResponseWriter, req *http.Request) {
		known := subtle.ConstantTimeCompare([]byte(req.PathValue("code")), []byte(g.OneUse)) == 1
		if !known || used.Swap(true) {
			http.Error(w, "this address works once; open the link that `byline serve` printed", http.StatusUnauthorized)
			return
		}
		http.Redirect(w, req, "/?token="+g.Token, http.StatusSeeOther)
	}
}

// tokenOf reads no cookie, since every port on localhost would be sent it.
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
func (g guard) sameOrigin(req *http.Request) bool {
	site, origin := req.Header.Get("Sec-Fetch-Site"), req.Header.Get("Origin")
	return (site == "" || site == "none" || site == "same-origin") &&
		(origin == "" || origin == "http://"+req.Host || strings.EqualFold(origin, g.PublicOrigin))
}
