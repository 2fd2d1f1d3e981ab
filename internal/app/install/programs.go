package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
)

// Programs is how a harness is to name the two binaries.
type Programs struct {
	Byline, Hook string
	Windows      bool // the paths are of that system, where a shell is not /bin/sh
}

// OnPath names the binaries with no personal path, for a shared file.
var OnPath = Programs{Byline: "byline", Hook: "byline-hook"}

// FindPrograms returns the programs that a harness is to run: the running ones or,
// for an npm package, the copies that CopyPrograms makes in the home.
func FindPrograms(dir home.Dir) (Programs, error) {
	p, err := runningPrograms()
	if err != nil {
		return p, err
	}
	fix := "move the binaries to a plainer folder"
	if FromPackage() {
		p = copiesIn(dir)
		fix = "set BYLINE_HOME to a plainer folder"
	}
	for _, path := range []string{p.Byline, p.Hook} {
		// A harness expands ${NAME} in a command, and has no escape for it.
		if strings.Contains(path, "${") || !utf8.ValidString(path) || strings.ContainsFunc(path, plain.Active) {
			return p, fmt.Errorf("the path %q cannot be written so that a harness runs it: %s", path, fix)
		}
	}
	return p, nil
}

// runningPrograms returns the running byline and the hook beside it. It keeps the
// links that byline was started through, since those outlive an upgrade.
func runningPrograms() (Programs, error) {
	self, err := os.Executable()
	if err != nil {
		return Programs{}, err
	}
	p := Programs{Byline: self, Windows: runtime.GOOS == "windows"}
	if called, err := exec.LookPath(os.Args[0]); err == nil && sameFile(called, self) {
		if p.Byline, err = filepath.Abs(called); err != nil {
			return p, err
		}
	}
	if self, err = filepath.EvalSymlinks(self); err != nil {
		return p, err
	}
	if p.Hook, err = exec.LookPath(filepath.Join(filepath.Dir(p.Byline), OnPath.Hook)); err != nil {
		if p.Hook, err = exec.LookPath(filepath.Join(filepath.Dir(self), OnPath.Hook)); err != nil {
			return p, fmt.Errorf("there is no byline-hook to run beside %s: install both with `make install`, or run `byline install` from the npm package", self)
		}
	}
	return p, nil
}
