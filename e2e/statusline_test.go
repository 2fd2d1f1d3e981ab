//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestTheStatusLineChangesInTheInteractiveCLI(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	testbed.InitGitRepo(b.Project, map[string]string{"Makefile": "test:\n\t@grep -q seven days.txt\n", "days.txt": "six\n"})
	b.Write(filepath.Join(b.ClaudeDir, "settings.json"), `{"statusLine": {"type": "command", "command": "echo my own line"}}`)
	b.Run("install", "--allow", "--statusline")
	r := rig.New(b, rig.Scripts{
		"fail": {rig.Bash("make test"), rig.Say("It fails.")},
		"mend": {rig.Bash("echo seven > days.txt"), rig.Bash("make test"), rig.Say("Mended.")},
		"edit": {rig.Bash("echo all: >> Makefile"), rig.Say("Edited.")},
	})
	r.Unrestrict()
	term := r.Open()
	term.Await("my own line")
	term.Await("○ untested")
	term.Type(rig.Prompt("fail"))
	term.Await("✗ tests failed")
	term.AwaitIdle()
	term.Type(rig.Prompt("mend"))
	term.Await("✓ tests passed")
	term.AwaitIdle()
	other := b.Main("other", "opus")
	testbed.Must(other.Start())
	testbed.Must(other.Send("StopFailure", standin.Fields{"error": "rate_limit"}))
	term.Type(rig.Prompt("edit"))
	term.Await("● changed since the tests · 1 other session needs you")
	term.AwaitIdle()
	term.Exit()
}
