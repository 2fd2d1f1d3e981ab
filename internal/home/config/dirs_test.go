package config

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestLetterCaseMattersOnlyWhereTheVolumeSaysSo(t *testing.T) {
	top := t.TempDir()
	if err := errors.Join(os.Mkdir(top+"/acme", 0o700), os.Mkdir(top+"/other", 0o700)); err != nil {
		t.Fatal(err)
	}
	folding := func(path string) (fs.FileInfo, error) { return os.Stat(top + strings.ToLower(path)) }
	exact := func(path string) (fs.FileInfo, error) { return folding(strings.Replace(path, "Acme", "other", 1)) }
	for dir, want := range map[string]bool{"/acme": true, "/acme/Shop/gone": true, "/acme2": false, "/other": false, "/": false} {
		if got := containsOn(folding, "/Acme", dir); got != want {
			t.Errorf("where case is folded, /Acme contains %s: %v", dir, got)
		}
		if containsOn(exact, "/Acme", dir) {
			t.Errorf("where it is not, /Acme contains %s", dir)
		}
	}
}
