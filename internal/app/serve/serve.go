// Package serve puts the embedded PDS and the page on a port.
package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/page"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/reconcile"
)

// Options say where to serve.
type Options struct {
	Listen string
	URL    string // the origin by which others reach it, if that is not Listen
	Bridge string // where to take hints about runs; empty for nowhere
	Open   bool   // show the page in the person's browser
	// BridgeReady is given the address that Bridge came to mean.
	BridgeReady func(net.Addr)
	Ready       func(link string) // is given the page's link, which holds its token
}

// Run serves, and retries owed work on a timer, until ctx ends.
func Run(ctx context.Context, h *app.Home, o Options) error {
	public, err := parseOrigin(o.URL)
	if err != nil {
		return err
	}
	cfg, err := h.Config(ctx)
	if err != nil {
		return err
	}
	embedded, err := h.Servers.Embedded(ctx)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	stopBridge, err := startBridge(ctx, h, cfg, o)
	if err != nil {
		return err
	}
	defer stopBridge()
	at := listener.Addr().(*net.TCPAddr).AddrPort()
	if at.Addr().IsUnspecified() {
		at = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), at.Port())
	}
	origin := "http://" + at.String()
	if at.Addr().IsLoopback() { // atproto resolvers take the name, and refuse the address
		origin = fmt.Sprintf("http://localhost:%d", at.Port())
	}
	policy, _ := cfg.ServerAt(config.Embedded)
	pds := embedded.Handler(localpds.Options{URL: cmp.Or(public.String(), origin), InviteCode: policy.InviteCode, AdminPassword: policy.AdminPassword})
	access := page.Access{Token: rand.Text(), PublicOrigin: public.String()}
	if o.Open {
		access.OneUse = rand.Text()
	}
	site := page.Handler(h, access)
	listenName, _, _ := net.SplitHostPort(o.Listen)

	ctx, stop := context.WithCancel(ctx)
	server := &http.Server{
		Handler:           knownHosts(route(pds, site), "localhost", listenName, public.Hostname()),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	context.AfterFunc(ctx, func() { server.Close() })
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- server.Serve(listener)
	}()
	o.Ready("http://" + at.String() + "/?token=" + access.Token)
	if o.Open {
		go func() {
			if err := openBrowser("http://" + at.String() + "/enter/" + access.OneUse); err != nil {
				h.Log.Warn().Err(err).Msg("cannot start a browser: open the link yourself, or name a browser in BROWSER")
			}
		}()
	}
	h.Reconciler.Run(ctx, reconcile.Server)
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// parseOrigin spells an origin as a browser does. It goes into DID documents,
// so it may hold nothing else, and a password in it is not echoed.
func parseOrigin(raw string) (*url.URL, error) {
	if raw == "" {
		return &url.URL{}, nil
	}
	raw = strings.ToLower(strings.TrimSuffix(raw, "/"))
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http://" + u.Host, "https://" + u.Host}, raw) {
		return nil, errors.New(`--url must have only a scheme, a host and a port, such as "https://pds.example.com"`)
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}

func route(pds, rest http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/xrpc/") || strings.HasPrefix(r.URL.Path, "/did:") {
			pds.ServeHTTP(w, r)
		} else {
			rest.ServeHTTP(w, r)
		}
	})
}

// knownHosts stops DNS rebinding: it admits the given names, loopback and the
// address that the request came to.
func knownHosts(next http.Handler, names ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		ip := net.ParseIP(host)
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		isOwnAddress := ip != nil && local != nil && ip.Equal(local.IP)
		isNamed := host != "" && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, host) })
		if !ip.IsLoopback() && !isOwnAddress && !isNamed {
			http.Error(w, "unexpected Host; start `byline serve` with --url to admit another name", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
