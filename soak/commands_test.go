//go:build soak && linux

package soak

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// command runs byline where it may be killed, and returns what it printed.
func (s *session) command(args ...string) string {
	defer s.count("events")
	var stdout strings.Builder
	cmd := s.program("byline", args...)
	cmd.Stdout = &stdout
	testbed.Check(cmd.Start())
	hide := s.expose(commandKind, cmd.Process)
	_ = cmd.Wait() // it fails if it is killed, or if it leaves work for a faulty server
	hide()
	return stdout.String()
}

// retract takes back one of the agent's notes.
func (a *agent) retract() {
	if len(a.sent) == 0 {
		return
	}
	n := &a.sent[a.dice.IntN(len(a.sent))]
	for line := range strings.Lines(a.session.command("search", "--json", n.text)) {
		if gjson.Get(line, "text").Str != n.text {
			continue
		}
		n.acknowledged = false // from here on it may be gone
		if strings.Contains(a.session.command("retract", "--yes", gjson.Get(line, "id").Str), "Retracted") {
			n.retracted = true
			a.session.count("notes retracted")
		}
	}
}

// awaitRun registers an outside run, which then succeeds.
func (a *agent) awaitRun() {
	run := fmt.Sprintf("%s-%d", a.Session, a.dice.Uint32())
	if a.session.command("runs", "add", "ci", run, "--session", a.Session) != "" {
		a.runs = append(a.runs, run)
		a.session.count("runs registered")
	}
	a.session.source.Set(run, "success", "")
}

// checkRuns requires each run that was registered to be listed once, with its result.
func (w *world) checkRuns() {
	w.Run("runs", "sweep")
	type run struct{ Run, Status string }
	listed := testbed.Lines[run](w.Bed, "runs", "--json")
	for _, a := range w.agents() {
		for _, id := range a.runs {
			found := slices.DeleteFunc(slices.Clone(listed), func(r run) bool { return r.Run != id })
			if len(found) != 1 || found[0].Status != "succeeded" {
				w.T.Errorf("the run %s is listed as %v", id, found)
			}
		}
	}
}
