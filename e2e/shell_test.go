//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/shell"
	"github.com/byline-dev/byline/internal/testbed"
)

// randomLine joins stub programs with the shell's operators. One "@" marks where the check goes.
func randomLine(r *rand.Rand, depth int, check bool) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	if depth == 0 && check {
		return pick("@", "@", "@", "env A=1 @", "@ >/dev/null", "@ >missing/log", "exec @", "bash -c '@; good'", "bash -ec '@; good'", "x=$(@)")
	} else if depth == 0 {
		return pick("good", "good", "bad", "true", "false", "echo", "cd sub", "cd missing", "set -e", "set +e", "set -o pipefail",
			"exit", "exit 0", "exit 3", "exit $?", "rc=$?", "rc=0", "exit $rc", "tail -1")
	}
	left := r.IntN(2) == 0
	form := pick("%s && %s", "%s && %s", "%s || %s", "%s; %s", "%s; %s", "{ %s; } | { %s; }", "( %s ) && %s", "%s; ( %s )", "{ %s; } || { %s; }",
		"! { %s; } && %s", "if %s; then %s; fi", "if %s; then true; else %s; fi", "for i in 1; do %s; done; %s",
		"set -e; %s; %s", "set -o pipefail; %s | { %s; }", "%s; rc=$?; %s; exit $rc")
	return fmt.Sprintf(form, randomLine(r, r.IntN(depth), check && left), randomLine(r, r.IntN(depth), check && !left))
}

func TestProofsAgreeWithBash(t *testing.T) {
	b := testbed.New(t)
	bash, trace := testbed.Must(exec.LookPath("bash")), filepath.Join(b.Root, "trace")
	b.Write("project/sub/a", "")
	for name, body := range map[string]string{"good": "exit 0", "bad": "exit 1", "check": `echo "$1 $(pwd)" >` + trace + `; exit $1`} {
		testbed.Check(os.Chmod(b.Write("bin/"+name, "#!/bin/sh\n"+body), 0o700))
	}
	b.Env = append(b.Env, "PATH="+filepath.Join(b.Root, "bin")+":/usr/bin:/bin")
	exists := func(dir string) bool { _, err := os.Stat(shell.Join(b.Project, dir)); return err == nil }

	r, proved := rand.New(rand.NewPCG(1, 2)), map[shell.Outcome]int{}
	for range 1500 {
		status := r.IntN(2)
		line := strings.Replace(randomLine(r, 3, true), "@", fmt.Sprint("check ", status), 1)
		script := testbed.Must(shell.Parse(line))
		os.Remove(trace)
		// The second form is how Claude Code runs a line.
		exit := testbed.Exec(b.Command(bash, "-c", []string{line, `eval "$1" && true`}[r.IntN(2)], "bash", line)).Exit
		seen, _ := os.ReadFile(trace)
		for _, step := range script.Steps {
			if len(step.Args) == 0 || step.Args[0] != "check" {
				continue
			}
			outcome := script.Prove(step, shell.Ending{OK: exit == 0, Exists: exists})
			proved[outcome]++
			where := " " + shell.Join(b.Project, step.Dir) + "\n"
			if want, claimed := map[shell.Outcome]string{shell.Skipped: "", shell.Succeeded: "0" + where, shell.Failed: "1" + where}[outcome]; claimed && string(seen) != want {
				t.Errorf("%s\nended with %d; the check left %q, not %q", line, exit, seen, want)
			}
		}
	}
	if t.Log(proved); proved[shell.Succeeded] < 50 || proved[shell.Failed] < 50 {
		t.Errorf("too few proofs to mean much: %v", proved)
	}
}
