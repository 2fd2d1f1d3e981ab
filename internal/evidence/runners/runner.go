// Package runners is the catalogue of the programs that check code, and of the
// launchers that start them. Each is one entry of data: its names, its options,
// and the lines with which it closes or fails. Start with Find.
//
// The entries hold only constants and addresses, so they cost the hook nothing
// at its start. Lists of words are strings separated by spaces for that reason.
package runners

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// Runner is a program, or one of its subcommands, that checks or formats code.
type Runner struct {
	Name     string // the canonical command, if it is not the first of Commands
	Commands string // its leading words; "|" separates alternatives
	Goals    string // if set, an operand must match one of these patterns
	NotGoals string // and none of these
	Needs    string // if set, it must have one of these options
	Unless   string // it must have no argument that starts with one of these

	Kind   note.Kind // none if it checks nothing, or if the name of a task gives the kind
	Family *Family   // none if it serves any language

	Flags    *Flags
	Env      string // a variable that holds more options
	Operands Operands
	Default  string // the operand that it assumes

	Tasks     TaskFile // where its tasks are defined
	Formatter bool     // it rewrites files unless an option says to verify
	Lenient   bool     // it exits with 0 whatever it finds
	Hosts     bool     // it starts other runners, whose lines show in its output
	Prose     bool     // it reads documents
	Sources   string   // how the names of the files that it checks end, if its output may not show that it found none

	Output *Output
}

// Operands says what a runner's operands are.
type Operands int

// The meanings of operands.
const (
	Paths       Operands = iota
	Packages             // Go's: a folder is not its subfolders
	Names                // of tests or targets
	OneTask              // a task, and then its arguments
	ManyTasks            // tasks
	ProjectTask          // project:task, and then its arguments
)

// TaskFile names a format in which a project defines its tasks.
type TaskFile int

// The formats.
const (
	Unread TaskFile = iota
	Justfile
	MiseConfig
	Taskfile
	DenoConfig
	ComposerConfig
	PackageScripts // of each package in a monorepo
)

// Family is a language's tools.
type Family struct {
	Name     string
	Files    string // one of them marks a project's folder
	Required bool   // without one of Files or Hints, its runners check nothing of the project
	Hints    string // files that show the language, but not where its project begins
	Settings string // the files in which a coverage gate is set
}

// All yields every runner.
func All() iter.Seq[*Runner] {
	return func(yield func(*Runner) bool) {
		groups := [...][]Runner{goRunners[:], nodeRunners[:], pythonRunners[:], rustRunners[:], jvmRunners[:], rubyRunners[:], otherRunners[:], taskRunners[:]}
		for _, group := range groups {
			for i := range group {
				if !yield(&group[i]) {
					return
				}
			}
		}
	}
}

// Command returns the canonical command, which is fit to publish.
func (r *Runner) Command() string {
	if r.Name != "" {
		return r.Name
	}
	first, _, _ := strings.Cut(r.Commands, "|")
	return first
}

// RunsTasks reports whether the runner's operands are tasks that a project defines.
func (r *Runner) RunsTasks() bool { return r.Operands >= OneTask }

// Find returns the runner that a command starts, or nil, and the arguments
// without the runner's own words. The entry with the most words wins, and then the first.
func Find(args []string) (found *Runner, rest []string) {
	program := programName(args[0])
	most := 0
	for r := range All() {
		if !strings.Contains(r.Commands, program) {
			continue
		}
		for command := range strings.SplitSeq(r.Commands, "|") {
			words := strings.Fields(command)
			if words[0] != program || len(words) <= most {
				continue
			}
			if after, ok := r.Flags.cutWords(args[1:], words[1:]); ok && r.accepts(after) {
				found = r
				rest = after
				most = len(words)
			}
		}
	}
	return found, rest
}

// programName drops the version from eslint@9, and the extension from jest.js in a dependency's folder.
func programName(arg string) string {
	name, _, _ := strings.Cut(shell.Program(arg), "@")
	if strings.Contains(arg, "node_modules/") {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

func (r *Runner) accepts(args []string) bool {
	for prefix := range strings.FieldsSeq(r.Unless) {
		if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) }) {
			return false
		}
	}
	if r.Needs == "" && r.Goals == "" {
		return true
	}
	o := r.Flags.Parse(args)
	if r.Needs != "" && !o.Has(r.Needs) {
		return false
	}
	return r.Goals == "" || slices.ContainsFunc(o.Operands, r.isGoal)
}

// isGoal matches an operand without its project, as in :app:test.
func (r *Runner) isGoal(operand string) bool {
	name := operand[strings.LastIndexByte(operand, ':')+1:]
	return matchesOne(name, r.Goals) && !matchesOne(name, r.NotGoals)
}

func matchesOne(name, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}
