//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// project commits a small project, with more files as names and contents in
// turn, and makes it the working directory.
func project(t *testing.T, files ...string) {
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "BYLINE_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("PATH", os.Getenv("PATH"))
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	files = append([]string{
		".gitignore", "/bin/\n/dist/\n", "go.mod", "module small\n\ngo 1.26\n", "README.md", "read me",
		"Makefile", "dist:\n\tmkdir -p dist/work && cd dist && echo bytes | tee a.tar.gz a.zip a.tgz metadata.json\n" +
			"test:\n\tgo test -vet=off $(TESTFLAGS) ./...\n",
	}, files...)
	for ; len(files) > 0; files = files[2:] {
		testbed.Check(os.MkdirAll(filepath.Dir(files[0]), 0o700))
		testbed.Check(os.WriteFile(files[0], []byte(files[1]), 0o600))
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "first")
	git("tag", "v1.2.3")
}

func git(args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
	return strings.TrimSpace(string(testbed.Must(cmd.Output())))
}

var onlyGit = [][]string{{"git", "--version"}}

func doing(do func(*gate, context.Context) error) step { return step{"do it", 5 * time.Minute, do} }

func script(text string) step {
	return doing(func(g *gate, ctx context.Context) error { return g.in(g.source).check(ctx, "sh", "-c", text) })
}

// refused requires a run to fail and to leave no sign of success.
func refused(t *testing.T, tools [][]string, steps ...step) error {
	t.Helper()
	var stdout strings.Builder
	err := run(t.Context(), tools, steps, &stdout, io.Discard)
	if _, absent := os.Stat("dist"); err == nil || stdout.Len() > 0 || absent == nil {
		t.Fatalf("error %v, stdout %q, dist %v", err, &stdout, absent)
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	return err
}

func TestSuccessPrintsProvenanceAndWritesTheArchives(t *testing.T) {
	project(t, "a_test.go", "package a\nimport \"testing\"\nfunc TestA(*testing.T) {}", "b/b.go", "package b")
	t.Setenv("GOFLAGS", "-run=none")
	t.Setenv("SECRET", "value")
	var stdout strings.Builder
	scrubbed := script(`test -z "$SECRET" && test "$HOME" != '` + os.Getenv("HOME") + `'`)
	if err := run(t.Context(), onlyGit, []step{scrubbed, doing((*gate).buildTwice), doing(testTarget("test"))}, &stdout, io.Discard); err != nil {
		t.Fatal(err)
	}
	line, rest, _ := strings.Cut(stdout.String(), "\n")
	var p provenance
	testbed.Check(json.Unmarshal([]byte(line), &p))
	if rest != "BYLINE_GATE=GO\n" || p.Commit != git("rev-parse", "HEAD") || p.Tests != 1 || len(p.SHA256) != 3 || !strings.HasPrefix(p.Tools["git"], "git version") {
		t.Errorf("it printed %s", &stdout)
	}
	sums := string(testbed.Must(os.ReadFile("dist/SHA256SUMS")))
	for name, digest := range p.SHA256 {
		if sum := fmt.Sprintf("%x", sha256.Sum256(testbed.Must(os.ReadFile("dist/"+name)))); sum != digest || !strings.Contains(sums, sum+"  "+name+"\n") {
			t.Errorf("%s has the digest %s", name, sum)
		}
	}
}

func TestInheritedVariablesAreNamedButNotShown(t *testing.T) {
	project(t)
	t.Setenv("BYLINE_HOME", "/private/value")
	t.Setenv("BYLINE_SKIP", "")
	err := refused(t, onlyGit)
	if text := err.Error(); !errors.Is(err, errInherited) || !strings.Contains(text, "BYLINE_HOME") || !strings.Contains(text, "BYLINE_SKIP") || strings.Contains(text, "private") {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	tests, builds := doing(testTarget("test")), doing((*gate).buildTwice)
	slow := script("sleep 600 & wait")
	slow.limit = 50 * time.Millisecond
	for name, c := range map[string]struct {
		files []string
		tools [][]string
		step  step
		want  error
	}{
		"a missing tool":       {tools: [][]string{{"no-such-tool"}}, want: errMissingTool},
		"a timeout":            {step: slow, want: errTimeout},
		"an edit to the copy":  {step: script("echo >>README.md"), want: errChanged},
		"a file left behind":   {step: script("echo >stray"), want: errChanged},
		"no tests":             {files: []string{"a.go", "package a"}, step: tests, want: errNoTests},
		"a path in the binary": {files: []string{"Makefile", "dist:\n\tmkdir dist && pwd >dist/a.zip\n"}, step: builds, want: errDiffers},
		"a skipped subtest": {
			files: []string{"a_test.go", "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Run(\"b\", func(t *testing.T) { t.SkipNow() }) }"},
			step:  tests, want: errSkipped,
		},
		"a new commit": {step: doing(func(*gate, context.Context) error {
			git("commit", "--allow-empty", "-m", "second")
			return nil
		}), want: errChanged},
	} {
		t.Run(name, func(t *testing.T) {
			project(t, c.files...)
			if err := refused(t, c.tools, c.step); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestUncommittedWorkIsRefusedBeforeAnyStep(t *testing.T) {
	project(t)
	testbed.Check(os.WriteFile("README.md", nil, 0o600))
	if err := refused(t, onlyGit, script("false")); !errors.Is(err, errChanged) {
		t.Error(err)
	}
}

func TestAFailingTestIsShownAndEarlierArchivesAreGone(t *testing.T) {
	project(t, "dist/old.zip", "", "a_test.go", "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Error(\"the reason\") }")
	if err := refused(t, onlyGit, doing(testTarget("test"))); !strings.Contains(err.Error(), "the reason") {
		t.Error(err)
	}
}

func TestAFailedCleanUpIsARefusal(t *testing.T) {
	project(t)
	// Nothing under a link to itself can be removed, even by root.
	loop := filepath.Join(t.TempDir(), "loop")
	testbed.Check(os.Symlink(loop, loop))
	err := refused(t, onlyGit, doing(func(g *gate, _ context.Context) error {
		temp := g.temp
		g.temp, g.clones = filepath.Join(loop, "temp"), nil
		return os.RemoveAll(temp)
	}))
	if !errors.Is(err, errCleanUp) {
		t.Error(err)
	}
}

func TestTheMainJobFailsOnBinariesThatDoNothing(t *testing.T) {
	project(t)
	job := doing(func(g *gate, ctx context.Context) error {
		for _, program := range programs {
			testbed.Check(os.WriteFile(filepath.Join(g.temp, program), []byte("#!/bin/sh\n"), 0o700))
		}
		return g.mainJob(ctx, testbed.Must(g.newUser()), g.temp)
	})
	if err := refused(t, onlyGit, job); !strings.Contains(err.Error(), "MCP server did not start") {
		t.Error(err)
	}
}
