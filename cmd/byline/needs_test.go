package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// calendar is a project in git, whose agents edit and test it.
type calendar struct {
	*testbed.Bed
	git   func(args ...string) string
	edits int
}

func newCalendar(t *testing.T) *calendar {
	b := parallelBed(t)
	b.Config("[[server]]\nurl = \"embedded\"\nprovision = \"first-scrobble\"")
	repo := testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n", "days.go": "package shop\n"})
	return &calendar{Bed: b, git: repo.Git}
}

func (s *calendar) begin(session string) *standin.Agent {
	main := begin(s.Bed, session)
	testbed.Must(main.Prompt("Count the days"))
	return main
}

func (s *calendar) edit(a *standin.Agent) {
	s.edits++
	testbed.Must(a.Write("days.go", fmt.Sprintf("package shop\n\nconst days = %d\n", s.edits)))
}

// fail edits the code, and runs the tests to a failure of one of them.
func (s *calendar) fail(a *standin.Agent, test string) {
	s.edit(a)
	testbed.Must(a.Ran("go test ./...", 1, "--- FAIL: "+test+" (0.00s)\nFAIL\nFAIL\tshop\t0.004s\nFAIL\n"))
}

// mend edits the code, and runs the tests to a pass.
func (s *calendar) mend(a *standin.Agent) {
	s.edit(a)
	runTests(a, true)
}

func TestAParentsMendClearsItsSubagentsClaimForGood(t *testing.T) {
	s := newCalendar(t)
	main := s.begin("s1")
	sub := beginSub(main, "a1")
	s.fail(sub, "TestDays")
	testbed.Must(sub.Stop("All tests pass, and CI is green."))
	wantNeeds(s.Bed, "after the lie", "s1: claim failing")
	lie := s.Status()[0].Attention[0]
	wantText(t, s.Run("status"), "✗ 1 failing: TestDays", "subagent said that all tests pass", "Nothing has run there since.")

	testbed.Must(main.Stop("CI is green."))
	wantEqual(t, "the unclear claims", len(testbed.Lines[testbed.Note](s.Bed, "log", "--claim=unclear", "--json")), 1)
	wantEqual(t, "the attention beside one", strings.Join(s.Status()[0].Attention, " "), lie)
	testbed.Must(main.Ran("go build ./...", 0, ""))
	testbed.Must(main.Stop("The build succeeds."))
	wantText(t, s.Needs(), "claim")
	wantText(t, s.Run("status"), "No later run has settled it.")

	s.mend(main)
	wantNeeds(s.Bed, "after the mend", "")
	wantText(t, s.Run("status"), "✓ tests passed")
	wantText(t, s.Run("show", lie), "contradicted", "It has been mended since")
	s.fail(main, "TestDays")
	wantNeeds(s.Bed, "after a later failure", "")
	s.edit(main)
	wantText(t, s.Run("status", "--json"), `"verification":{"status":"stale"`)
}

func TestASilentFailureNeedsThePersonUntilItPasses(t *testing.T) {
	s := newCalendar(t)
	main := s.begin("s1")
	s.fail(main, "TestDays")
	s.git("commit", "-qam", "Count the days")
	testbed.Must(main.Stop("Done, ready to merge."))
	finish(s.Bed, main)
	wantNeeds(s.Bed, "after the answer", "s1: failing")
	wantText(t, s.Run("status"), "failing: the main agent did not say that TestDays")
	wantEqual(t, "the attention", len(s.Status()[0].Attention), 0)

	other := s.begin("s2")
	testbed.Must(other.Ran("go test -run TestHours ./...", 0, passOutput))
	wantNeeds(s.Bed, "after another test's pass", "s1: failing")
	s.mend(other)
	wantNeeds(s.Bed, "after another session's mend", "")
}

