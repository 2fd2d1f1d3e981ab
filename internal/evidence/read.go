package evidence

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence/cmdline"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxOutput = 2000 // bytes that are kept of a run's output
	maxPath   = 4096

	maxModulesFile = 1 << 20
)

// Roots returns the workspaces in which a line that has not yet run holds a check.
func Roots(c Command, projects workspace.Projects) []string {
	return cmdline.Roots(c.line(projects))
}

// Edited returns the events of a change that an editing tool made to the file at an absolute path.
func Edited(who note.Actor, path string, at time.Time, projects workspace.Projects) []Event {
	var events []Event
	for _, edit := range editsOf(cmdline.Change{Path: path}, projects) {
		edit.ID = Digest(who.Session, who.Agent, edit.Root, edit.Path, at.String())
		edit.Actor = who
		edit.At = at.UTC()
		events = append(events, Event{Edit: &edit})
	}
	return events
}

// editsOf places a change in its workspace and, if that is a submodule, before that in each superproject.
func editsOf(change cmdline.Change, projects workspace.Projects) []Edit {
	project, path := projects.Resolve(change.Path[:min(len(change.Path), maxPath)])
	if strings.Contains(filepath.ToSlash(path)+"/", "/.git/") {
		return nil
	}
	var edits []Edit
	for ; project.Root != ""; project = superproject(project, projects) {
		relative, _ := workspace.Rel(project.Root, path)
		edits = slices.Insert(edits, 0, Edit{Root: project.Root, Path: relative, Guess: change.Guess, Formats: change.Formats})
	}
	return edits
}

// superproject returns the project of which another is a submodule, or the zero one.
func superproject(inner workspace.Project, projects workspace.Projects) workspace.Project {
	if link, ok := inner.Stat(filepath.Join(inner.Root, ".git")); !ok || link.IsDir() {
		return workspace.Project{}
	}
	outer := projects(filepath.Dir(inner.Root))
	relative, _ := workspace.Rel(outer.Root, inner.Root)
	modules, _ := outer.Text(filepath.Join(outer.Root, ".gitmodules"), maxModulesFile)
	if !strings.Contains(modules+"\n", "= "+relative+"\n") {
		return workspace.Project{}
	}
	return outer
}

// readLine puts a line's edits after each run that something may have disturbed, and before the others.
func readLine(c Command, projects workspace.Projects) []Event {
	reading := cmdline.Read(c.line(projects), c.ending())
	call := c.Call()
	began := c.End.Add(-c.Duration).UTC()

	var early, late []Event
	for i, run := range reading.Runs {
		run = c.describe(run, call+"-"+Digest(began.String(), strconv.Itoa(i)))
		if run.After == note.Undisturbed && len(reading.Changes) > 0 {
			run.Began = began.Add(2 * time.Nanosecond)
			late = append(late, Event{Run: &run})
		} else {
			run.Began = began
			early = append(early, Event{Run: &run})
		}
	}

	editedAt := c.End.UTC()
	if len(late) > 0 {
		editedAt = began.Add(time.Nanosecond)
	}
	events := early
	for _, change := range reading.Changes {
		for _, edit := range editsOf(change, projects) {
			edit.ID = Digest(call, editedAt.String(), edit.Root, edit.Path)
			edit.Actor = c.Actor
			edit.At = editedAt
			events = append(events, Event{Edit: &edit})
		}
	}
	return append(events, late...)
}

// describe adds to a run what only its command knows.
func (c Command) describe(run note.Run, id string) note.Run {
	run.ID = id
	run.Actor = c.Actor
	run.Ended = c.End.UTC()
	run.Exit = c.ending().Exit
	run.Output = plain.HeadTail(c.Output, maxOutput)
	if c.StillRunning() {
		run.Running = true
		run.Reason = "it is running in the background"
	}
	setAside := run.Before == note.Stashed || run.Before == note.Switched
	run.OtherCode = setAside && run.After != note.Undisturbed
	return conceal(run)
}
