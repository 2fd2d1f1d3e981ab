package shell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (b *builder) call(c *syntax.CallExpr) *node {
	if len(c.Args) == 0 {
		return b.assignments(c.Assigns)
	}
	input, pipeline := b.input, b.pipeline
	b.pipeline = -1
	var env, args []string
	for _, a := range c.Assigns {
		env = append(env, b.entry(a))
	}
	for _, w := range c.Args {
		args = append(args, b.word(w))
	}
	replaces := args[0] == "exec" && len(args) > 1
	args, env, external := unwrap(args, env)
	var source []string
	if pipeline >= 0 {
		source, input = piped(b.Steps[pipeline:], input)
	}
	step := b.step(args)
	step.Source = source
	if step.Input, step.Replaces = input, replaces; env != nil {
		step.Env, step.Exported = slices.Concat(b.env, env), slices.Clip(b.exported)
		for _, entry := range env {
			name, _, _ := strings.Cut(entry, "=")
			step.Exported = append(step.Exported, name)
		}
	}
	n := &node{op: run, step: step}
	switch name, known := Program(args[0]), b.idiom(c, step); {
	case known != nil:
		n = known
	case OneOf(name, Names):
		n = b.shell(n)
	case name == "tee":
		n = b.tee(n, pipeline)
	case args[0] == "exit" && !external:
		n = b.exit(c, args)
	case !external:
		n = b.builtin(n, pipeline >= 0)
	}
	if replaces {
		return tree(sequence, n, b.quit(theShell, lastStatus))
	}
	return n
}

// piped returns the first of a pipeline's earlier commands and, for a command
// with no input of its own, the text that the last one prints.
func piped(earlier []*Step, input string) (source []string, _ string) {
	var last *Step
	for _, step := range earlier {
		if step.Args != nil && (source == nil || last.Hidden && !step.Hidden) { // substitutions come before their command
			source = step.Args
		}
		if step.Args != nil {
			last = step
		}
	}
	switch {
	case input != "" || last == nil:
	case last.Args[0] == "cat":
		input = last.Input
	case OneOf(last.Args[0], "echo printf"):
		input = strings.Join(last.Args[1:], " ")
	}
	return source, input
}

// unwrap removes the programs that run another and pass its status on. With an
// option that is not known here, the wrapper stays.
func unwrap(args, env []string) (_, _ []string, external bool) {
	for {
		var flags, valued string
		operands := 0
		switch Program(args[0]) {
		case "command", "builtin", "exec", "nohup":
		case "env":
			flags, valued = "-i", "-u --unset"
		case "time":
			flags, valued = "-p -v -l", "-f"
		case "nice":
			valued = "-n"
		case "stdbuf":
			flags = "-oL -eL -o0 -e0"
		case "sudo":
			flags, valued = "-E -n", "-u"
		case "xvfb-run":
			flags = "-a --auto-servernum"
		case "timeout", "gtimeout":
			flags, valued, operands = "--foreground -v", "-k -s --kill-after --signal", 1
		default:
			return args, env, external
		}
		rest, more := args[1:], env
		for ; len(rest) > 0; rest = rest[1:] {
			name, _, joined := strings.Cut(rest[0], "=")
			if OneOf(name, valued) && !joined && len(rest) > 1 {
				rest = rest[1:]
			} else if joined && Program(args[0]) == "env" && !strings.HasPrefix(name, "-") {
				more = append(more, rest[0])
			} else if !OneOf(name, valued) && !OneOf(name, flags) && name != "--" {
				break
			}
		}
		if len(rest) <= operands || strings.HasPrefix(rest[0], "-") {
			return args, env, external
		}
		external = external || !OneOf(args[0], "command builtin")
		args, env = rest[operands:], more
	}
}

// shell follows `bash -c text`, and lists the steps of a script on standard input.
func (b *builder) shell(n *node) *node {
	args, options := n.step.Args[1:], tree(sequence)
	for inline := false; len(args) > 0; args = args[1:] {
		letters, isFlag := strings.CutPrefix(args[0], "-")
		if !isFlag && inline && !strings.Contains(args[0], Unknown) {
			return b.apart(program, func() *node {
				b.nested, b.env, b.exported = true, slices.Clip(n.step.Env), slices.Clip(n.step.Exported)
				return tree(sequence, options, b.source(args[0]))
			})
		}
		if strings.HasSuffix(letters, "o") && len(args) > 1 && args[1] == "pipefail" {
			options.kids = append(options.kids, &node{op: option, text: "-p"})
			letters, args = letters[:len(letters)-1], args[1:]
		}
		if !isFlag || strings.Trim(letters, "celux") != "" {
			break
		}
		if inline = inline || strings.Contains(letters, "c"); strings.Contains(letters, "e") {
			options.kids = append(options.kids, &node{op: option, text: "-e"})
		}
	}
	if n.step.Input != "" && (len(args) == 0 || OneOf(args[0], "- -s")) {
		b.apart(program, func() *node {
			b.hidden = true // a command may swallow the rest of the script
			return b.source(strings.ReplaceAll(n.step.Input, Unknown, "${_}"))
		})
	}
	return n
}