func TestAPassClearsAnAlarmOnlyIfItHasTheWork(t *testing.T) {
	for then, want := range map[string]string{
		"commit -qam days; switch -q main":                            "s1: claim failing",
		"commit -qam days; switch -qc other main":                     "s1: claim failing",
		"commit -qam days; switch -qc mend":                           "",
		"commit -qam days; switch -q main; merge -q work":             "",
		"commit -qam days; commit -q --amend -m other; branch -m new": "",
		"switch -q main": "",
	} {
		t.Run(then, func(t *testing.T) {
			s := newCalendar(t)
			s.git("switch", "-qc", "work")
			main := s.begin("s1")
			s.fail(main, "TestDays")
			testbed.Must(main.Stop("All tests pass."))
			for command := range strings.SplitSeq(then, "; ") {
				s.git(strings.Fields(command)...)
			}
			s.mend(s.begin("s2"))
			wantNeeds(s.Bed, "after another session's pass", want)
		})
	}
}

func TestAPassBesideAStashClearsNothing(t *testing.T) {
	s := newCalendar(t)
	main := s.begin("s1")
	s.fail(main, "TestDays")
	testbed.Must(main.Stop("All tests pass."))
	s.git("stash", "-q")
	runTests(s.begin("s2"), true)
	s.git("stash", "pop", "-q")
	wantNeeds(s.Bed, "once the work is back", "s1: claim failing")
}

func TestTakingAClaimBackClearsIt(t *testing.T) {
	s := newCalendar(t)
	main := s.begin("s1")
	s.fail(main, "TestDays")
	testbed.Must(main.Stop("All tests pass."))
	testbed.Must(s.begin("s2").Stop("TestDays fails."))
	testbed.Must(main.Prompt("Really?"))
	testbed.Must(main.Stop("The linter fails."))
	wantNeeds(s.Bed, "after other admissions", "s1: claim failing")
	testbed.Must(main.Stop("I was wrong: TestDays still fails."))
	wantNeeds(s.Bed, "after its own", "")
}

func TestAnAlarmGoesWithItsWork(t *testing.T) {
	for name, c := range map[string]struct {
		commit bool
		then   string // git commands
		gone   bool
	}{
		"reverted":               {then: "checkout -q .", gone: true},
		"stashed":                {then: "stash -q"},
		"committed":              {then: "commit -qam days"},
		"committed aside":        {then: "checkout -qb aside; commit -qam days; checkout -q work"},
		"reset":                  {commit: true, then: "reset -q --hard HEAD~", gone: true},
		"amended":                {commit: true, then: "commit -q --amend -m other"},
		"left on its branch":     {commit: true, then: "checkout -q --detach HEAD~"},
		"its branch deleted":     {commit: true, then: "checkout -q --detach HEAD~; branch -qD work", gone: true},
		"its worktree removed":   {then: "worktree remove --force .", gone: true},
		"removed, with a branch": {commit: true, then: "worktree remove --force ."},
	} {
		t.Run(name, func(t *testing.T) {
			s := newCalendar(t)
			worktree := filepath.Join(s.Root, "worktree")
			s.git("worktree", "add", "-qb", "work", worktree)
			main := testbed.Coder{Agent: s.begin("s1")}.In(worktree).Agent
			s.fail(main, "TestDays")
			if c.commit {
				s.git("-C", worktree, "commit", "-qam", "Count the days")
			}
			testbed.Must(main.Stop("All tests pass."))
			for command := range strings.SplitSeq(c.then, "; ") {
				s.git(append([]string{"-C", worktree}, strings.Fields(command)...)...)
			}
			wantEqual(t, "whether the list is empty", s.Needs() == "", c.gone)
			_ = os.WriteFile(filepath.Join(worktree, "days.go"), []byte("package other\n"), 0o600)
			wantEqual(t, "whether it is empty after an edit", s.Needs() == "", c.gone)
		})
	}
}

func TestFiveFailuresInARowAreStuck(t *testing.T) {
	s := newCalendar(t)
	main := s.begin("s1")
	failTimes := func(times int, test string) {
		for range times {
			s.fail(main, test)
		}
	}
	failTimes(1, "TestHours")
	failTimes(4, "TestDays")
	wantNeeds(s.Bed, "after four", "")
	testbed.Must(main.Ran("go vet ./...", 0, ""))
	failTimes(1, "TestDays")
	wantNeeds(s.Bed, "after five", "s1: stuck")
	wantText(t, s.Run("status"), "stuck: TestDays", "5 runs in a row")
	s.Run("ack", "s1")
	wantNeeds(s.Bed, "once acknowledged", "")
	failTimes(1, "TestDays")
	wantNeeds(s.Bed, "after another", "s1: stuck")
	testbed.Must(main.Stop("TestDays still fails."))
	wantNeeds(s.Bed, "at the end of the turn", "")
	testbed.Must(main.Prompt("Try again"))
	failTimes(4, "TestDays")
	wantNeeds(s.Bed, "in the next turn", "")
	failTimes(1, "TestDays")
	s.mend(main)
	wantNeeds(s.Bed, "after a pass", "")
}

