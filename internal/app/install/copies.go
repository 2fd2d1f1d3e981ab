package install

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/home"
)

// An npm package is no place for a harness to point at: npx clears its cache, and a
// version manager removes a Node with all that was installed for it. So the programs
// of a package are copied into the home, and the harness runs the copies.

// copyPatience is how long to wait for another process that is replacing the copies.
const copyPatience = 30 * time.Second

// FromPackage reports whether the running byline is in an npm package.
func FromPackage() bool {
	self, err := os.Executable()
	if err != nil {
		return false
	}
	return slices.Contains(strings.Split(filepath.ToSlash(self), "/"), "node_modules")
}

// IsCopy reports whether the running byline is a home's copy of a package's.
func IsCopy(dir home.Dir) bool {
	self, err := os.Executable()
	return err == nil && sameFile(self, copiesIn(dir).Byline)
}

// copiesIn returns the paths of the copies in a home.
func copiesIn(dir home.Dir) Programs {
	p := Programs{
		Byline:  filepath.Join(dir.Programs(), OnPath.Byline),
		Hook:    filepath.Join(dir.Programs(), OnPath.Hook),
		Windows: runtime.GOOS == "windows",
	}
	if p.Windows {
		p.Byline += ".exe"
		p.Hook += ".exe"
	}
	return p
}

// CopyPrograms puts the running byline and its hook in the home, in place of any earlier copies.
func CopyPrograms(dir home.Dir) error {
	return withCopies(dir, replaceCopies)
}

// UpgradeCopies replaces the home's copies if they are older than the running byline,
// and reports whether it did. A package runs no script as it is installed, so this is
// the first chance to bring an upgrade to the hooks.
func UpgradeCopies(ctx context.Context, dir home.Dir) (upgraded bool, err error) {
	if !FromPackage() || !hasOlderCopies(ctx, dir) {
		return false, nil
	}
	err = withCopies(dir, func(copies Programs) error {
		if !hasOlderCopies(ctx, dir) {
			return nil // another process was first
		}
		upgraded = true
		return replaceCopies(copies)
	})
	return upgraded && err == nil, err
}

// CopiedVersion returns the version of a home's copies, or "" if there are none that run.
func CopiedVersion(ctx context.Context, dir home.Dir) string {
	out, err := exec.CommandContext(ctx, copiesIn(dir).Byline, "version").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(string(out), "byline "))
}

// hasOlderCopies reports whether a home has copies with a version before the running one's.
func hasOlderCopies(ctx context.Context, dir home.Dir) bool {
	found := CopiedVersion(ctx, dir)
	return found != "" && semver.Compare(found, version.String()) < 0
}

// withCopies runs change while no other process changes the copies.
func withCopies(dir home.Dir, change func(copies Programs) error) error {
	mkdir := func() error { return os.MkdirAll(dir.Programs(), 0o700) }
	err := disk.WithLock(filepath.Join(dir.Programs(), ".lock"), copyPatience, mkdir, func() error {
		disk.SweepTemp(dir.Programs())
		return change(copiesIn(dir))
	})
	if err != nil {
		return fmt.Errorf("cannot copy the programs to %s: %w", dir.Programs(), err)
	}
	return nil
}

func replaceCopies(copies Programs) error {
	running, err := runningPrograms()
	if err != nil {
		return err
	}
	// byline goes last, since its version stands for both: an upgrade that is cut short is done again.
	if err := copyProgram(running.Hook, copies.Hook, copies.Windows); err != nil {
		return err
	}
	return copyProgram(running.Byline, copies.Byline, copies.Windows)
}

// copyProgram replaces a program that may be running.
func copyProgram(from, to string, windows bool) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	// Windows lets a running program be renamed, but not replaced. A later sweep removes it.
	aside := filepath.Join(filepath.Dir(to), ".tmp-"+rand.Text())
	err = disk.StreamSync(to, 0o700, func(w io.Writer) error {
		if _, err := io.Copy(w, source); err != nil {
			return err
		}
		if windows && exists(to) {
			return disk.Rename(to, aside)
		}
		return nil
	})
	if err != nil && exists(aside) {
		_ = disk.Rename(aside, to) // the first error is the cause
	}
	os.Remove(aside)
	return err
}
