package shell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quit builds a jump out of the shell, a function or a loop.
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

// builtin returns what a command of the shell's own does, or n for any other.
func (b *builder) builtin(c *syntax.CallExpr, n *node) *node {
	name, args := n.step.Args[0], n.step.Args[1:]
	switch name {
	case theShell:
		return b.exit(c, n.step.Args)
	case "echo":
		return b.echo(c, n.step)
	case "true", ":", "pwd":
		return tree(succeed)
	case "false":
		return tree(fail)
	case "tail", "cat":
		if n.step.Piped && readsAllInput(name, args) {
			n.step.drains = true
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
		b.tainted = b.tainted || len(args) == 0 || !IsEnvironment(args[0])
		if len(args) == 1 && (strings.HasSuffix(args[0], "/activate") || strings.HasSuffix(args[0], "/.cargo/env")) {
			return &node{op: load, step: n.step, text: args[0]}
		}
	case "eval":
		b.tainted = b.tainted || !b.setsUpTools(n.step)
	case "trap", "alias", "shopt", "setopt", "hash", "enable", "return", "logout", "break", "continue":
		b.tainted = b.tainted || !b.hidden || !OneOf(name, "break continue")
	}
	return n
}

// readsAllInput recognises a cat or a tail that has no file, and at most a valid -n.
func readsAllInput(name string, args []string) bool {
	option := strings.Join(args, "")
	if name == "cat" || option == "" {
		return option == "" || option == "-n"
	}
	lines, err := strconv.Atoi(strings.TrimLeft(option, "-n"))
	return option[0] == '-' && err == nil && lines > 0
}

// setsUpTools recognises an eval such as `eval "$(mise activate bash)"`, which only sets variables.
func (b *builder) setsUpTools(eval *Step) bool {
	if len(eval.Args) != 2 || eval.Args[1] != Unknown || len(b.Steps) < 2 {
		return false
	}
	inner := b.Steps[len(b.Steps)-2]
	return inner.Hidden && len(inner.Args) > 1 && OneOf(Program(inner.Args[0]), "mise fnm brew direnv rbenv pyenv nodenv opam conda")
}

// nowhere names a directory that only running could tell.
func (b *builder) nowhere() string { return "/" + Unknown + strconv.Itoa(len(b.Steps)) }

// chdir builds cd, pushd or popd.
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
		to = Join(b.dir, args[0])
		if strings.Contains(args[0], Unknown) {
			to += strconv.Itoa(len(b.Steps))
		}
	}
	if name == "pushd" {
		b.pushed = append(b.pushed, b.dir)
	}
	b.previous, b.dir = b.dir, to
	return &node{op: chdir, step: step, text: to}
}

// set follows the options that change an exit status. Any that is not known here taints the script.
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

// echo builds an echo, and notes which exit status it prints.
func (b *builder) echo(c *syntax.CallExpr, step *Step) *node {
	n := &node{op: echo, step: step}
	if strings.Count(strings.Join(step.Args, ""), Unknown) != 1 {
		return n
	}
	syntax.Walk(c, func(part syntax.Node) bool {
		switch part := part.(type) {
		case *syntax.CmdSubst:
			return false
		case *syntax.ParamExp:
			if isHeadStatus(part) {
				n.from = headStatus
			} else if name := parameter(part); name == lastStatus || slices.Contains(b.statuses, name) && b.variable(name) == Unknown {
				n.from = name
			}
		}
		return true
	})
	step.PrintsStatus = n.from != ""
	return n
}

// isHeadStatus recognises the status of a pipeline's first command, in Bash's words or zsh's.
func isHeadStatus(p *syntax.ParamExp) bool {
	index, ok := p.Index.(*syntax.Word)
	return ok && p.Param != nil && p.Exp == nil && !p.Length && OneOf(p.Param.Value+index.Lit(), "PIPESTATUS0 pipestatus1")
}

// IsEnvironment reports whether a sourced file is one that only sets variables.
func IsEnvironment(path string) bool {
	return OneOf(filepath.Base(path), "activate env .env .env.local .env.test .envrc nvm.sh .bashrc .zshrc .profile .bash_profile .zprofile")
}
