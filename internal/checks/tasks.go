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

const (
	hiddenByTask = "the project's script may hide a check's status, or run none"
	alwaysZero   = "it exits with 0 whatever it finds"
)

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
		case "all", "coverage", "cover", "cov", "verbose", "race", "run", "fix":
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
	r := c.follow(body, kind)
	// A formatting task writes, unless its name or its lines say that it checks.
	if r.rewrites || strings.Contains(name, "fix") && kind != "" || kind == Format && !strings.Contains(name, "check") && !r.ofKind {
		c.EditsFirst = r.rewrites && !r.late && len(c.Checks) == 0 && (r.checked || kind == "" || kind == Format)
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
	check.Filter += strings.Join(slices.Concat(c.setting("GOFLAGS"), c.setting("PYTEST_ADDOPTS")), " ")
	if r.hides || len(body) > 0 && !r.ofKind && !r.decides {
		check.Doubt = hiddenByTask
	}
	c.Checks = append(c.Checks, check)
}

// reading is what the lines of a task do.
type reading struct {
	checked  bool // they run a known check
	ofKind   bool // and one of the kind that the task's name promises
	hides    bool // they swallow a known check's failure
	decides  bool // the last program that is no chore can fail the task
	rewrites bool // they run a formatter
	late     bool // and not before every check
}

// chores are programs that check nothing.
const chores = "echo printf true : exit cd pwd set mkdir rm cp mv touch sleep tee tail head cat"

func (c *command) follow(lines []string, kind string) (r reading) {
	if c.budget == nil {
		c.budget = new(maxTaskLines)
	}
	for _, line := range lines {
		if *c.budget--; *c.budget < 0 || c.depth == maxTaskDepth {
			r.decides = true // the rest is taken on trust, like any program
			break
		}
		script, err := shell.Parse(line)
		if err != nil {
			r.decides = true
			continue
		}
		for _, step := range script.Steps {
			if len(step.Args) == 0 || shell.OneOf(step.Args[0], chores) {
				continue
			}
			inner := command{args: step.Args, env: slices.Concat(c.env, step.Env), base: c.base, dir: shell.Join(c.dir, step.Dir), depth: c.depth + 1, budget: c.budget}
			inner.inspect()
			proved := script.Prove(step, shell.Ending{OK: true, Exists: func(string) bool { return true }}) == shell.Succeeded
			// A task may look at a program's output, and then fail by hand.
			r.decides = (proved && !inner.idle || strings.Contains(line, "exit 1")) && !slices.ContainsFunc(inner.Checks, Check.hollow)
			checks := slices.ContainsFunc(inner.Checks, func(check Check) bool { return check.Kind != Format })
			if len(inner.Edits) > 0 {
				r.rewrites, r.late = true, r.late || r.checked || checks && !inner.EditsFirst
			}
			if checks {
				r.checked, r.hides = true, r.hides || !proved || inner.Checks[0].hollow()
			}
			for _, check := range inner.Checks {
				r.ofKind = r.ofKind || proved && !check.hollow() && (check.Kind == kind || kind == General)
			}
		}
	}
	return r
}

// hollow reports whether the check succeeds whatever the state of the code.
func (c Check) hollow() bool { return c.Doubt == hiddenByTask || c.Doubt == alwaysZero }
