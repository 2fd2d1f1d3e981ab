// Package cmdline reads one command line that an agent ran: which checks it
// held, what became of each, and whether its other commands could have changed
// the code. Call Roots before the line runs, and Read after it.
//
// It runs nothing and reads no clock or environment, and when in doubt it never reports a pass.
package cmdline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxChecks = 16  // in one line
	maxArgs   = 500 // bytes of a check's arguments that are kept
)

// Line is a command line as an agent gave it.
type Line struct {
	Text       string
	PowerShell bool // the line is PowerShell, not Bash
	Dir        string
	DirIs      Reported
	Home       string // the folder that ~ stands for, if it is known
	Declared   []note.DeclaredCheck
	// Projects is the only way in which reading reaches a file. If it is nil,
	// Dir is taken as the top of a project whose files are absent.
	Projects workspace.Projects
}

// Reported says how a harness chose the folder that it reports with a line.
type Reported int

// The ways to report a folder.
const (
	AtStart Reported = iota // the line began there
	AtEnd                   // the line ended there if it ran to its end with status 0, and otherwise began there
	Reset                   // the line ended elsewhere, and the harness moved the shell back
)

// Ending is what was seen of a line after it ran.
type Ending struct {
	Exit    *int   // nil if the line was interrupted, is still running, or ended with an unknown status
	Output  string // standard output and standard error
	Cut     bool   // the harness left out part of the output
	EndKept bool   // but not its end
}

// Reading is what a line did.
type Reading struct {
	// Runs holds its checks in the order in which they began, without those that surely did not run.
	// The caller adds who ran them, when, and on which tree.
	Runs    []note.Run
	Changes []Change
}

// Roots returns the workspaces in which a line holds a check, or runs a git hook.
func Roots(line Line) (roots []string) {
	r, ok := parse(line, Ending{}, true)
	if !ok {
		return nil
	}
	for _, c := range r.commands {
		for _, check := range c.Checks {
			roots = append(roots, check.Root)
		}
		if c.Hook.Root != "" {
			roots = append(roots, c.Hook.Root)
		}
		if check, ok := r.hostedCheck(c); ok {
			roots = append(roots, check.Root)
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// Read returns what a line did. One that cannot be read holds no check and is not harmless.
func Read(line Line, end Ending) Reading {
	r, ok := parse(line, end, false)
	if !ok {
		return Reading{Changes: []Change{{Path: line.Dir, Guess: true}}}
	}
	r.findChanges()
	reading := Reading{Changes: r.changes()}
	hookOwner := r.hookOwner()
	if hookOwner != nil {
		r.addTestsOfUnreadHook(hookOwner)
	}
	asksHostedCI := slices.ContainsFunc(r.commands, func(c *command) bool { return c.query != nil })
	if end.Exit != nil && (r.hasChecks() || asksHostedCI) {
		r.divideOutput()
	}
	for _, c := range r.commands {
		for _, check := range c.Checks {
			if run, ok := r.readCheck(c, check); ok {
				reading.Runs = append(reading.Runs, run)
			}
		}
		if len(reading.Runs) > maxChecks {
			continue
		}
		if c == hookOwner {
			reading.Runs = append(reading.Runs, r.readHookTable(c)...)
		}
		if run, ok := r.readHosted(c); ok {
			reading.Runs = append(reading.Runs, run)
		}
		if run, ok := r.readSuspect(c); ok {
			reading.Runs = append(reading.Runs, run)
		}
	}
	return reading
}

// report completes a planned run with its result.
func (r *reader) report(c *command, found checks.Planned, v conclusion) note.Run {
	done := found.Run
	done.Scope = note.Targeted
	if done.Full() {
		done.Scope = note.Full
	}
	done.Args = plain.HeadTail(strings.NewReplacer(shell.WorkingDir, "$PWD", shell.Unknown, "$…").Replace(strings.Join(c.Args, " ")), maxArgs)
	done.ReadsProse = found.Plan.Prose
	done.Updates = c.Updates
	done.Result = v.result
	done.Basis = v.basis
	done.Reason = v.reason
	done.NeverStarted = v.neverStarted
	done.Exit = r.end.Exit
	done.Before, done.After = r.disturbances(c, found.Root)
	return done
}

// contextIn returns what a command in one of the script's folders is read in.
func (r *reader) contextIn(dir string) checks.Context {
	return checks.Context{
		Dir:      func() string { return cmp.Or(r.places.find(dir), r.line.Dir) },
		Projects: r.line.Projects,
		Declared: r.line.Declared,
	}
}

// reader holds a line and its ending, while they are being read.
type reader struct {
	end      Ending
	script   *shell.Script
	places   *places
	line     Line
	commands []*command
	unread   bool // the line has more checks than are read

	out      output
	streams  []*stream
	facts    []shell.Fact // what the output shows for sure of the commands that ran
	failures []shell.Fact // what it shows of those that failed, which proves no other's pass

	// These are nil until they are needed.
	failedTests    *bool
	claimedSuccess *bool
}

// command is one step of a line.
type command struct {
	*shell.Step
	checks.Finding
	index  int
	change change
	query  *runners.Query // set if it asks a hosted CI service

	proved   *shell.Outcome // by the exit status; nil until it is needed
	patterns *patterns      // set if it holds a check
	mark     *mark          // set if it is an echo of a known line
	streams  []*stream
}

// parse finds a line's commands. With rootsOnly, it does not work out what their checks leave out.
func parse(line Line, end Ending, rootsOnly bool) (*reader, bool) {
	read := shell.Parse
	if line.PowerShell {
		read = shell.ParsePowerShell
	}
	script, err := read(line.Text, line.Home)
	if err != nil {
		return nil, false
	}
	if line.Projects == nil {
		line.Projects = workspace.Absent(line.Dir)
	}
	line.Projects = line.Projects.Remembering()
	r := &reader{end: end, line: line, script: script, places: newPlaces(line, script, end)}
	count := 0
	for i, step := range script.Steps {
		c := &command{Step: step, index: i}
		r.unread = count > maxChecks
		if r.unread {
			c.Bare = step.Args
		} else {
			context := r.contextIn(step.Dir)
			context.RootsOnly = rootsOnly
			c.Finding = checks.Inspect(step, context)
		}
		if query, ok := runners.FindQuery(c.Bare); ok {
			c.query = &query
		}
		count += len(c.Checks)
		r.commands = append(r.commands, c)
	}
	return r, true
}
