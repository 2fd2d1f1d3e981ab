//go:build soak && linux

package soak

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// code is a repository of one main agent's, whose tests pass unless its file says "bad".
type code struct {
	testbed.GitRepo
	text   string
	passed map[string]bool // the texts on which the tests have run and passed
}

func newCode(dir string) *code {
	return &code{testbed.InitGitRepo(dir, map[string]string{"go.mod": "module m\n", "m.go": "one"}), "one", map[string]bool{}}
}

// program edits the file where no hook sees it, or runs the tests.
func (a *agent) program() {
	c := a.code
	if a.dice.IntN(3) == 0 {
		c.text = []string{"one", "two", "three", "bad"}[a.dice.IntN(4)]
		c.Write("m.go", c.text)
		return
	}
	a.runTests()
}

func (a *agent) runTests() {
	c := a.code
	call := standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": "go test ./..."}, "tool_use_id": standin.NewTurn()}
	a.send("PreToolUse", call)
	if c.text == "bad" {
		call["error"] = "Exit code 1\nFAIL"
		a.send("PostToolUseFailure", call)
		return
	}
	call["tool_response"] = standin.Fields{"stdout": "ok  \tm\t0.1s"}
	c.passed[c.text] = true
	a.send("PostToolUse", call)
}

// checkEvidence requires a stamp that says "passed" to be about code that has.
func (a *agent) checkEvidence(stamped json.RawMessage) {
	status := gjson.GetBytes(stamped, "_verification.status").Str
	if a.code == nil || status == "" {
		return
	}
	a.session.count("stamped " + status)
	if status == "passed" && !a.code.passed[a.code.text] {
		a.session.T.Errorf("%v was stamped as passed on %q, which has not", a, a.code.text)
	}
}
