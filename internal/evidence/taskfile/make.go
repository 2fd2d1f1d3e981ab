package taskfile

import (
	"cmp"
	"slices"
	"strings"
)

// MakefileNames lists the names that a Makefile may have, separated by spaces.
const MakefileNames = "GNUmakefile makefile Makefile"

const (
	maxTargets      = 64   // of one rule
	maxVariableName = 32   // bytes
	maxVariable     = 1000 // bytes of a value that is filled in
	maxExpansions   = 64   // in one line, since a variable can name itself
)

// makefile is a Makefile whose variables have not been filled in.
type makefile struct {
	rules     map[string]Task
	variables map[string]string
	first     string            // the default goal
	shell     map[string]string // the variables that set up the shell, by "NAME" or "target NAME"
	phony     []string
}

// ParseMakefile reads a Makefile. overrides holds each NAME=value of make's command line.
func ParseMakefile(text string, overrides []string) File {
	m := makefile{
		rules:     map[string]Task{},
		variables: map[string]string{"MAKE": "make", "GO": "go", "CARGO": "cargo", "PYTHON": "python"},
		shell:     map[string]string{},
	}
	m.read(strings.ReplaceAll(text, "\\\n", " "))
	for _, entry := range overrides {
		name, value, _ := strings.Cut(entry, "=")
		m.variables[name] = value
	}
	includes := strings.Contains("\n"+text, "\ninclude ") || strings.Contains("\n"+text, "\n-include ")
	return File{
		Default:     cmp.Or(m.first, "all"),
		Unannounced: strings.Contains(text, "MAKEFLAGS"), // with -j, other jobs print after a failure
		Incomplete:  includes || m.has("%"),
		NeedsFiles:  true,
		tasks:       m.rules,
		finish:      m.finish,
	}
}

// MakefileUses reports whether a Makefile, or the shell in one of its recipes, reads a variable.
func MakefileUses(text, name string) bool {
	return strings.Contains(text, "$("+name+")") || strings.Contains(text, "${"+name) || strings.Contains(text, "$$"+name)
}

func (m *makefile) read(text string) {
	var targets []string // of the rule that is being read
	for line := range strings.SplitSeq(text, "\n") {
		if recipe, ok := strings.CutPrefix(line, "\t"); ok {
			m.addRecipe(targets, recipe)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		m.assign(line)
		line, recipe, _ := strings.Cut(line, ";")
		left, right, isRule := strings.Cut(line, ":")
		if !isRule || strings.Contains(line, "=") {
			continue
		}
		targets = strings.Fields(left)
		targets = targets[:min(len(targets), maxTargets)]
		m.addRule(targets, strings.Fields(strings.TrimPrefix(right, ":")))
		m.addRecipe(targets, recipe)
	}
}

func (m *makefile) has(target string) bool {
	_, ok := m.rules[target]
	return ok
}

func (m *makefile) addRule(targets, needs []string) {
	if slices.Contains(targets, ".PHONY") {
		m.phony = append(m.phony, needs...)
		return
	}
	for _, target := range targets {
		if m.first == "" && target[0] != '.' && !strings.Contains(target, "%") {
			m.first = target
		}
		rule := m.rules[target]
		if rule.Needs == nil {
			rule.Needs = slices.Clip(needs) // shared, as many targets may have many needs
		} else if len(rule.Needs) <= maxLines {
			rule.Needs = append(rule.Needs, needs[:min(len(needs), maxLines)]...)
		}
		m.rules[target] = rule
	}
}

func (m *makefile) addRecipe(targets []string, line string) {
	line = strings.TrimSpace(line)
	for _, target := range targets {
		if rule, ok := m.rules[target]; ok && line != "" && len(rule.Commands) <= maxLines {
			rule.Commands = append(rule.Commands, Command{Code: line})
			m.rules[target] = rule
		}
	}
}

// assign notes the value in a line such as `GOTEST ?= go test`. The last one
// wins, whatever conditional it is in.
func (m *makefile) assign(line string) {
	name, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
	if !ok {
		return
	}
	if strings.Contains(name, "SHELL") {
		m.setShell(name, value)
	}
	name = strings.Trim(name, " \t:?")
	value = strings.TrimSpace(value)
	if name == ".DEFAULT_GOAL" {
		m.first = value
	} else if !strings.Contains(value, "$(shell") {
		m.variables[name] = value
	}
}

func (m *makefile) setShell(left, value string) {
	words := strings.Fields(strings.ReplaceAll(strings.TrimRight(left, " \t:?+"), ":", " "))
	key := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "export" || word == "override" }), " ")
	if strings.HasSuffix(left, "+") {
		value = m.shell[key] + " " + value
	}
	m.shell[key] = value[:min(len(value), maxVariable)]
}

// finish turns a rule into a task, whose commands are its recipe as each shell that make starts runs it.
func (m *makefile) finish(target string, rule Task) Task {
	task := Task{ShellOptions: m.shellOptions(target), MakesFile: !slices.Contains(m.phony, target)}
	for _, need := range rule.Needs {
		task.Needs = append(task.Needs, strings.Fields(m.expand(need))...)
	}
	task.Needs = slices.DeleteFunc(task.Needs, func(need string) bool { return need == "|" })
	for i, command := range rule.Commands {
		line := m.expand(command.Code)
		code := strings.TrimLeft(line, "@-+ ")
		if i > 0 && m.has(".ONESHELL") {
			task.Commands[0].Code += "\n" + code
			continue
		}
		marks := strings.TrimSuffix(line, code)
		task.Commands = append(task.Commands, Command{Code: code, MayFail: strings.Contains(marks, "-") || m.has(".IGNORE")})
	}
	return task
}

// shellOptions returns the words that set up the shell for a target's recipe.
func (m *makefile) shellOptions(target string) (words []string) {
	for name := range strings.FieldsSeq("SHELL .SHELLFLAGS SHELLOPTS") {
		value := m.expand(cmp.Or(m.shell[target+" "+name], m.shell[name]))
		words = append(words, strings.Fields(strings.ReplaceAll(value, ":", " "))...)
	}
	return words
}

// expand fills in the variables that have a known value. Make's functions and
// other variables are left, and read to the shell as unknown text.
func (m *makefile) expand(line string) string {
	var out strings.Builder
	for left := maxExpansions; ; {
		before, rest, found := strings.Cut(line, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if value, after, ok := m.cutVariable(rest); ok && left > 0 {
			line = value + after
			left--
			continue
		}
		out.WriteByte('$')
		line = strings.TrimPrefix(rest, "$")
	}
}

// cutVariable returns the value of the (NAME) or {NAME} that starts text, and what follows it.
func (m *makefile) cutVariable(text string) (value, after string, ok bool) {
	end := strings.IndexAny(text[:min(len(text), maxVariableName)], ")}")
	if end <= 0 || text[0] != '(' && text[0] != '{' {
		return "", "", false
	}
	value, ok = m.variables[text[1:end]]
	return value, text[end+1:], ok && len(value) <= maxVariable
}
