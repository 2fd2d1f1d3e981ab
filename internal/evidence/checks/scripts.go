package checks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// script recognises the project's test script, a temporary one, and any that a task runs.
func (c *command) script() bool {
	args, interpreter := c.args, shell.Program(c.args[0])
	var startedWith []string
	if shell.OneOf(interpreter, shell.Names+" node ruby perl") || isPython(interpreter) {
		if args = args[1:]; len(args) > 0 && shell.OneOf(args[0], "-x -u -e -eu -ex -eux") {
			startedWith, args = args[:1], args[1:]
		}
	} else if interpreter = ""; !strings.Contains(args[0], "/") {
		return false
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return false
	}
	name := shell.Program(args[0])
	adHoc, named := strings.HasPrefix(name, "byline-verify-"), shell.OneOf(name, scriptNames)
	if !adHoc && !named && (c.inquiry == nil || c.inquiry.kind == "") {
		return false
	}
	s, ok := c.site()
	if !ok {
		return true
	}
	check := s.whole(s.root, "", "", "")
	path := workspace.Real(shell.Join(s.dir, args[0]))
	rel, inside := workspace.Rel(s.root, path)
	if adHoc {
		if inside || s.knowsChecks() {
			return true
		}
		check.Kind, check.Filter = note.AdHoc, name
	} else if _, err := os.Stat(path); err != nil || !inside {
		return true
	} else if named {
		if check.Kind, check.Command = note.Test, name; !shell.OneOf(filepath.ToSlash(filepath.Dir(rel)), scriptFolders) {
			check.Paths = []string{rel}
		}
	}
	options := flags{plain: "-v --verbose -q --quiet"}.parse(args[1:])
	if c.idle = !options.apply(&check); c.idle {
		return true
	}
	check.Filter += strings.Join(options.operands, " ")
	q, r := c.inquire(note.Test), onTrust()
	if code, ok := q.shellCode(path, interpreter); ok {
		r = c.follow(q, c.dir, withOptions(startedWith, code))
	} else if check.Kind == "" {
		return true
	}
	if r.rewrites {
		c.rewrites(r, r.checked)
	}
	c.conclude(check, name, r)
	return true
}

// shellCode reads a script, if it is a shell's. With no interpreter, its first line names one.
func (q *inquiry) shellCode(path, interpreter string) (string, bool) {
	if q.kind == "" || interpreter != "" && !shell.OneOf(interpreter, shell.Names) || !q.spend(fileEffort) {
		return "", false
	}
	code, err := readText(path, maxScript)
	first, _, _ := strings.Cut(code, "\n")
	if line, ok := strings.CutPrefix(first, "#!"); ok && interpreter == "" {
		words := strings.Fields(line)
		at := slices.IndexFunc(words, func(word string) bool { return shell.OneOf(shell.Program(word), shell.Names) })
		return withOptions(words[at+1:], code), at >= 0
	}
	return code, err == nil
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
	if _, ok := s.nearest(goFiles + " " + rustFiles + " " + pythonFiles); ok {
		return true
	}
	for folder := range strings.FieldsSeq(scriptFolders) {
		if workspace.Holds(filepath.Join(s.root, folder), strings.TrimPrefix(scriptNames, "test ")) != "" {
			return true
		}
	}
	var names []string
	if dir, ok := s.nearest(nodeFiles); ok {
		for name := range readPackage(dir).scripts {
			names = append(names, name)
		}
	}
	if dir, ok := s.nearest(makeFiles); ok {
		for name := range readMakefile(dir).rules {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if kind, _ := kindOf(name); kind != "" {
			return true
		}
	}
	return false
}
