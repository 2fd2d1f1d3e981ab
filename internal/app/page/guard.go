package page

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"path"
	"strings"
)

// Access says who may use the page.
type Access struct {
	Token        string // new at each start, and safe in a URL
	PublicOrigin string // where a proxy puts the page, if one does
	// Key lets a tab that is open reconnect to a later server that has the same one.
	// Without it, none can.
	Key []byte
}

// guard decides who is answered.
type guard struct {
	Access
	// mark is on each answer to a holder of the token, who never sends it back.
	// By its absence a tab knows that something else now has the port.
	mark string
}

func newGuard(access Access) guard {
	if len(access.Key) == 0 {
		access.Key = []byte(rand.Text())
	}
	return guard{access, rand.Text()}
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
