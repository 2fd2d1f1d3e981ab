package cmdline

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

// Real git runs each hook. Its `go` is a stand-in, whose tests fail if the file "broken" is there.
func TestChecksInGitHooks(t *testing.T) {
	t.Parallel()
	const (
		fakeGo = "#!/bin/sh\n[ $1 = test ] || exit 0\n" +
			"if [ -e broken ]; then printf -- '--- FAIL: TestAdd (0.00s)\\nFAIL\\n'; exit 1; fi\nprintf 'ok  \\tshop\\t0.1s\\n'"
		tests  = "#!/bin/sh\ngo test ./..."
		commit = "git commit --allow-empty -m change"
	)
	type files = map[string]string
	plain := files{".git/hooks/pre-commit": tests}
	for _, c := range []struct {
		files       files
		setUp, line string
		want        string
	}{
		{plain, "", commit, "passed test full"},
		{plain, "", "cd .git/.. && " + commit + " 2>&1 | tail -5", "passed test full"},
		{plain, "touch broken", commit, "failed test full"},
		{plain, "", commit + " --no-verify", ""},
		{plain, "", "git commit --allow-empty -nm change", ""},
		{plain, "", "git commit --allow-empty -m -n", "passed test full"},
		{plain, "chmod -x .git/hooks/pre-commit", commit, ""},
		{plain, "", "git -c core.hooksPath=none commit --allow-empty -m change", ""},
		{plain, "touch broken", commit + " || " + commit + " -n", "failed test full"},
		{plain, "", "go test ./... 2>&1 | tail -3 && " + commit, "passed test full"},
		{files{".git/hooks/pre-push": tests}, commit + " && git init -q --bare ../origin", "git push ../origin HEAD 2>&1 | tail", "passed test full"},
		{files{"hooks/pre-commit": tests}, "git config core.hooksPath hooks", commit, "passed test full"},
		{files{"hooks/pre-commit": tests}, "", commit, ""},
		{
			files{".husky/_/pre-commit": "#!/bin/sh\nsh -e .husky/pre-commit", ".husky/pre-commit": "go vet ./...\ngo test ./..."},
			"git config core.hooksPath .husky/_", commit, "passed lint full, passed test full",
		},
		{files{".git/hooks/pre-commit": "#!/bin/sh\nexec ci/gate", "ci/gate": tests}, "", commit, "passed test full"},
		{files{".git/hooks/pre-commit": "#!/bin/sh\ngo vet ./...\ngo test ./...\ntrue"}, "", commit, "passed test full"},
		{files{".git/hooks/pre-commit": tests + " || true"}, "touch broken", commit, "failed test full"},
		{files{".git/hooks/pre-commit": "#!/bin/sh\n[ -z \"$FULL\" ] || go test ./..."}, "", commit, ""},
		{files{".git/hooks/pre-commit": "#!/bin/sh\necho ./... | xargs go test"}, "", commit, "passed test targeted"},
	} {
		top := testbed.Must(filepath.EvalSymlinks(t.TempDir()))
		root := filepath.Join(top, "shop")
		all := files{"../bin/go": fakeGo, "go.mod": ""}
		maps.Copy(all, c.files)
		for name, text := range all {
			testbed.Check(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
			testbed.Check(os.WriteFile(filepath.Join(root, name), []byte(text), 0o700))
		}
		run := func(text string) Ending {
			cmd := exec.Command("sh", "-c", text)
			cmd.Dir = root
			cmd.Env = []string{
				"PATH=" + filepath.Join(top, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + top, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=dev", "GIT_COMMITTER_NAME=dev", "EMAIL=dev@example.com",
			}
			output, _ := cmd.CombinedOutput()
			return Ending{Exit: new(cmd.ProcessState.ExitCode()), Output: string(output)}
		}
		if end := run("git init -q\n" + c.setUp); *end.Exit != 0 {
			t.Fatal(end.Output)
		}
		end := run(c.line)
		runs := Read(Line{Text: c.line, Dir: root, Projects: workspace.OnDisk}, end).Runs
		if got := summaryOf(runs); got != c.want {
			t.Errorf("%s, with %v, printed %q: got %q, want %q", c.line, c.files, end.Output, got, c.want)
		}
		if len(runs) > 0 && runs[0].InGitHook == strings.HasPrefix(c.line, "go test") {
			t.Errorf("%s: InGitHook is %v", c.line, runs[0].InGitHook)
		}
	}
}

func TestHooksThatOnlyTheOutputShows(t *testing.T) {
	t.Parallel()
	const made = "\n[main 1a2b3c4] Mend the cart\n 1 file changed, 1 insertion(+)"
	const table = "check yaml.......Passed\npython tests naming.......Passed\nmypy.......(no files to check)Skipped\nWeb lint.......Passed\n"
	for _, c := range []struct {
		line         string
		exit         int
		output, want string
	}{
		{"git add -A && git commit -m x", 0, "===== 12 passed in 0.31s =====" + made, "passed test targeted"},
		{"git commit -m x", 1, "===== 1 failed, 11 passed in 0.31s =====", "failed test targeted"},
		{"git commit -m x", 1, "===== 12 passed in 0.31s =====\nthe hook failed", ""},
		{"git commit -m x", 0, "ok lint" + made, ""},
		{"git commit -m x", 0, "[main 1a2b3c4] 12 passed in 0.31s", ""},
		{"cat old.log; git commit -m x", 0, "===== 12 passed in 0.31s =====" + made, ""},
		{"git commit -nm x", 0, "===== 12 passed in 0.31s =====" + made, ""},
		{"git commit -m x && git push", 0, table, "passed lint targeted"},
		{"git push", 0, table + "Unit tests.......Passed", "passed lint targeted, passed test targeted"},
		{"git push", 1, table + "pytest.......Failed", "failed test targeted"},
	} {
		line := inProject(c.line, nil)
		if got := summaryOf(Read(line, Ending{Exit: &c.exit, Output: c.output}).Runs); got != c.want {
			t.Errorf("%s printed %q: got %q, want %q", c.line, c.output, got, c.want)
		}
		if roots := Roots(line); roots != nil {
			t.Errorf("%s: with no hook, the code is looked at in %v", c.line, roots)
		}
	}
}
