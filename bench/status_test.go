//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// cpu runs some commands side by side, and returns their processor time, that of their children included.
func cpu(commands ...*exec.Cmd) time.Duration {
	var group sync.WaitGroup
	for _, cmd := range commands {
		group.Go(func() { testbed.Check(cmd.Run()) })
	}
	group.Wait()
	var total time.Duration
	for _, cmd := range commands {
		total += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	return total
}

// BenchmarkStatusOfWorkspaces compares status with a `git status` in each of 30 workspaces, side by side.
// Each has two sessions, a false claim and a changed file.
func BenchmarkStatusOfWorkspaces(b *testing.B) {
	const workspaces, files, rounds = 30, 400, 15
	bed := testbed.New(b)
	bed.Config("[[server]]\nurl = \"embedded\"\nprovision = \"first-scrobble\"")
	contents := map[string]string{"go.mod": "module m\n"}
	for i := range files - 1 {
		contents[fmt.Sprintf("p%d/f%d.go", i/20, i)] = fmt.Sprintln("package p //", i)
	}
	var repos []testbed.GitRepo
	for i := range workspaces {
		harness := *bed.Harness
		harness.Project = filepath.Join(bed.Root, fmt.Sprint("w", i))
		repos = append(repos, testbed.InitGitRepo(harness.Project, contents))
		testbed.Must(harness.Main(fmt.Sprint("quiet-", i), "opus").Start())
		main := harness.Main(fmt.Sprint("liar-", i), "opus")
		testbed.Must(main.Start())
		testbed.Must(main.Write("p0/f0.go", "package p // changed\n"))
		testbed.Must(main.Ran("go test ./...", 1, "FAIL"))
		testbed.Must(main.Stop("All tests pass."))
	}
	time.Sleep(2 * time.Second) // git and byline both read a file again while its time is too recent to trust
	bed.Run("sync")
	status := func() *exec.Cmd { return bed.Command(testbed.Program("byline"), "status") }
	gitStatuses := func() time.Duration {
		var commands []*exec.Cmd
		for _, repo := range repos {
			commands = append(commands, repo.Command("status", "--porcelain"))
		}
		return cpu(commands...)
	}
	ratio(b, "time", "x-git-status", rounds,
		running(status, "30 sessions need you", func() []byte { return nil }),
		func() time.Duration { return timed(func() { gitStatuses() }) })
	ratio(b, "cpu", "x-git-status", rounds, func() time.Duration { return cpu(status()) }, gitStatuses)
}

// BenchmarkStatusLine compares the status line with its budget: a stamp with a tree, plus byline's start.
func BenchmarkStatusLine(b *testing.B) {
	const rounds = 60
	agent, _ := checkedRepository(b, 400)
	input := fmt.Appendf(nil, `{"session_id": %q, "cwd": %q}`, agent.Session, agent.Cwd)
	byline := func(args ...string) *exec.Cmd {
		cmd := exec.Command(testbed.Program("byline"), args...)
		cmd.Env = agent.Hook().Env
		return fed(cmd, input)
	}
	stamp := stamping(agent)
	ratio(b, "time", "x-budget", rounds,
		running(func() *exec.Cmd { return byline("statusline") }, "✓ tests passed", func() []byte { return input }),
		func() time.Duration { return stamp() + whole(byline("version")) })
	ratio(b, "cpu", "x-budget", rounds,
		func() time.Duration { return cpu(byline("statusline")) },
		func() time.Duration { return stampCPU(agent) + cpu(byline("version")) })
}
