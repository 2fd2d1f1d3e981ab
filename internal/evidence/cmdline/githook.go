package cmdline

import (
	"maps"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// The lines with which git shows that it went on after a hook.
const (
	committed runners.Pattern = `\[.+ [0-9a-f]{7,}\] `
	pushed    runners.Pattern = `To \S+$|Everything up-to-date$`
)

// hookOwner returns the command of git whose hook alone can have printed a runner's lines, or nil.
// Of several, it is the last.
func (r *reader) hookOwner() *command {
	if r.end.Exit == nil || !slices.ContainsFunc(r.commands, func(c *command) bool { return c.Hook.Name != "" }) {
		return nil
	}
	var owner *command
	changedSince := false
	for _, c := range r.commands {
		switch {
		case len(c.Args) == 0, c.Expanded:
		case c.Hook.Name != "":
			if changedSince {
				return nil // the hooks ran on different code
			}
			owner = c
		case mayPrintLikeAHook(c):
			return nil
		case owner != nil && c.change.paths != nil:
			changedSince = true
		}
	}
	return owner
}

func mayPrintLikeAHook(c *command) bool {
	if len(c.Checks) > 0 {
		return slices.ContainsFunc(c.Checks, mayRunTests) || c.Plan.HasUnknown() || c.runs("pre-commit prek")
	}
	if f, isTextTool := filterOf(c.Bare); isTextTool && len(f.files) == 0 {
		return false // it passes on another's lines, or makes a commit's message
	}
	return c.outputKind() >= mayStartRunner
}

// addTestsOfUnreadHook gives git a check if a test runner's lines show, though no hook is known to start one.
func (r *reader) addTestsOfUnreadHook(owner *command) {
	for _, c := range r.commands {
		if slices.ContainsFunc(c.Checks, mayRunTests) {
			return
		}
	}
	// Most commits print none of these words, and are spared the runners' patterns.
	okLines := slices.DeleteFunc(r.linesWith("ok"), func(line string) bool { return !strings.EqualFold(line[:2], "ok") })
	lines := slices.DeleteFunc(slices.Concat(r.linesWith("pass"), r.linesWith("fail"), okLines), isGitsOwn)
	if len(lines) == 0 {
		return
	}
	check, ok := checks.InUnreadHook(note.Test, r.contextIn(owner.Dir))
	if ok && len(patternsOf(check.Plan, []checks.Planned{check}, lines).runners) > 0 {
		owner.Checks = append(owner.Checks, check)
		owner.Plan.Parts = slices.Concat(owner.Plan.Parts, check.Plan.Parts)
	}
}

// isGitsOwn recognises the lines in which git repeats a subject, a path or a branch.
func isGitsOwn(line string) bool {
	starts := []string{"[", "To ", "remote:", "branch '", " create mode", " delete mode", " rename "}
	return strings.Contains(line, " -> ") || slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) })
}

// readHookCheck returns the run of a hook's check, if its result is proved. Since a hook can be
// switched off in many ways, only its output shows that it ran.
func (r *reader) readHookCheck(c *command, check checks.Planned) (note.Run, bool) {
	if r.end.Exit == nil || !r.places.known(c.Dir) || !r.showsStart(c) {
		return note.Run{}, false
	}
	o := r.outputOf(c, check)
	tests := r.readTests(o)
	found := conclusion{basis: note.FromOutput}
	switch {
	case o.runnerPrinted(fails) && r.showsFailure(c, o.patterns), tests.countsFailure:
		found.result = note.Failed
	case !r.wentOn(c), !r.checkedSomething(o), tests.staleReplay:
		return note.Run{}, false
	case check.Doubt == "", r.showsSummary(o):
		found.result = note.Passed
	default:
		return note.Run{}, false
	}
	run := r.report(c, check, found)
	r.describeParts(&run, o)
	r.describeTests(&run, o, tests)
	return run, true
}

// wentOn reports whether git made its commit or began its push, and so whether its hook succeeded.
func (r *reader) wentOn(c *command) bool {
	if r.outcome(c) == shell.Succeeded {
		return true
	}
	subcommand := firstOperand(c.Bare[1:])
	for _, other := range r.commands {
		if other != c && other.runs("git") && firstOperand(other.Bare[1:]) == subcommand {
			return false // the line may be the other's, which may have skipped the hook
		}
	}
	if subcommand == "commit" {
		return slices.ContainsFunc(r.out.lines, committed.Match)
	}
	return slices.ContainsFunc(r.out.lines, pushed.Match)
}

// showsSummary reports whether each of a check's runners closed as after a success, and no filter can have dropped a failure.
func (r *reader) showsSummary(o checkOutput) bool {
	for _, s := range o.command.streams {
		if v := r.viewOf(s); !v.keepsEnd || v.greps != nil {
			return false
		}
	}
	// Any script may print two words such as "ok lint", which is also how Go's summary begins.
	lines := slices.DeleteFunc(slices.Clone(o.lines), func(line string) bool {
		return strings.HasPrefix(line, "ok") && len(strings.Fields(line)) == 2
	})
	closed := false
	for _, runner := range o.patterns.runners {
		for _, pattern := range runner.Output.Passes {
			if !slices.ContainsFunc(lines, func(line string) bool { return o.patterns.match(pattern, line) }) {
				return false
			}
			closed = true
		}
	}
	return closed && !o.runnerPrinted(rulesOutPass)
}

// readHookTable returns a run for each kind of check in the table that pre-commit and prek print,
// whose lines are like "Unit tests.......Passed".
func (r *reader) readHookTable(owner *command) (runs []note.Run) {
	results := map[note.Kind]note.Status{}
	for _, line := range r.linesWith("...") {
		name, rest, _ := strings.Cut(line, "...")
		word := strings.TrimLeft(rest, ".")
		if word != "Passed" && word != "Failed" {
			continue
		}
		kind := checks.KindOfHook(name)
		if word == "Failed" {
			results[kind] = note.Failed
		} else if results[kind] == "" && r.wentOn(owner) {
			results[kind] = note.Passed
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(results)) {
		check, ok := checks.InUnreadHook(kind, r.contextIn(owner.Dir))
		if ok && kind != "" && r.places.known(owner.Dir) {
			runs = append(runs, r.report(owner, check, conclusion{result: results[kind], basis: note.FromOutput}))
		}
	}
	return runs
}
