package lineage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/state"
)

func TestLearn(t *testing.T) {
	dir := t.TempDir()
	store := state.Open(filepath.Join(dir, "state"))
	testbed.Must(store.Update(testbed.Must(state.ParseKey("s+outer")), func(a *state.Agent) { a.Session = a.Key.Main() }))
	for sidecar, want := range map[string]string{
		`{"spawnDepth":1}`:                                  "s",
		`{"spawnDepth":2,"parentAgentId":"outer"}`:          "s+outer",
		`{"spawnDepth":0,"taskKind":"in_process_teammate"}`: "s",
		`{"spawnDepth":0}`:                                  "",
		`{"spawnDepth":2}`:                                  "",
		`{"spawnDepth":"1"}`:                                "",
		`{"spawnDepth":1,"parentAgentId":7}`:                "",
		`{"spawnDepth":2,"parentAgentId":"unseen"}`:         "",
		`{"spawnDepth":2,"parentAgentId":"me"}`:             "",
		`{"spawnDepth":2,"parentAgentId":"../s"}`:           "",
		`{"spawnDepth":1,"parentAg`:                         "",
		`{"spawnDepth":1}` + strings.Repeat(" ", 1<<20):     "",
	} {
		testbed.Check(os.WriteFile(filepath.Join(dir, "agent-me.meta.json"), []byte(sidecar), 0o600))
		a := state.Agent{Key: testbed.Must(state.ParseKey("s+me")), Transcript: filepath.Join(dir, "agent-me.jsonl")}
		if err := Learn(store, &a); a.Parent.String() != want || (err == nil) != (want != "") {
			t.Errorf("%.50s: got parent %q and error %v", sidecar, a.Parent, err)
		}
	}
}
