package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func distinctDIDs(b *testbed.Bed) int {
	dids := map[string]bool{}
	for _, a := range b.Agents() {
		wantEqual(b.T, a.AgentID+"'s status", a.Status, "open")
		dids[a.DID] = true
	}
	return len(dids)
}

func TestSixtyStartsAtOnce(t *testing.T) {
	b := testbed.New(t) // not in parallel: it would starve the other tests' deadlines
	main := b.Main("s", "opus")
	atOnce(60, func(i int) { beginSub(main, "a"+strconv.Itoa(i)) }) // they race to create the home and the key, too
	b.Run("sync")
	wantEqual(t, "accounts, with the session's", distinctDIDs(b), 61)
	one := testbed.Must(main.Spawn("one", "Explore", "", ""))
	atOnce(60, func(int) { testbed.Must(one.Start()) })
	b.Run("sync")
	wantEqual(t, "accounts", distinctDIDs(b), 62)
	b.Post(one, "the key is whole")
}

func TestSessionEndLeavesTeardownOwedToASilentServer(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	for i := range 50 {
		beginSub(main, "a"+strconv.Itoa(i))
	}
	b.Run("sync")
	dropping := make(chan struct{})
	release := sync.OnceFunc(func() { close(dropping) })
	t.Cleanup(release)
	server.Set(faultproxy.Always("getRepo", func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		<-dropping
		faultproxy.Drop(w, r, upstream)
	}))
	// End returns only at the EOF of both pipes, so the sync, still held, has neither.
	testbed.Must(hasty(b, main).End("other"))
	testbed.Eventually(t, "the first request", func() bool { return len(server.Requests("getRepo")) > 0 })
	wantEqual(t, "open accounts", distinctDIDs(b), 51)
	server.Set(faultproxy.Always("", faultproxy.Drop))
	release()
	wantFailure(b, "cannot archive and close an account", "sync")

	server.Set(nil)
	b.Run("sync")
	for did, active := range server.accounts() {
		wantEqual(t, did+" is active", active, false)
	}
	wantEqual(t, "open agents", b.Run("agents", "--json"), "")
}

func TestDeadHarnessIsClosedAndAQuietOneIsNot(t *testing.T) {
	b := parallelBed(t)
	begin(b, "quiet")
	other, kill := otherHarness(b)
	doomed := other.Main("doomed", "opus")
	testbed.Must(doomed.Start())
	beginSub(doomed, "a")
	testbed.Must(withEnv(b, "CLAUDE_PID=").Main("unknown", "opus").Start())
	b.Run("sync")
	wantStatuses(b, "open open open open")
	kill()
	b.Run("sync")
	wantStatuses(b, "open closed closed open")
}

func TestTwoTerminalsShareASession(t *testing.T) {
	b := parallelBed(t)
	first := begin(b, "s")
	other, _ := otherHarness(b)
	second := other.Main("s", "opus")
	testbed.Must(second.Start())
	beginSub(second, "a")
	finish(b, first)
	wantStatuses(b, "open open")
	finish(b, second)
	wantStatuses(b, "closed closed")
}

func TestStopWithoutStartChangesNothing(t *testing.T) {
	b := parallelBed(t)
	internal := *begin(b, "s")
	internal.ID = "a001c28dd784aa752"
	reply := testbed.Must(internal.Stop("a summary"))
	wantEqual(t, "output", reply.Stdout+reply.Stderr, "")
	b.Run("sync")
	wantStatuses(b, "open")
	wantEqual(t, "answers", b.Run("search", "summary", "--json"), "")
}

func TestStopIsNotFinal(t *testing.T) {
	b := parallelBed(t)
	b.Config(serverTable("embedded", deleting)) // even so, a stop never deletes
	sub := beginSub(begin(b, "s"), "a")
	stop := func() {
		wantEqual(t, "stdout", testbed.Must(sub.Stop("")).Stdout, "")
		b.Run("sync")
		wantStatuses(b, "open closed")
	}
	stop()
	b.Post(sub, "one")
	stop()
	testbed.Must(sub.Start())
	b.Post(sub, "two")
	b.Run("sync")
	wantStatuses(b, "open open")
	wantNotes(b, "one:published two:published")
	wantEqual(t, "the second note's DID", b.Log()[1].DID, b.Log()[0].DID)
}

