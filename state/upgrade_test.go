package state_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/state"
)

func TestUpdateKeepsMembersOfALaterRelease(t *testing.T) {
	s, key := state.Open(filepath.Join(t.TempDir(), "state")), state.KeyOf("s", "a")
	testbed.Must(s.Update(key, func(a *state.Agent) {
		a.Session, a.Task, a.Origin.Dir = key.Main(), "a task", "/before"
		a.Life.Owners = []state.Owner{{}}
	}))
	path := s.File(key)
	later := map[string]string{"mood": `{"a":[1]}`, "origin.host": `"h"`, "life.owners.0.tty": `7`}
	data := testbed.Must(os.ReadFile(path))
	for member, value := range later {
		data = testbed.Must(sjson.SetRawBytes(data, member, []byte(value)))
	}
	testbed.Check(os.WriteFile(path, data, 0o600))

	testbed.Must(s.Update(key, func(a *state.Agent) { a.Task, a.Origin.Dir, a.Life.NeedsAccount = "", "/after", true }))
	data = testbed.Must(os.ReadFile(path))
	for member, want := range later {
		if got := gjson.GetBytes(data, member).Raw; got != want {
			t.Errorf("%s is %q in %s", member, got, data)
		}
	}
	if a := testbed.Must(s.Get(key)); a.Task != "" || a.Origin.Dir != "/after" || !a.Life.NeedsAccount {
		t.Errorf("the change was lost: %s", data)
	}
}
