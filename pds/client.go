// Package pds is a client for an atproto personal data server, stock or embedded.
//
// Start with [New], get a [Session] from [Client.CreateAccount] or
// [Client.Login], and write through [Client.Account]. Every call is safe to
// repeat. None sleeps or retries after an [UnavailableError]: when to try again
// is the caller's choice.
package pds

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bluesky-social/indigo/atproto/atclient"
	"github.com/bluesky-social/indigo/atproto/syntax"
)

// Client talks to one server. It is safe for concurrent use.
type Client struct {
	api         atclient.APIClient
	scarceUntil atomic.Int64 // in Unix seconds
}

// New returns a client for the server at url, which must be https unless it is
// on loopback. A nil transport means the network, through the environment's
// proxy unless the server is on loopback. Redirects are never followed.
func New(url string, transport http.RoundTripper) (*Client, error) {
	origin, local, err := parseOrigin(url)
	switch {
	case err != nil:
		return nil, err
	case transport == nil && local:
		transport = direct
	case transport == nil:
		transport = proxied
	}
	return &Client{api: atclient.APIClient{
		Host:    origin,
		Headers: http.Header{"User-Agent": {"byline"}},
		Client: &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}}, nil
}

func isOrigin(u *url.URL) bool {
	if u.Hostname() == "" || u.User != nil {
		return false
	}
	return strings.Trim(u.Path, "/") == "" && u.RawQuery == ""
}

// parseOrigin leaves raw out of its errors, as it may hold a password.
func parseOrigin(raw string) (origin string, loopback bool, err error) {
	u, err := url.Parse(raw)
	if err != nil || !isOrigin(u) {
		return "", false, errors.New("a server's URL must have only a scheme, a host and a port, like https://pds.example.com")
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	loopback = ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
	if u.Scheme != "https" && (u.Scheme != "http" || !loopback) {
		return "", false, errors.New("a server's URL must use https: credentials go over http only to loopback")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), loopback, nil
}

var (
	direct  = &http.Transport{MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second}
	proxied = &http.Transport{MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second, Proxy: proxyFor}
)

// proxyFor uses HTTP_PROXY when HTTPS_PROXY is unset, since many machines set only that.
func proxyFor(r *http.Request) (*url.URL, error) {
	if proxy, err := http.ProxyFromEnvironment(r); proxy != nil || err != nil {
		return proxy, err
	}
	return http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "http", Host: r.URL.Host}})
}

// HandleDomain returns the suffix of the server's handles, with its leading dot.
func (c *Client) HandleDomain(ctx context.Context) (string, error) {
	var out struct{ AvailableUserDomains []string }
	r := request{endpoint: "com.atproto.server.describeServer"}
	if err := c.decode(ctx, r, &out); err != nil {
		return "", err
	}
	if len(out.AvailableUserDomains) > 0 {
		domain := "." + strings.TrimPrefix(out.AvailableUserDomains[0], ".")
		if _, err := syntax.ParseHandle("agent" + domain); err == nil {
			return domain, nil
		}
	}
	return "", r.garbled("it offers no valid handle domain")
}

// NeedsInvite reports whether the server creates accounts only for an invite code.
func (c *Client) NeedsInvite(ctx context.Context) (bool, error) {
	var out struct{ InviteCodeRequired bool }
	err := c.decode(ctx, request{endpoint: "com.atproto.server.describeServer"}, &out)
	return out.InviteCodeRequired, err
}

// Status reports whether an account is active. The error is [ErrNoAccount] only
// when the server says that it has no such repository.
func (c *Client) Status(ctx context.Context, did string) (active bool, err error) {
	var out struct {
		DID    string
		Active *bool
	}
	r := request{endpoint: "com.atproto.sync.getRepoStatus", query: url.Values{"did": {did}}}
	if err := c.decode(ctx, r, &out); err != nil {
		return false, err
	}
	if out.DID != did || out.Active == nil {
		return false, r.garbled("it is not that account's status")
	}
	return *out.Active, nil
}

// Delete removes an account for good. One that is already gone is no error.
func (c *Client) Delete(ctx context.Context, did, adminPassword string) error {
	basic := base64.StdEncoding.EncodeToString([]byte("admin:" + adminPassword))
	err := c.decode(ctx, request{
		endpoint: "com.atproto.admin.deleteAccount", post: true, body: fields{"did": did},
		authorization: "Basic " + basic, secrets: []string{basic, adminPassword},
	}, nil)
	if errors.Is(err, ErrNoAccount) {
		return nil
	}
	return err
}

// Document returns an active account's DID document, as JSON.
func (c *Client) Document(ctx context.Context, did string) ([]byte, error) {
	_, document, err := c.Describe(ctx, did)
	return document, err
}

// Proof returns a CAR file with an active account's signed commit, the record,
// and the tree nodes that join them.
func (c *Client) Proof(ctx context.Context, did, collection, rkey string) ([]byte, error) {
	return c.read(ctx, request{
		endpoint: "com.atproto.sync.getRecord", car: true,
		query: url.Values{"did": {did}, "collection": {collection}, "rkey": {rkey}},
	})
}
