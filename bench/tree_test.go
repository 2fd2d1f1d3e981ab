//go:build bench

package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// checkedRepository returns an agent whose tests have passed in a repository of some number of files, one of them changed.
func checkedRepository(b *testing.B, files int) (*standin.Agent, testbed.GitRepo) {
	bed := testbed.New(b)
	contents := map[string]string{"go.mod": "module m\n"}
	for i := range files - 1 {
		contents[fmt.Sprintf("p%d/q%d/f%d.go", i/400, i/20, i)] = fmt.Sprintln("package q //", i)
	}
	repo := testbed.InitGitRepo(bed.Project, contents)
	repo.Write("p0/q0/f0.go", "package q // changed\n")
	time.Sleep(2 * time.Second) // git and byline both read a file again while its time is too recent to trust
	repo.Git("status")
	agent := bed.Main("session", "opus")
	testbed.Must(agent.Start())
	testbed.Must(agent.Ran("go test ./...", 0, "ok"))
	bed.Run("sync")
	return agent, repo
}

// stampCPU returns the processor time of one stamp, that of git included.
func stampCPU(agent *standin.Agent) time.Duration {
	cmd := fed(agent.Hook(), stampPayload(agent))
	testbed.Check(cmd.Run())
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// BenchmarkTree compares a stamp that needs a tree with its budget: a stamp that needs none, plus 1.5 times `git status`.
func BenchmarkTree(b *testing.B) {
	warm := stamping(workingAgent(testbed.New(b)))
	for _, size := range []struct{ files, rounds int }{{400, 200}, {10_000, 60}, {100_000, 9}} {
		b.Run(fmt.Sprint(size.files, "-files"), func(b *testing.B) {
			agent, repo := checkedRepository(b, size.files)
			passed := running(agent.Hook, `"status":"passed"`, func() []byte { return stampPayload(agent) })
			ms := medians(size.rounds, passed, warm, func() time.Duration { return whole(repo.Command("status", "--porcelain")) })
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[0], "ms")
			b.ReportMetric(ms[0]/(ms[1]+1.5*ms[2]), "x-budget")

			// The first look after an edit has git build the tree. The later ones only confirm it.
			afterEdit := func() time.Duration {
				repo.Write("p0/q0/f0.go", fmt.Sprintln("package q //", standin.NewTurn()))
				time.Sleep(150 * time.Millisecond)
				return stampCPU(agent)
			}
			cpu := medians(9, afterEdit, func() time.Duration { return stampCPU(agent) })
			b.ReportMetric(cpu[0], "cpu-ms-after-edit")
			b.ReportMetric(cpu[1], "cpu-ms")
		})
	}
	b.Run("1GB-untracked", func(b *testing.B) {
		agent, repo := checkedRepository(b, 400)
		repo.Write("dump.bin", "")
		testbed.Check(os.Truncate(repo.Path("dump.bin"), 1<<30))
		time.Sleep(2 * time.Second)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(medians(1, stamping(agent))[0], "first-ms")
		b.ReportMetric(medians(9, stamping(agent))[0], "later-ms")
	})
}
