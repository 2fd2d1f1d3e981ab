package checks

import (
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/taskfile"
	"github.com/byline-dev/byline/internal/note"
)

// walker reads a task of make, just or the like, and all that it needs.
type walker struct {
	command *command
	search  *search
	file    taskfile.File
	seen    map[string]bool
}

// walk reads a task. One that is not in the file may be defined elsewhere.
func (c *command) walk(q *search, file taskfile.File, name string) reading {
	task, ok := file.Task(name)
	if !ok {
		return undefined()
	}
	w := walker{command: c, search: q, file: file, seen: map[string]bool{name: true}}
	return w.read(task)
}

func (w walker) read(task taskfile.Task) (r reading) {
	if task.Opaque {
		return onTrust()
	}
	for _, name := range task.Needs {
		if !w.search.spend(1) {
			r.add(onTrust())
			return r
		}
		r.add(w.need(name).asPrerequisite(w.search.kind, name, task.Commands != nil))
	}
	if w.file.ParallelNeeds && len(task.Needs) > 1 {
		r.plan.Overlapping = true
		r.plan.Unordered = r.plan.Unordered || task.Commands == nil
	}
	for _, line := range task.Commands {
		code := withOptions(task.ShellOptions, line.Code)
		if line.MayFail {
			code = ignoringFailure(code)
		}
		r.add(w.command.follow(w.search, shell.Join(w.command.dir, task.Dir), code))
		if w.search.exhausted() {
			break
		}
	}
	return r
}

// need reads a task that another needs. It runs only once.
func (w walker) need(name string) reading {
	if w.seen[name] {
		return reading{}
	}
	w.seen[name] = true
	task, defined := w.file.Task(name)
	isFile := w.file.NeedsFiles && strings.ContainsAny(name, "./")
	r := onTrust()
	if defined {
		r = w.read(task)
	} else if isFile && w.search.kind != note.Build { // for a build, a pattern may have its rule
		return reading{}
	}
	if s, ok := w.command.site(); ok {
		r.standFor(s.whole("", "", ""), name)
	}
	return r
}

// ignoringFailure returns shell code that runs code and succeeds whatever becomes of it.
func ignoringFailure(code string) string { return "(:\n" + code + "\n)\ntrue" }
