package checks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// runner classifies a command that the catalogue knows, and reports whether it is one.
func (c *command) runner() bool {
	r, args := runners.Find(c.args)
	if r == nil {
		return false
	}
	c.Known = true
	if r.RunsTasks() {
		c.runTasks(r, args)
	} else {
		c.runTool(r, slices.Concat(c.setting(r.Env), args))
	}
	return true
}

func (c *command) runTool(r *runners.Runner, args []string) {
	o := r.Flags.Parse(args)
	if o.Idle || r.Kind == "" {
		c.Idle = o.Idle
		return
	}
	c.Rewrites = o.Writes || r.Formatter && !o.Verify && !slices.Contains(args, "--diff")
	if r.Kind == note.Format && (!o.Verify || o.Writes) {
		c.Idle = true
		return
	}
	c.dir = shell.Join(c.dir, o.Dir)
	if r.Family != nil && shell.OneOf(filepath.Base(c.dir), r.Family.Files) {
		c.dir = filepath.Dir(c.dir)
	}
	s, ok := c.site()
	if !ok {
		return
	}
	module, founded := s.module(r.Family)
	kind := kindOfEnvironments(r.Kind, o.Tasks)
	if kind == "" {
		return
	}

	check := s.whole(module, kind, r.Command(), familyName(r))
	check.Unfounded = !founded && s.describesItself()
	check.apply(o)
	check.Plan = Plan{
		Parts: []Part{{Runner: r, Args: c.args, Silent: r.Output.Silent || o.Quiet, Altered: o.Reformatted, dir: module}},
		Prose: r.Prose || o.Prose,
	}
	operands := o.Operands
	if operands == nil {
		operands = strings.Fields(r.Default)
	}
	if r.Operands == runners.Names {
		check.Filter += strings.Join(r.Flags.Narrowing(operands), " ")
	} else if !s.aim(&check, r, module, operands) {
		return
	}
	switch {
	case r.Lenient:
		check.Doubt, c.Idle = "it exits with 0 whatever it finds", true
	case r.Family == &runners.Rust && !o.Has("--workspace --all") && hasOtherMembers(module):
		check.Paths = []string{check.Module}
	case r.Command() == "tsc" && !o.Has("-b --build -p --project") && len(operands) == 0 && hasOnlyReferences(module):
		check.Doubt = "its tsconfig.json has only references, which tsc follows only with -b"
	}
	c.add(check)
}

func familyName(r *runners.Runner) string {
	if r.Family == nil {
		return ""
	}
	return r.Family.Name
}

// module returns the folder of the project that a family's runner checks from s,
// and whether the project has the files that the runner needs.
func (s site) module(family *runners.Family) (string, bool) {
	if family == nil {
		return s.root, true
	}
	if dir, ok := s.nearest(family.Files); ok {
		return dir, true
	}
	if !family.Required {
		return s.dir, true
	}
	_, ok := s.nearest(family.Hints)
	return s.root, ok
}

// kindOfEnvironments returns what tox or nox checks in the environments that it is told to run.
func kindOfEnvironments(usual note.Kind, names []string) (kind note.Kind) {
	if names == nil {
		return usual
	}
	for _, name := range names {
		var found note.Kind
		for factor := range strings.SplitSeq(name, "-") {
			if promised, _ := kindOf(factor); promised != "" {
				found = promised
			} else if r, _ := runners.Find([]string{factor, "check"}); r != nil {
				found = r.Kind
			} else if found == "" && shell.OneOf(strings.TrimRight(factor, "0123456789.")+"*", "py* pypy* *") {
				found = usual
			}
		}
		if kind == "" || found == usual {
			kind = found
		}
	}
	return kind
}

// aim sets the paths that a check's operands name, and reports whether they are in the workspace.
func (s site) aim(check *Check, r *runners.Runner, module string, operands []string) bool {
	packages := r.Operands == runners.Packages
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
			if !ok && modulePath(module) == "" && strings.Contains(path, ".") { // with no go.mod to read, any module may be this one
				check.Filter, rest = check.Filter+path, ""
			} else if !ok {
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
