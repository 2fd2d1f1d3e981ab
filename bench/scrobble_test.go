//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// BenchmarkScrobble times a whole note: the hook's process, the MCP call, and
// the server's durable, signed commit.
func BenchmarkScrobble(b *testing.B) {
	posting := func(config string) func() time.Duration {
		bed := testbed.New(b)
		bed.Config(config)
		agent := workingAgent(bed)
		return func() time.Duration {
			return timed(func() {
				if !strings.HasPrefix(bed.Post(agent, "reading the schema"), "Published") {
					bed.Run("sync")
				}
			})
		}
	}
	reference := posting(fmt.Sprintf("[[server]]\nurl = %q\n", pdstest.StartReference(b, pdstest.ReferenceOptions{}).URL))
	ms := medians(300, posting(""), reference)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms[0], "embedded-ms")
	b.ReportMetric(ms[1], "reference-ms")
	b.ReportMetric(ms[1]/ms[0], "x-faster")
}
