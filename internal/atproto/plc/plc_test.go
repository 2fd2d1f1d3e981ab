package plc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bluesky-social/indigo/atproto/atcrypto"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestAnOperationMustBeSignedAsWellAsHashed(t *testing.T) {
	did, g, err := Mint(testbed.Must(atcrypto.GeneratePrivateKeyP256()), "agent.test", "http://localhost")
	if err != nil || g.Check(did) != nil {
		t.Fatal(err, g.Check(did))
	}
	g.AlsoKnownAs = []string{"at://chief.test"}
	for did, want := range map[string]string{did: "hashes to", testbed.Must(g.did()): "none of its rotation keys"} {
		if err := g.Check(did); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
