//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// brokenModule gives the Bed a Go module whose one test fails, and the tools to run it.
func brokenModule(t *testing.T) *testbed.Bed {
	b := testbed.New(t)
	b.Write("project/go.mod", "module example.com/app\n\ngo 1.22\n")
	b.Write("project/sum/sum.go", "package sum\n\nfunc Sum(a, b int) int { return a - b }\n")
	b.Write("project/sum/sum_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n")
	env := strings.Split(string(testbed.Must(exec.Command("go", "env", "GOROOT", "GOCACHE").Output())), "\n")
	b.Env = append(b.Env, "PATH="+filepath.Join(env[0], "bin")+":/usr/bin:/bin", "GOCACHE="+env[1], "GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0")
	return b
}

// wantNotesToNameTheirEvidence runs a script whose every note is the status and scope that it should get.
func wantNotesToNameTheirEvidence(t *testing.T, b *testbed.Bed, scripts rig.Scripts, count int) {
	r := rig.New(b, scripts)
	r.Wire()
	session := r.Run("main", "--permission-mode=acceptEdits")
	notes := b.Log()
	for i, n := range notes {
		if got := strings.TrimSpace(n.Verification.Status + " " + n.Verification.Scope); got != n.Text {
			t.Errorf("note %d: got %q, want %q", i, got, n.Text)
		}
	}
	if len(notes) != count || t.Failed() {
		t.Errorf("%d notes of %d\n%s%+v", len(notes), count, b.Run("evidence"), session.Results)
	}
}

func TestEvidenceFollowsTestsAndEdits(t *testing.T) {
	t.Parallel()
	b := brokenModule(t)
	source := filepath.Join(b.Project, "sum", "sum.go")
	wantNotesToNameTheirEvidence(t, b, rig.Scripts{"main": {
		rig.Scrobble("unverified"),
		rig.Bash("go test ./..."), rig.Scrobble("failed full"),
		rig.Call("Read", standin.Fields{"file_path": source}),
		rig.Call("Edit", standin.Fields{"file_path": source, "old_string": "a - b", "new_string": "a + b"}),
		rig.Bash("go test ./..."), rig.Scrobble("passed full"),
		rig.Call("Write", standin.Fields{"file_path": filepath.Join(b.Project, "doc.go"), "content": "package app\n"}),
		rig.Scrobble("stale full"),
	}}, 4)
}

// Claude Code reports each of these failing runs as a success.
func TestEvidenceIsNotMisledByTheHarness(t *testing.T) {
	t.Parallel()
	wantNotesToNameTheirEvidence(t, brokenModule(t), rig.Scripts{"main": {
		rig.Bash("go test ./... >/dev/null 2>&1; echo done"), rig.Scrobble("inconclusive full"),
		rig.Bash("go test ./... && grep -r Sum sum"), rig.Scrobble("inconclusive full"),
		rig.Bash("set -e; go test ./...; echo done"), rig.Scrobble("failed full"),
	}}, 3)
}

func TestAPipedCheckIsBoundToTheCode(t *testing.T) {
	t.Parallel()
	const piped, fixed = "go test ./... 2>&1 | tail -20", "package sum\n\nfunc Sum(a, b int) int { return a + b }\n"
	b := brokenModule(t)
	repo := testbed.InitGitRepo(b.Project, map[string]string{"README.md": "Sums.\n"})
	outside := func(text string, next rig.Turn) rig.Turn {
		return next.After(func() { repo.Write("sum/sum.go", text) })
	}
	wantNotesToNameTheirEvidence(t, b, rig.Scripts{"main": {
		rig.Bash(piped), rig.Scrobble("failed full"),
		outside(fixed, rig.Bash(piped)), rig.Scrobble("passed full"),
		outside(fixed+"// A person's edit.\n", rig.Scrobble("stale full")),
		outside(fixed, rig.Scrobble("passed full")),
	}}, 4)
	if shown := b.Run("show", b.Log()[2].ID); !strings.Contains(shown, "sum/sum.go") {
		t.Errorf("show does not name the file:\n%s", shown)
	}
}

func TestEvidenceKnowsWhereACheckRan(t *testing.T) {
	t.Parallel()
	wantNotesToNameTheirEvidence(t, brokenModule(t), rig.Scripts{
		"main": {
			rig.Bash("cd sum && go vet ./..."), rig.Scrobble("passed targeted"),
			rig.Spawn("sub", "general-purpose", ""),
			rig.Bash("cd .. && go build ./..."), rig.Scrobble("passed full"),
			rig.Bash("cd sum && go test ./..."), rig.Scrobble("failed targeted"),
		},
		"sub": {rig.Bash("cd .. && go vet ./..."), rig.Scrobble("passed full")},
	}, 4)
}
