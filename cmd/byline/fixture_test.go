package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

// parallelBed returns a Bed whose hook outwaits the sync that it detaches, so
// that none is left to race with a test's next step.
func parallelBed(t *testing.T) *testbed.Bed {
	t.Parallel()
	return patientBed(t)
}

// patientBed is parallelBed for a test that is already parallel.
func patientBed(t *testing.T) *testbed.Bed {
	b := testbed.New(t)
	// The sync inherits descriptor 3, and so keeps the hook's stdout open.
	b.Hook = func() *exec.Cmd { return b.Command("/bin/sh", "-c", `exec "$0" 3>&1`, testbed.Program("byline-hook")) }
	return b
}

// hasty returns a with a hook that leaves its sync running, as under Claude Code.
func hasty(b *testbed.Bed, a *standin.Agent) *standin.Agent {
	h, agent := *a.Harness, *a
	h.Hook = func() *exec.Cmd { return b.Command(testbed.Program("byline-hook")) }
	agent.Harness = &h
	return &agent
}

// begin starts a session.
func begin(b *testbed.Bed, session string) *standin.Agent {
	a := b.Main(session, "opus")
	testbed.Must(a.Start())
	return a
}

// beginSub starts a subagent. As in the real harness, its sidecar comes later.
func beginSub(parent *standin.Agent, id string) *standin.Agent {
	early := *parent
	early.ID, early.Type = id, "Explore"
	testbed.Must(early.Start())
	return testbed.Must(parent.Spawn(id, "Explore", "haiku", "task of "+id))
}

func finish(b *testbed.Bed, a *standin.Agent) {
	b.T.Helper()
	testbed.Must(a.End("other"))
	b.Run("sync")
}

// stampFor returns the arguments that the hook gives a note, and the call's id.
func stampFor(t testing.TB, a *standin.Agent, text string) (standin.Fields, string) {
	t.Helper()
	turn := standin.NewTurn()
	reply := testbed.Must(a.Stamp(turn, standin.Fields{"text": text}))
	var arguments standin.Fields
	if json.Unmarshal(reply.Output.Input, &arguments) != nil || reply.Output.Decision != "" {
		t.Fatalf("no stamp, or a decision: %s%s", reply.Stdout, reply.Stderr)
	}
	return arguments, turn
}

func didOf(t testing.TB, a *standin.Agent) string {
	t.Helper()
	arguments, _ := stampFor(t, a, "who am I")
	return arguments["_did"].(string)
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("no %q in:\n%s", part, got)
		}
	}
}

// wantStatuses checks every agent's status, in the order that they started.
func wantStatuses(b *testbed.Bed, want string) {
	b.T.Helper()
	var got []string
	for _, a := range b.Agents() {
		got = append(got, a.Status)
	}
	wantEqual(b.T, "the agents", strings.Join(got, " "), want)
}

// wantNotes checks every note, given as text:status.
func wantNotes(b *testbed.Bed, want string) {
	b.T.Helper()
	var got []string
	for _, n := range b.Log() {
		got = append(got, n.Text+":"+n.Status)
	}
	wantEqual(b.T, "the log", strings.Join(got, " "), want)
}

func wantFailure(b *testbed.Bed, reason string, args ...string) {
	b.T.Helper()
	r := b.Try(args...)
	wantEqual(b.T, "the exit status of byline "+args[0], r.Exit, 1)
	wantText(b.T, r.Stderr, reason)
}

func atOnce(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

// otherHarness returns a second Claude Code process on the same bed, and a
// function that kills it.
func otherHarness(b *testbed.Bed) (*standin.Harness, func()) {
	process := b.Command("sleep", "600")
	testbed.Check(process.Start())
	kill := sync.OnceFunc(func() {
		testbed.Check(process.Process.Kill())
		_ = process.Wait()
	})
	b.T.Cleanup(kill)
	return withEnv(b, "CLAUDE_PID="+strconv.Itoa(process.Process.Pid)), kill
}

func withEnv(b *testbed.Bed, vars ...string) *standin.Harness {
	h := *b.Harness
	h.Hook = func() *exec.Cmd {
		cmd := b.Hook()
		cmd.Env = slices.Concat(cmd.Env, vars)
		return cmd
	}
	return &h
}

// filesWith lists the files under dir that contain text.
var filesWith = testbed.FilesWith

// journalDB opens the journal as another program would.
func journalDB(b *testbed.Bed) *sql.DB {
	return testbed.Must(sql.Open("sqlite", b.Home.Journal()+"?_pragma=busy_timeout(30000)"))
}

// backdate moves a column of times in the journal a year into the past.
func backdate(b *testbed.Bed, table, column string) {
	db := journalDB(b)
	defer db.Close()
	testbed.Must(db.Exec(fmt.Sprintf("UPDATE %s SET %s = %[2]s - ? WHERE %[2]s > 0", table, column), (365 * 24 * time.Hour).Microseconds()))
}

// remotePDS is a PDS on loopback, behind a proxy that can fail.
type remotePDS struct {
	*faultproxy.Proxy
	direct *faultproxy.Proxy // the same server under another URL
}

func newRemotePDS(t *testing.T) *remotePDS {
	server := testbed.Must(localpds.Open(t.Context(), filepath.Join(t.TempDir(), "pds.db")))
	t.Cleanup(func() { server.Close() })
	handler := server.Handler(localpds.Options{URL: "http://localhost", InviteCode: "invite-7f3a", AdminPassword: "admin-9c1d"})
	return &remotePDS{faultproxy.Wrap(t, handler), faultproxy.Wrap(t, handler)}
}

// lose deletes an account without byline knowing.
func (p *remotePDS) lose(t *testing.T, did string) {
	testbed.Check(testbed.Must(pds.New(p.URL, nil)).Delete(t.Context(), did, "admin-9c1d"))
}

// Lines for serverTable.
const (
	withAdmin = `admin_password = "admin-9c1d"`
	keeping   = `teardown = "keep"`
	deleting  = `teardown = "delete"`
)

func serverTable(url string, lines ...string) string {
	return fmt.Sprintf("[[server]]\nurl = %q\ninvite_code = \"invite-7f3a\"\n%s\n", url, strings.Join(lines, "\n"))
}

func (p *remotePDS) get(query string, into any) {
	resp, err := http.Get(p.direct.URL + "/xrpc/com.atproto." + query)
	testbed.Check(err)
	defer resp.Body.Close()
	testbed.Check(json.NewDecoder(resp.Body).Decode(into))
}

// accounts says, for each account that the server holds, whether it is active.
func (p *remotePDS) accounts() map[string]bool {
	var list struct {
		Repos []struct {
			DID    string
			Active bool
		}
	}
	p.get("sync.listRepos", &list)
	active := map[string]bool{}
	for _, repo := range list.Repos {
		active[repo.DID] = repo.Active
	}
	return active
}

// records lists a collection, oldest first.
func (p *remotePDS) records(did, collection string) (values []standin.Fields) {
	var list struct {
		Records []struct{ Value standin.Fields }
	}
	p.get("repo.listRecords?reverse=true&repo="+did+"&collection="+collection, &list)
	for _, r := range list.Records {
		values = append(values, r.Value)
	}
	return values
}

// hold makes the next request for a method wait until release is called.
func (p *remotePDS) hold(t *testing.T, method string) (arrived <-chan struct{}, release func()) {
	here, gate := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	p.Set(faultproxy.Once(method, func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		close(here)
		<-gate
		upstream.ServeHTTP(w, r)
	}))
	return here, release
}
