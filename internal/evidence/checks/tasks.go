package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const maxName = 32 // of a script or target that is published

// kindOf returns the kind of check that a script or a target's name promises,
// if any, and whether the name says that it is only a part.
func kindOf(name string) (kind note.Kind, partial bool) {
	if name == "all" {
		return note.Build, false
	}
	name = strings.Replace(strings.ToLower(name), "type-check", "typecheck", 1)
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(":-_./", r) })
	for i, word := range words {
		var found note.Kind
		switch word {
		case "test", "tests":
			found = note.Test
		case "e2e", "unit", "integration":
			found = note.Test
			partial = true
		case "lint", "vet", "clippy":
			found = note.Lint
		case "typecheck", "types", "tsc", "mypy":
			found = note.Typecheck
		case "build", "compile":
			found = note.Build
		case "fmt", "format", "prettier":
			found = note.Format
		case "check", "ci", "verify", "validate":
			found = note.General
		case "all", "coverage", "cover", "cov", "verbose", "race", "run", "fix":
		default:
			if i == 0 || shell.OneOf(word, "watch clean setup deps install init list help ui debug dev serve up down update gen generate") {
				return "", false
			}
			partial = true
		}
		if kind == "" || kind == note.General && found != "" {
			kind = found
		} else if found != "" && found != note.General && found != kind {
			partial = true
		}
	}
	return kind, partial
}

// publishable returns name if it is short and plain, and otherwise its kind.
func publishable(name string, kind note.Kind) string {
	if len(name) > maxName || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789:_-") != "" {
		return string(kind)
	}
	return name
}

// task notes a run of the script or target called name, which host starts and read reads.
func (c *command) task(check Planned, name string, host *runners.Output, read func(*search) reading) {
	kind, partial := kindOf(name)
	r := read(c.searchFor(kind))
	if kind == "" && c.search == nil && !r.rewrites {
		// The name says nothing, but the lines may be known checks and nothing else.
		if kind = r.plan.kind(); kind != "" {
			r = read(c.searchFor(kind))
			partial = true
		}
	}
	r.plan = r.plan.under(host)

	// A formatting task writes, unless its name or its lines say that it checks.
	formats := kind == note.Format && !strings.Contains(name, "check") && !r.verifies
	fixes := kind != "" && strings.Contains(name, "fix")
	if fixes && !r.rewrites && len(r.plan.Parts) == 1 { // its one program reports on the code as it leaves it
		r.rewrites = true
		r.checked = true
	}
	if r.rewrites || fixes || formats {
		c.noteRewrite(r, r.checked || kind == "" || kind == note.Format)
		if kind == note.Format {
			c.Plan.add(unknownPlan())
			return
		}
	}

	if kind != "" {
		check.Kind = kind
		check.Command += " " + publishable(name, kind)
	}
	check.Filter += c.runnerOptions()
	r.shares = narrowed(r.shares, check.Reach)
	if c.search != nil {
		r.standFor(check, name)
	}
	if partial {
		check.Filter += name
	}
	c.conclude(check, name, r)
}

// kind returns what a plan of known runners checks, and otherwise none.
func (p Plan) kind() (kind note.Kind) {
	if p.HasUnknown() {
		return ""
	}
	for _, r := range p.known() {
		if kind != "" && kind != r.Kind {
			return note.General
		}
		kind = r.Kind
	}
	return kind
}

// noteRewrite notes that a task changes files. known says that no unknown program is its check.
func (c *command) noteRewrite(r reading, known bool) {
	c.Rewrites = true
	c.Updates = c.Updates || r.updates
	first := r.rewrites && !r.late && known
	c.RewritesFirst = first && len(c.Checks) == 0
}

// noteWritingOption notes that a task was given an option such as --fix or -u.
func (c *command) noteWritingOption() {
	c.Rewrites = true
	c.RewritesFirst = len(c.Plan.Parts) == 1 && len(c.Checks) == 1
	c.Updates = c.Updates || slices.ContainsFunc(c.Checks, func(check Planned) bool { return check.Kind == note.Test })
}

// runnerOptions returns the options that the line's variables hand to the runners in a script.
func (c *command) runnerOptions() string {
	return strings.Join(slices.Concat(c.setting("GOFLAGS"), c.setting("PYTEST_ADDOPTS")), " ")
}

// conclude notes the reading of a task and, if the task has a kind, its check.
func (c *command) conclude(check Planned, name string, r reading) {
	if c.search != nil {
		if c.body == nil {
			c.body = new(reading)
		}
		c.body.add(r.named(c.search.kind, name))
	}
	if check.Kind == "" {
		c.Plan.add(r.plan)
		return
	}
	if r.masked {
		r.plan.disorder()
	}
	check.Implied = r.extras
	check.Plan = r.plan
	check.Shares = r.shares
	if r.masked || !r.sure {
		check.Doubt = hiddenStatus
	}
	c.add(check)
}
