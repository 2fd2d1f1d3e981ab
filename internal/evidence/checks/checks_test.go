package checks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

type files = map[string]string

// inspect returns the checks of the last command of a line, in a project that has only some files.
func inspect(t *testing.T, project files, line string) []Planned {
	t.Helper()
	root := testbed.Must(filepath.Abs("/shop"))
	tree := fstest.MapFS{}
	for name, text := range project {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	steps := testbed.Must(shell.Parse(line, "")).Steps
	step := steps[len(steps)-1]
	return Inspect(step, Context{
		Dir:      func() string { return shell.Join(root, step.Dir) },
		Projects: workspace.Only(workspace.Project{Root: root, FS: tree}),
	}).Checks
}

// only returns the one check of a line.
func only(t *testing.T, project files, line string) Planned {
	t.Helper()
	found := inspect(t, project, line)
	if len(found) != 1 {
		t.Fatalf("%q has %d checks", line, len(found))
	}
	return found[0]
}

// afterSuccess says what an exit status of 0 proves of a line, with no output.
func afterSuccess(t *testing.T, project files, line string) string {
	t.Helper()
	check := only(t, project, line)
	switch {
	case check.Doubt != "":
		return "inconclusive"
	case check.Full():
		return "passed " + string(check.Kind) + " full"
	}
	return "passed " + string(check.Kind) + " targeted"
}

func TestWhichGeneralChecksHaveTests(t *testing.T) {
	for makefile, want := range map[string]note.Testing{
		"check:\n\tgo vet ./...":                                     note.WithoutTests,
		"check:\n\tnpx svelte-check":                                 note.WithoutTests,
		"check:\n\tgo vet ./...\n\tgo test ./...":                    note.WithTests,
		"check: test\n\tgo vet ./...\ntest:\n\t./suite":              note.WithTests,
		"check:\n\t$(MAKE) test\ntest:\n\t./suite":                   note.WithTests,
		"check: test\n\tgo vet ./...\ntest:\n\t@echo none yet":       note.WithoutTests,
		"check: test\n\tgo vet ./...\ntest:\n\t-./suite":             "",
		"check:\n\tgo vet ./...\n\t./ci":                             "",
		"check:\n\tgo vet ./...\n\t[ -z \"$$DB\" ] || go test ./...": "",
	} {
		if got := only(t, files{"go.mod": "", "Makefile": makefile}, "make check").Tests; got != want {
			t.Errorf("%q: got %q, want %q", makefile, got, want)
		}
	}
}

func TestReach(t *testing.T) {
	monorepo := files{"package.json": `{"workspaces": ["p/*"]}`, "p/a/package.json": `{"scripts": {"test": "jest"}}`, "p/b/package.json": "{}"}
	nested := files{"go.mod": "", "tools/go.mod": "", "a/testdata/go.mod": "", "Makefile": "test:\n\tgo test ./...\ntest-all: test\n\tcd tools && go test ./..."}
	for _, c := range []struct {
		project    files
		line, want string // want is the family, the paths, each folder outside them after a "-", and the filter
	}{
		{monorepo, "pnpm -r test", "node ..."},
		{monorepo, "npm test --workspaces", "node ..."},
		{monorepo, "yarn workspaces foreach -A run test", "node ..."},
		{monorepo, "yarn workspaces foreach --since run test", "node ... --since"},
		{monorepo, "pnpm -r --filter a test", "node ... --filter=a"},

		{nested, "go test ./...", "go ... -tools"},
		{nested, "go test ./a/...", "go a/..."},
		{nested, "make test", "go ... -tools"},
		{nested, "make test-all", "go ..."},
		{files{"go.mod": "", "Makefile": "test:\n\tgo test ./...\n\tpytest"}, "make test", "..."},

		{files{"backend/go.mod": "", "README.md": ""}, "cd backend && go test ./...", "go ..."},
		{files{"backend/go.mod": ""}, "cd backend && go test ./a/...", "go backend/a/..."},
		{files{"backend/go.mod": "", "web/package.json": "{}"}, "cd backend && go test ./...", "go backend/..."},
		{files{"backend/go.mod": "", "tests/api.bats": ""}, "cd backend && go test ./...", "go backend/..."},
		{files{"shop.sln": "", "a/a.csproj": ""}, "dotnet test shop.sln", "dotnet ..."},
		{files{"src/shop.sln": "", "src/a/a.csproj": ""}, "dotnet test src/shop.sln", "dotnet ..."},
		{files{"shop.sln": "", "all.sln": ""}, "dotnet test shop.sln", "dotnet ... shop.sln"},

		{files{"setup.py": "", "tests/test_a.py": "", ".venv/test_b.py": ""}, "pytest tests/", "python ..."},
		{files{"setup.py": "", "tests/test_a.py": ""}, "pytest tests/test_a.py", "python tests/test_a.py"},
		{files{"setup.py": "", "tests/test_a.py": "", "app/b_test.py": ""}, "pytest tests/", "python tests/..."},
		{files{"pytest.ini": "python_files = check_*.py", "tests/check_a.py": ""}, "pytest tests/", "python tests/..."},
		{files{"pytest.ini": "[pytest]\ntestpaths = unit", "unit/test_a.py": ""}, "pytest", "python ..."},
		{files{"pytest.ini": "[pytest]\ntestpaths =\n  unit\naddopts = slow", "unit/test_a.py": "", "slow/test_b.py": ""}, "pytest", "python ... -slow"},
		{files{"pyproject.toml": "testpaths = [\n  \"unit\", # fast\n]", "unit/test_a.py": "", "slow/test_b.py": ""}, "pytest", "python ... -slow"},
		{files{"pytest.ini": "[pytest]\ntestpaths = unit", "unit/test_a.py": "", "slow/test_b.py": ""}, "pytest .", "python ..."},
	} {
		reach := only(t, c.project, c.line).Reach
		words := append([]string{reach.Family}, reach.Paths...)
		for _, folder := range reach.Outside {
			words = append(words, "-"+folder)
		}
		if got := strings.TrimSpace(strings.Join(append(words, reach.Filter), " ")); got != c.want {
			t.Errorf("%q in %v: got %q, want %q", c.line, c.project, got, c.want)
		}
	}
}

func TestPipefailInATaskfile(t *testing.T) {
	const piped = "    cmds:\n      - pytest | tee log\n"
	for taskfile, want := range map[string]string{
		"tasks:\n  test:\n" + piped: "inconclusive",
		"tasks:\n  test:\n" + piped + "  lint:\n    set: [pipefail]\n    cmd: ruff":          "inconclusive",
		"tasks:\n  test:\n    set: [pipefail]\n" + piped:                                     "passed test full",
		"set:\n  - pipefail\ntasks:\n  test:\n" + piped:                                      "passed test full",
		"tasks:\n  test:\n    cmds:\n      - cmd: pytest | tee log\n        set: [pipefail]": "passed test full",
	} {
		if got := afterSuccess(t, files{"setup.py": "", "Taskfile.yml": taskfile}, "task test"); got != want {
			t.Errorf("%q: got %q, want %q", taskfile, got, want)
		}
	}
}

func TestAGoalWithManyNeedsIsReadOnlyInPart(t *testing.T) {
	for _, fanOut := range []int{50, 10_000} {
		var makefile strings.Builder
		makefile.WriteString("test: t0\n")
		for i := range 10_000 {
			fmt.Fprintf(&makefile, "t%d: t%d\nt%[2]d:\n\tgo test ./p%[2]d\n", i/fanOut, i+1)
		}
		if parts := len(only(t, files{"go.mod": "", "Makefile": makefile.String()}, "make test").Plan.Parts); parts > maxEffort {
			t.Errorf("read %d commands, with %d needs for each target", parts, fanOut)
		}
	}
}
