package cmdline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/note"
)

// summaryOf returns the result, the kind and the scope of each run.
func summaryOf(runs []note.Run) string {
	var all []string
	for _, run := range runs {
		all = append(all, fmt.Sprint(run.Result, " ", run.Kind, " ", run.Scope))
	}
	return strings.Join(all, ", ")
}

// The outputs are model-written: no engine was run.
func TestContainers(t *testing.T) {
	t.Parallel()
	const (
		ok     = "ok  \tshop/cart\t0.1s"
		failed = "--- FAIL: TestAdd (0.00s)\nFAIL"
		jestOK = "Test Suites: 1 passed, 1 total\nTests:       3 passed, 3 total"
	)
	project := map[string]string{"go.mod": "", "cart/a.go": "", "package.json": `{"scripts": {"test": "jest"}}`}
	for _, c := range []struct {
		line         string
		exit         int
		output, want string
	}{
		{`docker run --rm -v "$PWD":/src -w /src golang:1.26 go test ./...`, 0, ok, "passed test full"},
		{`docker run --rm -v "$PWD":/src -w /src golang:1.26 go test ./...`, 1, failed, "failed test full"},
		{`podman run -it --volume=$(pwd):/src:Z golang go test ./... 2>&1 | tail -5`, 0, ok, "passed test full"},
		{`docker run -v $PWD:$PWD -w $PWD golang go test ./...`, 0, ok, "passed test full"},
		{`docker run --mount type=bind,src=.,dst=/src -w /src/cart golang go test ./...`, 0, ok, "passed test targeted"},
		{`docker compose run -v .:/src app sh -c 'cd /src && go vet ./... && go test ./...'`, 0, ok, "passed lint full, passed test full"},
		{`docker run -v .:/src golang sh -c 'go test ./... || true'`, 0, "", "inconclusive test full"},
		{`docker run -v .:/src -e GOFLAGS=-short golang go test ./...`, 0, ok, "passed test targeted"},

		{`docker run --rm shop go test ./...`, 0, ok, "inconclusive test full"},
		{`docker run -v "$PWD":/out -w /app shop go test ./...`, 0, ok, "inconclusive test full"},
		{`docker run -v "$PWD/cart":/data shop go test ./...`, 0, ok, "inconclusive test full"},
		{`docker run -v code:/src -w /src shop go test ./...`, 0, ok, "inconclusive test full"},
		{`docker run -v /elsewhere:/src -w /src shop go test ./...`, 0, ok, "inconclusive test full"},
		{`docker compose -f dev.yml exec -T api go test ./... 2>&1 | tail`, 0, ok, "inconclusive test full"},
		{`docker compose exec api go test ./... 2>&1 | tail`, 0, failed, "failed test full"},
		{`docker exec shop sh -c 'cd /app && go test ./...'`, 0, ok, "inconclusive test full"},
		{`devcontainer exec --workspace-folder . go test ./...`, 0, ok, "inconclusive test full"},

		{`docker compose exec app npm test`, 0, jestOK, "passed test full"},
		{`docker compose exec app npm test 2>&1 | tail -5`, 0, jestOK, "passed test full"},
		{`docker compose exec app npm test -- cart`, 0, jestOK, "passed test targeted"},
		{`docker compose exec app npm test`, 1, `service "app" is not running`, "inconclusive test full"},

		{`docker compose exec db psql -l`, 0, "", ""},
		{`docker run -v .:/src golang go test -list . ./...`, 0, "", ""},
	} {
		line := inProject(c.line, project)
		line.Declared = []note.DeclaredCheck{{Command: "docker compose exec app npm test", Kind: note.Test}}
		if got := summaryOf(Read(line, Ending{Exit: &c.exit, Output: c.output}).Runs); got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestAContainersReasonSaysWhatToDeclare(t *testing.T) {
	t.Parallel()
	for text, command := range map[string]string{
		"docker compose exec app go test ./...":       "docker compose exec app go test ./...",
		"docker compose exec app pytest -k cart":      "docker compose exec app pytest",
		"docker compose exec -e TOKEN=abc app pytest": "…",
	} {
		runs := Read(inProject(text, map[string]string{"go.mod": "", "setup.py": ""}), Ending{Exit: new(0)}).Runs
		if want := fmt.Sprintf("`[[check]]`, `command = %q` and `kind = \"test\"`", command); !strings.HasSuffix(runs[0].Reason, want) {
			t.Errorf("%s: the reason is %q", text, runs[0].Reason)
		}
	}
}
