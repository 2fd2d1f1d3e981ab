package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/ledger"
)

// checking is an agent in a repository whose build has passed.
type checking struct {
	*testbed.Bed
	agent *standin.Agent
	repo  testbed.GitRepo
}

func newChecking(t *testing.T, config string) checking {
	b := parallelBed(t)
	b.Config(config)
	repo := testbed.InitGitRepo(b.Project, map[string]string{
		"go.mod": "module example.com/app\n", "main.go": "one", "Cargo.toml": "[package]\n", "pyproject.toml": "",
		"package.json": "{}", "tsconfig.json": `{"files": [], "references": [{"path": "./app"}]}`, "ci/suite": "#!/usr/bin/env ruby\n",
	})
	c := checking{b, b.Main("s", "claude-opus"), repo}
	testbed.Must(c.agent.Start())
	c.ran("go build ./...", 0, "")
	return c
}

func (c checking) ran(line string, exit int, output string) {
	testbed.Must(c.agent.Ran(line, exit, output))
}

// call reports a tool's call, before it and after it.
func (c checking) call(tool, id string, input, response standin.Fields) {
	fields := standin.Fields{"tool_name": tool, "tool_input": input, "tool_use_id": id}
	testbed.Must(c.agent.Send("PreToolUse", fields))
	fields["tool_response"] = response
	testbed.Must(c.agent.Send("PostToolUse", fields))
}

func (c checking) report() ledger.Report {
	return testbed.Lines[ledger.Report](c.Bed, "evidence", "--json")[0]
}

func (c checking) want(status string) {
	c.T.Helper()
	if got := c.report().Verification.Status; string(got) != status {
		c.T.Errorf("got %s, want %s\n%s", got, status, c.Run("evidence"))
	}
}

func (c checking) notify(task, call, status, summary, output string) {
	prompt := fmt.Sprintf("<task-notification>\n<task-id>%s</task-id>\n<tool-use-id>%s</tool-use-id>\n<output-file>%s</output-file>\n"+
		"<status>%s</status>\n<summary>%s</summary>\n</task-notification>", task, call, c.Write("task.output", output), status, summary)
	testbed.Must(c.agent.Send("UserPromptSubmit", standin.Fields{"prompt": prompt}))
}

func TestABackgroundRunIsFollowedToItsEnd(t *testing.T) {
	const (
		completed = `Background command "tests" completed (exit code 0)`
		failed    = `Background command "tests" failed with exit code 1`
	)
	c := newChecking(t, "")
	c.call("Bash", "toolu_1", standin.Fields{"command": "go test ./...", "run_in_background": true}, standin.Fields{"stdout": "", "backgroundTaskId": "b1"})
	c.want("inconclusive")
	c.notify("b9", "toolu_1", "completed", completed, "")
	c.notify("b1", "toolu_9", "completed", completed, "")
	c.want("inconclusive")
	c.notify("b1", "toolu_1", "failed", failed, "FAIL\n")
	c.want("failed")
	c.notify("b1", "toolu_1", "completed", completed, "")
	c.want("failed")

	// A timeout sends a line to the background too.
	c.repo.Write("main.go", "two")
	timedOut := standin.Fields{"stdout": "", "backgroundTaskId": "b2", "timedOutAfterMs": 120000}
	c.call("Bash", "toolu_2", standin.Fields{"command": "go test ./... 2>&1 | tail"}, timedOut)
	c.want("inconclusive")
	c.notify("b2", "toolu_2", "completed", completed, "ok  \texample.com/app\t130s\n")
	c.want("passed")

	c.repo.Write("main.go", "three")
	c.call("Bash", "toolu_3", standin.Fields{"command": "go test ./...", "run_in_background": true}, standin.Fields{"stdout": "", "backgroundTaskId": "b3"})
	c.repo.Write("main.go", "four")
	c.notify("b3", "toolu_3", "completed", completed, "")
	c.want("stale")
}

func TestAnUnknownResponseIsNoPass(t *testing.T) {
	c := newChecking(t, "")
	c.call("Bash", "toolu_1", standin.Fields{"command": "go test ./..."}, standin.Fields{"exit_code": 1})
	c.want("inconclusive")
}

func TestAFailureThroughPowerShell(t *testing.T) {
	c := newChecking(t, "")
	c.repo.Write("main.go", "two")
	c.call("PowerShell", "toolu_1", standin.Fields{"command": "Set-Content main.go two"}, standin.Fields{"stdout": ""})
	c.want("stale")
	testbed.Must(c.agent.Send("PostToolUseFailure", standin.Fields{
		"tool_name": "PowerShell", "tool_input": standin.Fields{"command": `go test .\...`}, "tool_use_id": "toolu_2", "error": "Exit code 1\nFAIL",
	}))
	c.want("failed")
}

func TestADeclaredCheck(t *testing.T) {
	c := newChecking(t, "[[check]]\ncommand = \"./ci/suite\"\nkind = \"test\"\n")
	c.ran("./ci/suite", 1, "")
	c.want("failed")
	c.ran("ci/suite", 0, "")
	c.want("passed")
	runs := c.report().Runs
	if last := runs[len(runs)-1]; last.Kind != "test" || last.Scope != "full" || last.Basis != "exit" || last.Tree != c.repo.Tree() {
		t.Errorf("got %+v", last)
	}
	c.Config("[[check]]\ncommand = \"./ci/suite\"\nkind = \"tests\"\n")
	wantText(t, c.Try("doctor").Stdout, `check 1: kind is "tests"`)
}

func TestWhatAPassClears(t *testing.T) {
	for story, want := range map[string]string{
		"5 pytest -k nothing":                         "inconclusive",
		"5 pytest -k nothing, 0 pytest":               "passed",
		"101 cargo test, 0 cargo test --all-targets":  "failed",
		"101 cargo test, 0 cargo test --release":      "failed",
		"2 npx tsc -b, 0 npx tsc --noEmit":            "failed",
		"2 rtk make test":                             "failed",
		"1 just test":                                 "failed",
		"1 mise run test":                             "failed",
		"1 npx nx test api":                           "failed",
		"1 pytest, 0 tox -e lint":                     "failed",
		"0 git stash; go test ./... && git stash pop": "passed build",
	} {
		t.Run(story, func(t *testing.T) {
			c := newChecking(t, "")
			c.repo.Write("Makefile", "test:\n\tgo test ./...\n")
			c.ran("go build ./...", 0, "")
			for step := range strings.SplitSeq(story, ", ") {
				var exit int
				testbed.Must(fmt.Sscan(step, &exit))
				_, line, _ := strings.Cut(step, " ")
				c.ran(line, exit, "")
			}
			if v := c.report().Verification; !strings.HasPrefix(string(v.Status)+" "+string(v.Kind), want) {
				t.Errorf("got %+v, want %s", v, want)
			}
		})
	}
}

func TestAnEditThatCouldNotBeRecordedIsSeen(t *testing.T) {
	c := newChecking(t, "")
	aside := c.Home.Evidence() + ".aside"
	testbed.Check(os.Rename(c.Home.Evidence(), aside))
	c.Write(c.Home.Evidence(), "a file, so that not even root can write below it")
	c.repo.Write("main.go", "two")
	testbed.Must(c.agent.Edited(c.repo.Path("main.go")))
	testbed.Check(os.Remove(c.Home.Evidence()))
	testbed.Check(os.Rename(aside, c.Home.Evidence()))
	c.want("stale")
}
