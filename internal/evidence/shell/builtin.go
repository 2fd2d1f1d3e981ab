package shell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quit builds the end of the shell.
func (b *builder) quit(status string) *node {
	b.exits++
	b.Exits = b.Exits || !b.child
	return &node{op: quit, from: status}
}

// exit builds `exit`.
func (b *builder) exit(c *syntax.CallExpr, args []string) *node {
	b.tainted = b.tainted || len(args) > 2
	if len(args) == 1 {
		return b.quit(lastStatus)
	}
	switch code, err := strconv.Atoi(args[1]); {
	case err != nil || parameter(c.Args[len(c.Args)-1].Parts...) != "":
		return b.quit(parameter(c.Args[len(c.Args)-1].Parts...))
	case code%256 == 0:
		return tree(sequence, tree(succeed), b.quit(lastStatus))
	}
	return b.quit(badStatus)
}

// builtin returns what a command of the shell's own does, or n for any other.
func (b *builder) builtin(c *syntax.CallExpr, n *node) *node {
	name, args := n.step.Args[0], n.step.Args[1:]
	switch name {
	case "exit":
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
	case "trap":
		b.tainted = true
		b.masked = b.masked || len(args) > 0 && strings.HasSuffix(args[0], "exit 0")
	case "alias", "shopt", "setopt", "hash", "enable", "return", "logout", "break", "continue":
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
	name, args := step.Args[0], step.Args[1:]
	to := b.nowhere()
	if len(args) > 1 && args[0] == "--" {
		args = args[1:]
	}
	switch last := len(b.pushed) - 1; {
	case name == "popd":
		if last >= 0 && len(args) == 0 {
			to = b.pushed[last]
			b.pushed = slices.Clip(b.pushed[:last])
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
	b.previous = b.dir
	b.dir = to
	return &node{op: chdir, step: step, text: to}
}

// set follows the options that change an exit status. Any that is not known here taints the script.
func (b *builder) set(args []string) *node {
	n := tree(sequence)
	b.tainted = b.tainted || b.hidden
	for ; len(args) > 0; args = args[1:] {
		letters, on := strings.CutPrefix(args[0], "-")
		letters, off := strings.CutPrefix(letters, "+")
		if on == off || letters == "" {
			b.tainted = true
			break
		}
		name := ""
		if strings.Contains(letters, "o") && len(args) > 1 {
			args = args[1:]
			name = args[0]
			b.tainted = b.tainted || !OneOf(name, "pipefail errexit nounset xtrace allexport")
		}
		b.tainted = b.tainted || strings.Trim(letters, "aefuvxoE") != ""
		b.masked = b.masked || off && b.hidden
		if name == "pipefail" && on {
			n.kids = append(n.kids, turn(pipefailOn))
		} else if name == "pipefail" {
			n.kids = append(n.kids, turn(pipefailOff))
		}
		if name == "errexit" || strings.Contains(letters, "e") {
			n.kids = append(n.kids, turn(b.errexit(on)))
		}
	}
	return tree(sequence, n, tree(succeed))
}

func (b *builder) errexit(on bool) setting {
	switch {
	case !on:
		return errexitOff
	case b.nested:
		return errexitOn
	}
	return errexitPerhaps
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
	if !ok || p.Param == nil {
		return false
	}
	return p.Exp == nil && !p.Length && OneOf(p.Param.Value+index.Lit(), "PIPESTATUS0 pipestatus1")
}

// IsEnvironment reports whether a sourced file is one that only sets variables.
func IsEnvironment(path string) bool {
	return OneOf(filepath.Base(path), "activate env .env .env.local .env.test .envrc nvm.sh .bashrc .zshrc .profile .bash_profile .zprofile")
}
