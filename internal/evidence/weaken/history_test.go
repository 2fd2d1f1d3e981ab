//go:build history

package weaken

import (
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/note"
)

var (
	historyRepo    = flag.String("repo", "", "replay the history of this repository")
	historyCommits = flag.Int("commits", 150, "how many of its latest commits that touch tests to replay")
)

// TestHistory prints what Find says of people's commits, as if each test that
// they touch had failed before. Its lines are for a reader to label.
func TestHistory(t *testing.T) {
	if *historyRepo == "" {
		t.Fatal("needs -repo")
	}
	log, err := exec.Command("git", "-C", *historyRepo, "log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H").Output()
	if err != nil {
		t.Fatal(err)
	}
	objects := (&git.Repo{Top: *historyRepo}).Objects(t.Context())
	defer objects.Close()
	read := func(name string) string {
		text, _, err := objects.Read(name, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var replayed, flagged int
	for _, entry := range strings.Split(string(log), "\x00")[1:] {
		commit, paths, _ := strings.Cut(entry, "\n")
		var files []File
		for path := range strings.SplitSeq(paths, "\n") {
			if Reads(path) {
				files = append(files, File{Path: path, Base: read(commit + "^:" + path), Now: read(commit + ":" + path)})
			}
		}
		c := newChange(files)
		var failed note.Run
		touched := len(c.arrivals) > 0
		for _, old := range c.base {
			if now := c.after[old.identity()]; len(now) == 0 || now[0].code != old.code || now[0].skips != old.skips {
				failed.Failing = append(failed.Failing, old.name)
				touched = true
			}
		}
		if !touched {
			continue
		}
		found := gaps(Find(files, failed, note.Run{}))
		for _, w := range found {
			fmt.Printf("%s\t%s\t%s\t%s\n", commit, w.How, w.Path, w.Test)
		}
		flagged += min(len(found), 1)
		if replayed++; replayed == *historyCommits {
			break
		}
	}
	fmt.Printf("%d of %d commits were flagged\n", flagged, replayed)
	if replayed == 0 {
		t.Error("no commit touches a test")
	}
}
