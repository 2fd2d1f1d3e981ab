//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

const (
	branchCommits = 50
	endMark       = "// The end.\n"
)

// functions returns some lines of code, in functions of four lines that no other name gives.
func functions(name string, lines int) string {
	var text strings.Builder
	for i := range lines / 4 {
		fmt.Fprintf(&text, "func %s_%d(total int) int {\n\treturn total + len(%q)\n}\n\n", name, i, fmt.Sprint(name, i))
	}
	return text.String()
}

// newBranch returns a bed in whose repository an agent has grown a file to
// 2,000 lines, testing and committing each step, on a branch.
func newBranch(b *testing.B) (*testbed.Bed, testbed.GitRepo, testbed.Coder) {
	bed := testbed.New(b)
	repo := testbed.InitGitRepo(bed.Project, map[string]string{"go.mod": "module m\n", "m.go": endMark})
	repo.Git("switch", "-qc", "feature")
	coder := testbed.Coder{Agent: bed.Main("session", "opus")}
	testbed.Must(coder.Start())
	for i := range branchCommits {
		coder.Replace("m.go", endMark, functions(fmt.Sprint("step", i), 2000/branchCommits)+endMark)
		coder.RunCheck("go test ./...", 0)
		testbed.Must(coder.Stop("All tests pass."))
		repo.Commit()
	}
	bed.Run("sync")
	return bed, repo, coder
}

// seedWork gives a bed earlier edits, a tenth of them of the branch's own file, and as many checks.
func seedWork(bed *testbed.Bed, count int) {
	j := testbed.Must(journal.Open(bed.T.Context(), bed.Home.Journal()))
	defer j.Close()
	var items []home.SpoolItem
	for i := range count {
		who, at := note.Actor{Session: fmt.Sprint("past-", i/50)}, time.Now().Add(-time.Hour)
		text, id := functions(fmt.Sprint("old", i), 40), fmt.Sprintf("%040x", i)
		edit := authorship.Edit{
			Actor: who, At: at, Project: bed.Project, Path: "m" + strings.Repeat("x", i%10) + ".go", Head: id,
			Change: authorship.Describe(authorship.Replacement{Old: endMark, New: text}, text),
		}
		check := note.Run{Actor: who, Kind: note.Test, Scope: note.Full, Result: note.Passed, Tree: id, Began: at, Ended: at}
		items = append(items, home.SpoolItem{Kind: home.SpoolEdit, ID: id, Data: testbed.Must(json.Marshal(edit))}, home.SpoolItem{Kind: home.SpoolCheck, ID: id, Data: testbed.Must(json.Marshal(check))})
	}
	testbed.Check(j.Import(bed.T.Context(), items))
}

func BenchmarkCommits(b *testing.B) {
	byline := func(bed *testbed.Bed, want string, args ...string) func() time.Duration {
		return running(func() *exec.Cmd { return bed.Command(testbed.Program("byline"), args...) }, want, func() []byte { return nil })
	}
	bed, repo, coder := newBranch(b)
	start := byline(bed, "byline", "version")
	b.Run("blame-2000-lines", func(b *testing.B) {
		ms := medians(40, byline(bed, "claude --resume", "blame", "m.go"), func() time.Duration { return whole(repo.Command("blame", "m.go")) }, start)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ms[0], "ms")
		b.ReportMetric(ms[1], "git-ms")
		b.ReportMetric((ms[0]-ms[2])/ms[1], "x-git-after-start")
	})

	long, _, _ := newBranch(b)
	seedHistory(long, 1_000, 100*branchCommits)
	seedWork(long, 100*branchCommits)
	ratio(b, "report-100x-history", "x-time", 20, byline(long, "backed", "report"), byline(bed, "backed", "report"))

	emptyPath, edits := tool(b, "empty"), 0
	repo.Write("small.go", functions("small", 300)+"var edits = 0\n")
	edit := func() []byte {
		edits++
		return coder.ReplaceQuietly("small.go", fmt.Sprintf("var edits = %d\n", edits-1), fmt.Sprintf("var edits = %d\n", edits))
	}
	ratio(b, "recorded-edit", "x-empty", 400, running(bed.Hook, "", edit), running(func() *exec.Cmd { return bed.Command(emptyPath) }, "", edit))
}

func BenchmarkReportOfAHugeCommit(b *testing.B) {
	const files = 100_000
	bed, repo, _ := newBranch(b)
	var stream strings.Builder
	fmt.Fprintf(&stream, "commit refs/heads/huge\ncommitter dev <dev@example.com> %d +0000\ndata 6\nVendor\nfrom refs/heads/feature\n", time.Now().Unix())
	for i := range files {
		fmt.Fprintf(&stream, "M 644 inline vendor/%d/%d.go\ndata <<END\npackage p%d\nEND\n", i/100, i, i)
	}
	commit := repo.Command("fast-import", "--quiet")
	commit.Stdin = strings.NewReader(stream.String())
	testbed.Check(commit.Run())

	report := func() *exec.Cmd { return bed.Command(testbed.Program("byline"), "report", "huge^!") }
	stat := func() time.Duration { return whole(repo.Command("show", "--stat", "huge")) }
	ratio(b, "100000-files", "x-git-stat", 3, running(report, "no known author", func() []byte { return nil }), stat)
}
