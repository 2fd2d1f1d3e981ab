package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

func (c *command) packageManager(manager string) {
	own := flags{
		plain:  "-s --silent --loglevel= --no-color --color --stream --if-present",
		narrow: "-w= --workspace= -F= --filter= -r --recursive --workspaces -ws",
		chdir:  "--prefix= -C= --dir= --cwd=", leading: true,
	}
	o := own.parse(c.args[1:])
	if len(o.operands) > 2 && o.operands[0] == "workspace" {
		o.filter, o.operands = append(o.filter, o.operands[1]), o.operands[2:]
	} else if at := slices.Index(o.operands, "run"); at > 0 && o.operands[0] == "workspaces" {
		o.filter, o.operands = append(o.filter, "--workspaces"), o.operands[at:]
	}
	explicit := len(o.operands) > 1 && shell.OneOf(o.operands[0], "run run-script")
	if explicit {
		o = o.then(own.parse(o.operands[1:]))
	}
	if len(o.operands) == 0 || o.idle {
		return
	}
	name, args := o.operands[0], o.operands[1:]
	if manager == "npm" { // it keeps every option before "--" for itself
		end := slices.Index(args, "--")
		if end < 0 {
			end = len(args)
		}
		own.leading = false
		o = o.then(own.parse(args[:end]))
		args = slices.Concat(o.operands, args[end:])
	}
	c.dir = shell.Join(c.dir, o.dir)
	switch {
	case explicit:
	case shell.OneOf(name, "add remove rm uninstall update up upgrade"), shell.OneOf(name, "install i version") && len(operands(args, "")) > 0,
		shell.OneOf(name, "audit pkg") && hasAny(args, "fix set delete"):
		if c.depth == 0 && !slices.Contains(c.args, "-g") {
			c.edit(nodeFiles)
		}
		return
	case manager == "bun" && name == "test":
		c.runTool(catalogue("bun test"), args)
		return
	case name == "t":
		name = "test"
	case manager == "npm" && name != "test", shell.OneOf(name, "ci install"), manager+name == "yarncheck", manager+name == "bunbuild":
		return
	}
	c.packageScript(manager, name, args, o)
}

func (o options) then(next options) options {
	next.filter, next.dir = append(o.filter, next.filter...), shell.Join(o.dir, next.dir)
	next.idle, next.unknown = o.idle || next.idle, o.unknown || next.unknown
	return next
}

func (c *command) packageScript(manager, name string, args []string, o options) {
	s, ok := c.site()
	if !ok {
		return
	}
	dir, ok := s.nearest(nodeFiles)
	if !ok {
		return
	}
	kind, _ := kindOf(name)
	q := c.inquire(kind)
	if !q.spend(fileEffort) {
		return
	}
	own, selectors := readPackage(dir), o.filter
	if selectors == nil && own.scripts[name] == "" {
		if manager != "npm" && c.depth < maxTaskDepth { // the others also run a dependency's program
			c.args, c.depth = append([]string{name}, args...), c.depth+1
			c.inspect()
		}
		return
	}
	check := s.whole(dir, "", manager+" run", "node")
	if name == "test" && manager != "bun" {
		check.Command = manager
	}
	o = o.then(scriptFlags().parse(args))
	o.unknown = o.unknown || c.setting("npm_config_script_shell") != nil
	if c.idle = !o.apply(&check); c.idle {
		return
	}
	check.Filter += strings.Join(o.operands, " ")
	if c.dir = dir; o.writes {
		c.edit()
	}
	var r reading
	if selectors == nil {
		r = c.run(q, own, name)
	} else if q.kind != "" {
		members, all := s.members(q, own, selectors)
		for _, member := range members {
			r.add(c.run(q, member, name).named(q.kind, name))
		}
		if !all || kind == "" && manager != "npm" && r.role == chore { // the others also run a dependency's program
			r.add(onTrust())
		}
	}
	c.task(check, name, r)
	c.EditsFirst = c.EditsFirst && !o.writes
}

// run reads a package's script with its hooks.
func (c *command) run(q *inquiry, p nodePackage, name string) (r reading) {
	for _, script := range []string{"pre" + name, name, "post" + name} {
		if p.scripts[script] == "" || p.scripts[name] == "" {
			continue
		}
		next := c.follow(q, p.dir, p.scripts[script])
		if script != name {
			next = next.aside()
		}
		r.add(next)
	}
	return r
}
