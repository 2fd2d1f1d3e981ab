package git

import (
	"strings"
	"testing"
)

func FuzzGitOutput(f *testing.F) {
	f.Add("commit a\na\x00t\x00p q\x001700000000\x00subject\n")
	f.Add("c\x00:100644 100644 a b R90\x00old\x00new\x00")
	f.Add("a1 1 1 2\nauthor A\ncommitter-time 1\nprevious b \"\\303\\251\"\nfilename f\n")
	f.Fuzz(func(t *testing.T, out string) {
		if len(parseCommits(out)) > strings.Count(out, "\x00") {
			t.Error("more commits than fields")
		}
		for _, changes := range parseChanges(out) {
			if len(changes) > strings.Count(out, "\x00")+1 {
				t.Error("more changes than fields")
			}
		}
		if blame := parseBlame(out); len(blame.Paths) > strings.Count(out, "\n")+1 || blame.Origin(0) != nil {
			t.Errorf("got %+v", blame)
		}
	})
}
