package webhook

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

var errFakeDial = errors.New("the fake dialer connects to nothing")

// dialled runs a guard whose resolver gives answers in turn, and which has no network.
func dialled(t *testing.T, answers ...string) (addresses []string, err error) {
	g := guard{
		lookup: func(context.Context, string, string) (addrs []netip.Addr, err error) {
			for text := range strings.FieldsSeq(answers[0]) {
				addrs = append(addrs, netip.MustParseAddr(text))
			}
			answers = answers[1:]
			return addrs, nil
		},
		dial: func(_ context.Context, _, address string) (net.Conn, error) {
			addresses = append(addresses, address)
			return nil, errFakeDial
		},
	}
	_, err = g.DialContext(t.Context(), "tcp", "hooks.example.com:443")
	return addresses, err
}

func TestGuardDialsNoPrivateAddress(t *testing.T) {
	for address := range strings.FieldsSeq(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255
		192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd00::1 fe80::1%eth0 fec0::1 ff02::1`) {
		if got, err := dialled(t, address); len(got) > 0 || !errors.Is(err, errPrivate) {
			t.Errorf("%s: dialled %q, with error %v", address, got, err)
		}
	}
}

func TestGuardDialsOnlyThePublicAddressesThatItChecked(t *testing.T) {
	got, _ := dialled(t, "10.0.0.1 172.32.0.1 ::ffff:100.128.0.1 2600::1 ::1", "127.0.0.1")
	if want := []string{"172.32.0.1:443", "100.128.0.1:443", "[2600::1]:443"}; !slices.Equal(got, want) {
		t.Errorf("dialled %q, want %q", got, want)
	}
}
