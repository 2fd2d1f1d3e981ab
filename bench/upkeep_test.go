//go:build bench

package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// BenchmarkNoteDuringUpkeep posts notes one after another while a person's
// command works on 100,000 entries, and reports how long they took. A note may wait
// for some seconds, but it fails if one is refused.
func BenchmarkNoteDuringUpkeep(b *testing.B) {
	bed := testbed.New(b)
	seedHistory(bed, 1_000, 100_000)
	agent := workingAgent(bed)
	bed.Post(agent, "the word is walrus-marmalade")
	post := func() time.Duration { return timed(func() { bed.Post(agent, "reading the schema") }) }

	// The first does nothing, and so shows the machine's own noise.
	for _, command := range []struct{ name, program, args, stdin string }{
		{"nothing", "sleep", "3", ""},
		{"export", bed.Program("byline"), "export --out proof", ""},
		{"redact", bed.Program("byline"), "redact --yes", "walrus-marmalade"},
		{"prune", bed.Program("byline"), "prune --before 24h --yes", ""},
	} {
		b.Run(command.name, func(b *testing.B) {
			cmd := bed.Command(command.program, strings.Fields(command.args)...)
			cmd.Stdin = strings.NewReader(command.stdin)
			began, done := time.Now(), make(chan testbed.Result, 1)
			go func() { done <- testbed.Exec(cmd) }()
			waits := []time.Duration{post()}
			for len(done) == 0 {
				time.Sleep(20 * time.Millisecond)
				waits = append(waits, post())
			}
			if result := <-done; result.Exit != 0 {
				b.Fatalf("%+v", result)
			}
			slices.Sort(waits)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(time.Since(began).Seconds(), "command-s")
			b.ReportMetric(float64(len(waits)), "notes")
			b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(waits[len(waits)-1].Seconds()*1000, "slowest-ms")
		})
	}
}
