package shell

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func stepNamed(s *Script, name string) *Step {
	for _, step := range s.Steps {
		if len(step.Args) > 0 && step.Args[0] == name {
			return step
		}
	}
	return nil
}

func TestWhatAnExitStatusProves(t *testing.T) {
	for _, c := range []struct {
		line string
		ok   bool
		want Outcome
	}{
		{"check", true, Succeeded},
		{"check", false, Failed},
		{"a && check && b", true, Succeeded},
		{"a && check", false, Unproved},
		{"check | tail", true, Unproved},
		{"set -o pipefail; check | tail", true, Succeeded},
		{"set -o pipefail; check | tee log | cat | tail -5", false, Failed},
		{"set -o pipefail; check | echo | true", false, Unproved},
		{"set -o pipefail; check | tail -5 | true", false, Unproved},
		{"set -o pipefail; { echo start; check; } | tail", false, Failed},
		{"set -o pipefail; { echo start; check; } | true", false, Unproved},
		{"set -o pipefail; check | tail -n 5", false, Failed},
		{"set -o pipefail; check | tail -n 0", false, Unproved},
		{"set -o pipefail; check | tail -n", false, Unproved},
		{"set -o pipefail; check | tail 5", false, Unproved},
		{"check; b", true, Unproved},
		{"check || true", true, Unproved},
		{"check || exit 1; b", true, Succeeded},
		{"! check", true, Unproved},
		{"exit 0; check", true, Skipped},
		{"check &", true, Unproved},
		{"bash -c 'a; check'", true, Succeeded},
		{"trap 'exit 0' EXIT; check", true, Unproved},
		{"for i in 1 2; do check; done", true, Unproved},
	} {
		script, err := Parse(c.line, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := script.Prove(stepNamed(script, "check"), Ending{OK: c.ok, Exists: always}); got != c.want {
			t.Errorf("%q, ending well: %v: got %v, want %v", c.line, c.ok, got, c.want)
		}
	}
}

func TestWhichScriptsMayHideAFailure(t *testing.T) {
	for text, hides := range map[string]bool{
		"set -e; check; echo done":                 false,
		"set -e; log() { echo; }; log; check; log": false,
		"check; rc=$?; tidy; exit $rc":             false,
		"check; echo done":                         true,
		"if a; then cd b; fi; check; echo done":    true,
		"set -e; trap 'exit 0' EXIT; check":        true,
		"set -e; lax() { set +e; }; lax; check; b": true,
		"set -e; for i in a b; do check; done":     true,
		"case $1 in a) check;; *) true;; esac":     true,
		"set -e; main() { check; }; main":          true,
	} {
		script, err := ParseScript(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := script.Outcomes(stepNamed(script, "check")); len(got) == 0 || slices.Contains(got, Failed) != hides {
			t.Errorf("%q: the outcomes are %v", text, got)
		}
	}
}

// randomLine returns a line of the commands c0, c1 and so on, each used once.
func randomLine(random *rand.Rand, depth int, used *int) string {
	if depth == 0 || random.IntN(5) == 0 {
		*used++
		return fmt.Sprint("c", *used-1)
	}
	forms := []string{
		"%s && %s", "%s || %s", "{ %s; %s; }", "{ %s; } | { %s; }", "( %s; %s )", "{ ! { %s; } && %s; }",
		"if %s; then %s; fi", "{ %s || exit 1; %s; }", "( set -e; %s; %s )", "( set -o pipefail; { %s; } | { %s; } )",
	}
	return fmt.Sprintf(forms[random.IntN(len(forms))], randomLine(random, depth-1, used), randomLine(random, depth-1, used))
}

// Bash runs each line with commands that report their own status, and nothing proved may differ from it.
func TestSimpleProofsAgreeWithBash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	proved := 0
	for range 300 {
		used := 0
		line := randomLine(random, 3, &used)
		var commands strings.Builder
		for i := range used {
			fmt.Fprintf(&commands, "c%d() { echo c%[1]d=%d >&2; return %[2]d; }\n", i, random.IntN(2))
		}
		ran, exitErr := exec.Command("bash", "-c", commands.String()+line).CombinedOutput()
		script, err := Parse(line, "")
		if err != nil {
			t.Fatal(err)
		}
		for i := range used {
			name := fmt.Sprint("c", i)
			truth := Skipped
			if strings.Contains(string(ran), name+"=0") {
				truth = Succeeded
			} else if strings.Contains(string(ran), name+"=1") {
				truth = Failed
			}
			switch got := script.Prove(stepNamed(script, name), Ending{OK: exitErr == nil}); got {
			case Unproved:
			case truth:
				proved++
			default:
				t.Errorf("%s: proved %v of %s, but Bash ran %q", line, got, name, ran)
			}
		}
	}
	if proved < 100 {
		t.Errorf("only %d outcomes were proved", proved)
	}
}
