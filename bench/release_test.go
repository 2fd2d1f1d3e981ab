//go:build bench

package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// BenchmarkBesideTheRelease compares a whole note, which is scanned for secrets,
// and commands that scan nothing, with the last release's.
func BenchmarkBesideTheRelease(b *testing.B) {
	start := func(bin string) (*testbed.Bed, *standin.Agent) {
		bed := testbed.New(b)
		bed.Bin = bin
		testbed.InitGitRepo(bed.Project, map[string]string{"go.mod": "module m\n"})
		agent := bed.Main("session", "opus")
		testbed.Must(agent.Start())
		bed.Post(agent, "starting")
		bed.Run("sync")
		return bed, agent
	}
	now, agentNow := start(testbed.Bin)
	then, agentThen := start(testbed.BuildRelease(b))

	for _, line := range []string{"version", "log", "agents", "search starting", "sync"} {
		run := func(bed *testbed.Bed) func() time.Duration {
			return func() time.Duration { return whole(bed.Command(bed.Program("byline"), strings.Fields(line)...)) }
		}
		ratio(b, line, "x-release", 200, run(now), run(then))
	}
	for name, text := range map[string]string{"note": "reading the schema", "note with keywords": "the auth token and the API key now come from the password store"} {
		post := func(bed *testbed.Bed, agent *standin.Agent) func() time.Duration {
			return func() time.Duration { return timed(func() { bed.Post(agent, text) }) }
		}
		ratio(b, name, "x-release", 200, post(now, agentNow), post(then, agentThen))
	}
}
