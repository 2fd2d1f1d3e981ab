package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

func TestStatusRule(t *testing.T) {
	for story, want := range map[string]string{
		"e":                                "unverified",
		"-go test ./..., +go test ./...":   "passed test full",
		"+go test ./..., -go test ./...":   "failed test full",
		"+go test ./..., e":                "stale test full",
		"-go test ./..., e":                "stale test full",
		"+go test ./..., +go vet ./...":    "passed test full",
		"+go test ./..., +go test ./pkg":   "passed test full",
		"+go test ./..., -go test ./pkg":   "failed test targeted",
		"+go test ./..., -go vet ./...":    "failed lint",
		"-go test ./..., +go vet ./...":    "failed test full",
		"-go test ./..., +go test ./pkg":   "failed test full",
		"-go test ./..., +npm test":        "failed test full go test",
		"-go test ./..., +make test":       "failed test full go test",
		"-go test ./pkg, +go test ./...":   "passed test full",
		"-go test ./..., e, +go vet ./...": "stale test full",
		"-go test ./..., e, +npm test":     "stale test full go test",
		"-go test ./..., e, +make test":    "passed test full make test",
		"-go vet ./..., e, +go test ./...": "passed test full",

		"-go test ./..., e, +make check":                    "passed check full",
		"-go test ./..., +make check":                       "failed test full",
		"-go test ./..., e, +make validate":                 "stale test full",
		"-make check, e, +go test ./pkg":                    "stale check full",
		"-make check, e, +go test ./...":                    "passed test full",
		"-go test ./..., e, +go test ./pkg":                 "stale test full",
		"+go test ./..., e, +go test ./pkg":                 "passed test targeted",
		"+go test ./..., e, +go vet ./...":                  "passed lint",
		"-go test -run A ./pkg, e, +go test ./pkg":          "passed test targeted",
		"-go test -run A ./pkg, +go test -run B ./pkg":      "failed",
		"-go test ./..., +go test -short ./...":             "failed",
		"-go test -race ./..., +go test ./...":              "failed",
		"-go test -C tools ./..., e, +go test ./...":        "stale test targeted",
		"-pytest tests/test_a.py::one, +pytest tests":       "passed test full",
		"-go test ./..., +go test ./... | tail":             "failed",
		"-go test ./..., e, +go test ./... | tail":          "inconclusive",
		"+go test ./..., +go test ./... | tail":             "inconclusive",
		"+go test ./... | tail, +go test ./...":             "passed",
		"+go test ./... | tail, +go vet ./...":              "inconclusive test",
		"+go test ./..., +go test ./pkg | tail":             "inconclusive test targeted",
		"-go test ./..., -go test ./pkg, +go test ./pkg":    "failed test full",
		"-go test ./..., e, -go test ./pkg, +go test ./pkg": "stale test full",

		"+go test ./..., -go build ./... && go test ./...": "inconclusive test full",

		"-go test -tags=db ./..., e, +go test ./...":                        "stale",
		"-go test -tags=db ./..., -go test ./..., e, +go test ./...":        "stale",
		"-go test -tags=db ./..., +go test -race -tags e2e,db ./...":        "failed",
		"-GOFLAGS=-tags=db go test ./..., e, +go test -tags=db ./...":       "passed",
		"-cargo test --all-features, e, +cargo test":                        "stale",
		"-cargo test -F db, e, +cargo test --all-features":                  "passed",
		"-cargo test -- --ignored, e, +cargo test":                          "stale",
		"-make test-all, e, +go test ./...":                                 "stale",
		"-go test -tags=integration ./..., e, +make test":                   "stale",
		"-go test -tags=integration ./..., e, +make test-all":               "passed",
		"-INTEGRATION=1 go test ./..., +go test ./...":                      "failed",
		"-INTEGRATION=1 go test ./..., +INTEGRATION=0 go test ./...":        "failed",
		"-export E2E=1; npm test, e, +npm test":                             "stale",
		"-make test E2E=1, e, +make test":                                   "stale",
		"-DB=postgres pytest, +DB=sqlite pytest":                            "failed",
		"-INTEGRATION=1 go test ./..., +env INTEGRATION=true go test ./...": "passed",
		"-DB_URL=pg://a pytest, +DB_URL=pg://b pytest":                      "passed",
		"-go test ./..., +SKIP_SLOW=1 go test ./...":                        "failed",
		"-go test -v -race -count=1 ./..., e, +go test ./...":               "passed",
		"-CI=1 RUST_BACKTRACE=1 cargo test, e, +cargo test":                 "passed",
		"-out=/tmp/log; go test ./... >$out, e, +go test ./...":             "passed",
		"-RUN=-run=A make test, e, +make test":                              "passed",
		"-make test PKG=./pkg, e, +make test":                               "passed",
	} {
		b := newBench(t, polyglot)
		b.play(story)
		if got := b.says(); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", story, got, want)
		}
	}
}

