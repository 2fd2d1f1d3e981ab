package cmdline

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/byline-dev/byline/internal/dev/recordings"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// An imported session's project may be long gone.
func TestRecordingsWithNoProjectFolder(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "gone")
	right, all := 0, 0
	for _, project := range testbed.Must(recordings.Projects()) {
		for _, recording := range testbed.Must(project.Recorded()).Recordings {
			s := sample{Recording: recording, project: project.Name}
			line := Line{Text: s.Command, Dir: root, Projects: workspace.Absent(root)}
			got := resultOf(Read(line, Ending{Exit: &s.Exit, Output: s.Merged}).Runs)
			if s.isFalse(got) {
				t.Errorf("%s, case %s: %q is %s, and the runner exited %d", s.project, s.Case, s.Command, got, s.Exit)
			}
			if s.truth() == note.Inconclusive {
				continue
			}
			all++
			if got == s.truth() {
				right++
			}
		}
	}
	if right*100 < all*95 {
		t.Errorf("read %d of %d recordings rightly", right, all)
	}
}

func TestWhatALineDoesAroundItsCheck(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "gone")
	for text, want := range map[string][2]note.Disturbance{
		"go test ./... && git add -A && git commit -m x && git push": {note.Undisturbed, note.Undisturbed},
		"gofmt -w . && go test ./... && git commit -am x":            {note.Disturbed, note.Undisturbed},
		"go test ./... && ./deploy":                                  {note.Undisturbed, note.Disturbed},
		"git stash && go test ./...; git stash pop":                  {note.Stashed, note.Disturbed},
		"git stash push -u -m try && go test ./...":                  {note.Stashed, note.Undisturbed},
		"git stash push a.go && go test ./...":                       {note.Disturbed, note.Undisturbed},
		"git stash && git stash pop && go test ./...":                {note.Disturbed, note.Undisturbed},
		"git stash && cp /tmp/a_test.go . && go test ./...":          {note.Disturbed, note.Undisturbed},
		"git stash && git checkout -q main && go test ./...":         {note.Switched, note.Undisturbed},
		"git checkout main -- a.go && go test ./...":                 {note.Disturbed, note.Undisturbed},
		"git checkout a.go && go test ./...":                         {note.Disturbed, note.Undisturbed},
		"git checkout -b fix && go test ./...":                       {note.Disturbed, note.Undisturbed},
	} {
		runs := Read(Line{Text: text, Dir: root}, Ending{Exit: new(0)}).Runs
		if len(runs) != 1 || [2]note.Disturbance{runs[0].Before, runs[0].After} != want {
			t.Errorf("%q: got %+v, want %v", text, runs, want)
		}
	}
}

func TestChanges(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "gone")
	for text, want := range map[string][]Change{
		"git commit -am x":   nil,
		"echo x > /tmp/a.go": nil,
		"echo x > a.go":      {{Path: filepath.Join(root, "a.go")}},
		"./generate":         {{Path: root, Guess: true}},
		"npx jest -u":        {{Path: root, Guess: true}},
		"prettier --write .": {{Path: root, Formats: true}},
		"npm run lint:fix":   {{Path: root, Formats: true}},
	} {
		if got := Read(Line{Text: text, Dir: root}, Ending{Exit: new(0)}).Changes; !slices.Equal(got, want) {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}
