package adaptertest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/harness"
)

// PastFiles is some files in a harness's folder, and what its History must read in them.
type PastFiles struct {
	Files   map[string]string // by their paths in that folder
	Want    []string          // each record, as describeRecord writes it
	Skipped harness.Skipped
}

// CheckHistory reads each transcript in a test of its own.
func CheckHistory(t *testing.T, history harness.History, transcripts map[string]PastFiles) {
	for name, transcript := range transcripts {
		t.Run(name, func(t *testing.T) {
			var got []string
			skipped := readHistory(t, history, t.TempDir(), transcript.Files, func(r *harness.Record) {
				got = append(got, describeRecord(r))
			})
			if !slices.Equal(got, transcript.Want) {
				t.Errorf("read:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(transcript.Want, "\n"))
			}
			if skipped != transcript.Skipped {
				t.Errorf("skipped %+v, want %+v", skipped, transcript.Skipped)
			}
		})
	}
}

// FuzzHistory checks that any text in a transcript at path gives only well-formed records.
func FuzzHistory(f *testing.F, history harness.History, path string, seeds map[string]PastFiles) {
	for _, seed := range seeds {
		for _, text := range seed.Files {
			f.Add(text)
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		readHistory(t, history, dir, map[string]string{path: text}, func(r *harness.Record) {
			e := r.Event
			if e.Key.IsZero() || (e.Kind == harness.AfterCommand) != (e.Command != nil) {
				t.Errorf("the record is %+v", r)
			}
			if u := r.Usage; u != nil && min(u.Input, u.Cached, u.Output) < 0 {
				t.Errorf("the usage is %+v", u)
			}
			if r.Cost != nil && r.Cost.Added <= 0 {
				t.Errorf("the cost is %+v", r.Cost)
			}
		})
	})
}

func readHistory(t *testing.T, history harness.History, dir string, files map[string]string, take func(*harness.Record)) harness.Skipped {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	scan := harness.Scan{Take: func(r *harness.Record) bool {
		take(r)
		return true
	}}
	for _, session := range history.Sessions(dir) {
		for _, file := range session.Files {
			history.Read(&scan, session, file)
		}
	}
	return scan.Skipped
}

func describeRecord(r *harness.Record) string {
	e := r.Event
	text := e.Key.String()
	if e.AgentType != "" {
		text += " (" + e.AgentType + ")"
	}
	if r.Copied {
		text += " copied"
	}
	switch {
	case r.Gap:
		return text + " gap"
	case r.Usage != nil:
		return text + fmt.Sprintf(" used %s %v", e.Model, *r.Usage)
	case r.Cost != nil:
		return text + fmt.Sprintf(" cost %s %.2f", e.Model, r.Cost.Added)
	case e.Kind == harness.Prompt:
		return text + " prompt"
	case e.Kind == harness.Stop:
		return text + fmt.Sprintf(" answer %q", e.Answer)
	case e.Kind == harness.AfterSubagent:
		return text + " subagent " + e.Subagent + " " + r.SubagentType
	case e.Kind == harness.AfterEdit:
		for _, edit := range e.Edits {
			text += " edit " + filepath.ToSlash(edit.Path)
		}
		return text
	}
	c := e.Command
	exit := "unknown"
	if c.Exit != nil {
		exit = fmt.Sprint(*c.Exit)
	}
	return text + fmt.Sprintf(" ran %q in %s: %s %q", c.Line, filepath.ToSlash(c.Dir), exit, c.Output)
}
