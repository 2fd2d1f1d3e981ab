package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

type op int

const (
	sequence op = iota
	and
	or
	pipe
	not
	branch   // kids: condition, then, else
	subshell // kids: body
	program  // a new shell; kids: body
	redirect // kids: the command, which does not run if a file cannot be opened
	opaque   // any status
	run      // step, with any status
	succeed
	fail
	chdir  // from step.Dir to text
	load   // text: a script that only sets variables, and fails only if it is missing
	option // text: +e, -e, ?e, +p or -p
	assign // text: a variable that gets some value
	save   // text: a variable that gets the status named by from
	zero   // succeeds if the status named by from is 0
	jump   // text: what it leaves, with the status named by from
	catch  // text: the jump that ends here; kids: body
)

// What a jump leaves.
const (
	theShell    = "exit"
	theFunction = "return"
	theLoop     = "break"
	theRound    = "continue"
)

// node is as much of the syntax tree as decides the exit status.
type node struct {
	op   op
	kids []*node
	step *Step
	text string
	from string // a variable that may hold a status, or one of these:
}

const (
	lastStatus = "?"
	headStatus = "|" // of the last pipeline's first command
	badStatus  = "!" // a number that is not 0
)

func tree(o op, kids ...*node) *node { return &node{op: o, kids: kids} }

func caught(leaves string, body *node) *node {
	return &node{op: catch, text: leaves, kids: []*node{body}}
}

// scope is what a subshell cannot change for its parent.
type scope struct {
	dir, previous string
	pushed        []string
	env, exported []string
	hidden        bool
	detached      bool
	child         bool // in a subshell
	nested        bool // in a shell that the line started
}

type builder struct {
	*Script
	scope
	pipeline    int // the first step of the enclosing pipeline, or -1
	conditional bool
	depth, read int
	exits       int
	functions   map[string]*syntax.Stmt
	input       string
	unreadable  bool
}

func (b *builder) step(args []string) *Step {
	s := &Step{Args: args, Env: b.env, Exported: b.exported, Dir: b.dir, Detached: b.detached, Hidden: b.hidden}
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
	b.child, b.env, b.exported, b.pushed = true, slices.Clip(b.env), slices.Clip(b.exported), slices.Clip(b.pushed)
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
	if b.unreadable = b.unreadable || b.depth > maxDepth; b.unreadable {
		return tree(opaque)
	}
	if s.Background {
		b.apart(subshell, func() *node {
			b.hidden, b.detached = true, true
			return b.redirected(s)
		})
		return tree(succeed)
	}
	if s.Negated {
		return tree(not, b.redirected(s))
	}
	return b.redirected(s)
}

func (b *builder) redirected(s *syntax.Stmt) *node {
	var writes []string
	input, reads := "", false
	for _, r := range s.Redirs {
		switch target := b.word(r.Word); r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = b.word(r.Hdoc)
		case syntax.WordHdoc:
			input = target
		case syntax.RdrIn, syntax.DplIn:
			reads = reads || target != "/dev/null"
		default:
			if !OneOf(target, "/dev/null /dev/stdout /dev/stderr") && (r.Op != syntax.DplOut || len(target) > 1) {
				writes = append(writes, target)
			}
		}
	}
	n := tree(redirect)
	if writes != nil {
		n.step = b.step(nil)
		n.step.Writes = writes
	}
	b.input = input
	if n.kids = []*node{b.command(s.Cmd)}; reads {
		n.step = nil
	} else if writes == nil {
		return n.kids[0]
	}
	return n
}

func (b *builder) command(cmd syntax.Command) *node {
	if b.trusted {
		if n := b.construct(cmd); n != nil {
			return n
		}
	}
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
	case *syntax.FuncDecl, *syntax.CoprocClause:
		b.tainted = true
		outer := b.detached
		defer func() { b.detached = outer }()
		b.detached = true
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			b.env = append(b.env, loop.Name.Value+"="+Unknown)
		}
	}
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
		if last = otherwise; len(b.Steps) > maxSteps {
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
	first := len(b.Steps)
	left := b.apart(subshell, func() *node { return b.stmt(c.X) })
	if _, simple := c.Y.Cmd.(*syntax.CallExpr); simple {
		b.pipeline = first
	}
	defer func() { b.pipeline = -1 }()
	return tree(pipe, left, b.apart(subshell, right))
}

// unfollowed lists the steps of a loop, a case or the like, and allows it any status.
func (b *builder) unfollowed(n syntax.Node) *node {
	hidden, dir, exits := b.hidden, b.dir, b.exits
	b.hidden = true
	b.perhaps(func() *node { b.inside(n); return nil })
	if b.hidden = hidden; b.dir != dir {
		b.dir = b.nowhere()
	}
	if b.exits != exits {
		return tree(branch, tree(opaque), tree(opaque), &node{op: jump, text: theShell})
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
		return b.list(stmts)
	})
}
