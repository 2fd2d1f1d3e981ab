//go:build unix

package runs

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
)

func shell(script string) []string { return []string{"sh", "-c", script, "sh", "{run}"} }

func ci(script string) config.Source {
	return config.Source{
		Command: shell(script), State: "conclusion", Commit: "sha", Timeout: time.Minute,
		Succeeded: []string{"success"}, Failed: []string{"failure"}, Defer: []string{"unknown"},
	}
}

func TestOnlyAListedStateEndsARun(t *testing.T) {
	const deferred = `echo '{"conclusion":"unknown","sha":"abcdef0"}'`
	for _, c := range []struct {
		script, fallback string
		status           note.RunStatus
		commit, fault    string
	}{
		{script: `echo '{"conclusion":"success","sha":"ABCDEF012"}'`, status: note.RunSucceeded, commit: "abcdef012"},
		{script: `printf '\357\273\277{"conclusion":"failure","sha":"--help me"}\r\n'`, status: note.RunFailed},
		{script: `test "$1" = 42 && echo '{"conclusion":"success"}'`, status: note.RunSucceeded},
		{script: `echo '{"conclusion":"neutral"}'`, status: note.RunWaiting},
		{script: `echo '{"conclusion":"successful"}'`, status: note.RunWaiting},
		{script: `echo '{"conclusion":null}'`, status: note.RunWaiting},
		{script: `echo '{"conclusion":["success"]}'`, status: note.RunWaiting, fault: "no single value"},
		{script: `echo '{"status":"success"}'`, status: note.RunWaiting, fault: "no single value"},
		{script: `echo '{"conclusion":"success",'`, status: note.RunWaiting, fault: "not JSON"},
		{script: `echo '{"conclusion":"success"}'; printf 'no \033[1mlogin' >&2; exit 4`, status: note.RunWaiting, fault: `exit status 4: no \x1b[1mlogin`},
		{script: `echo '{"conclusion":"success"}'; yes ' '`, status: note.RunWaiting, fault: "more than 1 MiB"},
		{script: deferred, fallback: `echo '{"conclusion":"success"}'`, status: note.RunSucceeded, commit: "abcdef0"},
		{script: deferred, fallback: deferred, status: note.RunWaiting, commit: "abcdef0"},
		{script: deferred, fallback: `echo '{"conclusion":"success"}'; false`, status: note.RunWaiting, fault: "the fallback"},
		{script: `echo '{"conclusion":"queued"}'`, fallback: `echo '{"conclusion":"success"}'`, status: note.RunWaiting},
	} {
		s := ci(c.script)
		s.Fallback = shell(c.fallback)
		answer, err := AskSource(t.Context(), s, "42", t.TempDir())
		if answer.Status != c.status || answer.Commit != c.commit || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s, then %s: got %+v, %v", c.script, c.fallback, answer, err)
		}
	}
}

func TestWithNoPathTheStateIsTheTrimmedOutput(t *testing.T) {
	s := ci(`printf ' success\r\n'`)
	s.State = ""
	if answer, err := AskSource(t.Context(), s, "42", t.TempDir()); answer.Status != note.RunSucceeded {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestATimeoutEndsTheChildrenToo(t *testing.T) {
	dir := t.TempDir()
	s := ci(`echo '{"conclusion":"success"}'; sleep 600 & echo $! >child; wait`)
	var child []byte
	// A loaded machine may not get as far as starting the child.
	for s.Timeout = 100 * time.Millisecond; len(child) == 0; s.Timeout *= 2 {
		answer, err := AskSource(t.Context(), s, "42", dir)
		if answer.Status != note.RunWaiting || err == nil || !strings.Contains(err.Error(), "timed out") {
			t.Fatalf("got %+v, %v", answer, err)
		}
		child, _ = os.ReadFile(filepath.Join(dir, "child"))
	}
	testbed.Eventually(t, "the child to end", func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(child))).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}

func TestTheEnvironmentIsNotTheSessions(t *testing.T) {
	t.Setenv("GH_REPO", "another/project")
	t.Setenv("PATH", t.TempDir())
	s := ci("")
	s.Secret, s.Env = "whsec_c2VjcmV0", map[string]string{"GH_HOST": "example.invalid"}
	var names []string
	for line := range strings.Lines(testbed.Must(runCommand(t.Context(), s, []string{"env"}, t.TempDir()))) {
		name, _, _ := strings.Cut(line, "=")
		names = append(names, name)
	}
	if !slices.Equal(names, []string{"GH_HOST", "HOME", "LANG", "NO_COLOR", "PATH"}) {
		t.Errorf("the command saw %v", names)
	}
}

func FuzzReadAnswer(f *testing.F) {
	f.Add(`{"conclusion":"success","sha":"abcdef0"}`)
	f.Add(`{"conclusion":"success"`)
	f.Fuzz(func(t *testing.T, output string) {
		answer, err := readAnswer(ci(""), output)
		if answer.Status == note.RunSucceeded && (err != nil || answer.State != "success") || answer.Commit != commitID(answer.Commit) {
			t.Errorf("got %+v, %v", answer, err)
		}
	})
}
