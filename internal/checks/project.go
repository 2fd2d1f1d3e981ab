package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/regular"
	"github.com/byline-dev/byline/internal/workspace"
)

const maxProjectFile = 1 << 20

// read returns a project file, or "" if it cannot be read.
func read(dir, name string) string {
	data, _ := regular.Read(filepath.Join(dir, name), maxProjectFile)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
}

func modulePath(dir string) string {
	for line := range strings.Lines(read(dir, "go.mod")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}

// hasOtherMembers reports whether cargo, by default, leaves out some of the workspace in dir.
func hasOtherMembers(dir string) bool {
	text := read(dir, rustFiles)
	return strings.Contains(text, "[workspace]") && (strings.Contains(text, "[package]") || strings.Contains(text, "default-members"))
}

func readScripts(dir string) map[string]string {
	scripts := map[string]string{}
	gjson.Get(read(dir, nodeFiles), "scripts").ForEach(func(name, body gjson.Result) bool {
		if strings.TrimSpace(body.Str) != "" && !strings.Contains(body.Str, "Error: no test specified") { // what `npm init` writes
			scripts[name.Str] = body.Str
		}
		return true
	})
	return scripts
}

type rule struct{ needs, recipe []string }

type makefile struct {
	rules    map[string]*rule
	first    string // the default goal
	pipefail bool
	lastOnly bool // of a recipe's lines, only the last one's status counts
}

func readMakefile(dir string) makefile {
	text := strings.ReplaceAll(read(dir, workspace.Holds(dir, makeFiles)), "\\\n", " ")
	m := makefile{rules: map[string]*rule{}, pipefail: strings.Contains(text, "pipefail")}
	m.lastOnly = strings.Contains(text, ".ONESHELL") && !strings.Contains(text, ".SHELLFLAGS")
	var current []*rule
	for line := range strings.SplitSeq(text, "\n") {
		recipe, isRecipe := strings.CutPrefix(line, "\t")
		if !isRecipe {
			line, _, _ = strings.Cut(line, "#")
			if name, goal, ok := strings.Cut(line, "="); ok && strings.Trim(name, " :?") == ".DEFAULT_GOAL" {
				m.first = strings.TrimSpace(goal)
			}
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

const maxTargets = 64 // of one rule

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
