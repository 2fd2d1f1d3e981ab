package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/workspace"
)

const (
	maxTargets  = 64   // of one rule
	maxVariable = 1000 // bytes of a value that is filled in
)

type rule struct{ needs, recipe []string }

type makefile struct {
	text      string
	rules     map[string]*rule
	variables map[string]string
	first     string // the default goal
	pipefail  bool
	lastOnly  bool // of a recipe's lines, only the last one's status counts
}

func readMakefile(dir string) makefile {
	text := strings.ReplaceAll(read(dir, workspace.Holds(dir, makeFiles)), "\\\n", " ")
	m := makefile{
		text: text, rules: map[string]*rule{}, variables: map[string]string{"MAKE": "make", "GO": "go", "CARGO": "cargo", "PYTHON": "python"},
		pipefail: strings.Contains(text, "pipefail"),
		lastOnly: strings.Contains(text, ".ONESHELL") && !strings.Contains(text, ".SHELLFLAGS"),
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
	switch name, value = strings.Trim(name, " \t:?"), strings.TrimSpace(value); {
	case name == ".DEFAULT_GOAL":
		m.first = value
	case ok && !strings.Contains(value, "$(shell"):
		m.variables[name] = value
	}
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
