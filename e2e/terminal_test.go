//go:build e2e

package e2e

import (
	"testing"

	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestRigDrivesTheInteractiveCLI(t *testing.T) {
	t.Parallel()
	r := rig.New(testbed.New(t), rig.Scripts{"main": {rig.Bash("echo $((6*7))th"), rig.Say("the answer")}})
	r.Args = []string{"--allowedTools=Bash"}
	term := r.Open()
	term.Type(rig.Prompt("main"))
	term.Await("the answer")
	term.AwaitIdle()
	if session := term.Exit(); session.ID == "" || !session.Told("main", "42th") {
		t.Errorf("session %q had the results %+v", session.ID, session.Results)
	}
}