func TestWhetherAGeneralCheckRunsTests(t *testing.T) {
	for command, want := range map[string]note.Testing{"make check": note.WithTests, "make validate": note.WithoutTests, "make check-all": "", "make test": ""} {
		b := newBench(t, polyglot)
		b.write(map[string]string{"Makefile": polyglot["Makefile"] + "\ncheck-all: lint\n\t./ci/run\n"})
		b.pass(command)
		if got := b.look().Checks[0].Tests; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestWhoseCheckItIs(t *testing.T) {
	b := newBench(t, polyglot)
	own := func(b bench, want bool) {
		t.Helper()
		if v := b.look().Verification; v.Status != note.Passed || *v.Own != want {
			t.Errorf("%+v: %s, own %v", b.who, v.Status, *v.Own)
		}
	}
	if b.look().Verification.Own != nil {
		t.Error("own is set with no check")
	}
	one, two := b.as("s", "one"), b.as("s", "two")
	one.pass("go test ./...")
	own(one, true)
	own(two, false)
	own(b, false)
	two.pass("go test ./...")
	own(one, true)
	own(two, true)

	b.as("cleared", "").want("unverified")
	own(b.as("cleared", "one"), true)
	one.fail("go test ./...")
	b.as("cleared", "one").pass("go vet ./...")
	b.as("cleared", "one").want("failed test")
	b.as("cleared", "").pass("go test ./...")
	b.as("cleared", "one").want("passed test")
}

func TestEditsByAnySession(t *testing.T) {
	b := newBench(t, polyglot)
	other := b.as("other", "")
	other.edit("before.go")
	b.pass("go test ./...")
	b.want("passed")
	other.edit("main.go")
	other.edit("web/new/a.js")
	other.edit("main.go")
	if s := b.look(); s.Verification.Status != note.Stale || !slices.Equal(s.Edited, []string{"main.go", "web/new/a.js"}) {
		t.Errorf("got %+v", s)
	}

	t.Run("while the check ran", func(*testing.T) {
		other.edit("main.go")
		slow := b.bash("sed -i s/a/b/ main.go && go test ./...", 0)
		slow.Duration = 3 * time.Second
		b.do(slow)
		b.want("stale")
	})
	t.Run("with the clock set back", func(*testing.T) {
		*b.now = b.now.Add(time.Hour)
		b.pass("go test ./...")
		*b.now = b.now.Add(-2 * time.Hour)
		other.edit("main.go")
		b.want("stale")
		b.pass("go test ./...")
		b.want("passed")
	})
}

func TestWorkspaces(t *testing.T) {
	b := newBench(t, polyglot)
	b.write(map[string]string{"../other/go.mod": "", "../other/inner/go.mod": "", "../notes/a.txt": ""})
	testbed.Check(os.Symlink(b.root, filepath.Join(b.root, "../link")))
	testbed.Check(os.Symlink(filepath.Join(b.root, "main.go"), filepath.Join(b.root, "../other/linked.go")))
	for path, want := range map[string]string{
		"tools/a.go": "stale", "../link/new/a.go": "stale", "../other/linked.go": "stale",
		"../other/a.go": "passed", "../notes/a.txt": "passed", "../project-two/a.go": "passed",
	} {
		b.in("../link").pass("go test ./...")
		if b.as("other", "").in("../notes").edit(path); !strings.HasPrefix(b.in("pkg").says(), want) {
			t.Errorf("after an edit of %s: got %q, want %s", path, b.says(), want)
		}
	}
	b.in("../notes").want("outside")
	b.in("../gone").want("outside")

	b.in("../other").pass("go test ./...")
	b.edit("../other/inner/a.go")
	b.in("../other").want("stale")
}

func TestWhichWorkspaceIsJudged(t *testing.T) {
	const here, there, change = "go test ./...", "cd ../a && go test ./...", "+cd ../a && touch a.go"
	start := func() bench {
		return newBench(t, map[string]string{"go.mod": "", "../a/go.mod": ""}).as("s", "sub")
	}
	for story, want := range map[string]string{
		"+" + here + ", " + change + ", -" + there: "failed a",
		"+" + here + ", " + change:                 "unverified a",
		"+" + here + ", +" + there + ", " + change: "stale a",
		"+" + here + ", +" + there + " | tail":     "inconclusive a",
		change + ", +" + there:                     "passed a",
		"-" + there + ", +" + here:                 "passed project",
		"-" + here + ", +" + there:                 "failed project",
		"-" + here + ", " + change:                 "failed project",
		"e, +" + there:                             "unverified project",
	} {
		b := start()
		b.play(story)
		if s := b.look(); string(s.Verification.Status)+" "+filepath.Base(s.Root) != want {
			t.Errorf("%s: got %+v, want %q", story, s, want)
		}
	}

	b := start()
	parent := b.as("s", "")
	parent.fail(here)
	b.pass(there)
	b.want("passed")
	parent.want("failed")

	parent.pass(here)
	b.fail(there)
	b.as("cleared", "sub").in("../a").want("failed")
	parent.in("../a").fail(here)
	parent.want("failed")
	testbed.Check(os.RemoveAll(filepath.Join(b.root, "../a")))
	b.want("passed")
}

func TestAHomeOfDotfilesIsNoWorkspace(t *testing.T) {
	b := newBench(t, map[string]string{".git/HEAD": "", "package.json": "{}", "notes/a": "", "app/go.mod": ""})
	t.Setenv("HOME", b.root)
	t.Setenv("USERPROFILE", b.root)
	b.in("notes").want("outside")
	b.in("app").pass("go test ./...")
	b.in("app").want("passed test full")
}

func TestManyPassesDoNotPushOutAFailure(t *testing.T) {
	b := newBench(t, polyglot)
	b.fail("go test ./...")
	b.edit("main.go")
	for i := range 100 {
		b.pass(fmt.Sprintf("go test -run T%d ./...", i))
	}
	b.want("stale test full")
}
