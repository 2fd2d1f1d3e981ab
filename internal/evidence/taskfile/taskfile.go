// Package taskfile reads the files in which projects define tasks for make, just,
// mise, Task, Deno and Composer into one format, as far as they say which commands
// a task runs. A task that it cannot read is left out or marked Opaque.
package taskfile

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
)

// maxLines bounds the commands of one task, and the tasks that it needs.
const maxLines = 100

// File is a project's tasks. The zero File has none.
type File struct {
	Default       string // the task that runs when none is named
	ParallelNeeds bool   // the tasks that one needs run side by side
	Unannounced   bool   // the runner may have been told not to say that a task failed
	Incomplete    bool   // there may be more tasks, as in an included file
	NeedsFiles    bool   // what a task needs may be a file, and no task

	tasks  map[string]Task
	finish func(name string, task Task) Task // the part of reading that is done only for a task that is asked for
}

// Task is what a runner does for one name.
type Task struct {
	Needs          []string // the tasks that run first
	Commands       []Command
	ShellOptions   []string // those with which each command's shell is started
	Dir            string   // relative to the file
	TakesArguments bool
	MakesFile      bool // it is skipped if the file of its name is up to date
	Opaque         bool // its commands are in a language or a file that is not read, or are too many

	hasOwnShell bool // the options that the file sets for its shell do not apply
}

// Command is shell code that runs in a shell of its own.
type Command struct {
	Code    string
	MayFail bool // the task goes on if it fails
}

// Names yields the name of each task.
func (f File) Names() iter.Seq[string] { return maps.Keys(f.tasks) }

// Task returns the task of a name, if the file defines it.
func (f File) Task(name string) (Task, bool) {
	task, ok := f.tasks[name]
	if !ok {
		return Task{}, false
	}
	if len(task.Commands) > maxLines || len(task.Needs) > maxLines {
		return Task{Opaque: true}, true
	}
	if f.finish != nil {
		task = f.finish(name, task)
	}
	return task, true
}

// withShellOptions returns a File.finish that gives every task some options.
func withShellOptions(options ...string) func(string, Task) Task {
	return func(_ string, task Task) Task {
		if !task.hasOwnShell {
			task.ShellOptions = slices.Concat(options, task.ShellOptions)
		}
		return task
	}
}

// Format is one kind of task file.
type Format struct {
	Names string // the names that the file may have, separated by spaces
	Parse func(text string) File
}

// For returns the format in which a runner's tasks are defined, if this package reads it.
func For(file runners.TaskFile) (Format, bool) {
	switch file {
	case runners.Justfile:
		return Format{"justfile Justfile .justfile", parseJustfile}, true
	case runners.MiseConfig:
		return Format{"mise.toml .mise.toml mise/config.toml .mise/config.toml .config/mise.toml .config/mise/config.toml", parseMise}, true
	case runners.Taskfile:
		return Format{"Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml Taskfile.dist.yml", parseTaskfile}, true
	case runners.DenoConfig:
		return Format{"deno.json deno.jsonc", parseDeno}, true
	case runners.ComposerConfig:
		return Format{"composer.json", parseComposer}, true
	}
	return Format{}, false
}

// withoutTemplates replaces each {{…}} by a variable, which reads to the shell as unknown text.
func withoutTemplates(code string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(code, "{{")
		_, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			return out.String() + code
		}
		out.WriteString(before + "${_}")
		code = after
	}
}
