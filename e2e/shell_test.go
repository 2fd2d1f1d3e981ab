//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/shell"
)

// grammar joins stub programs with the shell's operators. "@" marks where the check goes.
type grammar struct{ checks, others, forms []string }

var commandLines = grammar{
	checks: []string{"@", "@", "@", "env A=1 @", "@ >/dev/null", "@ >missing/log", "exec @", "bash -c '@; good'", "bash -ec '@; good'", "x=$(@)"},
	others: []string{"good", "good", "bad", "true", "false", "echo", "cd sub", "cd missing", "set -e", "set +e", "set -o pipefail",
		"exit", "exit 0", "exit 3", "exit $?", "rc=$?", "rc=0", "exit $rc", "tail -1"},
	forms: []string{"%s && %s", "%s && %s", "%s || %s", "%s; %s", "%s; %s", "{ %s; } | { %s; }", "( %s ) && %s", "%s; ( %s )", "{ %s; } || { %s; }",
		"! { %s; } && %s", "if %s; then %s; fi", "if %s; then true; else %s; fi", "for i in 1; do %s; done; %s",
		"set -e; %s; %s", "set -o pipefail; %s | { %s; }", "%s; rc=$?; %s; exit $rc"},
}

// A project's script is taken to find its folders and functions, so these name none that is missing.
var projectScripts = grammar{
	checks: []string{"@", "@", "@", "@ >/dev/null", "exec @", "@ | tee log", "@ || rc=1", "@ || rc=$?", "@ || rc=$((rc + 1))", "@ || exit 1", "x=$(@)"},
	others: []string{"good", "good", "bad", "true", "echo", "printf x", "cd .", "set -e", "set +e", "set -o pipefail", "exit", "exit 0", "exit 3",
		"rc=$?", "rc=0", "rc=1", "exit $rc", "[ $? -eq 0 ]", "[ $rc -ne 0 ]", "[[ $rc == 0 ]]", "trap good EXIT"},
	forms: slices.Concat(commandLines.forms, []string{
		"{ FN() { %s; }; FN; }; %s", "{ FN() { %s; }; %s; FN; }",
		"{ FN() { %s; return; }; FN; } && %s", "{ FN() { %s || return 1; %s; }; FN; }", "{ FN() { %s; return 0; }; FN; } || %s",
		"{ { %s; } | { %s; }; exit ${PIPESTATUS[0]}; }", "{ ! { %s; } | tee log; rc=${PIPESTATUS[0]}; }; %s; exit $rc",
		"for i in 1 2; do %s; done; %s", "for i in 1 2; do %s || continue; %s; done", "for i in 1 2; do %s && break; done; %s",
		"echo a | while read -r i; do %s; done; %s", "case a in a) %s;; b) %s;; esac", "case b in a) %s;; *) %s;; esac",
		"case $(echo a) in a) %s;; *) %s;; esac", "case a in a) %s;;& *) %s;; esac",
		"%s; if [ $? -ne 0 ]; then exit 1; fi; %s", "rc=0; %s; %s; exit $rc"}),
}

func (g grammar) line(r *rand.Rand, depth int, check bool) string {
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	if depth == 0 && check {
		return pick(g.checks)
	} else if depth == 0 {
		return pick(g.others)
	}
	left := r.IntN(2) == 0
	form := strings.ReplaceAll(pick(g.forms), "FN", fmt.Sprint("f", r.Int()))
	return fmt.Sprintf(form, g.line(r, r.IntN(depth), check && left), g.line(r, r.IntN(depth), check && !left))
}

// stubs returns a bed with the stub programs, and a way to run Bash there that
// gives its exit status and a line for each run of the check.
func stubs(t *testing.T) (*testbed.Bed, func(args ...string) (exit int, runs string)) {
	b := testbed.New(t)
	bash, trace := testbed.Must(exec.LookPath("bash")), filepath.Join(b.Root, "trace")
	b.Write("project/sub/a", "")
	for name, body := range map[string]string{"good": "exit 0", "bad": "exit 1", "check": `echo "$1 $(pwd)" >>` + trace + `; exit $1`} {
		testbed.Check(os.Chmod(b.Write("bin/"+name, "#!/bin/sh\n"+body), 0o700))
	}
	// Whether a writer finds its pipe closed is a race. A late echo loses it on nearly every run, not on a rare one.
	lateEcho := b.Write("late-echo", `echo() { sleep 0.01; builtin echo "$@"; }`)
	b.Env = append(b.Env, "PATH="+filepath.Join(b.Root, "bin")+":/usr/bin:/bin", "BASH_ENV="+lateEcho)
	return b, func(args ...string) (int, string) {
		os.Remove(trace)
		exit := testbed.Exec(b.Command(bash, args...)).Exit
		runs, _ := os.ReadFile(trace)
		return exit, string(runs)
	}
}

func checksOf(script *shell.Script) []*shell.Step {
	return slices.DeleteFunc(slices.Clone(script.Steps), func(step *shell.Step) bool { return len(step.Args) == 0 || step.Args[0] != "check" })
}

func TestProofsAgreeWithBash(t *testing.T) {
	t.Parallel()
	b, bash := stubs(t)
	exists := func(dir string) bool { _, err := os.Stat(shell.Join(b.Project, dir)); return err == nil }

	r, proved := rand.New(rand.NewPCG(1, 2)), map[shell.Outcome]int{}
	for range 1500 {
		status := r.IntN(2)
		line := strings.Replace(commandLines.line(r, 3, true), "@", fmt.Sprint("check ", status), 1)
		script := testbed.Must(shell.Parse(line, ""))
		// The second form is how Claude Code runs a line.
		exit, seen := bash("-c", []string{line, `eval "$1" && true`}[r.IntN(2)], "bash", line)
		for _, step := range checksOf(script) {
			outcome := script.Prove(step, shell.Ending{OK: exit == 0, Exists: exists})
			proved[outcome]++
			where := " " + shell.Join(b.Project, step.Dir) + "\n"
			if want, claimed := map[shell.Outcome]string{shell.Skipped: "", shell.Succeeded: "0" + where, shell.Failed: "1" + where}[outcome]; claimed && seen != want {
				t.Errorf("%s\nended with %d; the check left %q, not %q", line, exit, seen, want)
			}
		}
	}
	if t.Log(proved); proved[shell.Succeeded] < 50 || proved[shell.Failed] < 50 {
		t.Errorf("too few proofs to mean much: %v", proved)
	}
}

func TestNoScriptThatIsTakenAtItsStatusHidesAFailureFromBash(t *testing.T) {
	t.Parallel()
	_, bash := stubs(t)
	r, trusted := rand.New(rand.NewPCG(1, 2)), 0
	for range 4000 {
		text := strings.Replace(projectScripts.line(r, 3, true), "@", "check 1", 1)
		script := testbed.Must(shell.ParseScript(text))
		steps := checksOf(script)
		if outcomes := script.Outcomes(steps...); len(steps) == 0 || slices.Contains(outcomes, shell.Failed) || slices.Contains(outcomes, shell.Skipped) {
			continue
		}
		trusted++
		if exit, runs := bash("-c", text); exit == 0 {
			t.Errorf("%s\nended with 0; the failing check left %q", text, runs)
		}
	}
	if trusted < 200 {
		t.Errorf("too few trusted scripts to mean much: %d", trusted)
	}
}
