// Package taskfile reads the files in which projects define tasks for just,
// mise, Task, Deno and Composer, as far as they say which commands a task runs.
// A task that it cannot read is left out or marked Opaque.
package taskfile

import (
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
)

// File is a project's tasks.
type File struct {
	Tasks         map[string]Task
	Default       string   // the task that runs when none is named
	ShellOptions  []string // those with which each command's shell is started
	ParallelNeeds bool     // the tasks that one needs run side by side
	Unannounced   bool     // the runner may have been told not to say that a task failed
}

// Task is what a runner does for one name.
type Task struct {
	Needs          []string // the tasks that run first
	Commands       []Command
	Dir            string // relative to the file
	TakesArguments bool
	Opaque         bool // its commands are in a language or a file that is not read
}

// Command is shell code that runs in a shell of its own.
type Command struct {
	Code    string
	MayFail bool // the task goes on if it fails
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
