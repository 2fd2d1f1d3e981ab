//go:build bench

package bench

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// past is a bed with seeded history, and one real signed note with a rare word.
type past struct {
	*testbed.Bed
	id string
}

func newPast(b *testing.B, agents, notes int) past {
	bed := testbed.New(b)
	seedHistory(bed, agents, notes)
	agent := workingAgent(bed)
	bed.Post(agent, "the quokka migration is safe")
	testbed.Check(bed.MCP().Close())
	bed.Run("sync")
	return past{bed, testbed.Lines[testbed.Note](bed, "search", "quokka", "--json")[0].ID}
}

func (p past) byline(line string) *exec.Cmd {
	return p.Command(testbed.Program("byline"), strings.Fields(strings.Replace(line, "ID", p.id, 1))...)
}

func (p past) timing(line string) func() time.Duration {
	return func() time.Duration { return whole(p.byline(line)) }
}

// BenchmarkHistory shows how commands grow with what is on file.
func BenchmarkHistory(b *testing.B) {
	small, medium, large := newPast(b, 100, 1_000), newPast(b, 1_000, 10_000), newPast(b, 10_000, 100_000)
	for _, line := range []string{"search quokka", "show ID"} {
		ratio(b, "100x/"+line, "x-time", 60, large.timing(line), small.timing(line))
	}
	peak := tool(b, "peak")
	for _, line := range []string{"sync", "agents", "log -n 20", "search migration", "log --json", "agents --all --json", "prune --before 0s --dry-run"} {
		b.Run("10x/"+line, func(b *testing.B) {
			ms := medians(5, large.timing(line), medium.timing(line))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[0], "ms")
			b.ReportMetric(ms[0]/ms[1], "x-time")
			b.ReportMetric(peakMB(peak, large.byline(line))/peakMB(peak, medium.byline(line)), "x-memory")
		})
	}
}
