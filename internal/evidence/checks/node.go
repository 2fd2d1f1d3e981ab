package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
)

const (
	everyPackage = "-r --recursive --workspaces -ws"                                                          // the options that run a script in all of a monorepo
	yarnForEach  = "foreach -A --all -p --parallel -t --topological --topological-dev -v -i -pt -Ap -At -Apt" // the words that leave out no package
)

// managerFlags returns a package manager's own options.
func managerFlags(manager string) runners.Flags {
	f := runners.Flags{
		Plain:  "-s --silent --loglevel= --no-color --color --stream --if-present --parallel --bun --no-bail --workspace-concurrency= --aggregate-output --reporter=",
		Narrow: "-F= --filter= -r --recursive --workspaces -ws --workspace= -w=",
		Chdir:  "--prefix= -C= --dir= --cwd=", Idle: "-v", Leading: true,
	}
	if manager == "pnpm" {
		f.Narrow = "-F= --filter= -r --recursive"
		f.Plain += " -w --workspace-root"
	}
	return f
}

// packageManager classifies a command of npm, pnpm, Yarn or Bun.
func (c *command) packageManager(manager string) {
	own := managerFlags(manager)
	o := own.Parse(c.args[1:])
	if len(o.Operands) > 2 && o.Operands[0] == "workspace" {
		o.Filter = append(o.Filter, o.Operands[1])
		o.Operands = o.Operands[2:]
	} else if at := slices.Index(o.Operands, "run"); at > 0 && o.Operands[0] == "workspaces" {
		narrowing := slices.DeleteFunc(slices.Clone(o.Operands[1:at]), func(word string) bool { return shell.OneOf(word, yarnForEach) })
		o.Filter = slices.Concat(o.Filter, []string{"--workspaces"}, narrowing)
		o.Operands = o.Operands[at:]
	}
	verb := ""
	if len(o.Operands) > 1 && shell.OneOf(o.Operands[0], "run run-script exec") {
		verb = o.Operands[0]
		o = o.Then(own.Parse(o.Operands[1:]))
	}
	if len(o.Operands) == 0 || o.Idle {
		return
	}
	name, args := o.Operands[0], o.Operands[1:]
	if manager == "npm" && verb != "exec" { // it keeps every option before "--" for itself
		end := slices.Index(append(slices.Clip(args), "--"), "--")
		own.Leading = false
		o = o.Then(own.Parse(args[:end]))
		args = slices.Concat(o.Operands, args[end:])
	}
	c.dir = shell.Join(c.dir, o.Dir)
	switch {
	case verb == "exec":
		c.packageProgram(append([]string{name}, args...), o)
		return
	case verb != "":
	case manager == "bun" && o.Filter != nil: // with a filter, Bun runs scripts, and none of its own commands
	case manager == "bun" && name == "test":
		c.runner()
		return
	case name == "t":
		name = "test"
	case manager == "npm" && name != "test", shell.OneOf(name, "ci install add remove"), shell.OneOf(manager+":"+name, "yarn:check bun:build"):
		return
	}
	c.packageScript(manager, name, args, o)
}

// packageProgram goes on with a dependency's program, in the package that the options select.
func (c *command) packageProgram(args []string, o runners.Options) {
	c.doubtful = c.doubtful || o.Unknown
	if s, ok := c.site(); ok && o.Filter != nil {
		dir, _ := s.module(&runners.Node)
		if members, _ := readPackage(dir).members(c.searchFor(""), o.Filter); len(members) == 1 {
			c.dir = members[0].site.dir
		} else {
			c.filter += strings.Join(o.Filter, " ")
			c.altered = c.altered || len(members) > 1
		}
	}
	c.runInstead(args)
	c.Plan = c.Plan.under(&runners.PackageManager)
	for i := range c.Checks {
		c.Checks[i].Plan = c.Checks[i].Plan.under(&runners.PackageManager)
	}
}

func (c *command) packageScript(manager, name string, args []string, o runners.Options) {
	s, ok := c.site()
	if !ok || !c.mayReadFile() {
		return
	}
	if o.Has("-w --workspace-root") && manager == "pnpm" {
		s = s.top()
	}
	home, _ := s.nearest(runners.Node.Files)
	packages, all := []nodePackage{readPackage(home)}, true
	selected := o.Filter != nil
	if selected {
		packages, all = packages[0].members(c.searchFor(""), o.Filter)
		all = all && packages != nil
	}
	packages = slices.DeleteFunc(packages, func(p nodePackage) bool { return p.scripts[name] == "" })
	missing := len(packages) == 0 && (!selected || !all)
	if kind, _ := kindOf(name); len(packages) == 0 && (kind == "" || manager != "npm" && isRunner(name, args)) {
		if manager != "npm" { // the others also run a dependency's program
			c.packageProgram(append([]string{name}, args...), o)
		}
		return
	}

	o = o.Then(runners.ScriptFlags.Parse(args))
	o.Unknown = o.Unknown || c.setting("npm_config_script_shell") != nil
	if o.Idle {
		c.Idle = true
		return
	}
	check := home.whole("", manager+" run", runners.Node.Name)
	if name == "test" && manager != "bun" {
		check.Command = manager
	}
	check.Unfounded = missing && !selected && (s.describesItself() || o.Has("--if-present"))
	o.Filter = slices.DeleteFunc(slices.Clone(o.Filter), func(option string) bool { return shell.OneOf(option, everyPackage) })
	check.apply(o)
	check.Filter += strings.Join(o.Operands, " ")
	c.dir = home.dir
	c.altered = c.altered || o.Reformatted
	c.task(check, name, &runners.PackageManager, func(q *search) reading {
		if missing {
			r := undefined()
			r.plan.Unordered = o.Has(everyPackage)
			if manager == "pnpm" && r.plan.Unordered { // it exits with 0 if no package has the script
				r.sure = false
				r.plan = r.plan.under(&runners.PnpmRecursive)
			}
			return r
		}
		if !selected {
			return c.runScript(q, packages[0], name)
		}
		r := c.runInEach(q, packages, all, name)
		if manager == "pnpm" && len(packages) > 1 {
			r.plan = r.plan.under(&runners.PnpmRecursive)
		}
		return r
	})
	c.Plan.Script = name
	c.Plan.Announced = shell.OneOf(manager, "pnpm bun") && !o.Has("-s --silent --loglevel --reporter")
	for i := range c.Checks {
		c.Checks[i].Plan.Script = name
	}
	if o.Writes {
		c.noteWritingOption()
	}
}

func isRunner(program string, args []string) bool {
	r, _ := runners.Find(append([]string{program}, args...))
	return r != nil
}

// runInEach reads a script in some packages of a monorepo. all is false if others went unread.
func (c *command) runInEach(q *search, packages []nodePackage, all bool, name string) (r reading) {
	for _, p := range packages {
		r.add(c.runScript(q, p, name).named(q.kind, name))
	}
	if !all {
		r.add(onTrust())
	}
	if len(packages) > 1 {
		r.plan.disorder()
	}
	return r
}

// runScript reads a package's script with its hooks.
func (c *command) runScript(q *search, p nodePackage, name string) (r reading) {
	for _, script := range []string{"pre" + name, name, "post" + name} {
		if p.scripts[script] == "" || p.scripts[name] == "" {
			continue
		}
		next := c.follow(q, p.site.dir, p.scripts[script])
		if script != name {
			next = next.aside()
		}
		r.add(next)
	}
	return r
}
