package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestEveryMutationStillApplies(t *testing.T) {
	for _, m := range mutations {
		if n := strings.Count(string(testbed.Must(os.ReadFile(filepath.Join(testbed.Repo(), m.file)))), m.from); n != 1 {
			t.Errorf("%s: %s has %q %d times: update mutations.go", m.guard, m.file, m.from, n)
		}
	}
}

func TestOnlyARedTestCounts(t *testing.T) {
	const source = "package a\nfunc Allowed(n int) bool { return n > 0 && n < 10 }"
	t.Chdir(t.TempDir())
	testbed.Check(os.CopyFS(".", fstest.MapFS{
		"go.mod": {Data: []byte("module a\ngo 1.26")},
		"a.go":   {Data: []byte(source)},
		"a_test.go": {Data: []byte(`package a
			import "testing"
			func TestLow(t *testing.T) { if Allowed(0) { t.Fail() } }
			func TestBroken(t *testing.T) { t.Fail() }`)},
	}))
	testbed.Check(exec.Command("git", "init").Run())
	for _, c := range []struct {
		from, to, tests string
		want            error
	}{
		{"n > 0", "true", "Low", nil},
		{"n < 10", "true", "Low", errSurvived},
		{"n > 1", "true", "Low", errStale},
		{"n > 0", "nonsense", "Low", errBroken},
		{"n > 0", "true", "Broken", errBaseline},
		{"n > 0", "true", "Absent", errBaseline},
	} {
		var out strings.Builder
		err := run(t.Context(), []mutation{{"bound", "a.go", c.from, c.to, ".", c.tests}}, &out)
		if !errors.Is(err, c.want) || (out.String() == "bound: caught by a.TestLow\n") != (c.want == nil) {
			t.Errorf("%+v: got %v, and it printed %q", c, err, &out)
		}
	}
	if string(testbed.Must(os.ReadFile("a.go"))) != source {
		t.Error("the working tree was changed")
	}
}
