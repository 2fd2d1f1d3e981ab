package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/shell"
)

const (
	maxName      = 32  // of a script or target that is published
	maxTaskDepth = 4   // of scripts that call scripts
	maxTaskLines = 100 // read for one command
)

const hiddenByTask = "the project's script may hide the status of a check"

// kindOf returns the kind of check that a script or a target's name promises,
// if any, and whether the name says that it is only a part.
func kindOf(name string) (kind string, partial bool) {
	if name == "all" {
		return Build, false
	}
	name = strings.Replace(strings.ToLower(name), "type-check", "typecheck", 1)
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(":-_./", r) })
	for i, word := range words {
		found := ""
		switch word {
		case "test", "tests":
			found = Test
		case "e2e", "unit", "integration":
			found, partial = Test, true
		case "lint", "vet", "clippy":
			found = Lint
		case "typecheck", "types", "tsc", "mypy":
			found = Typecheck
		case "build", "compile":
			found = Build
		case "fmt", "format", "prettier":
			found = Format
		case "check", "ci", "verify", "validate":
			found = General
		case "all", "coverage", "cov", "race", "run", "fix":
		default:
			if i == 0 || shell.OneOf(word, "watch clean setup deps install init list help ui debug dev serve up down update gen generate") {
				return "", false
			}
			partial = true
		}
		if kind == "" || kind == General && found != "" {
			kind = found
		} else if found != "" && found != General && found != kind {
			partial = true
		}
	}
	return kind, partial
}

// publishable returns name if it is short and plain, and otherwise its kind.
func publishable(name, kind string) string {
	if len(name) > maxName || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789:_-") != "" {
		return kind
	}
	return name
}

// task notes a run of the script or target called name, whose command lines are body.
func (c *command) task(check Check, name string, body []string) {
	kind, partial := kindOf(name)
	hides, rewrites, first := c.follow(body)
	c.EditsFirst = first && len(c.Edits)+len(c.Checks) == 0 && !check.Shared
	// A formatting task writes, unless its name says that it checks.
	if rewrites || strings.Contains(name, "fix") && kind != "" || kind == Format && !strings.Contains(name, "check") {
		if c.edit(); kind == Format {
			return
		}
	}
	if kind == "" {
		return
	}
	check.Kind, check.Command = kind, check.Command+" "+publishable(name, kind)
	if partial {
		check.Filter += name
	}
	if hides {
		check.Doubt = hiddenByTask
	}
	c.Checks = append(c.Checks, check)
}

// follow reads the lines of a task for checks whose failure it would swallow,
// and for formatters, which may all run before its first check.
func (c *command) follow(lines []string) (hides, rewrites, first bool) {
	checked, late := false, false
	if c.budget == nil {
		c.budget = new(maxTaskLines)
	}
	for _, line := range lines {
		if *c.budget--; *c.budget < 0 || c.depth == maxTaskDepth {
			break
		}
		script, err := shell.Parse(line)
		if err != nil {
			continue
		}
		for _, step := range script.Steps {
			if len(step.Args) == 0 {
				continue
			}
			inner := command{args: step.Args, env: step.Env, base: c.base, dir: shell.Join(c.dir, step.Dir), depth: c.depth + 1, budget: c.budget}
			inner.inspect()
			rewrites = rewrites || len(inner.Edits) > 0
			checks := slices.ContainsFunc(inner.Checks, func(check Check) bool { return check.Kind != Format })
			late = late || len(inner.Edits) > 0 && (checked || checks && !inner.EditsFirst)
			if checks {
				checked = true
				hides = hides || inner.Checks[0].Doubt == hiddenByTask ||
					script.Prove(step, shell.Ending{OK: true, Exists: func(string) bool { return true }}) != shell.Succeeded
			}
		}
	}
	return hides, rewrites, rewrites && checked && !late
}