// tee opens its files as its pipeline starts, like a redirect of the first command.
// Like one, it fails only if it cannot open them.
func (b *builder) tee(n *node, pipeline int) *node {
	step := n.step
	opens := &Step{Dir: step.Dir, Detached: step.Detached}
	for _, arg := range step.Args[1:] {
		if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "/dev/") {
			opens.Writes = append(opens.Writes, arg)
		}
	}
	if pipeline < 0 {
		pipeline = len(b.Steps)
	}
	b.Steps = slices.Insert(b.Steps, pipeline, opens)
	if slices.ContainsFunc(step.Args[1:], func(arg string) bool { return arg != "-a" && !slices.Contains(opens.Writes, arg) }) {
		return n
	}
	return &node{op: redirect, step: opens, kids: []*node{tree(succeed)}}
}

func (b *builder) quit(leaves, status string) *node {
	b.exits++
	b.Exits = b.Exits || !b.child
	return &node{op: jump, text: leaves, from: status}
}

// exit builds `exit` or `return`.
func (b *builder) exit(c *syntax.CallExpr, args []string) *node {
	b.tainted = b.tainted || len(args) > 2
	if len(args) == 1 {
		return b.quit(args[0], lastStatus)
	}
	switch code, err := strconv.Atoi(args[1]); {
	case err != nil || parameter(c.Args[len(c.Args)-1].Parts...) != "":
		return b.quit(args[0], b.status(c.Args[len(c.Args)-1].Parts...))
	case code%256 == 0:
		return tree(sequence, tree(succeed), b.quit(args[0], lastStatus))
	}
	return b.quit(args[0], badStatus)
}

func (b *builder) builtin(n *node, piped bool) *node {
	name, args := n.step.Args[0], n.step.Args[1:]
	switch name {
	case "true", ":", "echo", "pwd":
		return tree(succeed)
	case "false":
		return tree(fail)
	case "tail", "cat":
		if piped && strings.Trim(strings.Join(args, ""), "-n0123456789") == "" {
			return tree(succeed)
		}
	case "cd", "pushd", "popd":
		return b.chdir(n.step)
	case "set":
		return b.set(args)
	case "read", "unset", "printf", "getopts", "mapfile":
		for _, arg := range args {
			if syntax.ValidName(arg) {
				b.env = append(b.env, arg+"="+Unknown)
			}
		}
		return tree(opaque)
	case "source", ".":
		b.tainted = b.tainted || len(args) == 0 || !OneOf(filepath.Base(args[0]), "activate env .env nvm.sh .bashrc .zshrc .profile")
		if len(args) == 1 && (strings.HasSuffix(args[0], "/activate") || strings.HasSuffix(args[0], "/.cargo/env")) {
			return &node{op: load, step: n.step, text: args[0]}
		}
	case "trap", "eval", "alias", "shopt", "setopt", "hash", "enable", "return", "logout", "break", "continue":
		b.tainted = b.tainted || !b.hidden || !OneOf(name, "break continue")
	}
	return n
}

// nowhere names a directory that only running could tell.
func (b *builder) nowhere() string { return "/" + Unknown + strconv.Itoa(len(b.Steps)) }

func (b *builder) chdir(step *Step) *node {
	name, args, to := step.Args[0], step.Args[1:], b.nowhere()
	if len(args) > 1 && args[0] == "--" {
		args = args[1:]
	}
	switch last := len(b.pushed) - 1; {
	case name == "popd":
		if last >= 0 && len(args) == 0 {
			to, b.pushed = b.pushed[last], slices.Clip(b.pushed[:last])
		}
	case len(args) != 1:
	case args[0] == "-" && b.previous != "":
		to = b.previous
	case strings.ContainsAny(args[0], "*?"), strings.HasPrefix(args[0], "-"), strings.HasPrefix(args[0], Unknown), len(b.dir)+len(args[0]) > maxValue:
	case !strings.Contains(b.dir+args[0], Unknown):
		to = Join(b.dir, args[0])
	case !strings.Contains(args[0], ".."): // keep the start, which may show that it is a temporary folder
		if to = Join(b.dir, args[0]); strings.Contains(args[0], Unknown) {
			to += strconv.Itoa(len(b.Steps))
		}
	}
	if name == "pushd" {
		b.pushed = append(b.pushed, b.dir)
	}
	b.previous, b.dir = b.dir, to
	return &node{op: chdir, step: step, text: to}
}

func (b *builder) set(args []string) *node {
	n := tree(sequence)
	b.tainted = b.tainted || b.hidden
	for ; len(args) > 0; args = args[1:] {
		if len(args[0]) < 2 || args[0][0] != '-' && args[0][0] != '+' {
			b.tainted = true
			break
		}
		sign, letters := args[0][:1], args[0][1:]
		b.tainted = b.tainted || strings.Trim(letters, "aefuvxoE") != ""
		errexit := strings.Contains(letters, "e")
		if strings.Contains(letters, "o") && len(args) > 1 {
			args = args[1:]
			errexit = errexit || args[0] == "errexit"
			b.tainted = b.tainted || !OneOf(args[0], "pipefail errexit nounset xtrace allexport")
			if args[0] == "pipefail" {
				n.kids = append(n.kids, &node{op: option, text: sign + "p"})
			}
		}
		if errexit && sign == "-" && !b.nested {
			// Claude Code runs the line on the left of an &&, where Bash ignores -e.
			sign = "?"
		}
		if errexit {
			n.kids = append(n.kids, &node{op: option, text: sign + "e"})
		}
	}
	return tree(sequence, n, tree(succeed))
}
