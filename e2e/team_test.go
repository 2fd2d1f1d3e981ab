//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/atclient"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

// teamNote is a line of `byline log --team --json`.
type teamNote struct {
	ID, DID, Text, Parent, Operator, Project, Claim, Tree, Status string

	OperatorDID string `json:"operator_did"`
	Unconfirmed bool   `json:"operator_unconfirmed"`
}

// member returns a person's home, whose project has the same code as everyone's.
func member(t *testing.T, name, url, invite string) *testbed.Bed {
	b := testbed.New(t)
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	b.Config(fmt.Sprintf("[[server]]\nurl = %q\ninvite_code = %q\noperator = %q\nproject = \"shop\"\nteam = true", url, invite, name))
	return b
}

// teamLog syncs, and returns the notes by their text.
func teamLog(b *testbed.Bed) map[string]teamNote {
	b.T.Helper()
	b.Run("sync")
	notes := map[string]teamNote{}
	for _, n := range testbed.Lines[teamNote](b, "log", "--team", "--json") {
		if _, twice := notes[n.Text]; twice {
			b.T.Errorf("%q is listed twice", n.Text)
		}
		notes[n.Text] = n
	}
	return notes
}

func TestATeamOnTheReferencePDS(t *testing.T) {
	t.Parallel()
	ref := pdstest.StartReference(t, pdstest.ReferenceOptions{Invites: true, RateLimits: true})
	invite, network := ref.Invite(100), faultproxy.New(t, ref.URL)
	alice, bob := member(t, "alice", network.URL, invite), member(t, "bob", ref.URL, invite)
	start := func(b *testbed.Bed, session string) testbed.Coder {
		main := b.Main(session, "opus")
		testbed.Must(main.Start())
		return testbed.Coder{Agent: main}
	}
	const pass, fail = "All tests pass.", "The tests pass for me too."
	hers, his := start(alice, "s"), start(bob, "s")
	hers.RunCheck("go test ./...", 0)
	alice.Post(hers.Agent, pass)
	his.RunCheck("go test ./...", 1)
	bob.Post(his.Agent, fail)
	alice.Run("sync")

	// Each finds the other's claim under the right name.
	for _, b := range []*testbed.Bed{bob, alice} {
		notes := teamLog(b)
		got := fmt.Sprintln(notes[pass].Operator, notes[pass].Claim, notes[fail].Operator, notes[fail].Claim, notes[fail].Project)
		if got != "alice.test backed bob.test contradicted shop\n" || notes[pass].Tree == "" || notes[pass].Tree != notes[fail].Tree {
			t.Fatalf("got %+v", notes)
		}
	}
	if report := bob.Run("report", "HEAD"); !strings.Contains(report, "@alice.test") || bob.Try("check").Exit != 1 {
		t.Errorf("her claim is missing from his report, or passes his check:\n%s", report)
	}
	operator := teamLog(bob)[pass].OperatorDID

	// An impostor is not believed.
	client, signup := testbed.Must(pds.New(ref.URL, nil)), pdstest.Signup(invite)
	session := testbed.Must(client.CreateAccount(t.Context(), signup))
	impostor := client.Account(session, signup.Password, nil)
	self := scrobble.Agent("", "", "", time.Now())
	scrobble.SetOwner(self, operator, "shop")
	testbed.Check(impostor.Put(t.Context(), scrobble.Agents, "self", self))
	testbed.Check(impostor.Put(t.Context(), scrobble.Notes, "3kaaaaaaaaaa2", scrobble.Record{"$type": scrobble.Notes, "text": "ship it", "createdAt": self["createdAt"]}))
	if fake := teamLog(bob)["ship it"]; fake.Operator != "" || !fake.Unconfirmed {
		t.Errorf("the impostor's note is %+v", fake)
	}
	namesake := member(t, "alice", ref.URL, invite)
	namesake.Post(start(namesake, "s").Agent, "me too")
	if r := namesake.Try("sync"); r.Exit != 1 || !strings.Contains(r.Stderr, "a name that is free") {
		t.Errorf("a second alice got %+v", r)
	}
	if n := teamLog(bob)["me too"]; n.ID == "" || n.Operator != "" {
		t.Errorf("the second alice's note is %+v", n)
	}

	// A retraction spreads, to a home that stays connected.
	testbed.StartServer(bob)
	alice.Post(hers.Agent, "regretted")
	seen := func() bool { return bob.Run("search", "regretted", "--team", "--json") != "" }
	testbed.Eventually(t, "the note", seen)
	alice.Run("retract", "--yes", teamLog(alice)["regretted"].ID)
	testbed.Eventually(t, "its retraction", func() bool { return !seen() })

	// A session that ran wholly during an outage arrives whole.
	network.Set(faultproxy.Always("", faultproxy.Drop))
	main := start(alice, "offline").Agent
	sub := testbed.Must(main.Spawn("a1", "Explore", "haiku", "look"))
	testbed.Must(sub.Start())
	alice.Post(sub, "one")
	alice.Post(main, "two")
	alice.Post(sub, "three")
	testbed.Must(main.End("other"))
	if alice.Try("sync").Exit != 1 {
		t.Error("a sync in the outage left nothing")
	}
	network.Set(nil)
	alice.Run("sync")
	notes := teamLog(bob)
	if one := notes["one"]; one.Operator != "alice.test" || one.Parent != notes["two"].DID || one.DID != notes["three"].DID || notes["two"].Operator != "alice.test" {
		t.Errorf("got %+v", notes)
	}
	alice.Run("export", "--out", "audit")
	alice.Run("verify", "audit", "--operator", operator)

	// A takedown fails that agent's notes with the reason, and removes them from the team's view.
	takedown := map[string]any{"subject": map[string]any{"$type": "com.atproto.admin.defs#repoRef", "did": notes[pass].DID}, "takedown": map[string]any{"applied": true}}
	testbed.Check(atclient.NewAdminClient(ref.URL, ref.AdminPassword).Post(t.Context(), "com.atproto.admin.updateSubjectStatus", takedown, nil))
	alice.Post(hers.Agent, "banned")
	alice.Post(start(alice, "next").Agent, "allowed")
	testbed.Must(hers.End("other"))
	banned := teamLog(alice)["banned"]
	if shown := alice.Run("show", banned.ID); banned.Status != "failed" || !strings.Contains(shown, "taken down") {
		t.Errorf("the note of an account that is taken down:\n%s", shown)
	}
	logins := slices.DeleteFunc(network.Requests("createSession"), func(r faultproxy.Request) bool { return !strings.Contains(r.Body, banned.DID) })
	if notes = teamLog(bob); notes[pass].ID != "" || notes["allowed"].ID == "" || len(logins) > 0 {
		t.Errorf("after %d logins, got %+v", len(logins), notes)
	}
}

func TestAMissingInviteLocksNobodyOut(t *testing.T) {
	t.Parallel()
	ref := pdstest.StartReference(t, pdstest.ReferenceOptions{Invites: true, RateLimits: true})
	network := faultproxy.New(t, ref.URL)
	b := member(t, "carol", network.URL, "")
	if report := b.Try("doctor").Stdout; !strings.Contains(report, "needs an invite code") {
		t.Errorf("doctor said:\n%s", report)
	}
	for i := range 5 {
		main := b.Main(fmt.Sprint("s", i), "opus")
		testbed.Must(main.Start())
		b.Post(main, fmt.Sprint(i))
		b.Try("sync")
	}
	if n := len(network.Requests("createAccount")); n > 2 {
		t.Errorf("%d sign-ups", n)
	}
	b.Config(fmt.Sprintf("[[server]]\nurl = %q\ninvite_code = %q", network.URL, ref.Invite(5)))
	if last := teamLog(b)["4"]; last.Status != "published" {
		t.Errorf("got %+v", last)
	}
}
