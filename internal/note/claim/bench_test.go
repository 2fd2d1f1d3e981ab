package claim

import (
	"strings"
	"testing"
	"time"
)

// BenchmarkRead compares one text of 256 kB with its 16 parts, for prose and for
// texts that a careless reader would scan again and again. Linear time is a ratio of 1.
func BenchmarkRead(b *testing.B) {
	var prose strings.Builder
	for _, e := range examples(b, "tuning.txt", " ") {
		prose.WriteString(e.text + "\n\n")
	}
	for _, c := range []struct{ name, unit string }{
		{"prose", prose.String()}, {"verbs", "tests pass "}, {"quotes", "“ <!-- "}, {"zeros", "no lint "}, {"lists", "tests, "}, {"paths", "a.-"},
	} {
		large := strings.Repeat(c.unit, 1+256<<10/len(c.unit))[:256<<10]
		b.Run(c.name, func(b *testing.B) {
			var whole, parts time.Duration
			for b.Loop() {
				start := time.Now()
				Read(large)
				whole += time.Since(start)
				start = time.Now()
				for i := range 16 {
					Read(large[i*16<<10:][:16<<10])
				}
				parts += time.Since(start)
			}
			b.ReportMetric(float64(whole.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(whole.Seconds()/parts.Seconds(), "x-time")
		})
	}
}
