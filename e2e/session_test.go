//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

var family = rig.Scripts{
	"main":   {rig.Scrobble("planning"), rig.Spawn("sub", "general-purpose", "sonnet")},
	"sub":    {rig.Scrobble("reading"), rig.Spawn("nested", "general-purpose", "haiku")},
	"nested": {rig.Scrobble("searching")},
	"again":  {rig.Scrobble("back again")},
	"forge":  {rig.Call(standin.Tool, standin.Fields{"text": "it was someone else", "_did": "did:plc:aaaaaaaaaaaaaaaaaaaaaaaa"})},
}

func TestSessionOnTheEmbeddedServer(t *testing.T) {
	t.Parallel()
	playSession(testbed.New(t))
}

func TestSessionOnTheReferencePDS(t *testing.T) {
	t.Parallel()
	b, ref := testbed.New(t), pdstest.StartReference(t, pdstest.ReferenceOptions{Invites: true, RateLimits: true})
	invite := ref.Invite(10)
	server := func(url, teardown string) {
		b.Config(fmt.Sprintf("[[server]]\nurl = %q\ninvite_code = %q\nadmin_password = %q\nteardown = %q\n", url, invite, ref.AdminPassword, teardown))
	}
	server(ref.URL, "deactivate")
	r := playSession(b, invite, ref.AdminPassword)

	// Another spelling of the URL adopts the account, and deletion reaches all three.
	respelt := strings.Replace(ref.URL, "127.0.0.1", "localhost", 1)
	server(respelt, "deactivate")
	r.Run("again", "--continue")
	b.Run("sync")
	if notes := b.Log(); len(notes) != 5 || notes[4].DID != notes[0].DID || notes[4].Status != "published" {
		t.Fatalf("after the URL changed: %+v", notes)
	}
	server(respelt, "delete")
	b.Run("sync")
	wantEveryAgent(b, 3, "deleted")
	wantSignedArchives(b)
}

func playSession(b *testbed.Bed, secrets ...string) *rig.Rig {
	t := b.T
	b.Env = append(b.Env, "BYLINE_DEBUG=1")
	r := rig.New(b, family)
	r.Wire()
	session := r.Run("main", "--model=opus")
	// Nothing but the session's own end closes the accounts.
	testbed.Eventually(t, "the accounts to close", func() bool { return b.Run("agents", "--json") == "" })
	wantEveryAgent(b, 3, "closed")

	notes, parent := b.Log(), ""
	if len(notes) != 3 {
		t.Fatalf("the notes are %+v; the model saw %+v", notes, session.Results)
	}
	for i, want := range [][3]string{{"main", "planning", "opus"}, {"sub", "reading", "sonnet"}, {"nested", "searching", "haiku"}} {
		n := notes[i]
		asked := session.Requests[slices.IndexFunc(session.Requests, func(q rig.Request) bool { return q.Script == want[0] })].Model
		if n.Text != want[1] || n.Model != asked || !strings.Contains(n.Model, want[2]) || n.Parent != parent || n.DID == parent || n.Status != "published" {
			t.Errorf("%s ran on %s under the parent %q, and posted %+v", want[0], asked, parent, n)
		}
		if parent = n.DID; !session.Told(want[0], "Notes may be public") {
			t.Errorf("%s got no nudge", want[0])
		}
	}
	wantSignedArchives(b)

	r.Run("again", "--continue")
	b.Run("sync")
	if again := b.Log(); len(again) != 4 || again[3].DID != notes[0].DID {
		t.Errorf("--continue posted %+v, want the DID %s", again[3:], notes[0].DID)
	}
	wantEveryAgent(b, 3, "closed")
	wantNoSecrets(b, secrets, session.Stdout+session.Stderr+fmt.Sprint(session.Requests))
	return r
}

func wantEveryAgent(b *testbed.Bed, count int, status string) {
	b.T.Helper()
	if agents := b.Agents(); len(agents) != count || slices.ContainsFunc(agents, func(a testbed.Agent) bool { return a.Status != status }) {
		b.T.Fatalf("want %d agents, all %s: %+v", count, status, agents)
	}
}

func wantSignedArchives(b *testbed.Bed) {
	b.T.Helper()
	for _, n := range b.Log() {
		if s := testbed.Lines[history.Claim](b, "show", "--json", n.ID)[0].Signature; s.Status != history.Verified || !strings.Contains(s.Detail, "archive") {
			b.T.Errorf("%q: %+v", n.Text, s)
		}
	}
	file := filepath.Join(b.Root, "export")
	b.Run("export", "--out", file)
	b.Run("verify", file)
}

// wantNoSecrets looks for the real key, passwords and tokens in all that the
// harness saved or sent, and in byline's log.
func wantNoSecrets(b *testbed.Bed, secrets []string, output string) {
	ctx, key := b.T.Context(), testbed.Must(home.LoadKey(b.Home))
	secrets = append(secrets, strings.Fields(contentOf(b.Home.Key()))[2], fmt.Sprintf("%x", key.Proofs()))
	j := testbed.Must(journal.Open(ctx, b.Home.Journal()))
	defer j.Close()
	for _, a := range b.Agents() {
		c := testbed.Must(j.Account(ctx, note.DID(a.DID)))
		secrets = append(secrets, c.Access, c.Refresh, key.Password(c.Agent, c.Realm))
	}
	saved := []byte(output + contentOf(b.Home.Log()))
	testbed.Check(filepath.WalkDir(b.ClaudeDir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		saved = append(saved, data...)
		return err
	}))
	if !bytes.Contains(saved, []byte("_proof")) {
		b.T.Fatal("the search did not reach a stamp in a transcript")
	}
	for i, secret := range secrets {
		if bytes.Contains(saved, []byte(secret)) {
			b.T.Errorf("secret %d is empty or has leaked", i)
		}
	}
}

func TestForgeryIsRefusedTwice(t *testing.T) {
	t.Parallel()
	for refusal, wire := range map[string]func(*rig.Rig){
		"byline refused a forged stamp": (*rig.Rig).Wire,
		"proof does not hold":           (*rig.Rig).WireServer, // no hook
	} {
		b := testbed.New(t)
		r := rig.New(b, family)
		wire(r)
		results := r.Run("forge").Of(standin.Tool)
		if len(results) != 1 || !results[0].IsError || !strings.Contains(results[0].Text, refusal) || len(b.Log()) != 0 {
			t.Errorf("want %q and no note; the model saw %+v", refusal, results)
		}
	}
}

func TestSubagentThatNeverStopsClosesWithItsSession(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	r := rig.New(b, rig.Scripts{
		"main":   {rig.Spawn("broken", "general-purpose", "")},
		"broken": {rig.Scrobble("so far so good"), rig.APIError(http.StatusBadRequest)},
	})
	r.Wire()
	r.Run("main")
	b.Run("sync")
	wantEveryAgent(b, 2, "closed")
}

func TestKilledCLIIsClosedByTheNextSync(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	posted, killed := make(chan struct{}), make(chan struct{})
	r := rig.New(b, rig.Scripts{"main": {rig.Scrobble("working"), rig.Say("never").After(func() { close(posted); <-killed })}})
	r.Wire()
	cli := r.Print("main")
	testbed.Check(cli.Start())
	<-posted
	b.Run("sync")
	agents := b.Agents()
	testbed.Check(cli.Process.Kill())
	_ = cli.Wait()
	if close(killed); len(agents) != 1 || agents[0].Status != "open" {
		t.Fatalf("while it ran: %+v", agents)
	}
	b.Run("sync")
	wantEveryAgent(b, 1, "closed")
}
