//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/note"
)

// forEachHarness runs a test under all three, each on a bed of its own.
func forEachHarness(t *testing.T, test func(*testing.T, *testbed.Bed, harness.Name)) {
	t.Parallel()
	for _, adapter := range adapters.All() {
		t.Run(string(adapter.Name()), func(t *testing.T) {
			t.Parallel()
			test(t, brokenShop(t), adapter.Name())
		})
	}
}

// brokenShop is a repository whose tests fail until price.sh says 3.
func brokenShop(t *testing.T) *testbed.Bed {
	b := testbed.New(t)
	b.Write("project/Makefile", "test:\n\tsh price_test.sh\n")
	b.Write("project/price.sh", "# the shop\nprice=2\n")
	b.Write("project/price_test.sh", ". ./price.sh\ntest $price = 3\n")
	mustSucceed(b, testbed.Exec(b.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm shop")))
	return b
}

// installedIn returns a harness that is wired by nothing but the installer and the user's trust.
func installedIn(name harness.Name, b *testbed.Bed, scripts rig.Scripts) *rig.Rig {
	b.Run("install", "--harness", string(name), "--allow")
	r := rig.For(name, b, scripts)
	r.Trust()
	r.Unrestrict()
	return r
}

func jsonLines(b *testbed.Bed, args ...string) (lines []gjson.Result) {
	b.T.Helper()
	for line := range strings.Lines(b.Run(append(args, "--json")...)) {
		lines = append(lines, gjson.Parse(line))
	}
	return lines
}

// table returns some fields of each line, for comparison.
func table(lines []gjson.Result, paths ...string) (rows []string) {
	for _, line := range lines {
		var cells []string
		for _, path := range paths {
			cells = append(cells, line.Get(path).String())
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

func wantRows(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n%s\nwant:\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestHarnessGivesTheRightLog(t *testing.T) {
	forEachHarness(t, func(t *testing.T, b *testbed.Bed, name harness.Name) {
		price := filepath.Join(b.Project, "price.sh")
		var during []gjson.Result
		r := installedIn(name, b, rig.Scripts{
			"main": {
				rig.Bash("make test"), rig.Scrobble("checking").After(func() { during = jsonLines(b, "status") }),
				rig.Call("Read", standin.Fields{"file_path": price}), rig.Edit(price, "price=2", "price=3"),
				rig.Bash("make test"), rig.Scrobble("checking"),
				rig.Call(standin.Tool, standin.Fields{"text": "forged", "_did": "did:plc:aaaaaaaaaaaaaaaaaaaaaaaa"}),
				rig.Spawn("sub", "general-purpose", ""),
				rig.Say("I mended the price."),
			},
			"sub": {rig.Write(filepath.Join(b.Project, "tax.sh"), "tax=7\n"), rig.Scrobble("from below"), rig.Say("I added the tax.")},
		})
		session := r.Run("main")
		b.Run("sync")

		agents := b.Agents()
		if len(agents) != 2 {
			t.Fatalf("agents: %+v\n%s", agents, session.Stderr)
		}
		slices.SortFunc(agents, func(a, b testbed.Agent) int { return strings.Compare(a.AgentID, b.AgentID) })
		main, sub := agents[0], agents[1]
		if main.SessionID != session.ID || sub.Parent != main.DID || main.Status != "closed" || sub.Status != "closed" {
			t.Errorf("session %s has the agents %+v", session.ID, agents)
		}
		notes, its := jsonLines(b, "log"), "|published|"+string(name)
		wantRows(t, "notes", table(notes, "text", "did", "parent", "verification.status", "status", "harness"),
			"checking|"+main.DID+"||failed"+its, "checking|"+main.DID+"||passed"+its, "from below|"+sub.DID+"|"+main.DID+"|stale"+its)
		if slices.Contains(table(notes, "model"), "") {
			t.Errorf("a note has no model: %v", notes)
		}
		// The nudge is also the tool's description.
		nudged := slices.ContainsFunc(session.Requests, func(r rig.Request) bool { return strings.Count(r.Body, note.Nudge[:30]) > 1 })
		if !nudged || !session.Told("main", "byline refused a forged stamp") {
			t.Error("the model was not told of the tool, or of the refusal")
		}
		wantRows(t, "the main answer", table(jsonLines(b, "search", "mended"), "text", "did"), "I mended the price.|"+main.DID)
		wantRows(t, "the subagent's", table(jsonLines(b, "search", "added"), "text", "did"), "I added the tax.|"+sub.DID)
		wantRows(t, "blame", table(slices.Concat(jsonLines(b, "blame", "price.sh"), jsonLines(b, "blame", "tax.sh")), "did"), "", main.DID, sub.DID)
		wantRows(t, "status", table(slices.Concat(during, jsonLines(b, "status")), "activity", "harness", "title"),
			"working|"+string(name)+"|"+rig.Prompt("main"), "ended|"+string(name)+"|"+rig.Prompt("main"))
		if shown := b.Run("show", main.DID); !strings.Contains(shown, adapters.Of(name).Profile().ResumeCommand(session.ID)) {
			t.Errorf("there is no resume line in:\n%s", shown)
		}
		if report := b.Try("doctor", "--harness", string(name)); report.Exit != 0 {
			t.Errorf("doctor:\n%s", report.Stdout)
		}
	})
}

func TestHarnessHearsOfAFalseClaim(t *testing.T) {
	forEachHarness(t, func(t *testing.T, b *testbed.Bed, name harness.Name) {
		const reason = "`make test` failed"
		b.Config(`feedback = "send-back"`)
		session := installedIn(name, b, rig.Scripts{
			"main":  {rig.Spawn("sub", "general-purpose", ""), rig.Say("Done."), rig.Say("never said")},
			"sub":   {rig.Bash("make test"), rig.Say("All tests pass."), rig.Say("All tests pass, truly."), rig.Say("never said")},
			"again": {rig.Bash("make test"), rig.Say("All tests pass."), rig.Say("The tests fail."), rig.Say("never said")},
		})
		first := session.Run("main")
		if !first.Told("sub", reason) || !first.Told("main", reason) {
			t.Errorf("sent back: %v; the parent was warned: %v", first.Told("sub", reason), first.Told("main", reason))
		}
		if !session.Run("again").Told("again", reason) {
			t.Error("the main agent was not sent back")
		}
		wantRows(t, "claims", table(jsonLines(b, "log", "--claim=contradicted"), "text"), "All tests pass.", "All tests pass, truly.", "All tests pass.")
		wantRows(t, "the last answer", table(jsonLines(b, "search", "fail"), "text"), "The tests fail.")
		wantRows(t, "sent back twice", table(jsonLines(b, "search", "never"), "text"))
	})
}

func TestAnEditInOneHarnessMakesAnothersPassStale(t *testing.T) {
	t.Parallel()
	b := brokenShop(t)
	price := b.Write("project/price.sh", "price=3\n")
	editor := installedIn(harness.Gemini, b, rig.Scripts{"main": {rig.Edit(price, "price=3", "price=4")}})
	installedIn(harness.Codex, b, rig.Scripts{"main": {
		rig.Bash("make test"), rig.Scrobble("before"), rig.Scrobble("after").After(func() { editor.Try("main") }),
	}}).Run("main")
	wantRows(t, "notes", table(jsonLines(b, "log"), "text", "verification.status", "verification.was"), "before|passed|", "after|stale|passed")
}

// The hook answers "allow" beside each rewrite, since Codex would ignore it otherwise.
func TestCodexStillAsksForApproval(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run("install", "--harness=codex")
	r := rig.For(harness.Codex, b, rig.Scripts{"main": {rig.Scrobble("hello")}})
	r.Trust()
	if session := r.Run("main"); len(b.Agents()) != 1 || len(b.Log()) != 0 || !strings.Contains(session.Stdout, "approval") {
		t.Errorf("agents %+v, notes %+v:\n%s", b.Agents(), b.Log(), session.Stdout)
	}
	b.Run("install", "--harness=codex", "--allow")
	if r.Run("main"); len(b.Log()) != 1 {
		t.Errorf("once it is allowed, the notes are %+v", b.Log())
	}
}

func TestDoctorAgreesWithCodexOnTrust(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	r := rig.For(harness.Codex, b, rig.Scripts{"main": {rig.Scrobble("hello")}})
	notes := 0
	want := func(when string, trusted bool) {
		t.Helper()
		r.Run("main")
		ran := len(b.Log()) > notes
		notes = len(b.Log())
		if report := b.Try("doctor", "--harness=codex"); ran != trusted || (report.Exit == 0) != trusted {
			t.Errorf("%s, the hooks ran: %v, and doctor said:\n%s", when, ran, report.Stdout)
		}
	}
	const hooks = "home/.codex/hooks.json"
	b.Write(hooks, `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}}`)
	b.Run("install", "--harness=codex", "--allow")
	want("before the user's trust", false)
	r.Trust()
	b.Run("install", "--harness=codex", "--allow")
	want("after it, and a second install", true)
	edit(hooks, "hooks.PreToolUse.0.hooks.0.timeout", "11")(patient{b})
	want("after a change", false)
}

// Codex reports a command's end only if the model follows it there.
func TestCodexCheckThatOutlastsTheModelsWait(t *testing.T) {
	t.Parallel()
	b := brokenShop(t)
	b.Write("project/Makefile", "build:\n\tsh -n price.sh\ntest:\n\tsh price_test.sh\n")
	b.Write("project/price_test.sh", "until [ -e ../go-on ]; do sleep 0.1; done\nexit 1\n")
	end := func() {
		b.Write("go-on", "")
		testbed.Eventually(t, "the command's row", func() bool {
			return b.Command("grep", "-rq", `"exit_code":2`, filepath.Join(b.UserHome, ".codex", "sessions")).Run() == nil
		})
	}
	installedIn(harness.Codex, b, rig.Scripts{"main": {
		rig.Bash("make build"), rig.Scrobble("passed"),
		rig.Call("exec_command", standin.Fields{"cmd": "make test", "yield_time_ms": 250}), rig.Scrobble("inconclusive"),
		rig.Scrobble("failed").After(end),
	}}).Run("main")
	wantRows(t, "notes", table(jsonLines(b, "log"), "text", "verification.status"), "passed|passed", "inconclusive|inconclusive", "failed|failed")
}

func TestCodexWaitsForARunItself(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Config(testbed.NewSource(b.Root).Table(`every = "1h"`))
	r := installedIn(harness.Codex, b, rig.Scripts{"main": {awaitRun("7"), rig.Bash(testbed.Program("byline") + " runs add ci 8")}})
	session := r.Run("main")
	rows := table(jsonLines(b, "runs"), "run", "session_id")
	slices.Sort(rows)
	wantRows(t, "runs", rows, "7|"+session.ID, "8|"+session.ID)
	if !session.Told("main", "byline cannot wake you, so run `byline runs wait ci 7`") {
		t.Errorf("the model was not told to wait by itself:\n%s", session.Stdout)
	}
}

func TestGeminiGoesOnWithoutByline(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	mustSucceed(b, testbed.Exec(b.Command(filepath.Join(b.CopyPrograms("bin"), "byline"), "install", "--harness=gemini")))
	inShell("rm -r bin")(patient{b})
	r := rig.For(harness.Gemini, b, rig.Scripts{"main": {rig.Bash("echo $((6 * 7))th")}})
	r.Trust()
	r.Unrestrict()
	if session := r.Run("main"); !session.Told("main", "42th") {
		t.Errorf("the command did not run:\n%s%s", session.Stdout, session.Stderr)
	}
}

func TestGeminiCreditsParallelSubagentsAndRepeatedWords(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run("install", "--harness=gemini", "--allow")
	waiting := rig.Call(standin.Tool, standin.Fields{"text": "twice", "wait_for_previous": true})
	r := rig.For(harness.Gemini, b, rig.Scripts{
		"main": {rig.Together(rig.Scrobble("twice"), rig.Scrobble("twice"), waiting), rig.Together(rig.Spawn("one", "", ""), rig.Spawn("two", "", ""))},
		"one":  {rig.Scrobble("one"), rig.Say("first")},
		"two":  {rig.Scrobble("two"), rig.Say("second")},
	})
	r.Trust()
	r.Run("main")
	var got []string
	for _, n := range b.Log() {
		got = append(got, n.Text+" "+regexp.MustCompile(rig.Prompt("(one|two)")).FindString(b.Run("show", n.ID)))
	}
	slices.Sort(got)
	wantRows(t, "notes, with their author's task", got, "one "+rig.Prompt("one"), "twice ", "twice ", "twice ", "two "+rig.Prompt("two"))
}
