// Package adaptertest tests an adapter on the payloads in its testdata folder,
// which were recorded from the real harness.
package adaptertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/harness"
)

// Changes are values to set in a payload, by their paths.
type Changes = map[string]any

// Load returns a recording on one line, with changes.
func Load(t testing.TB, name string, changes Changes) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	for path, value := range changes {
		if err == nil {
			data, err = sjson.SetBytes(data, path, value)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return gjson.GetBytes(data, "@ugly").Raw
}

// Parse has an adapter read a recording, with changes.
func Parse(t testing.TB, a harness.Adapter, name string, changes Changes) *harness.Event {
	t.Helper()
	e, err := a.Parse(gjson.Parse(Load(t, name, changes)))
	if err != nil || e.Fault != nil {
		t.Fatalf("%s: %v, %+v", name, err, e)
	}
	return e
}

// Transcript writes rows into a file, and returns its path.
func Transcript(t testing.TB, path string, rows ...string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Join(rows, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Want is what a recording must be read as.
type Want = struct {
	Kind    harness.Kind
	Details string // as Details writes them
}

// Check compares an event with what is wanted.
func Check(t testing.TB, name string, e *harness.Event, want Want) {
	t.Helper()
	if got := (Want{e.Kind, Details(e)}); got != want {
		t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
	}
}

// Details writes the fields that go with an event's kind, leaving out those that are zero.
func Details(e *harness.Event) string {
	var words []string
	add := func(set bool, format string, args ...any) {
		if set {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	exit := func(code *int) {
		if code != nil {
			add(true, "exit=%d", *code)
		}
	}
	add(e.IsSubagent(), "by=%.4s", e.Key.Agent())
	add(e.Resumed, "resumed")
	add(e.Compacted, "compacted")
	add(e.Cleared, "cleared")
	add(e.Automatic, "automatic")
	add(e.Prompt != "" && !e.Automatic, "prompt=%q", e.Prompt)
	add(e.Subagent != "", "subagent=%.4s", e.Subagent)
	add(e.Tool != "", "%s(%s)", e.Tool, e.Arguments)
	add(e.WaitsFor != "", "for=%s", e.WaitsFor)
	add(e.Failure != "", "failure=%s", e.Failure)
	add(e.Answer != "", "answer=%q", e.Answer)
	add(e.Continued, "continued")
	add(e.Busy, "busy")
	if task := e.Task; task != nil {
		add(true, "task=%.4s", task.ID)
		exit(task.Exit)
	}
	if c := e.Command; c != nil {
		add(true, "in=%s", filepath.Base(c.Dir))
		add(c.Output != "", "output=%.20q", c.Output)
		exit(c.Exit)
		add(c.Background || c.TaskID != "", "running")
		add(c.StartCut, "start-cut")
		add(c.EndCut, "end-cut")
	}
	for _, edit := range e.Edits {
		add(true, "%s:%q>%q", filepath.ToSlash(edit.Path), edit.Old, edit.New)
		add(edit.Whole, "whole")
	}
	return strings.Join(words, " ")
}

// Fuzz holds an adapter to what the hook relies on, whatever the payload.
func Fuzz(f *testing.F, a harness.Adapter) {
	recordings, _ := filepath.Glob("testdata/*.json")
	for _, path := range recordings {
		f.Add(Load(f, strings.TrimSuffix(filepath.Base(path), ".json"), nil))
	}
	f.Fuzz(func(t *testing.T, text string) {
		payload, err := harness.ReadPayload(strings.NewReader(text))
		if err != nil {
			return
		}
		e, err := a.Parse(payload)
		if err != nil {
			return
		}
		isCommand := e.Kind == harness.BeforeCommand || e.Kind == harness.AfterCommand
		if isCommand != (e.Command != nil) || (e.Fault == nil) == (e.Key.Session() == "") {
			t.Errorf("the event is %+v", e)
		}
		reply := a.Encode(e, harness.Reply{Context: e.Prompt, Message: e.Name, SendBack: e.Answer, Arguments: e.Arguments})
		if reply != "" && !gjson.Valid(reply) {
			t.Errorf("the reply is %s", reply)
		}
	})
}
