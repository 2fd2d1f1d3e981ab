package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// lastRelease is the commit of the release that users upgrade from.
const lastRelease = "fabf7a6"

// BuildRelease returns a folder with the last release's binaries, which it builds
// from git history once for each version of Go. Without that history, it skips the test.
func BuildRelease(t testing.TB) string {
	t.Helper()
	cache := Cache()
	bin := filepath.Join(cache, "release-"+lastRelease+"-"+runtime.Version())
	if _, err := os.Stat(bin); err == nil {
		return bin
	}
	source := t.TempDir()
	if out, err := exec.Command("git", "-C", Repo(), "archive", "--output", filepath.Join(source, "release.tar"), lastRelease).CombinedOutput(); err != nil {
		t.Skipf("this checkout lacks the commit %s: %v\n%s", lastRelease, err, out)
	}
	Check(os.MkdirAll(cache, 0o700))
	partial := Must(os.MkdirTemp(cache, "partial-"))
	defer os.RemoveAll(partial)
	for _, args := range [][]string{{"tar", "-xf", "release.tar"}, {"go", "build", "-ldflags=-s -w", "-o", partial, "./cmd/..."}} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = source, append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s", args, err, out)
		}
	}
	_ = os.Rename(partial, bin) // it fails if another test has just done the same
	return bin
}
