package pdstest

import (
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	_ "embed" // for the script
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/bluesky-social/indigo/atproto/atclient"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

//go:embed server.mjs
var script string

// ReferenceOptions turn on what a PDS in production has.
type ReferenceOptions struct{ Invites, RateLimits bool }

// Reference is a running reference PDS with no accounts. Its handles end in ".test".
type Reference struct {
	URL, AdminPassword string
	PID                int

	jwtSecret string
}

// StartReference runs a server until the test ends, installing it first if need be.
func StartReference(t testing.TB, o ReferenceOptions) *Reference {
	t.Helper()
	s := &Reference{AdminPassword: rand.Text(), jwtSecret: rand.Text()}
	cmd := Node(t, script, string(testbed.Must(json.Marshal(map[string]any{
		"dataDirectory": t.TempDir(), "adminPassword": s.AdminPassword, "jwtSecret": s.jwtSecret,
		"inviteRequired": o.Invites, "rateLimitsEnabled": o.RateLimits,
	}))))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdin, stdout := testbed.Must(cmd.StdinPipe()), testbed.Must(cmd.StdoutPipe())
	cmd.Cancel = nil // so that it outlasts the cleanups of whatever uses it
	testbed.Check(cmd.Start())
	t.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait()
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		err = cmd.Wait()
		t.Fatalf("the reference PDS did not start: %v\n%s", err, &stderr)
	}
	s.URL, s.PID = strings.TrimSpace(url), cmd.Process.Pid
	return s
}

// Invite mints an invite code that is good for so many accounts.
func (s *Reference) Invite(uses int) string {
	var out struct{ Code string }
	admin := atclient.NewAdminClient(s.URL, s.AdminPassword)
	testbed.Check(admin.Post(context.Background(), "com.atproto.server.createInviteCode", map[string]int{"useCount": uses}, &out))
	return out.Code
}

// Expired returns one of this server's tokens as it would be after its expiry.
func (s *Reference) Expired(token string) string {
	b64, parts := base64.RawURLEncoding, strings.Split(token, ".")
	claims := testbed.Must(sjson.SetBytes(testbed.Must(b64.DecodeString(parts[1])), "exp", 1))
	signed := parts[0] + "." + b64.EncodeToString(claims)
	mac := hmac.New(sha256.New, []byte(s.jwtSecret))
	fmt.Fprint(mac, signed)
	return signed + "." + b64.EncodeToString(mac.Sum(nil))
}
