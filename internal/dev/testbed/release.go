package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// LastRelease is the commit of the release that users upgrade from.
const LastRelease = "12e0810"

// BuildRelease builds the last release from git history, and returns the folder
// that holds its binaries. Without that history, it skips the test.
func BuildRelease(t testing.TB) string {
	t.Helper()
	source, bin := t.TempDir(), t.TempDir()
	archive := filepath.Join(t.TempDir(), "release.tar")
	if out, err := exec.Command("git", "-C", Repo(), "archive", "--output", archive, LastRelease).CombinedOutput(); err != nil {
		t.Skipf("this checkout lacks the commit %s: %v\n%s", LastRelease, err, out)
	}
	// With -trimpath, Go's cache serves a build in any folder.
	for _, args := range [][]string{{"tar", "-xf", archive}, {"go", "build", "-trimpath", "-ldflags=-s -w", "-o", bin, "./cmd/..."}} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = source, append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s", args, err, out)
		}
	}
	return bin
}
