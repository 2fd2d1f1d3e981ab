package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// scope is what a subshell cannot change for its parent.
type scope struct {
	dir, previous  string
	pushed         []string
	env, exported  []string
	stdout, stderr *Sink
	hidden         bool // see Step for these three
	detached       bool
	timed          bool
	child          bool // in a subshell
	nested         bool // in a shell that the line started
}

// builder turns a syntax tree into nodes and steps.
type builder struct {
	*Script
	scope
	home        string // what ~ stands for, if that is known
	reads       *pipeEnd
	input       string // the here-document of the next command
	conditional bool
	depth       int
	read        int      // bytes of script and of variables' values
	exits       int      // how many exits have been built
	functions   []string // the names of those that have been declared
	statuses    []string // the variables that were given an exit status
	unreadable  bool
}

func (b *builder) step(args []string) *Step {
	s := &Step{
		Args: args, Env: b.env, Exported: b.exported, Dir: b.dir, Stdout: b.stdout, Stderr: b.stderr,
		Conditional: b.conditional, Detached: b.detached, Hidden: b.hidden, Timed: b.timed,
	}
	b.Steps = append(b.Steps, s)
	b.unreadable = b.unreadable || len(b.Steps) > maxSteps
	return s
}

func (b *builder) list(stmts []*syntax.Stmt) *node {
	n := tree(sequence)
	for _, s := range stmts {
		n.kids = append(n.kids, b.stmt(s))
	}
	return n
}

// apart builds something that runs in a process of its own.
func (b *builder) apart(o op, build func() *node) *node {
	outer := b.scope
	defer func() { b.scope = outer }()
	b.child = true
	b.env = slices.Clip(b.env)
	b.exported = slices.Clip(b.exported)
	b.pushed = slices.Clip(b.pushed)
	return tree(o, build())
}

// perhaps builds something that may be skipped.
func (b *builder) perhaps(build func() *node) *node {
	outer := b.conditional
	defer func() { b.conditional = outer }()
	b.conditional = true
	return build()
}

func (b *builder) stmt(s *syntax.Stmt) *node {
	b.depth++
	defer func() { b.depth-- }()
	b.unreadable = b.unreadable || b.depth > maxDepth
	if b.unreadable {
		return tree(opaque)
	}
	if s.Background {
		b.apart(subshell, func() *node {
			b.hidden = true
			b.detached = true
			return b.redirected(s)
		})
		return tree(succeed)
	}
	if s.Negated {
		return tree(not, b.redirected(s))
	}
	return b.redirected(s)
}

func (b *builder) command(cmd syntax.Command) *node {
	switch c := cmd.(type) {
	case nil:
		return tree(succeed)
	case *syntax.CallExpr:
		return b.call(c)
	case *syntax.DeclClause:
		for _, a := range c.Args {
			if a.Name != nil && c.Variant.Value == "export" {
				b.exported = append(b.exported, a.Name.Value)
			}
		}
		return b.assignments(c.Args)
	case *syntax.Block:
		return b.list(c.Stmts)
	case *syntax.Subshell:
		return b.apart(subshell, func() *node { return b.list(c.Stmts) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return b.stmt(c.Stmt)
		}
	case *syntax.IfClause:
		return b.perhaps(func() *node { return b.ifClause(c) })
	case *syntax.BinaryCmd:
		return b.binary(c)
	case *syntax.FuncDecl:
		return b.function(c)
	case *syntax.CoprocClause:
		return b.outOfOrder(c)
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			b.env = append(b.env, loop.Name.Value+"="+Unknown)
		}
	}
	return b.unfollowed(cmd)
}

// function builds a declaration, and lists the steps of its body there.
func (b *builder) function(c *syntax.FuncDecl) *node {
	if c.Name != nil {
		b.functions = append(b.functions, c.Name.Value)
	}
	exits := b.exits
	n := b.outOfOrder(c)
	if b.exits != exits { // a call may end the shell
		return n
	}
	return tree(succeed)
}

// outOfOrder lists the steps of something that runs at a time that is not followed.
func (b *builder) outOfOrder(cmd syntax.Command) *node {
	outer := b.detached
	defer func() { b.detached = outer }()
	b.tainted = true
	b.detached = true
	return b.unfollowed(cmd)
}

func (b *builder) ifClause(c *syntax.IfClause) *node {
	n := tree(sequence)
	for last := n; c != nil; c = c.Else {
		if len(c.Cond) == 0 {
			last.kids = []*node{b.list(c.Then)}
			break
		}
		otherwise := tree(sequence, tree(succeed))
		last.kids = []*node{tree(branch, b.list(c.Cond), b.list(c.Then), otherwise)}
		last = otherwise
		if len(b.Steps) > maxSteps {
			break
		}
	}
	return n
}

func (b *builder) binary(c *syntax.BinaryCmd) *node {
	right := func() *node { return b.stmt(c.Y) }
	switch c.Op {
	case syntax.AndStmt:
		return tree(and, b.stmt(c.X), b.perhaps(right))
	case syntax.OrStmt:
		return tree(or, b.stmt(c.X), b.perhaps(right))
	}
	return b.pipeline(c)
}

// unfollowed lists the steps of a loop, a case or the like, and allows it any status.
func (b *builder) unfollowed(n syntax.Node) *node {
	hidden := b.hidden
	dir := b.dir
	exits := b.exits
	b.hidden = true
	b.perhaps(func() *node { b.inside(n); return nil })
	b.hidden = hidden
	if b.dir != dir {
		b.dir = b.nowhere()
	}
	if b.exits != exits {
		return tree(branch, tree(opaque), tree(opaque), &node{op: quit, from: anyStatus})
	}
	return tree(opaque)
}

func (b *builder) inside(n syntax.Node) {
	syntax.Walk(n, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			b.substitution(n.Stmts)
		case *syntax.ProcSubst:
			b.substitution(n.Stmts)
		case *syntax.Stmt:
			b.stmt(n)
		default:
			return true
		}
		return false
	})
}

func (b *builder) substitution(stmts []*syntax.Stmt) {
	b.apart(subshell, func() *node {
		b.hidden = true
		b.stdout = &Sink{Path: Discard}
		return b.list(stmts)
	})
}
