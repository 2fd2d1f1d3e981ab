//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// medians runs the contenders in turn, so that other load on the machine falls
// on all of them, and returns each one's median in milliseconds.
func medians(rounds int, contenders ...func() time.Duration) []float64 {
	samples := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, run := range contenders {
			samples[i] = append(samples[i], run())
		}
	}
	ms := make([]float64, len(contenders))
	for i, s := range samples {
		slices.Sort(s)
		ms[i] = s[rounds/2].Seconds() * 1000
	}
	return ms
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// whole times a process from its start to its exit.
func whole(cmd *exec.Cmd) time.Duration {
	return timed(func() { testbed.Check(cmd.Run()) })
}

// ratio reports how long subject takes as a multiple of base.
func ratio(b *testing.B, name, unit string, rounds int, subject, base func() time.Duration) {
	b.Run(name, func(b *testing.B) {
		ms := medians(rounds, subject, base)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ms[0], "ms")
		b.ReportMetric(ms[0]/ms[1], unit)
	})
}

// tool builds a program in testdata as the binaries are built.
func tool(b *testing.B, name string) string {
	path := filepath.Join(b.TempDir(), name)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./testdata/"+name)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	testbed.Must(build.Output())
	return path
}

// peakMB runs cmd under the peak tool.
func peakMB(peak string, cmd *exec.Cmd) float64 {
	cmd.Path, cmd.Args = peak, append([]string{peak}, cmd.Args...)
	kb, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprint(cmd.Args, err))
	}
	return testbed.Must(strconv.ParseFloat(string(kb), 64)) / 1024
}
