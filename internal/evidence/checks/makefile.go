package checks

import (
	"cmp"
	"slices"
	"strings"
)

const makeFiles = "GNUmakefile makefile Makefile"

const (
	maxTargets  = 64   // of one rule
	maxVariable = 1000 // bytes of a value that is filled in
)

// rule is what make does for one target.
type rule struct{ needs, recipe []string }

type makefile struct {
	text      string
	rules     map[string]*rule
	variables map[string]string
	first     string            // the default goal
	shell     map[string]string // the variables that set up the shell, by "NAME" or "target NAME"
}

func readMakefile(s site) makefile {
	text := strings.ReplaceAll(s.read(makeFiles), "\\\n", " ")
	m := makefile{
		text: text, rules: map[string]*rule{}, variables: map[string]string{"MAKE": "make", "GO": "go", "CARGO": "cargo", "PYTHON": "python"},
		shell: map[string]string{},
	}
	var current []*rule
	for line := range strings.SplitSeq(text, "\n") {
		recipe, isRecipe := strings.CutPrefix(line, "\t")
		if !isRecipe {
			line, _, _ = strings.Cut(line, "#")
			m.assign(line)
			line, recipe, _ = strings.Cut(line, ";")
			targets, needs, ok := strings.Cut(line, ":")
			if !ok || strings.Contains(line, "=") {
				continue
			}
			current = m.add(strings.Fields(targets), strings.Fields(strings.TrimPrefix(needs, ":")))
		}
		for _, r := range current {
			if strings.TrimSpace(recipe) != "" && len(r.recipe) < maxTaskLines {
				r.recipe = append(r.recipe, strings.TrimSpace(recipe))
			}
		}
	}
	return m
}

// assign notes the value in a line such as `GOTEST ?= go test`. The last one
// wins, whatever conditional it is in.
func (m *makefile) assign(line string) {
	name, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
	if ok && strings.Contains(name, "SHELL") {
		m.setShell(name, value)
	}
	switch name, value = strings.Trim(name, " \t:?"), strings.TrimSpace(value); {
	case name == ".DEFAULT_GOAL":
		m.first = value
	case ok && !strings.Contains(value, "$(shell"):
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

// shellOptions returns the words that set up the shell for a target's recipe.
func (m makefile) shellOptions(target string) (words []string) {
	for name := range strings.FieldsSeq("SHELL .SHELLFLAGS SHELLOPTS") {
		value := m.expand(cmp.Or(m.shell[target+" "+name], m.shell[name]))
		words = append(words, strings.Fields(strings.ReplaceAll(value, ":", " "))...)
	}
	return words
}

// mayDefineMore reports whether the Makefile may have targets that byline has not read.
func (m makefile) mayDefineMore() bool {
	return m.rules["%"] != nil || containsAny("\n"+m.text, "\ninclude ", "\n-include ")
}

// uses reports whether the Makefile, or the shell in a recipe, reads a variable.
func (m makefile) uses(name string) bool {
	return strings.Contains(m.text, "$("+name+")") || strings.Contains(m.text, "${"+name) || strings.Contains(m.text, "$$"+name)
}

func (m *makefile) add(targets, needs []string) (rules []*rule) {
	for _, target := range targets[:min(len(targets), maxTargets)] {
		if m.rules[target] == nil {
			m.rules[target] = &rule{}
		}
		if m.first == "" && target[0] != '.' && !strings.Contains(target, "%") {
			m.first = target
		}
		if r := m.rules[target]; r.needs == nil {
			r.needs = slices.Clip(needs) // shared, as many targets may have many needs
		} else if len(targets) == 1 || len(r.needs)+len(needs) <= maxTaskLines {
			r.needs = append(r.needs, needs...)
		}
		rules = append(rules, m.rules[target])
	}
	return rules
}
