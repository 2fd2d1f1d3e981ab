package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ParseTrusted reads a project's own script, for Outcomes. Such a script is
// taken not to redefine its commands, to run each loop at least once, and not
// to have been asked for help. So its functions, loops and cases are followed.
func ParseTrusted(text string) (*Script, error) { return parse(text, "", true) }

const helpWords = "h -h help --help"

// construct builds what is followed only in a trusted script, and otherwise returns nil.
func (b *builder) construct(cmd syntax.Command) *node {
	switch c := cmd.(type) {
	case *syntax.FuncDecl:
		if b.functions == nil {
			b.functions = map[string]*syntax.Stmt{}
		}
		if c.Name != nil {
			b.functions[c.Name.Value] = c.Body
		}
		return tree(succeed)
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			b.env = append(b.env, loop.Name.Value+"="+Unknown)
		}
		return b.loop(nil, c.Do)
	case *syntax.WhileClause:
		return b.loop(c.Cond, c.Do)
	case *syntax.CaseClause:
		return b.caseClause(c)
	case *syntax.TestClause:
		if test, ok := c.X.(*syntax.BinaryTest); ok {
			x, _ := test.X.(*syntax.Word)
			y, _ := test.Y.(*syntax.Word)
			if n := b.comparison(x, test.Op.String(), y); n != nil {
				return n
			}
		}
		b.inside(c)
		return &node{op: run, step: b.step([]string{"test"})}
	}
	return nil
}

// loop runs its body once or twice, which shows whether one round can hide another's failure.
func (b *builder) loop(condition, body []*syntax.Stmt) *node {
	return b.perhaps(func() *node {
		round := tree(sequence)
		if condition != nil {
			round.kids = append(round.kids, tree(branch, b.list(condition), tree(succeed), tree(succeed)))
		}
		round.kids = append(round.kids, caught(theRound, b.list(body)))
		again := tree(choose, &node{op: zero, from: anyStatus}, round, tree(sequence))
		return caught(theLoop, tree(sequence, round, again))
	})
}

// caseClause returns nil for a case in which one arm may lead on to another, with ;& or ;;&.
func (b *builder) caseClause(c *syntax.CaseClause) *node {
	if slices.ContainsFunc(c.Items, func(item *syntax.CaseItem) bool { return item.Op != syntax.Break }) {
		return nil
	}
	n := tree(sequence)
	if substitutes(c.Word) {
		// The arm sees the substitution's status. Negating it twice keeps it, and keeps it from tripping -e.
		substitution := &node{op: run, step: b.step([]string{":"})}
		n.kids = append(n.kids, tree(not, tree(not, substitution)))
	}
	n.kids = append(n.kids, b.perhaps(func() *node { return b.arms(c.Items) }))
	return n
}

func substitutes(w *syntax.Word) bool {
	for part := range syntax.Preorder(w) {
		if _, ok := part.(*syntax.CmdSubst); ok {
			return true
		}
	}
	return false
}

func (b *builder) arms(items []*syntax.CaseItem) *node {
	if len(items) == 0 {
		return tree(succeed)
	}
	has := func(list string) bool {
		return slices.ContainsFunc(items[0].Patterns, func(w *syntax.Word) bool { return OneOf(w.Lit(), list) })
	}
	if has(helpWords) && !has("*") {
		return b.arms(items[1:])
	}
	choice := &node{op: run, step: b.step([]string{":"})}
	arm := tree(succeed)
	if len(items[0].Stmts) > 0 {
		arm = b.list(items[0].Stmts)
	}
	if has("*") || b.unreadable {
		return arm
	}
	return tree(choose, choice, arm, b.arms(items[1:]))
}

// idiom builds a command that has a known meaning in a trusted script, and otherwise returns nil.
func (b *builder) idiom(c *syntax.CallExpr, step *Step) *node {
	if !b.trusted {
		return nil
	}
	name := step.Args[0]
	if body := b.functions[name]; body != nil {
		step.Args = nil
		return b.function(name, body)
	}
	switch name {
	case theFunction:
		return b.exit(c, step.Args)
	case theLoop, theRound:
		return tree(sequence, tree(succeed), b.quit(name, lastStatus))
	case "printf":
		return tree(succeed)
	case "trap":
		b.masked = b.masked || len(step.Args) > 2 && strings.HasSuffix(step.Args[1], "exit 0") && OneOf(step.Args[2], "EXIT ERR 0")
	case "[", "test":
		if len(c.Args) == 4 || len(c.Args) == 5 && name == "[" {
			return b.comparison(c.Args[1], c.Args[2].Lit(), c.Args[3])
		}
	}
	return nil
}

// function builds a call.
func (b *builder) function(name string, body *syntax.Stmt) *node {
	b.read += int(body.End().Offset() - body.Pos().Offset())
	b.unreadable = b.unreadable || b.read > maxBytes
	delete(b.functions, name) // it may call itself
	defer func() { b.functions[name] = body }()
	return asCommand(caught(theFunction, b.stmt(body)))
}

// asCommand makes n trip -e whenever it ends badly, as a simple command does.
func asCommand(n *node) *node { return tree(sequence, n, &node{op: zero, from: lastStatus}) }

// comparison builds a test such as `$status -ne 0`, and returns nil for another.
func (b *builder) comparison(x *syntax.Word, operator string, y *syntax.Word) *node {
	if x == nil || y == nil {
		return nil
	}
	from, equal := b.status(x.Parts...), OneOf(operator, "-eq = ==")
	if from == "" {
		return nil
	}
	switch isZero, value := (&node{op: zero, from: from}), b.word(y); {
	case equal && OneOf(value, helpWords):
		return tree(fail)
	case equal && value == "0":
		return isZero
	case OneOf(operator, "-ne -gt !=") && value == "0":
		return asCommand(tree(not, isZero))
	}
	return nil
}

// status returns the form of node.from for a word that may hold a status.
func (b *builder) status(parts ...syntax.WordPart) string {
	if b.trusted && len(parts) == 1 { // an agent's own shell may be zsh, which has no PIPESTATUS
		switch p := parts[0].(type) {
		case *syntax.DblQuoted:
			return b.status(p.Parts...)
		case *syntax.ParamExp:
			if isHeadStatus(p) {
				return headStatus
			}
		}
	}
	return parameter(parts...)
}

// marksFailure recognises the values in `failed=1` and `failed=$((failed + 1))`.
func marksFailure(value *syntax.Word) bool {
	if len(value.Parts) != 1 {
		return false
	}
	_, counts := value.Parts[0].(*syntax.ArithmExp)
	return counts || value.Lit() == "1"
}