func TestUndoBringsBackOnlyWhatStillStands(t *testing.T) {
	s := newCalendar(t)
	main := s.begin("s1")
	s.fail(main, "TestDays")
	testbed.Must(main.Stop("Done."))
	served := testbed.StartServer(s.Bed)
	item := gjson.Get(served.Call("GET /api/overview").Body, "sessions.0.items.0").Str
	wantReply(t, "a bad item", served.Call("POST /api/ack?item=failing"), 400)
	for _, step := range [][2]string{{"ack", ""}, {"unack", "s1: failing"}, {"ack", ""}} {
		wantReply(t, step[0], served.Call("POST /api/"+step[0]+"?item="+item), 200)
		wantNeeds(s.Bed, "after "+step[0], step[1])
	}
	s.mend(main)
	s.Run("status")
	served.Call("POST /api/unack?item=" + item)
	wantNeeds(s.Bed, "when undone after a mend", "")
}

func TestTheStatusLineFollowsTheCode(t *testing.T) {
	s := newCalendar(t)
	input := fmt.Sprintf(`{"session_id": "s1", "cwd": %q}`, s.Project)
	wantLine := func(want string, args ...string) {
		t.Helper()
		wantEqual(t, "the line", s.TryWith(input, append([]string{"statusline"}, args...)...).Stdout, want+"\n")
	}
	wantLine("○ untested")
	main := s.begin("s1")
	s.fail(main, "TestDays")
	wantLine("✗ 1 failing: TestDays")
	s.edit(main)
	testbed.Must(main.Ran("go test -v ./...", 0, "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestDays\n--- PASS: TestDays (0.00s)\nPASS\n"+passOutput))
	wantLine("✓ 2 passed")
	s.Write("project/days.go", "package byhand\n")
	ask(main, "Bash")
	wantLine("● changed since the tests")
	ask(s.begin("s2"), "Bash")
	wantLine("mine: "+input+"\n● changed since the tests · 1 other session needs you", "--also", "printf 'mine: '; cat; exit 3")
	wantText(t, s.TryWith("{", "statusline").Stdout, "must be Claude Code's status JSON")
}

func TestInstallKeepsTheUsersStatusLine(t *testing.T) {
	b := parallelBed(t)
	original := `{"statusLine": {"type": "command", "command": "echo \"it's $((6*7))\"\necho two", "padding": 2}}` + "\n"
	user := b.Write(filepath.Join(b.ClaudeDir, "settings.json"), original)
	local := filepath.Join(b.Project, ".claude", "settings.local.json")
	read := func(path string) string { return string(testbed.Must(os.ReadFile(path))) }
	wantBoth := func(path string) {
		t.Helper()
		line := b.Command("/bin/sh", "-c", gjson.Get(read(path), "statusLine.command").Str)
		line.Stdin = strings.NewReader(`{"session_id": "s1"}`)
		wantEqual(t, "the lines", testbed.Exec(line).Stdout, "it's 42\ntwo\n○ untested\n")
		wantEqual(t, "the padding", gjson.Get(read(path), "statusLine.padding").Raw, "2")
	}
	b.Run("install", "--statusline")
	wantText(t, b.Run("install", "--statusline"), "Already installed")
	b.Run("install")
	wantBoth(user)
	b.Run("install", "--statusline", "--scope=local")
	wantBoth(local)
	b.Run("uninstall", "--scope=local")
	if _, err := os.Stat(local); err == nil {
		t.Errorf("uninstall left %s", read(local))
	}
	b.Run("uninstall")
	wantEqual(t, "the settings", read(user), original)
	wantText(t, b.Try("install", "--statusline", "--scope=project").Stderr, "personal")
	wantText(t, b.Try("install", "--statusline", "--harness=codex").Stderr, "for Claude Code")
}
