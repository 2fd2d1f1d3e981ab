package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const maxValue = 4096 // of a variable, so that x=$x$x cannot fill the memory

// tempDir stands for the temporary folder. All that matters of it is that it is in no workspace.
const tempDir = "/tmp"

// word returns the text of w, and lists the steps of its substitutions.
func (b *builder) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	var text strings.Builder
	for i, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			value := p.Value
			if i == 0 && (value == "~" || strings.HasPrefix(value, "~/")) {
				text.WriteString(b.variable("HOME"))
				value = value[1:]
			}
			text.WriteString(unescape(value, false))
		case *syntax.SglQuoted:
			if p.Dollar && strings.Contains(p.Value, `\`) {
				text.WriteString(Unknown)
			} else {
				text.WriteString(p.Value)
			}
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				if lit, ok := inner.(*syntax.Lit); ok {
					text.WriteString(unescape(lit.Value, true))
				} else {
					text.WriteString(b.expansion(inner))
				}
			}
		default:
			if value := b.expansion(part); strings.ContainsAny(value, " \t\n") {
				text.WriteString(Unknown) // the shell would split it
			} else {
				text.WriteString(value)
			}
		}
	}
	return text.String()
}

func unescape(s string, quoted bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0) {
			i++
		}
		out = append(out, s[i])
	}
	return string(out)
}

func (b *builder) expansion(part syntax.WordPart) string {
	if name := parameter(part); name != "" {
		value := b.variable(name)
		b.read += len(value)
		if b.read <= maxBytes {
			return value
		}
		return Unknown
	}
	first := len(b.Steps)
	b.inside(part)
	if len(b.Steps) != first+1 || len(b.Steps[first].Args) == 0 {
		return Unknown
	}
	switch args := b.Steps[first].Args; args[0] {
	case "mktemp":
		return tempName(args[1:], first)
	case "pwd":
		return WorkingDir
	}
	return Unknown
}

// tempName returns a name that stands for the one that mktemp prints at a step.
// That file is new, so only its folder matters, and that no other has its name.
func tempName(args []string, step int) string {
	template := filepath.Join(tempDir, "tmp.")
	for _, arg := range args {
		switch {
		case arg == "-d", arg == "-t":
		case strings.HasPrefix(arg, "-"):
			return Unknown
		case slices.Contains(args, "-t"):
			template = filepath.Join(tempDir, arg)
		default:
			template = arg
		}
	}
	start, _, _ := strings.Cut(template, "XXX")
	return start + "XXXXXX" + strconv.Itoa(step)
}

// parameter returns the name in $name, ${name} or "$name", and otherwise "".
func parameter(parts ...syntax.WordPart) string {
	if len(parts) != 1 {
		return ""
	}
	switch p := parts[0].(type) {
	case *syntax.DblQuoted:
		return parameter(p.Parts...)
	case *syntax.ParamExp:
		indirect := p.Excl || p.Length || p.Names != 0
		partial := p.Index != nil || p.Slice != nil
		altered := p.Repl != nil || p.Exp != nil
		if p.Param != nil && !indirect && !partial && !altered {
			return p.Param.Value
		}
	}
	return ""
}

func (b *builder) variable(name string) string {
	for _, entry := range slices.Backward(b.env) {
		if key, value, _ := strings.Cut(entry, "="); key == name && value != "" && len(value) <= maxValue {
			return strings.ReplaceAll(value, WorkingDir, Unknown) // the shell may have moved since
		} else if key == name {
			return Unknown
		}
	}
	switch name {
	case "PWD":
		return WorkingDir
	case "TMPDIR":
		return tempDir
	case "HOME":
		return cmp.Or(b.home, Unknown)
	}
	return Unknown
}

// assignments builds a command that only sets variables.
func (b *builder) assignments(list []*syntax.Assign) *node {
	n, steps := tree(sequence), len(b.Steps)
	for _, a := range list {
		if a.Name == nil || a.Naked {
			b.tainted = b.tainted || a.Name == nil
			continue
		}
		kid := &node{op: assign, text: a.Name.Value}
		if savesStatus(a) && len(list) == 1 {
			kid.op = save
			b.statuses = append(b.statuses, a.Name.Value)
		}
		n.kids = append(n.kids, kid)
		entry := b.entry(a)
		if b.conditional && !strings.Contains(entry, Unknown) {
			entry = a.Name.Value + "=" + Unknown
		}
		b.env = append(b.env, entry)
	}
	b.unreadable = b.unreadable || len(b.env) > maxSteps
	if len(b.Steps) > steps {
		return tree(sequence, n, tree(opaque))
	}
	return tree(sequence, n, tree(succeed))
}

// savesStatus recognises an assignment such as rc=$?.
func savesStatus(a *syntax.Assign) bool {
	return a.Value != nil && !a.Append && parameter(a.Value.Parts...) == lastStatus
}

func (b *builder) entry(a *syntax.Assign) string {
	if a.Append || a.Array != nil || a.Index != nil {
		b.inside(a)
		return a.Name.Value + "=" + Unknown
	}
	return a.Name.Value + "=" + b.word(a.Value)
}
