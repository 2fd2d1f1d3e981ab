package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// This holds only with the winsymlink setting in go.mod.
func TestAFolderBehindAJunctionIsPlaced(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	target := filepath.Join(root, "target")
	junction := filepath.Join(root, "junction")
	if err := os.MkdirAll(filepath.Join(target, "shop"), 0o700); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("cmd", "/c", "mklink", "/J", junction, target).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if got, want := PlaceOf(filepath.Join(junction, "shop")).Project, filepath.Join(target, "shop"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
