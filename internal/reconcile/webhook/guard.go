package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

var errPrivate = errors.New("not a public address; set allow_private = true if that is meant")

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

// guard dials only public addresses. It resolves a name once and dials the
// address that it checked, so a second answer from DNS changes nothing.
type guard struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   dialer
}

func (g guard) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := g.lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	err = fmt.Errorf("%s has no address", host)
	for _, addr := range addrs {
		if addr = addr.Unmap(); !public(addr) {
			err = fmt.Errorf("%s is %w", addr, errPrivate)
			continue
		}
		var conn net.Conn
		if conn, err = g.dial(ctx, network, net.JoinHostPort(addr.String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// reserved is the rest of IANA's special-purpose ranges, with those that wrap
// an IPv4 address in IPv6.
var reserved = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
	"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
}

func public(addr netip.Addr) bool {
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	if !addr.IsGlobalUnicast() || addr.IsPrivate() {
		return false
	}
	if !addr.Is4() && !in("2000::/3") {
		return false
	}
	return !slices.ContainsFunc(reserved, in)
}
