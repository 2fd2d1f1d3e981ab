//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestRigFollowsScriptsThroughSubagentsAndResume(t *testing.T) {
	t.Parallel()
	r := rig.New(testbed.New(t), rig.Scripts{
		"main":  {rig.Together(rig.Bash("echo one"), rig.Bash("exit 3")), rig.Spawn("sub", "general-purpose", "haiku")},
		"sub":   {rig.Bash("echo two"), rig.Say("the answer")},
		"again": {rig.Bash("echo three")},
	})
	r.Args = []string{"--allowedTools=Agent,Bash"}
	first := r.Run("main")
	bash := first.Of("Bash")
	if len(bash) != 3 || !strings.Contains(bash[0].Text, "one") || !bash[1].IsError || bash[2].Script != "sub" {
		t.Fatalf("results: %+v", first.Results)
	}
	if !first.Told("main", "the answer") || first.Told("sub", "echo one") {
		t.Errorf("the agents were told the wrong things: %+v", first.Results)
	}
	second := r.Run("again", "--resume="+first.ID)
	if second.ID != first.ID || len(second.Results) != 1 || !strings.Contains(second.Results[0].Text, "three") {
		t.Errorf("session %q resumed as %q with %+v", first.ID, second.ID, second.Results)
	}
}
