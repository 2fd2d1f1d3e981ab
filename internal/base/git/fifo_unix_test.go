//go:build unix

package git

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAFIFOGivesNoValueAndNoWait(t *testing.T) {
	for _, name := range []string{".git", ".git/HEAD", ".git/refs/heads/main", ".git/packed-refs"} {
		top := build(t, files{".git/HEAD": onMain, ".git/refs/heads/x": "", ".git/packed-refs": sha1 + " refs/heads/main\n"})
		path := filepath.Join(top, name)
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
		if err := syscall.Mkfifo(path, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := ReadInfo(top); got.Head != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
