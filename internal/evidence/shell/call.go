package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call builds a simple command.
func (b *builder) call(c *syntax.CallExpr) *node {
	if len(c.Args) == 0 {
		return b.assignments(c.Assigns)
	}
	input, reads := b.input, b.reads
	b.reads = nil
	var cmd wrapped
	for _, a := range c.Assigns {
		cmd.env = append(cmd.env, b.entry(a))
	}
	for _, w := range c.Args {
		cmd.args = append(cmd.args, b.word(w))
	}
	replaces := cmd.args[0] == "exec" && len(cmd.args) > 1
	cmd.unwrap()

	step := b.step(cmd.args)
	step.Input = input
	step.Replaces = replaces
	step.Timed = step.Timed || cmd.timed
	step.Function = !cmd.external && slices.Contains(b.functions, cmd.args[0])
	if reads != nil {
		step.Piped = true
		reads.sink.Reader = step
	}
	if cmd.env != nil {
		step.Env = slices.Concat(b.env, cmd.env)
		step.Exported = slices.Clip(b.exported)
		for _, entry := range cmd.env {
			name, _, _ := strings.Cut(entry, "=")
			step.Exported = append(step.Exported, name)
		}
	}

	n := &node{op: run, step: step}
	switch name := Program(cmd.args[0]); {
	case step.Function:
	case OneOf(name, Names):
		n = b.shell(n, input)
	case name == "tee":
		n = b.tee(n, reads)
	case !cmd.external:
		n = b.builtin(c, n)
	}
	if step.Stdout.isPipe() && isKnownWriter(cmd.args) {
		n = &node{op: write, step: step, kids: []*node{n}}
	}
	if replaces {
		return tree(sequence, n, b.quit(lastStatus))
	}
	return n
}

// isKnownWriter recognises the commands that print and are expected to succeed, so that SIGPIPE
// must be allowed for. Any other command that prints may already end with any status.
func isKnownWriter(args []string) bool {
	return OneOf(Program(args[0]), "echo printf pwd pushd popd tail cat tee") || slices.Equal(args, []string{"cd", "-"})
}

// shell follows `bash -c text`, and lists the steps of a script on standard input.
func (b *builder) shell(n *node, input string) *node {
	args, options := n.step.Args[1:], tree(sequence)
	for inline := false; len(args) > 0; args = args[1:] {
		letters, isFlag := strings.CutPrefix(args[0], "-")
		if !isFlag && inline && !strings.Contains(args[0], Unknown) {
			return b.apart(program, func() *node {
				n.step.Expanded = true
				b.timed = n.step.Timed
				b.nested = true
				b.env = slices.Clip(n.step.Env)
				b.exported = slices.Clip(n.step.Exported)
				return tree(sequence, options, b.source(args[0]))
			})
		}
		if strings.HasSuffix(letters, "o") && len(args) > 1 && args[1] == "pipefail" {
			options.kids = append(options.kids, turn(pipefailOn))
			letters = letters[:len(letters)-1]
			args = args[1:]
		}
		if !isFlag || strings.Trim(letters, "celux") != "" {
			break
		}
		inline = inline || strings.Contains(letters, "c")
		if strings.Contains(letters, "e") {
			options.kids = append(options.kids, turn(errexitOn))
		}
	}
	if input != "" && (len(args) == 0 || OneOf(args[0], "- -s")) {
		b.apart(program, func() *node {
			b.hidden = true // a command may swallow the rest of the script
			return b.source(strings.ReplaceAll(input, Unknown, "${_}"))
		})
	}
	return n
}

// tee opens its files as its pipeline starts, like a redirect of the first command.
// Like one, it fails only if it cannot open them.
func (b *builder) tee(n *node, reads *pipeEnd) *node {
	step := n.step
	opens := &Step{Dir: step.Dir, Detached: step.Detached}
	for _, arg := range step.Args[1:] {
		if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "/dev/") {
			opens.Writes = append(opens.Writes, arg)
		}
	}
	at := len(b.Steps)
	if reads != nil {
		at = reads.first
	}
	b.Steps = slices.Insert(b.Steps, at, opens)
	if slices.ContainsFunc(step.Args[1:], func(arg string) bool { return arg != "-a" && !slices.Contains(opens.Writes, arg) }) {
		return n
	}
	step.drains = true
	return &node{op: redirect, step: opens, kids: []*node{tree(succeed)}}
}
