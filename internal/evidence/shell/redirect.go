package shell

import "mvdan.cc/sh/v3/syntax"

// redirected builds a statement with its redirects.
func (b *builder) redirected(s *syntax.Stmt) *node {
	if !isBareExec(s.Cmd) { // whose redirects last
		stdout, stderr := b.stdout, b.stderr
		defer func() { b.stdout, b.stderr = stdout, stderr }()
	}
	var writes []string
	input, reads := "", false
	for _, r := range s.Redirs {
		switch target := b.word(r.Word); r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = b.word(r.Hdoc)
		case syntax.WordHdoc:
			input = target
		case syntax.RdrIn, syntax.DplIn:
			reads = reads || target != Discard
		default:
			if b.redirectOutput(r, target) {
				writes = append(writes, target)
			}
		}
	}
	if reads || input != "" {
		b.reads = nil
	}
	n := tree(redirect)
	if writes != nil {
		n.step = b.step(nil)
		n.step.Writes = writes
	}
	b.input = input
	n.kids = []*node{b.command(s.Cmd)}
	switch {
	case reads:
		n.step = nil // byline does not look for the file, so opening it may fail
	case writes == nil:
		return n.kids[0]
	}
	return n
}

func isBareExec(cmd syntax.Command) bool {
	call, ok := cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec"
}

// redirectOutput points a stream at target, and reports whether that is a file.
func (b *builder) redirectOutput(r *syntax.Redirect, target string) (file bool) {
	duplicates := r.Op == syntax.DplOut && len(target) == 1
	sink := &Sink{Path: Discard}
	switch {
	case target == "/dev/stdout", duplicates && target == "1":
		sink = b.stdout
	case target == "/dev/stderr", duplicates && target == "2":
		sink = b.stderr
	case !duplicates && target != Discard:
		file = true
		sink = &Sink{Path: Join(b.dir, target), Appends: r.Op == syntax.AppOut || r.Op == syntax.AppAll}
	}
	switch {
	case r.Op == syntax.RdrAll, r.Op == syntax.AppAll, r.Op == syntax.DplOut && !duplicates:
		b.stdout, b.stderr = sink, sink
	case r.N == nil || r.N.Value == "1":
		b.stdout = sink
	case r.N.Value == "2":
		b.stderr = sink
	}
	return file
}

// pipeEnd is the pipe that the next simple command reads.
type pipeEnd struct {
	sink  *Sink
	first int // the index of the pipeline's first step
}

func (b *builder) pipeline(c *syntax.BinaryCmd) *node {
	end := &pipeEnd{sink: new(Sink), first: len(b.Steps)}
	left := b.apart(subshell, func() *node {
		b.stdout = end.sink
		if c.Op == syntax.PipeAll {
			b.stderr = end.sink
		}
		return b.stmt(c.X)
	})
	if _, simple := c.Y.Cmd.(*syntax.CallExpr); simple {
		b.reads = end
	}
	right := b.apart(subshell, func() *node { return b.stmt(c.Y) })
	b.reads = nil
	return tree(pipe, left, right)
}
