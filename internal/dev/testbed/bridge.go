package testbed

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// StartBridge runs `byline serve --bridge` on free loopback ports, and returns
// the bridge. It runs until kill is called or the test ends.
func StartBridge(b *Bed) (bridge Server, kill func()) {
	b.T.Helper()
	cmd := b.Command(Program("byline"), "serve", "--listen", "127.0.0.1:0", "--bridge", "127.0.0.1:0")
	stderr := Must(cmd.StderrPipe())
	Check(cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	b.T.Cleanup(kill)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if route, found := strings.CutPrefix(lines.Text(), "Taking hints at "); found {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return Server{Origin: strings.TrimSuffix(route, "/runs/SOURCE"), Process: cmd.Process}, kill
		}
	}
	b.T.Fatal("byline serve named no bridge")
	return Server{}, kill
}

// WebhookHeaders returns the headers of a Standard Webhooks message, for Send.
func WebhookHeaders(secret, id string, at time.Time, body string) []string {
	signature := Must(Must(standardwebhooks.NewWebhook(secret)).Sign(id, at, []byte(body)))
	return []string{"webhook-id", id, "webhook-timestamp", strconv.FormatInt(at.Unix(), 10), "webhook-signature", signature}
}