func TestResumeKeepsTheDIDAndAForkDoesNot(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	did := didOf(t, main)
	finish(b, main)
	testbed.Must(main.Send("SessionStart", standin.Fields{"source": "resume"}))
	wantEqual(t, "the DID", didOf(t, main), did)
	fork := b.Main("fork", "opus")
	testbed.Must(fork.Send("SessionStart", standin.Fields{"source": "fork"}))
	b.Run("sync")
	wantEqual(t, "accounts", distinctDIDs(b), 2)
}

func TestSubagentOutlivesClear(t *testing.T) {
	b := parallelBed(t)
	b.Config(serverTable("embedded", deleting))
	old := begin(b, "old")
	oldDID := didOf(t, old)
	sub := beginSub(old, "a")
	beginSub(old, "never-heard-again")
	did := didOf(t, sub)
	testbed.Must(old.End("clear"))
	b.Run("sync")
	wantStatuses(b, "deleted open open")

	fresh := begin(b, "new")
	moved := testbed.Must(fresh.Spawn("a", "Explore", "haiku", ""))
	b.Post(moved, "still here")
	note := b.Log()[0]
	wantEqual(t, "its DID and parent", note.DID+" "+note.Parent, did+" "+oldDID)

	other, kill := otherHarness(b)
	stranger := testbed.Must(other.Main("elsewhere", "").Spawn("a", "Explore", "haiku", ""))
	wantEqual(t, "the same id in another process has that DID", didOf(t, stranger) == did, false)
	kill()
	finish(b, fresh)
	wantStatuses(b, "deleted deleted deleted deleted deleted deleted")
}

func TestServerFollowsWhereTheSessionBegan(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	acme := filepath.Join(b.UserHome, "acme")
	b.Config(serverTable(server.URL, `dirs = ["~/acme"]`) + serverTable("embedded", `dirs = ["~/acme/private"]`))
	b.Write(filepath.Join(acme, ".git/HEAD"), "ref: refs/heads/main\n")
	worktree := linkWorktree(b, acme, "fix")
	b.Write(filepath.Join(b.Project, ".byline/config.toml"), serverTable(server.URL)) // a project chooses nothing

	for i, c := range []struct{ cwd, projectDir, want string }{
		{acme + "/api", "", server.URL},
		{acme + "-labs", "", "embedded"},
		{acme + "/private/x", "", "embedded"},
		{worktree, "", server.URL},
		{worktree + "/private", "", "embedded"},
		{b.Project, acme, server.URL},
		{b.Project, "", "embedded"},
	} {
		testbed.Check(os.MkdirAll(c.cwd, 0o700))
		a := withEnv(b, "CLAUDE_PROJECT_DIR="+c.projectDir).Main("s"+strconv.Itoa(i), "opus")
		a.Cwd = c.cwd
		did := didOf(t, a)
		a.Cwd = b.Root
		wantEqual(t, "the DID after a cd", didOf(t, a), did)
		wantEqual(t, "the server for "+c.cwd, b.Agents()[i].Server, c.want)
	}
	testbed.Check(os.RemoveAll(worktree))
	b.Run("sync")
	wantEqual(t, "accounts once the worktree is gone", distinctDIDs(b), 7)
}

// linkWorktree lays out a linked worktree of repo, as git does.
func linkWorktree(b *testbed.Bed, repo, branch string) string {
	worktree, admin := filepath.Join(b.Root, "worktrees", branch), filepath.Join(repo, ".git/worktrees", branch)
	b.Write(filepath.Join(worktree, ".git"), "gitdir: "+admin+"\n")
	b.Write(filepath.Join(admin, "commondir"), "../..\n")
	b.Write(filepath.Join(admin, "HEAD"), "ref: refs/heads/"+branch+"\n")
	return worktree
}

func TestFirstScrobbleProvisionsAncestors(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, `provision = "first-scrobble"`))
	main := begin(b, "s")
	outer := beginSub(main, "a")
	inner := beginSub(outer, "b")
	beginSub(main, "silent")
	testbed.Must(outer.Stop("")) // a background child outlives its parent
	deepest := beginSub(beginSub(inner, "c"), "d")
	wantEqual(t, "requests before any note", len(server.Requests("")), 0)

	b.Post(deepest, "hi")
	b.Run("sync")
	wantStatuses(b, "open closed open pending open open")
	agents := b.Agents()
	wantEqual(t, "the note's parent", b.Log()[0].Parent, agents[4].DID)
	wantEqual(t, "the first subagent's parent", agents[1].Parent, agents[0].DID)
}
