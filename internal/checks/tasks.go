package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/shell"
	"github.com/byline-dev/byline/internal/workspace"
)

const (
	maxName      = 32  // of a script or target that is published
	maxTaskDepth = 4   // of scripts that call scripts
	maxTaskLines = 100 // read for one command
)

// kindOf returns the kind of check that a script or a target's name promises,
// if any, and whether the name says that it is only a part.
func kindOf(name string) (kind string, partial bool) {
	if name == "all" {
		return Build, false
	}
	name = strings.Replace(strings.ToLower(name), "type-check", "typecheck", 1)
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(":-_./", r) })
	for i, word := range words {
		found := ""
		switch word {
		case "test", "tests":
			found = Test
		case "e2e", "unit", "integration":
			found, partial = Test, true
		case "lint", "vet", "clippy":
			found = Lint
		case "typecheck", "types", "tsc", "mypy":
			found = Typecheck
		case "build", "compile":
			found = Build
		case "fmt", "format", "prettier":
			found = Format
		case "check", "ci", "verify", "validate":
			found = General
		case "all", "coverage", "cov", "race", "run", "fix":
		default:
			if i == 0 || shell.OneOf(word, "watch clean setup deps install init list help ui debug dev serve up down update gen generate") {
				return "", false
			}
			partial = true
		}
		if kind == "" || kind == General && found != "" {
			kind = found
		} else if found != "" && found != General && found != kind {
			partial = true
		}
	}
	return kind, partial
}

// publishable returns name if it is short and plain, and otherwise its kind.
func publishable(name, kind string) string {
	if len(name) > maxName || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789:_-") != "" {
		return kind
	}
	return name
}

// task notes a run of the script or target called name, whose command lines are body.
func (c *command) task(check Check, name string, body []string) {
	kind, partial := kindOf(name)
	hides, rewrites := c.follow(body)
	// A formatting task writes, unless its name says that it checks.
	if rewrites || strings.Contains(name, "fix") && kind != "" || kind == Format && !strings.Contains(name, "check") {
		if c.edit(); kind == Format {
			return
		}
	}
	if kind == "" {
		return
	}
	check.Kind, check.Command = kind, check.Command+" "+publishable(name, kind)
	if partial {
		check.Filter += name
	}
	if hides {
		check.Doubt = "the project's script hides the status of a check"
	}
	c.Checks = append(c.Checks, check)
}

// follow reads the lines of a task for checks whose failure it would swallow, and for formatters.
func (c *command) follow(lines []string) (hides, rewrites bool) {
	if c.budget == nil {
		c.budget = new(maxTaskLines)
	}
	for _, line := range lines {
		if *c.budget--; *c.budget < 0 || c.depth == maxTaskDepth {
			break
		}
		script, err := shell.Parse(line)
		if err != nil {
			continue
		}
		for _, step := range script.Steps {
			if len(step.Args) == 0 {
				continue
			}
			inner := command{args: step.Args, env: step.Env, base: c.base, dir: shell.Join(c.dir, step.Dir), depth: c.depth + 1, budget: c.budget}
			inner.inspect()
			rewrites = rewrites || len(inner.Edits) > 0
			if slices.ContainsFunc(inner.Checks, func(check Check) bool { return check.Kind != Format }) {
				hides = hides || strings.HasPrefix(inner.Checks[0].Doubt, "the project's") ||
					script.Prove(step, shell.Ending{OK: true, Exists: func(string) bool { return true }}) != shell.Succeeded
			}
		}
	}
	return hides, rewrites
}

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
	case shell.OneOf(name, "add remove rm uninstall update up upgrade"), shell.OneOf(name, "install i") && len(operands(args, "")) > 0:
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
}

func (c *command) make() {
	args := slices.Concat(c.setting("MAKEFLAGS"), c.args[1:])
	for i, arg := range args {
		if arg == "-j" && (i+1 == len(args) || strings.Trim(args[i+1], shell.Unknown+"0123456789") != "") {
			args[i] = "-j1" // its value is optional
		}
	}
	o := flags{
		plain: "-s --silent -k --keep-going -B --always-make -j= --jobs= -w --no-print-directory",
		idle:  "-n --just-print --recon -q --question -t --touch -v", chdir: "-C= --directory=",
	}.parse(args)
	c.dir = shell.Join(c.dir, o.dir)
	s, ok := c.site()
	if !ok || o.idle {
		return
	}
	o.unknown = o.unknown || c.setting("MAKEFLAGS") != nil
	m := readMakefile(s.dir)
	var goals []string
	for _, operand := range o.operands {
		if name, _, ok := strings.Cut(operand, "="); ok {
			o.filter = append(o.filter, operand)
			o.unknown = o.unknown || shell.OneOf(name, "SHELL MAKEFLAGS") || shell.OneOf(operand[len(name)+1:], "true echo :")
		} else if !slices.Contains(goals, operand) {
			goals = append(goals, operand)
		}
	}
	if goals == nil {
		goals = []string{m.first}
	}
	for _, goal := range goals {
		if m.rules[goal] == nil {
			continue
		}
		check := s.whole(s.dir, "", "make", "")
		o.apply(&check)
		check.Shared = len(goals) > 1
		body, phony := m.lines(goal, map[string]bool{}), m.rules[".PHONY"]
		if len(body) == 0 && len(m.rules[goal].needs) == 0 ||
			(phony == nil || !slices.Contains(phony.needs, goal)) && workspace.Holds(s.dir, goal) != "" {
			check.Doubt = "the project's Makefile may have found nothing to do"
		}
		c.task(check, goal, body)
	}
}

// lines returns the commands of a goal and of all that it needs, as the shell gets them.
func (m makefile) lines(goal string, seen map[string]bool) (lines []string) {
	r := m.rules[goal]
	if r == nil || seen[goal] || len(seen) > maxTaskLines {
		return nil
	}
	seen[goal] = true
	for _, need := range r.needs {
		lines = append(lines, m.lines(need, seen)...)
	}
	for _, line := range r.recipe[:min(len(r.recipe), maxTaskLines)] {
		text := strings.TrimLeft(line, "@-+ ")
		if strings.Contains(line[:len(line)-len(text)], "-") || m.rules[".IGNORE"] != nil {
			text += "\ntrue"
		}
		if m.pipefail {
			text = "set -o pipefail\n" + text
		}
		for _, pair := range [...][2]string{{"$(MAKE)", "make"}, {"$(GO)", "go"}, {"$(CARGO)", "cargo"}, {"$(PYTHON)", "python"}, {"$$", "$"}} {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
		lines = append(lines, text)
	}
	return lines
}
