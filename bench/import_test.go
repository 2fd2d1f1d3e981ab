//go:build bench

package bench

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

var importMB = flag.Int("import-mb", 500, "about how many megabytes of transcripts BenchmarkImport reads")

// BenchmarkImport compares the CPU time of an import with that of two peers, which
// need Node. Its memory is compared with that of an import of a tenth as much.
func BenchmarkImport(b *testing.B) {
	bed := testbed.New(b)
	peak := tool(b, "peak")
	imports := func() *exec.Cmd { return bed.Command(bed.Program("byline"), "import") }
	forget := func() { testbed.Check(bed.Home.Remove()) }
	peer := func(name, version, program string, args ...string) time.Duration {
		script := filepath.Join(rig.Installed(filepath.Base(name), name, version), program)
		return cpuTime(bed.Command(testbed.Must(exec.LookPath("node")), append([]string{script}, args...)...))
	}

	tenth := *importMB / 10
	size := bed.WriteTranscripts(0, tenth)
	smallPeak := peakMB(peak, imports())
	size += bed.WriteTranscripts(tenth, *importMB-tenth)
	forget()
	largePeak := peakMB(peak, imports())

	forget()
	first := cpuTime(imports())
	second := cpuTime(imports())
	redHanded := peer("@jinhyuk9714/red-handed", "0.5.0", "dist/cli.js", "stats", "--no-cache")
	ccusage := peer("ccusage", "20.0.24", "src/cli.js", "daily", "--offline", "--json")

	forget()
	slowestNote := slowestNoteDuring(b, bed, imports())

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(size)/1e6, "corpus-MB")
	b.ReportMetric(first.Seconds(), "cpu-s")
	b.ReportMetric(first.Seconds()/redHanded.Seconds(), "x-red-handed")
	b.ReportMetric(first.Seconds()/ccusage.Seconds(), "x-ccusage")
	b.ReportMetric(second.Seconds()/first.Seconds(), "second/first")
	b.ReportMetric(largePeak, "peak-MB")
	b.ReportMetric(smallPeak, "peak-MB-at-a-tenth")
	b.ReportMetric(slowestNote.Seconds()*1000, "slowest-note-ms")
}

// cpuTime runs a program, and returns the time that it and its children used.
func cpuTime(cmd *exec.Cmd) time.Duration {
	testbed.Check(cmd.Run())
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func slowestNoteDuring(b *testing.B, bed *testbed.Bed, cmd *exec.Cmd) (slowest time.Duration) {
	agent := workingAgent(bed)
	bed.Post(agent, "starting")
	done := make(chan testbed.Result, 1)
	go func() { done <- testbed.Exec(cmd) }()
	for len(done) == 0 {
		slowest = max(slowest, timed(func() { bed.Post(agent, "reading the schema") }))
		time.Sleep(20 * time.Millisecond)
	}
	if result := <-done; result.Exit != 0 {
		b.Fatalf("%+v", result)
	}
	return slowest
}
