package checks

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/shell"
	"github.com/byline-dev/byline/internal/workspace"
)

// script recognises the project's test script, and a temporary one.
func (c *command) script() bool {
	args := c.args
	name := shell.Program(args[0])
	if shell.OneOf(name, "bash sh zsh node ruby perl") || isPython(name) {
		if args = args[1:]; len(args) > 0 && shell.OneOf(args[0], "-x -u -e -eu -ex -eux") {
			args = args[1:]
		}
	} else if !strings.Contains(args[0], "/") {
		return false
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return false
	}
	name = shell.Program(args[0])
	adHoc := strings.HasPrefix(name, "byline-verify-")
	if !adHoc && !shell.OneOf(name, scriptNames) {
		return false
	}
	s, ok := c.site()
	if !ok {
		return true
	}
	check := s.whole(s.root, AdHoc, "", "")
	path := workspace.Real(shell.Join(s.dir, args[0]))
	rel, inside := workspace.Rel(s.root, path)
	if adHoc {
		if inside || s.knowsChecks() {
			return true
		}
		check.Filter = name
	} else {
		if _, err := os.Stat(path); err != nil || !inside {
			return true
		}
		if check.Kind, check.Command = Test, name; !shell.OneOf(filepath.ToSlash(filepath.Dir(rel)), scriptFolders) {
			check.Paths = []string{rel}
		}
	}
	if options := (flags{plain: "-v --verbose -q --quiet"}).parse(args[1:]); options.apply(&check) {
		check.Filter += strings.Join(options.operands, " ")
		c.Checks = append(c.Checks, check)
	}
	return true
}

const (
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
		for name := range readScripts(dir) {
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
