package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/taskfile"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

var scriptFlags = runners.Flags{Plain: "-v --verbose -q --quiet"}

// invocation is a command that runs a file.
type invocation struct {
	interpreter string   // none if the file is run by itself
	options     []string // the interpreter's
	file        string
	args        []string
}

func invocationOf(args []string) (run invocation, ok bool) {
	if program := shell.Program(args[0]); shell.OneOf(program, shell.Names+" node ruby perl") || runners.IsPython(program) {
		run.interpreter, args = program, args[1:]
		if len(args) > 0 && shell.OneOf(args[0], "-x -u -e -eu -ex -eux") {
			run.options, args = args[:1], args[1:]
		}
	} else if !strings.Contains(args[0], "/") {
		return run, false
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return run, false
	}
	run.file, run.args = args[0], args[1:]
	return run, true
}

// script recognises the project's test script, a temporary one, and any that a task runs.
func (c *command) script() {
	run, ok := invocationOf(c.args)
	name := shell.Program(run.file)
	adHoc := strings.HasPrefix(name, "byline-verify-")
	named := shell.OneOf(name, scriptNames)
	inTask := c.search != nil && c.search.kind != ""
	if !ok || !adHoc && !named && !inTask {
		return
	}
	s, ok := c.site()
	if !ok {
		return
	}
	check := s.top().whole("", "", "")
	project, path := c.context.Projects.Resolve(shell.Join(s.dir, run.file))
	rel, inside := workspace.Rel(s.project.Root, path)
	missing := project.Lacks(path)
	switch {
	case adHoc && (inside || s.knowsChecks()):
		return
	case adHoc:
		check.Kind = note.AdHoc
		check.Filter = name
	case !inside, missing && !named:
		return
	case named:
		check.Kind = note.Test
		check.Command = name
		check.Unfounded = missing
		if !shell.OneOf(filepath.ToSlash(filepath.Dir(rel)), scriptFolders) {
			check.Paths = []string{rel}
		}
	}
	options := scriptFlags.Parse(run.args)
	if options.Idle {
		c.Idle = true
		return
	}
	check.apply(options)
	check.Filter += strings.Join(options.Operands, " ")
	q := c.searchFor(note.Test)
	r := onTrust()
	if code, ok := q.shellCode(project, path, run.interpreter); ok {
		r = c.follow(q, c.dir, withOptions(run.options, code))
	} else if check.Kind == "" {
		return
	}
	if r.rewrites {
		c.noteRewrite(r, r.checked)
	}
	check.Filter += c.runnerOptions()
	r.shares = narrowed(r.shares, check.Reach)
	c.conclude(check, name, r)
}

// shellCode reads a script, if it is a shell's.
func (q *search) shellCode(project workspace.Project, path, interpreter string) (string, bool) {
	if q.kind == "" || !q.spend(fileEffort) {
		return "", false
	}
	text, readable := project.Text(path, maxScript)
	code, isShell := asShellCode(text, interpreter)
	return code, readable && isShell
}

// asShellCode returns a script as its shell runs it, if a shell does. With no interpreter, its first line names one.
func asShellCode(text, interpreter string) (string, bool) {
	if interpreter != "" {
		return text, shell.OneOf(interpreter, shell.Names)
	}
	first, _, _ := strings.Cut(text, "\n")
	line, ok := strings.CutPrefix(first, "#!")
	if !ok {
		return text, true
	}
	words := strings.Fields(line)
	at := slices.IndexFunc(words, func(word string) bool { return shell.OneOf(shell.Program(word), shell.Names) })
	return withOptions(words[at+1:], text), at >= 0
}

// withOptions returns code as a shell runs it that was started with args.
func withOptions(args []string, code string) string {
	if hasLetter(args, "e", "cuxvE") || hasAny(args, "errexit") {
		code = "set -e\n" + code
	}
	if hasAny(args, "pipefail") {
		code = "set -o pipefail\n" + code
	}
	return code
}

const (
	maxScript     = 64 << 10
	scriptNames   = "test test.sh tests.sh run_tests.sh run-tests.sh runtests.sh run_tests.py runtests.py"
	scriptFolders = ". scripts script bin"
)

// knowsChecks reports whether the project's files provide for any check.
func (s site) knowsChecks() bool {
	if _, ok := s.nearest(runners.Go.Files + " " + runners.Rust.Files + " " + runners.Python.Files); ok {
		return true
	}
	for folder := range strings.FieldsSeq(scriptFolders) {
		if s.at(filepath.Join(s.project.Root, folder)).holds(strings.TrimPrefix(scriptNames, "test ")) {
			return true
		}
	}
	var names []string
	if dir, ok := s.nearest(runners.Node.Files); ok {
		for name := range readPackage(dir).scripts {
			names = append(names, name)
		}
	}
	if dir, ok := s.nearest(taskfile.MakefileNames); ok {
		names = slices.AppendSeq(names, taskfile.ParseMakefile(dir.read(taskfile.MakefileNames), nil).Names())
	}
	for _, name := range names {
		if kind, _ := kindOf(name); kind != "" {
			return true
		}
	}
	return false
}
