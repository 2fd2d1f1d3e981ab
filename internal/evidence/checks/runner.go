package checks

import (
	"io/fs"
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
	c.Updates = c.Rewrites && r.Kind == note.Test
	c.RewritesFirst = c.Rewrites // a fixer reports on the code as it leaves it
	if r.Kind == note.Format && (!o.Verify || o.Writes) {
		c.Idle = true
		return
	}
	c.dir = shell.Join(c.dir, o.Dir)
	if r.Family != nil && shell.OneOf(filepath.Base(c.dir), r.Family.Files) {
		c.dir = filepath.Dir(c.dir)
	}
	c.enterSolution(r, &o)
	s, ok := c.site()
	if !ok {
		return
	}
	module, founded := s.module(r.Family)
	kind := kindOfEnvironments(r.Kind, o.Tasks)
	if kind == "" {
		return
	}

	check := module.whole(kind, r.Command(), familyName(r))
	check.Unfounded = !founded && s.describesItself()
	check.apply(o)
	check.Plan = Plan{
		Parts: []Part{{Runner: r, Args: c.args, Silent: r.Output.Silent || o.Quiet, Altered: o.Reformatted, site: module}},
		Prose: r.Prose || o.Prose,
	}
	operands := o.Operands
	if operands == nil {
		operands = strings.Fields(r.Default)
	}
	if r.Operands == runners.Names {
		check.Filter += strings.Join(r.Flags.Narrowing(operands), " ")
	} else if !c.aim(&check, r, s, module, operands) {
		return
	}
	switch {
	case r.Lenient:
		check.Doubt = "it exits with 0 whatever it finds"
		c.Idle = true
	case r.Family == &runners.Go && !c.context.RootsOnly:
		check.Outside = module.nestedModules(check.Paths)
	case r.Command() == "pytest" && !c.context.RootsOnly:
		module.aimPytest(&check, o.Operands != nil)
	case r.Command() == "playwright test" && module.testsWithout("playwright"):
		check.Filter += unknownFilter
	case r.Family == &runners.Rust && !o.Has("--workspace --all") && module.hasOtherMembers():
		check.Paths = []string{check.Module}
	case r.Command() == "tsc" && !o.Has("-b --build -p --project") && len(operands) == 0 && module.hasOnlyReferences():
		check.Doubt = "its tsconfig.json has only references, which tsc follows only with -b"
	}
	c.add(check)
}

// testsWithout reports whether a package has a test script that does not start some runner.
func (s site) testsWithout(program string) bool {
	script := readPackage(s).scripts["test"]
	return script != "" && !strings.Contains(script, program) && !strings.Contains(script, "run test:")
}

// enterSolution reads `dotnet test a/shop.sln` as `dotnet test` in that folder, if it has no other solution.
func (c *command) enterSolution(r *runners.Runner, o *runners.Options) {
	const solutions = ".sln .slnx"
	if familyName(r) != "dotnet" || len(o.Operands) != 1 || !shell.OneOf(filepath.Ext(o.Operands[0]), solutions) {
		return
	}
	s, ok := c.site()
	if !ok {
		return
	}
	dir := filepath.Dir(shell.Join(s.dir, o.Operands[0]))
	found := slices.DeleteFunc(s.project.List(dir), func(e fs.DirEntry) bool { return !shell.OneOf(filepath.Ext(e.Name()), solutions) })
	if len(found) == 1 {
		c.dir = dir
		o.Operands = nil
	}
}

func familyName(r *runners.Runner) string {
	if r.Family == nil {
		return ""
	}
	return r.Family.Name
}

// module returns the folder of the project that a family's runner checks from s,
// and whether the project has the files that the runner needs.
func (s site) module(family *runners.Family) (site, bool) {
	if family == nil {
		return s.top(), true
	}
	if dir, ok := s.nearest(family.Files); ok {
		return dir, true
	}
	if !family.Required {
		return s, true
	}
	_, ok := s.nearest(family.Hints)
	return s.top(), ok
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
func (c *command) aim(check *Planned, r *runners.Runner, s, module site, operands []string) bool {
	packages := r.Operands == runners.Packages
	importPaths := packages && r.Command() != "golangci-lint" // which takes folders, with or without "./"
	if len(operands) == 0 {
		operands = []string{"."}
	}
	check.Paths = nil
	for _, operand := range operands {
		path, test, one := strings.Cut(operand, "::")
		if one || strings.Contains(path, shell.Unknown) {
			check.Filter += test + unknownFilter
			path, _, _ = strings.Cut(path, shell.Unknown)
		}
		if importPaths && path != "" && !strings.HasPrefix(path, ".") && !filepath.IsAbs(path) && !strings.HasSuffix(path, ".go") {
			rest, ok := strings.CutPrefix(path+"/", module.modulePath()+"/")
			if !ok && module.modulePath() == "" && strings.Contains(path, ".") { // with no go.mod to read, any module may be this one
				check.Filter += path
				rest = ""
			} else if !ok {
				continue
			}
			path = filepath.Join(module.dir, rest)
		}
		path, recursive := strings.CutSuffix(path, "...")
		_, path = c.context.Projects.Resolve(shell.Join(s.dir, path))
		rel, inside := workspace.Rel(s.project.Root, path)
		if !inside {
			continue
		}
		if recursive || !packages && s.isFolder(path) {
			rel = below(rel)
		}
		check.Paths = append(check.Paths, rel)
	}
	if slices.Contains(check.Paths, "...") {
		check.Paths = []string{"..."}
	}
	return check.Paths != nil
}
