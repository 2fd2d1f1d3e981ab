package evidence

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/checks"
	"github.com/byline-dev/byline/internal/plain"
	"github.com/byline-dev/byline/internal/shell"
)

// exit returns the command line's exit status, or nil if it did not run to its end.
func (call ToolCall) exit() *int {
	switch {
	case call.Interrupted, call.Response.Get("interrupted").Bool(),
		call.Response.Get("backgroundTaskId").Str != "", call.Response.Get("backgroundedByUser").Bool(), call.Response.Get("timedOutAfterMs").Exists():
		return nil
	case call.Failed:
		line, _, _ := strings.Cut(call.Error, "\n")
		if code, err := strconv.Atoi(strings.TrimPrefix(line, "Exit code ")); err == nil && code != 0 {
			return &code
		}
		return nil
	case call.Response.Get("returnCodeInterpretation").Str != "", call.Response.Get("exitMeaning").Str != "":
		// Claude Code calls status 1 a success if the line ends in grep, diff,
		// test or find, even when an earlier command failed and that one never ran.
		return new(1)
	}
	return new(0)
}

func (call ToolCall) output() string {
	if call.Failed {
		if first, rest, _ := strings.Cut(call.Error, "\n"); strings.HasPrefix(first, "Exit code ") {
			return rest
		}
		return call.Error
	}
	return strings.Trim(call.Response.Get("stdout").Str+"\n"+call.Response.Get("stderr").Str, "\n")
}

func (call ToolCall) bash() (acts []act) {
	script, err := shell.Parse(call.Input.Get("command").Str)
	if err != nil { // whatever it did, it may have changed files
		return changed(call.Cwd)
	}
	at := &places{call: call, script: script}
	var late []act
	nChecks, nEdits := 0, 0
	for _, step := range script.Steps {
		dir := func() string { return cmp.Or(at.find(step.Dir), call.Cwd) }
		found := checks.Inspect(step, dir)
		for _, c := range found.Checks {
			if a, ran := call.ran(c, step, at); ran {
				if nChecks++; nChecks <= maxPerCall {
					acts = append(acts, a)
				} else if nChecks == maxPerCall+1 { // what is left out must not look like a pass
					late = append(late, act{root: c.Root, path: "."})
				}
			}
		}
		for _, path := range found.Edits {
			if before, _, unknown := strings.Cut(path, shell.Unknown); unknown {
				path = filepath.Dir(before + "x")
			}
			if nEdits++; nEdits > maxPaths {
				if nEdits == maxPaths+1 {
					late = append(late, changed(dir())...)
				}
				break
			}
			if edits := changed(shell.Join(dir(), strings.TrimSuffix(path, "..."))); step.Detached {
				late = append(late, edits...)
			} else {
				acts = append(acts, edits...)
			}
		}
	}
	return append(acts, late...)
}

// ran gives a check its result, and reports whether it is to be recorded.
func (call ToolCall) ran(c checks.Check, step *shell.Step, at *places) (act, bool) {
	if call.Input.Get("run_in_background").Bool() {
		return act{}, false
	}
	check := Check{
		Actor: call.Actor, Kind: c.Kind, Scope: Targeted, Command: c.Command, Result: Inconclusive,
		Exit: call.exit(), Began: call.End.Add(-call.Duration).UTC(), Ended: call.End.UTC(),
	}
	if c.Full() {
		check.Scope = Full
	}
	outcome := shell.Unproved
	if check.Exit != nil {
		placed := at.find(step.Dir) != "" && at.sure(step.Dir)
		outcome = at.script.Prove(step, shell.Ending{OK: *check.Exit == 0, AtEnd: at.moved, Exists: at.exists})
		if !placed && outcome != shell.Skipped {
			outcome, check.Reason = shell.Unproved, "byline cannot tell in which folder it ran"
		}
	}
	switch {
	case outcome == shell.Skipped:
		return act{}, false
	case check.Exit == nil:
		check.Reason = "it was interrupted or left running"
	case outcome == shell.Succeeded && c.Doubt != "":
		check.Reason = c.Doubt
	case outcome == shell.Succeeded && checks.Vacuous(c, call.output()):
		check.Reason = "it found nothing to check"
	case outcome == shell.Succeeded:
		check.Result = Passed
	case *check.Exit >= 124 && *check.Exit < 160: // timeout, not found, not executable, or a signal
		check.Reason = "it did not start, or was killed"
	case *check.Exit == 0:
		check.Reason = cmp.Or(check.Reason, "the command line hides its exit status")
	case outcome != shell.Failed || c.Shared:
		check.Reason = cmp.Or(check.Reason, "the failure may be another command's")
	default:
		check.Result = Failed
	}
	args := strings.ReplaceAll(strings.Join(step.Args, " "), shell.Unknown, "$…")
	return act{root: c.Root, check: check, reach: c.Reach, args: plain.HeadTail(args, maxText)}, true
}

// places turns a script's folders into real ones. Claude Code reports the
// folder in which the line began, except that after the main agent's line has
// run to its end with status 0, it reports the one in which it ended.
type places struct {
	call   ToolCall
	script *shell.Script

	solved bool
	start  string // may have unknown parts
	moved  bool   // cwd is where the line ended
	reset  bool   // cwd is neither
}

func (p *places) solve() {
	call, end := p.call, p.script.End
	p.solved, p.start = true, call.Cwd
	if exit := call.exit(); end == "." || exit == nil || *exit != 0 || call.Agent != "" {
		return
	}
	p.reset = strings.Contains(call.Response.Get("stderr").Str, "Shell cwd was reset to ")
	if p.reset || os.Getenv("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR") != "" {
		return
	}
	// Walk the line's path backwards from cwd.
	start, fits := call.Cwd, !isAbs(end)
	for rest := end; fits && rest != "."; rest = filepath.Dir(rest) {
		if name := filepath.Base(rest); name == ".." {
			start = filepath.Join(start, shell.Unknown)
		} else {
			start, fits = filepath.Dir(start), name == filepath.Base(start)
		}
	}
	ahead := shell.Join(call.Cwd, end)
	switch info, err := os.Stat(ahead); {
	case p.script.Exits: // it moved only if it did not reach the exit
		p.reset = fits
	case fits:
		p.start, p.moved = start, true
	case err != nil || sameFile(info, call.Cwd): // through a link or a variable, or to an absolute path
		p.start, p.moved = "/"+shell.Unknown, true
	}
}

func isAbs(dir string) bool { return filepath.IsAbs(dir) || strings.HasPrefix(dir, "/") }

func sameFile(info os.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

// find returns the absolute path of one of the script's folders, or "".
func (p *places) find(dir string) string {
	if !p.solved {
		p.solve()
	}
	if p.moved && dir == p.script.End && (!isAbs(dir) || strings.Contains(dir, shell.Unknown)) {
		return p.call.Cwd
	}
	if dir = shell.Join(p.start, dir); strings.Contains(dir, shell.Unknown) {
		return ""
	}
	return dir
}

func (p *places) sure(dir string) bool { return !p.reset || isAbs(dir) }

func (p *places) exists(dir string) bool {
	info, err := os.Stat(p.find(dir))
	return err == nil && info.IsDir()
}
