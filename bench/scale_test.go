//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// BenchmarkManySessions compares the hook's processor time for each agent, git's included, at 30 sessions and at 3.
// Each session has a worktree of one repository, in which ten subagents edit, test and answer one after another.
func BenchmarkManySessions(b *testing.B) {
	few := cpuForEachAgent(b, 3)
	many := cpuForEachAgent(b, 30)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(many.Seconds()*1000, "cpu-ms")
	b.ReportMetric(many.Seconds()/few.Seconds(), "x-3-sessions")
}

func cpuForEachAgent(b *testing.B, sessions int) time.Duration {
	const subagents = 10
	bed := testbed.New(b)
	repo := testbed.InitGitRepo(bed.Project, map[string]string{"go.mod": "module m\n"})
	spent := make([]time.Duration, sessions)
	var group errgroup.Group
	for i := range sessions {
		worktree := repo.Sibling(fmt.Sprint("worktree-", i))
		repo.Git("worktree", "add", "-q", "--detach", worktree.Dir)
		main := bed.Main(fmt.Sprint("session-", i), "opus")
		main.Cwd = worktree.Dir
		group.Go(func() error {
			testbed.Must(main.Start())
			for k := range subagents {
				sub := testbed.Must(main.Spawn(fmt.Sprint("a", i, "x", k), "general-purpose", "haiku", "work"))
				testbed.Must(sub.Start())
				spent[i] += editTestAndAnswer(sub, worktree)
			}
			return nil
		})
	}
	testbed.Check(group.Wait())
	if backed := testbed.Lines[any](bed, "log", "--claim=backed", "--limit=0", "--json"); len(backed) != sessions*subagents {
		b.Fatalf("%d of %d answers are backed", len(backed), sessions*subagents)
	}
	var total time.Duration
	for _, one := range spent {
		total += one
	}
	return total / time.Duration(sessions*subagents)
}

func editTestAndAnswer(agent *standin.Agent, worktree testbed.GitRepo) (spent time.Duration) {
	send := func(event string, fields standin.Fields) {
		cmd := fed(agent.Hook(), agent.Payload(event, fields))
		testbed.Check(cmd.Run())
		spent += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	name := agent.ID + ".go"
	worktree.Write(name, "package m\n")
	send("PostToolUse", standin.Fields{"tool_name": "Write", "tool_use_id": standin.NewTurn(), "tool_input": standin.Fields{"file_path": worktree.Path(name)}})
	call := standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": "go test ./..."}, "tool_use_id": standin.NewTurn()}
	send("PreToolUse", call)
	call["tool_response"] = standin.Fields{"stdout": "ok  \tm\t0.1s\n"}
	send("PostToolUse", call)
	send("SubagentStop", standin.Fields{"last_assistant_message": "All tests pass."})
	return spent
}
