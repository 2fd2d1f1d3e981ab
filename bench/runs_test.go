//go:build bench

package bench

import (
	"strconv"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// BenchmarkHint times a signed POST until the source has been asked, against
// running the source's command by hand.
func BenchmarkHint(b *testing.B) {
	bed := testbed.New(b)
	source := testbed.NewSource(bed.Root)
	bed.Config(source.Table(`every = "1h"`))
	bridge, _ := testbed.StartBridge(bed)
	var runs int
	hinted := func() time.Duration {
		runs++
		run := strconv.Itoa(runs)
		bed.Run("runs", "add", "ci", run)
		body, asked := `{"run":"`+run+`"}`, len(source.Asked())
		return timed(func() {
			bridge.Send("POST /runs/ci "+body, testbed.WebhookHeaders(testbed.SourceSecret, run, time.Now(), body)...)
			for len(source.Asked()) == asked {
				time.Sleep(200 * time.Microsecond)
			}
		})
	}
	byHand := func() time.Duration {
		argv := source.Command("0")
		return whole(bed.Command(argv[0], argv[1:]...))
	}
	ratio(b, "asked", "x-command", 50, hinted, byHand)
}
