package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/shell"
)

func (c *command) packageManager(manager string) {
	own := flags{
		plain:  "-s --silent --loglevel= --no-color --color --stream",
		narrow: "-w= --workspace= -F= --filter= -r --recursive --workspaces -ws",
		chdir:  "--prefix= -C= --dir= --cwd=", leading: true,
	}
	o := own.parse(c.args[1:])
	if len(o.operands) > 2 && o.operands[0] == "workspace" {
		o.filter, o.operands = append(o.filter, o.operands[1]), o.operands[2:]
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
	scripts := readScripts(dir)
	body := []string{scripts["pre"+name], scripts[name], scripts["post"+name]}
	if o.filter != nil { // the script is another package's
		body = nil
	} else if scripts[name] == "" {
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
	if !o.apply(&check) {
		return
	}
	check.Filter += strings.Join(o.operands, " ")
	if c.dir = dir; o.writes {
		c.edit()
	}
	c.task(check, name, slices.DeleteFunc(body, func(line string) bool { return line == "" }))
	c.EditsFirst = c.EditsFirst && !o.writes
}
