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

// tool is a program that checks or formats code.
type tool struct {
	name   string
	kind   note.Kind
	family string
	flags
	env       string // a variable that holds more options
	formatter bool   // it writes unless an option says to verify
	lenient   bool   // it exits with 0 whatever it finds
	names     bool   // operands select tests by name, not by path
}

// tool finds the command in the catalogue, and returns the arguments after its name.
func (c *command) tool(name string) (tool, []string, bool) {
	args := c.args[1:]
	switch {
	case name == "go" && len(args) > 2 && args[0] == "-C":
		c.dir, args = shell.Join(c.dir, args[1]), args[2:]
	case name == "cargo":
		for len(args) > 1 && (strings.HasPrefix(args[0], "+") || shell.OneOf(args[0], "-q --quiet -v --locked --offline --frozen")) {
			args = args[1:]
		}
	case isPython(name) && len(args) > 1 && shell.Program(args[0]) == "manage.py":
		name, args = "manage.py", args[1:]
	case name == "node" && !slices.Contains(args, "--test"):
		return tool{}, nil, false
	}
	name, _, _ = strings.Cut(name, "@")
	for words := min(2, len(args)); words >= 0; words-- {
		if t := catalogue(strings.Join(append([]string{name}, args[:words]...), " ")); t.name != "" {
			return t, args[words:], true
		}
	}
	return tool{}, nil, false
}

func (c *command) runTool(t tool, args []string) {
	o := t.parse(slices.Concat(c.setting(t.env), args))
	if c.idle = o.idle; o.idle {
		return
	}
	if c.dir = shell.Join(c.dir, o.dir); filepath.Base(c.dir) == rustFiles {
		c.dir = filepath.Dir(c.dir)
	}
	if o.writes || t.formatter && !o.verify && !slices.Contains(args, "--diff") {
		if t.kind == note.Format && !t.names {
			c.edit(o.operands...)
		} else {
			c.edit()
		}
	}
	if t.kind == note.Format && (!o.verify || o.writes) {
		c.idle = true
		return
	}
	s, ok := c.site()
	if !ok {
		return
	}
	module, ok := s.nearest(familyFiles(t.family))
	if !ok {
		return
	}
	check := s.whole(module, t.kind, t.name, t.family)
	if o.apply(&check); t.lenient {
		check.Doubt, c.idle = "it exits with 0 whatever it finds", true
	}
	if o.operands == nil && (t.name == "golangci-lint" || t.name == "gotestsum" && !slices.Contains(args, "--")) {
		o.operands = []string{"./..."}
	}
	if t.names {
		check.Filter += strings.Join(o.operands, " ")
		if t.family == "rust" && !slices.Contains(args, "--workspace") && !slices.Contains(args, "--all") && hasOtherMembers(module) {
			check.Paths = []string{check.Module}
		}
	} else if !s.aim(&check, t, module, o.operands) {
		return
	}
	c.Checks = append(c.Checks, check)
}

// aim sets the paths that a check's operands name, and reports whether they are in the workspace.
func (s site) aim(check *Check, t tool, module string, operands []string) bool {
	packages := t.family == "go" && t.kind != note.Format
	if len(operands) == 0 {
		operands = []string{"."}
	}
	check.Paths = nil
	for _, operand := range operands {
		path, test, one := strings.Cut(operand, "::")
		if one || strings.Contains(path, shell.Unknown) {
			check.Filter += test + "?"
			path, _, _ = strings.Cut(path, shell.Unknown)
		}
		if packages && path != "" && !strings.HasPrefix(path, ".") && !filepath.IsAbs(path) && !strings.HasSuffix(path, ".go") {
			rest, ok := strings.CutPrefix(path+"/", modulePath(module)+"/")
			if !ok {
				continue
			}
			path = filepath.Join(module, rest)
		}
		path, recursive := strings.CutSuffix(path, "...")
		path = workspace.Real(shell.Join(s.dir, path))
		rel, inside := workspace.Rel(s.root, path)
		if !inside {
			continue
		}
		if info, err := os.Stat(path); recursive || !packages && err == nil && info.IsDir() {
			rel = below(rel)
		}
		check.Paths = append(check.Paths, rel)
	}
	if slices.Contains(check.Paths, "...") {
		check.Paths = []string{"..."}
	}
	return check.Paths != nil
}
