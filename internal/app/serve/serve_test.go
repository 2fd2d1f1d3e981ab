package serve

import (
	"strings"
	"testing"
)

func TestParseOrigin(t *testing.T) {
	for raw, want := range map[string]string{"": "", "HTTPS://PDS.example.com:443/": "https://pds.example.com", "http://[::1]:443": "http://[::1]:443"} {
		if got, err := parseOrigin(raw); err != nil || got.String() != want {
			t.Errorf("%q gives %v, %v", raw, got, err)
		}
	}
	for _, raw := range []string{"a.test", "ftp://a.test", "https://:1", "https://me:secret@a.test", "https://a.test/b", "https://a.test?b", "https://a.test#b"} {
		if _, err := parseOrigin(raw); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v", raw, err)
		}
	}
}
