package cmdline

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// inProject returns a line that runs at the top of a project that has only some files.
func inProject(text string, files map[string]string) Line {
	root := testbed.Must(filepath.Abs("/shop"))
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return Line{Text: text, Dir: root, Projects: workspace.Only(workspace.Project{Root: root, FS: tree})}
}

func TestParts(t *testing.T) {
	t.Parallel()
	project := map[string]string{
		"go.mod":   "",
		"Makefile": "check: lint test\nlint:\n\tgo vet ./...\ntest:\n\tgo test ./...",
		"package.json": `{"scripts": {"lint": "eslint .", "lint:fix": "npm run lint -- --fix", "test": "jest", "test:e2e": "./drive",
			"validate": "npm run lint && npm test", "ci": "eslint . || true; jest", "verify": "eslint src && npm run test:e2e"}}`,
	}
	const jestFailed = "Tests:       1 failed, 2 passed, 3 total"
	const goFailed = "--- FAIL: TestAdd (0.00s)\nFAIL"
	for _, c := range []struct {
		line   string
		exit   int
		output string
		want   string
	}{
		{"npx eslint .", 0, "", ""},
		{"npm run validate", 0, "", "lint eslint ... passed; test jest ... passed; included"},
		{"npm run validate", 1, jestFailed, "lint eslint ... passed; test jest ... failed; included"},
		{"npm run validate", 1, "✖ 1 problem (1 error, 0 warnings)", "lint eslint ... failed; test jest ...; included"},
		{"npm run validate", 1, "", "lint eslint ...; test jest ...; included"},
		{"npm run validate", 1, "No tests found, exiting with code 1", "lint eslint ... passed; test jest ...; included"},
		{"npm run validate", 2, "Oops! Something went wrong", "lint eslint ...; test jest ...; included"},
		{"npm run ci", 1, jestFailed, "lint eslint ...; test jest ... failed; included"},
		{"npm run verify", 0, "", "lint eslint src passed; test npm run test:e2e ... test:e2e passed; included"},
		{"npm run lint:fix", 0, "", "lint eslint ... passed;"},
		{"npm test -- cart", 0, "", "test jest ... cart passed;"},
		{"SKIP_DB=1 npm test", 0, "", "test jest ... SKIP_DB=1 passed;"},
		{"make check", 2, goFailed, "lint go vet ... passed; test go test ... failed; included"},
		{"make -j2 check", 2, goFailed, "lint go vet ...; test go test ... failed; included"},
		{"make check", 0, "?   \tshop\t[no test files]", "lint go vet ... passed; test go test ...;"},
	} {
		done := Read(inProject(c.line, project), Ending{Exit: &c.exit, Output: c.output}).Runs[0]
		got := ""
		for _, part := range done.Parts {
			words := fmt.Sprintln(part.Kind, part.Command, part.Paths[0], part.Filter, part.Result)
			got += strings.Join(strings.Fields(words), " ") + "; "
		}
		if got = strings.TrimSpace(got + string(done.Tests)); got != c.want {
			t.Errorf("%q, exit %d: got %q, want %q", c.line, c.exit, got, c.want)
		}
	}
}

func TestAFixerReportsOnTheCodeThatItLeaves(t *testing.T) {
	t.Parallel()
	project := map[string]string{"package.json": `{"scripts": {"lint": "eslint .", "lint:fix": "next lint --fix", "test": "jest && prettier --write ."}}`}
	for text, first := range map[string]bool{"npx eslint --fix .": true, "npm run lint -- --fix": true, "npm run lint:fix": true, "npm test": false} {
		done := Read(inProject(text, project), Ending{Exit: new(0)}).Runs[0]
		if (done.Before == note.Disturbed) != first || (done.After == note.Disturbed) == first {
			t.Errorf("%q: before it %v, and after it %v", text, done.Before, done.After)
		}
	}
}

func TestIntricateScriptsAreJudgedByTheirOutput(t *testing.T) {
	t.Parallel()
	const passed = "ok  \tshop/a\t0.1s\n"
	for _, script := range []string{
		"for m in a b; do go test ./$m; done",
		"set -e\nmain() { go test ./...; echo done; }\nmain",
		"case $1 in *) go test ./...;; esac",
		"go test ./...\nif [ $? -ne 0 ]; then exit 1; fi",
	} {
		for output, want := range map[string]note.Status{"": note.Inconclusive, passed: note.Passed, "FAIL\tshop/b\t0.1s\nFAIL\n" + passed: note.Failed} {
			line := inProject("./test.sh", map[string]string{"go.mod": "", "test.sh": script})
			if got := Read(line, Ending{Exit: new(0), Output: output}).Runs[0].Result; got != want {
				t.Errorf("%q, which printed %q: got %s, want %s", script, output, got, want)
			}
		}
	}
}
